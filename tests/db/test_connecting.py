"""Databases that come and go, passwords, TLS and PgBouncer."""

import os
import platform
import select
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from support.certificates import Authority
from support.postgres import PASSWORD, Postgres, postgres_program
from support.programs import free_port, wait_for
from support.server import entry

AWKWARD = "p@ss/w#rd%41:?x"


def rows(server, connection, sql="SELECT 1"):
    return server.query(connection, sql).ok["result"]["rows"]


def login(id, cluster, user="reader", **more):
    where = {"host": "127.0.0.1", "port": cluster.port, "database": "postgres"}
    return {"id": id, "name": id, "type": "postgres", "roles": ["*"], "mcp": True, **where, "user": user, **more}


def drop_connections(cluster, user):
    ending = f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '{user}'"
    wait_for(lambda: not cluster.sql(ending), "the connections to end")


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def secure(authority):
    """A cluster of this module's own, with a certificate for localhost. `holder` logs in by certificate."""
    with Postgres() as cluster:
        pair = authority.issue("database")
        for source, name in [(pair.cert, "server.crt"), (pair.key, "server.key"), (authority.cert, "root.crt")]:
            copy = shutil.copy(source, cluster.data / name)
            if cluster.owner:
                shutil.chown(copy, cluster.owner)
        rules = cluster.data / "pg_hba.conf"
        rules.write_text(f"hostssl all holder all cert\n{rules.read_text()}")
        cluster.sql("CREATE ROLE holder LOGIN; ALTER SYSTEM SET ssl = on; ALTER SYSTEM SET ssl_ca_file = 'root.crt'")
        cluster.stop()
        cluster.start()
        yield cluster


def test_field_case_13_a_database_that_is_down_affects_no_other(server, secure, pg_shop, lite_shop):
    secure.stop()
    served = server(
        [entry("pg", pg_shop.url()), entry("lite", lite_shop.path), login("late", secure, password=PASSWORD)]
    )
    down, check = served.query("late", "SELECT 1"), served.post("/connections/test", {"id": "late"})
    working = rows(served, "pg"), rows(served, "lite")
    secure.start()
    assert working == ([[1]], [[1]])
    assert down.status == 503 and '"late"' in down.json["message"] and "refused" in down.json["message"]
    assert check.ok["success"] is False and "refused" in check.json["message"]
    assert rows(served, "late") == [[1]]


def test_a_connection_that_died_while_idle_costs_no_call(probe, secure):
    reader = probe(f"postgres://reader:{PASSWORD}@127.0.0.1:{secure.port}/postgres")
    first = reader.rows("SELECT pg_backend_pid()")
    drop_connections(secure, "reader")
    assert reader.rows("SELECT pg_backend_pid()") != first


def test_a_write_whose_connection_dies_is_not_sent_again(probe, secure):
    database = secure.new_database("CREATE TABLE log (entry text)")
    writer = probe(database.url("writer"))
    writer.send("INSERT INTO log SELECT pg_sleep(30)", write=True)
    wait_for(lambda: database.running("pg_sleep"), "the write to start")
    drop_connections(secure, "writer")
    outcome = writer.receive()
    assert outcome.code == "unavailable" and "may or may not" in outcome.hint


def test_a_login_with_a_connection_limit_is_served_by_what_it_has(server, postgres):
    postgres.sql(f"CREATE ROLE narrow LOGIN CONNECTION LIMIT 2 PASSWORD '{PASSWORD}'")
    served = server([login("pg", postgres, "narrow", password=PASSWORD)])
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda _: rows(served, "pg", "SELECT 1 FROM pg_sleep(0.02)"), range(8))) == [[[1]]] * 8


def test_calls_that_wait_for_the_first_connection_share_its_failure(server):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        served = server([entry("pg", f"postgres://reader@127.0.0.1:{silent.getsockname()[1]}/shop")])
        calls = [served.send("POST", "/connections/pg/query", {"query": "SELECT 1"}) for _ in range(2)]
        attempt, _ = silent.accept()
        wait_for(lambda: len(served.audit()) == 2, "both calls to pass the gate")
        assert served.query("pg", "SELECT 1", timeoutMs=200).json["errorCode"] == "QUERY_TIMEOUT"
        attempt.close()
        assert [served.receive(call).status for call in calls] == [503, 503]
        assert not select.select([silent], [], [], 0)[0]


def test_field_case_17_punctuation_in_a_password(server, local_server, postgres):
    postgres.sql(f"CREATE ROLE awkward LOGIN PASSWORD '{AWKWARD}'")
    url = f"postgres://awkward:{{}}@127.0.0.1:{postgres.port}/postgres"
    served = server(
        [
            login("own", postgres, "awkward", password=AWKWARD),
            entry("encoded", url.format(quote(AWKWARD, safe=""))),
            login("wrong", postgres, "reader", password=AWKWARD),
        ]
    )
    assert rows(served, "own") == rows(served, "encoded") == [[1]]
    wrong = served.query("wrong", "SELECT 1").json["message"]
    raw = local_server(f"raw={url.format(AWKWARD)}").query("raw", "SELECT 1").json["message"]
    assert "password authentication failed" in wrong and "percent-encode" in raw
    for piece in ["p@ss", "ss/w", "w#rd", "rd%41", "?x"]:
        assert piece not in wrong + raw + served.log + served.audit_file.read_text()


def test_a_password_file_is_read_at_each_connect(server, postgres, tmp_path):
    postgres.sql("CREATE ROLE rotating LOGIN")
    file = tmp_path / "password"
    served = server([login("pg", postgres, "rotating", passwordFile=str(file))])
    assert "passwordFile" in served.query("pg", "SELECT 1").json["message"]
    for unusable in [b"\n", "first".encode("utf-16"), b"user\nfirst\n"]:
        file.write_bytes(unusable)
        assert "one line of UTF-8" in served.query("pg", "SELECT 1").json["message"]
    for password, saved in [("first", b"first\n"), ("sec ond", b"\xef\xbb\xbfsec ond\r\n")]:
        postgres.sql(f"ALTER ROLE rotating PASSWORD '{password}'")
        drop_connections(postgres, "rotating")
        file.write_bytes(saved)
        assert rows(served, "pg") == [[1]]


def test_tls_modes(server, secure, postgres, authority, tmp_path):
    ours, other = authority.cert.read_text(), Authority(tmp_path, "other").cert.read_text()
    holder = authority.issue("holder")
    identity = {"clientCert": holder.cert.read_text(), "clientKey": holder.key.read_text()}
    cases = [
        ({}, True),
        ({"ssl": {"mode": "disable"}}, False),
        ({"ssl": {"mode": "require"}}, True),
        ({"ssl": {"mode": "require"}, "port": postgres.port}, "does not support SSL"),
        ({"ssl": {"mode": "verify-ca", "caCert": ours}}, True),
        ({"ssl": {"mode": "verify-ca", "caCert": other}}, "ssl.caCert"),
        ({"ssl": {"mode": "verify-full", "caCert": ours}, "host": "localhost"}, True),
        ({"ssl": {"mode": "verify-full", "caCert": ours}}, "does not match host name"),
        ({"ssl": {"mode": "verify-system"}, "host": "localhost"}, "ssl.caCert"),
        ({"ssl": {"mode": "require", **identity}, "user": "holder"}, True),
        ({"ssl": {"mode": "require"}, "user": "holder"}, "client certificate"),
    ]
    entries = [login(f"case-{n}", secure, password=PASSWORD, **settings) for n, (settings, _) in enumerate(cases)]
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    served = server(entries, env={"TMPDIR": str(scratch)})
    for n, (settings, expected) in enumerate(cases):
        reply = served.query(f"case-{n}", "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
        if isinstance(expected, str):
            assert reply.status == 503 and expected in reply.body.decode(), settings
        else:
            assert reply.ok["result"]["rows"] == [[expected]], settings
    assert list(scratch.iterdir()) == []


def test_tls_settings_in_a_url(probe, secure, authority):
    url = f"postgresql://reader:{PASSWORD}@localhost:{secure.port}/postgres?sslmode="
    assert probe(f"{url}verify-full&sslrootcert={authority.cert}").rows("SELECT 1") == [[1]]
    assert probe(f"{url}verify-system", env={"SSL_CERT_FILE": str(authority.cert)}).rows("SELECT 1") == [[1]]


def test_field_case_14_pgbouncer(local_server, probe, postgres, pgbouncer, shop_script):
    database = postgres.new_database(shop_script)
    url = f"postgres://writer:{PASSWORD}@127.0.0.1:{pgbouncer}/{database.name}"
    served, unfiltered = local_server(f"pg={url}"), probe(url)
    [[backend]] = rows(served, "pg", "SELECT pg_backend_pid()")
    assert unfiltered.rows("SELECT pg_backend_pid(), pg_advisory_lock(1), set_config('work_mem', '1GB', false)")
    assert unfiltered.run("DELETE FROM orders").sqlstate == "25006"
    assert unfiltered.run("SELECT pg_advisory_lock(2), 1 / (random() * 0)::int").sqlstate == "22012"
    assert unfiltered.run("SELECT pg_advisory_lock(3), pg_sleep(30)", timeout_ms=200).code == "timeout"
    assert database.running("pg_sleep") == 0
    assert served.get("/connections/pg/schema").ok["schema"]["totalTables"] == 2

    application = """INSERT INTO orders (id) VALUES (4) RETURNING pg_backend_pid(), current_setting('work_mem'),
        current_setting('statement_timeout'), (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')"""
    done = subprocess.run([postgres_program("psql"), "-XqAt", "-c", application, url], capture_output=True, text=True)
    assert done.stdout.strip() == f"{backend}|4MB|0|0", done.stderr
    assert rows(served, "pg", "SELECT count(*) FROM orders") == [[4]]


def test_text_stays_whole_through_pgbouncer_on_a_database_in_another_encoding(probe, postgres, pgbouncer):
    postgres.sql("CREATE DATABASE bounced ENCODING LATIN1 TEMPLATE template0")
    reader = probe(f"postgres://writer:{PASSWORD}@127.0.0.1:{pgbouncer}/bounced")
    for _ in range(3):
        assert reader.rows("SELECT chr(233), length('é')") == [["é", 1]]


def test_the_connection_test_gives_the_sql_for_what_is_missing(shops, pg_shop):
    def check():
        reply = shops.post("/connections/test", {"id": "pg"}).ok
        assert reply["connectionSuccessful"] and reply["version"].startswith("PostgreSQL ")
        return {privilege["name"]: privilege for privilege in reply["privileges"]}

    found = check()
    assert found["SELECT"]["granted"] and not found["pg_stat_statements"]["granted"]
    pg_shop.sql(found["pg_stat_statements"]["error"])
    assert check()["pg_stat_statements"]["granted"]
    assert shops.post("/connections/test", {"id": "lite"}).ok["version"].startswith("SQLite 3.")


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it stalls glibc's resolver")
@pytest.mark.parametrize("engine", ["postgres", "mysql"])
def test_a_name_look_up_that_hangs_is_given_up(probe, tmp_path, engine):
    """The resolver waits for its settings, which never come."""
    os.mkfifo(tmp_path / "host.conf")
    stalled = probe(f"{engine}://reader@localhost:{free_port()}/shop", {"RESOLV_HOST_CONF": f"{tmp_path}/host.conf"})
    outcome = stalled.run("SELECT 1", timeout_ms=100)
    assert (outcome.code, "cannot be looked up" in outcome.hint) == ("timeout", True)
    stalled.send("SELECT 1")
    stalled.cancel()
    assert stalled.receive().code == "cancelled"


@pytest.mark.parametrize(
    ("form", "path"),
    [
        ('"{}"', '"$user", public'),
        ("{}/", '"$user", public'),
        ("{}?schema=My%20Shop&pgbouncer=true&connection_limit=1", '"My Shop"'),
        ("jdbc:{}?currentSchema=a,b&options=-c%20work_mem%3D5MB", "a,b"),
    ],
)
def test_a_url_is_read_as_people_paste_it(local_server, pg_shop, form, path):
    assert rows(local_server(form.format(pg_shop.url())), pg_shop.name, "SHOW search_path") == [[path]]
