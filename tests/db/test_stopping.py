"""Giving up stops the statement, and no other."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.postgres import PASSWORD
from support.programs import wait_for
from support.sqlite import ENDLESS_QUERY

SLEEP = "SELECT pg_sleep(30) FROM orders"


@pytest.fixture(params=["pg", "lite"])
def runaway(request, pg_shop, lite_shop):
    """A connection, a statement that runs on while holding a lock, and whether it is still doing so."""
    if request.param == "lite":
        return "lite", f"{ENDLESS_QUERY}, orders", lite_shop.is_locked
    locks = "SELECT count(*) FROM pg_locks WHERE relation = 'orders'::regclass"
    return "pg", SLEEP, lambda: pg_shop.running("pg_sleep") > 0 or pg_shop.sql(locks) != "0"


def start(shops, runaway, **fields):
    engine, sql, is_running = runaway
    call = shops.send("POST", f"/connections/{engine}/query", {"query": sql, "timeoutSeconds": 60, **fields})
    wait_for(is_running, "the statement to start")
    return call


def test_field_case_12_a_cancel_stops_the_statement(shops, runaway):
    engine, _, is_running = runaway
    call, cancel = start(shops, runaway, executionId=engine), f"/connections/{engine}/query/{engine}/cancel"
    assert shops.query(engine, "SELECT count(*) FROM orders").ok["result"]["rows"] == [[3]]
    assert shops.post(cancel, token=shops.user).ok["cancelled"] is False
    assert is_running()
    assert shops.post(cancel).ok["cancelled"] is True
    assert shops.receive(call).json["errorCode"] == "QUERY_CANCELLED"
    assert not is_running()


def test_field_case_12_the_time_limit_stops_the_statement(shops, runaway):
    engine, sql, is_running = runaway
    reply = shops.query(engine, sql, timeoutMs=200)
    assert (reply.status, reply.json["errorCode"]) == (400, "QUERY_TIMEOUT") and "0.2 s" in reply.json["message"]
    assert not is_running()


def test_field_case_12_a_time_limit_applies_by_default(shops):
    """The database's own limit is set just past ours, in case we die."""
    [[limit]] = shops.query("pg", "SHOW statement_timeout").ok["result"]["rows"]
    assert 20 <= int(limit.removesuffix("s")) <= 27


def test_a_closed_request_stops_the_statement(shops, runaway):
    start(shops, runaway).close()
    wait_for(lambda: not runaway[2](), "the statement to stop", timeout=10)


def test_a_logins_shorter_limit_is_kept(probe, pg_shop):
    pg_shop.sql(f"CREATE ROLE hasty LOGIN PASSWORD '{PASSWORD}'; ALTER ROLE hasty SET statement_timeout = '3s'")
    assert probe(pg_shop.url("hasty")).rows("SHOW statement_timeout") == [["3s"]]


def test_a_cancel_never_hits_the_connections_next_statement(probe, pg_shop):
    """The limits fall before, during and just after the first statement."""
    reader, chance = probe(pg_shop.url()), random.Random(1)
    backend = reader.rows("SELECT pg_backend_pid()")
    for _ in range(40):
        reader.send("SELECT pg_sleep(0.004)", timeout_ms=chance.randint(1, 7))
        reader.send("SELECT pg_backend_pid() FROM pg_sleep(0.005)")
        assert reader.receive().code in (None, "timeout")
        assert reader.receive().rows == backend


def test_a_cancel_that_comes_with_its_query_is_not_lost(shops, pg_shop):
    for number in range(10):
        call = shops.send("POST", "/connections/pg/query", {"query": SLEEP, "executionId": f"early-{number}"})
        time.sleep(number / 5000)
        shops.post(f"/connections/pg/query/early-{number}/cancel")
        assert shops.receive(call).json["errorCode"] == "QUERY_CANCELLED"
    assert pg_shop.running("pg_sleep") == 0


def test_calls_past_the_pools_size_wait_their_turn(shops):
    def ask(number):
        return shops.query("pg", f"SELECT {number}, pg_backend_pid() FROM pg_sleep(0.05)").ok["result"]["rows"][0]

    with ThreadPoolExecutor(40) as threads:
        numbers, backends = zip(*threads.map(ask, range(40)), strict=True)
    assert numbers == tuple(range(40))
    assert 1 < len(set(backends)) <= 16
