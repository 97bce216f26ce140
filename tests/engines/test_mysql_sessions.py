"""A connection to MySQL works ahead for a read like its last. The next one may be anything else."""

import time

import pytest
from support.database_relay import relay
from support.programs import wait_for

NO_TLS = "?sslmode=disable"


@pytest.fixture
def shop(any_mysql):
    return any_mysql.new_database("CREATE TABLE t (id INT, n INT); INSERT INTO t VALUES (1, 1234567), (2, 7654321)")


def test_each_read_has_its_own_limits(probe, shop):
    session = probe(shop.url())
    time_limit = "@@max_statement_time * 1000" if shop.server.flavour == "mariadb" else "@@max_execution_time"
    for max_rows, timeout_ms in [(1, 5000), (1, 5000), (7, 5000), (7, 90000), (1, 5000)]:
        [[rows, ms]] = session.rows(
            f"SELECT @@sql_select_limit, {time_limit}", max_rows=max_rows, timeout_ms=timeout_ms
        )
        assert rows == max_rows and timeout_ms - 1000 < ms <= timeout_ms + 200
    assert session.rows("SELECT id FROM t") == [[1], [2]]


def test_a_small_read_does_not_hide_a_change_to_the_schema(shop, local_server):
    server = local_server(f"shop={shop.url()}")
    for count, change in enumerate(["DO 1", "CREATE TABLE u (id INT)", "CREATE VIEW v AS SELECT 1"], start=1):
        shop.sql(change)
        assert server.post("/connections/shop/query", {"query": "SELECT id FROM t", "limit": 1}).ok
        assert len(server.get("/connections/shop/objects").ok["objects"]) == count


def test_a_read_of_a_known_shape_is_one_exchange_and_notices_a_new_float(probe, shop):
    sent = []
    with relay(shop, print, lambda data: sent.append(data) or data) as url:
        session = probe(url + NO_TLS)
        assert session.rows("SELECT n FROM t WHERE id = 1") == [[1234567]]
        assert session.rows("SELECT n FROM t WHERE id = 2") == [[7654321]]
        assert [b"".join(sent).count(b"id = %d" % key) for key in (1, 2)] == [2, 1]
        shop.sql("ALTER TABLE t MODIFY n FLOAT")
        for _ in range(2):
            outcome = session.run("SELECT n FROM t WHERE id = 1")
            assert (outcome.columns, outcome.rows) == (["n"], [[1234567]])


def test_a_proxy_is_sent_no_settings_ahead(probe, shop):
    sent = []

    def greet_with_another_number(data):
        sent.append(data)
        at = data.index(0, 4) + 1 if len(sent) == 1 else None
        return data[:at] + bytes(4) + data[at + 4 :] if at else data

    with relay(shop, print, greet_with_another_number) as url:
        session = probe(url + NO_TLS)
        assert [session.rows("SELECT 1") for _ in range(3)] == [[[1]]] * 3
        session.stop()
    assert b"".join(sent).count(b"SET NAMES") == 3


def test_a_read_that_meets_a_dead_connection_is_sent_again_once(probe, shop):
    dropped = []
    with relay(shop, dropped.append) as url:
        session = probe(url + NO_TLS)
        assert session.rows("SELECT 'fine'") == [["fine"]]
        assert (session.run("SELECT 'a fault'").code, len(dropped)) == ("unavailable", 2)
        assert (session.run("SELECT 'a fault'", write=True).code, len(dropped)) == ("unavailable", 3)


def test_a_read_that_an_operator_kills_is_not_sent_again(probe, shop):
    session = probe(shop.url())
    [[connection]] = session.rows("SELECT CONNECTION_ID()")
    session.send("SELECT id FROM t WHERE SLEEP(30)")
    wait_for(lambda: shop.running("SLEEP"), "the statement to start")
    time.sleep(0.3)  # any sooner, and it passes for a connection that was dead already
    shop.sql(f"KILL {connection}")
    assert session.receive().code == "unavailable"
