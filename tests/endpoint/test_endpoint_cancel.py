"""Giving up stops the statement on every engine, and never another's."""

import select
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.endpoint import LEGACY, Endpoint
from support.engines import ENDLESS
from support.programs import wait_for
from support.server import Server

# Far less than the calls' own limit, so only a cancel can end a statement in time.
STOP_SECONDS = 5


@pytest.fixture(scope="module")
def served(numbers, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("endpoint"), [numbers.entry("shop")], "--mcp") as server:
        yield server


def start(client, database, request_id=1, word="endless"):
    sql = ENDLESS.replace("endless", word)
    call = client.tool_call("run_read_query", connection_id="seed:shop", sql=sql, timeout_ms=30_000)
    connection = client.send({**call, "id": request_id})
    wait_for(lambda: database.is_running(word), "the statement to start")
    return connection


def cancel(client, request_id=1):
    return client.post(client.message("notifications/cancelled", {"requestId": request_id})).status


def wait_until_stopped(database, word="endless"):
    wait_for(lambda: not database.is_running(word), "the statement to stop", STOP_SECONDS)


def wait_for_outcome(server, reason):
    wait_for(lambda: server.audit()[-1].get("reason") == reason, f"{reason} in the audit", STOP_SECONDS)


def test_field_case_12_closing_the_request_stops_it_and_others_are_served_meanwhile(served, numbers):
    client = Endpoint(served)
    connection = start(client, numbers)
    assert client.data("run_read_query", connection_id="seed:shop", sql="SELECT 'x' AS n")["rows"] == [{"n": "x"}]
    connection.close()
    wait_until_stopped(numbers)
    wait_for_outcome(served, "mcp_cancelled")


def test_field_case_12_the_time_limit_stops_it(served, numbers):
    assert "0.5 s" in Endpoint(served).error("run_read_query", connection_id="seed:shop", sql=ENDLESS, timeout_ms=500)
    wait_until_stopped(numbers)
    wait_for_outcome(served, "mcp_timeout")


def test_field_case_12_a_2025_cancel_stops_it_and_no_response_follows(served, numbers):
    client = Endpoint(served, LEGACY).initialize()
    connection = start(client, numbers)
    assert cancel(client) == 202
    wait_until_stopped(numbers)
    reply = served.receive(connection)
    assert reply.headers["Content-Type"] == "text/event-stream" and b"data:" not in reply.body
    wait_for_outcome(served, "mcp_cancelled")


@pytest.mark.parametrize("engine", ["postgres"], indirect=True)
class TestWhichCallACancelHits:
    def test_only_its_own_in_its_own_window(self, served, numbers):
        mine, theirs = (Endpoint(served, LEGACY).initialize() for _ in range(2))
        sessionless, other_token = Endpoint(served, LEGACY), Endpoint(served, LEGACY, served.user)
        other_token.session = theirs.session
        spared = [start(theirs, numbers, word="theirs"), start(sessionless, numbers, word="sessionless")]
        stopped = start(mine, numbers, word="mine")
        assert {cancel(sessionless), cancel(other_token), cancel(theirs, "1"), cancel(theirs, 2), cancel(mine)} == {202}
        served.receive(stopped)
        assert not numbers.is_running("mine") and numbers.is_running("theirs") and numbers.is_running("sessionless")
        assert not select.select([each.sock for each in spared], [], [], 0)[0]
        for each in spared:
            each.close()
        wait_until_stopped(numbers, "numbers")

    def test_not_a_later_one_with_the_same_id(self, served):
        client = Endpoint(served, LEGACY).initialize()
        assert cancel(client, 2) == 202
        call = client.tool_call("run_read_query", connection_id="seed:shop", sql="SELECT 1 AS n")
        assert client.post({**call, "id": 2}).ok["result"]["structuredContent"]["rows"] == [{"n": 1}]

    def test_its_own_even_past_the_rate_limit(self, server, numbers):
        limited = server([numbers.entry("shop")], "--mcp", env={"RATE_LIMIT_QUERY_MAX": "2"})
        client = Endpoint(limited, LEGACY).initialize()
        connection = start(client, numbers, "é")
        assert cancel(client, "é") == 429
        wait_until_stopped(numbers)
        connection.close()


def test_calls_that_are_given_up_at_any_moment_spoil_no_others(served, numbers):
    def window(number):
        client = Endpoint(served, LEGACY).initialize()
        for turn in range(4):
            abandoned = client.send(
                {**client.tool_call("run_read_query", connection_id="seed:shop", sql=ENDLESS), "id": f"slow-{turn}"}
            )
            if (number + turn) % 2:
                cancel(client, f"slow-{turn}")
            abandoned.close()
            wanted = number * 10 + turn + 1
            sql = f"SELECT n FROM numbers WHERE n = {wanted}"
            assert client.data("run_read_query", connection_id="seed:shop", sql=sql)["rows"] == [{"n": wanted}]

    with ThreadPoolExecutor(6) as windows:
        list(windows.map(window, range(6)))
    wait_until_stopped(numbers)
