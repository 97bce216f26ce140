"""TLS to a MariaDB of its own, which is also restarted."""

import pytest
from support.certificates import Authority
from support.mysql import MySql
from support.postgres import PASSWORD
from support.programs import wait_for

CIPHER = "SHOW SESSION STATUS LIKE 'Ssl_cipher'"


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def shop(authority):
    pair = authority.issue("server", "DNS:localhost")
    with MySql("mariadb", f"--ssl-ca={authority.cert}", f"--ssl-cert={pair.cert}", f"--ssl-key={pair.key}") as server:
        yield server.new_database()


def url(shop, options, host="localhost", user="reader"):
    return f"{shop.url(user).replace('127.0.0.1', host)}?{options}"


@pytest.mark.parametrize(
    ("options", "encrypted"), [("", True), ("sslmode=require", True), ("ssl-mode=DISABLED", False)]
)
def test_a_connection_is_encrypted_unless_that_is_switched_off(probe, shop, options, encrypted):
    assert bool(probe(url(shop, options)).rows(CIPHER)[0][1]) == encrypted


@pytest.mark.parametrize("mode", ["verify-ca", "verify-full"])
def test_only_the_given_authority_is_trusted(probe, shop, authority, tmp_path, mode):
    assert probe(url(shop, f"sslmode={mode}&sslrootcert={authority.cert}")).rows(CIPHER)[0][1]
    for options in (f"sslmode={mode}&sslrootcert={Authority(tmp_path, 'other').cert}", "sslmode=verify-system"):
        outcome = probe(url(shop, options)).run(CIPHER)
        assert outcome.code == "unavailable" and "sslrootcert" in outcome.hint, outcome


def test_verify_system_trusts_what_the_system_does(probe, shop, authority):
    assert probe(url(shop, "sslmode=verify-system"), env={"SSL_CERT_FILE": str(authority.cert)}).rows(CIPHER)[0][1]


def test_verify_full_checks_the_hosts_name(probe, shop, authority):
    # Connector/C 3.4 checks no name for a host spelt 127.0.0.1.
    outcome = probe(url(shop, f"sslmode=verify-full&sslrootcert={authority.cert}", host="127.1")).run(CIPHER)
    assert outcome.code == "unavailable" and "name the host" in outcome.hint


def test_a_client_certificate_is_presented_also_to_stop_a_statement(probe, shop, authority):
    shop.sql(f"CREATE USER holder IDENTIFIED BY '{PASSWORD}' REQUIRE X509; GRANT SELECT ON {shop.name}.* TO holder")
    assert "Access denied" in probe(url(shop, "", user="holder")).run("SELECT 1").error
    pair = authority.issue("client")
    session = probe(url(shop, f"sslcert={pair.cert}&sslkey={pair.key}", user="holder"))
    session.send("SELECT BENCHMARK(9000000000, SHA2('x', 256))", timeout_ms=60_000)
    wait_for(lambda: shop.running("BENCHMARK"), "the statement to start")
    session.cancel()
    assert session.receive().code == "cancelled"
    wait_for(lambda: not shop.running("BENCHMARK"), "the statement to end", timeout=5)


def test_a_statement_and_a_result_larger_than_the_sockets_buffers(probe, shop):
    text = "x" * 1_000_000
    assert probe(url(shop, "")).rows(f"SELECT '{text}' AS a" + ", REPEAT('x', 1000000)" * 7) == [[text] * 8]


def test_field_case_13_a_server_that_comes_back_is_used_again(probe, shop):
    session = probe(url(shop, ""))
    assert session.rows("SELECT 1") == [[1]]
    shop.server.stop()
    assert session.run("SELECT 1").code == "unavailable"
    shop.server.start()
    assert session.rows("SELECT 1") == [[1]]
