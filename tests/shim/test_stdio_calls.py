"""Calls in flight: overlap, cancellation, progress and the queue. Nothing here needs POSIX of the shim."""

import json

from support.faults import QUERY_PATH, QUICK, SLOW, is_cancel, is_slow
from support.programs import wait_for


def test_a_slow_call_holds_up_nothing(shim, deepsql, held):
    client = shim(env=deepsql.env)
    slow = client.start_call("execute_sql", **SLOW)
    deepsql.wait_for(is_slow)
    assert client.request("ping")["result"] == {}
    assert client.text("execute_sql", **QUICK) and not client.unclaimed
    held.set()
    assert not client.receive(slow)["result"].get("isError")


def test_field_case_11_calls_in_flight_are_answered_after_the_input_ends(shim, deepsql, held):
    client = shim(env=deepsql.env)
    slow = client.start_call("execute_sql", **SLOW)
    client.process.stdin.close()
    deepsql.wait_for(is_slow)
    held.set()
    assert [reply["id"] for reply in client.rest()] == [slow]
    assert client.process.wait(20) == 0


def test_a_cancelled_call_stops_its_statement_and_gets_no_reply(shim, deepsql, held):
    client = shim(env=deepsql.env)
    slow = client.start_call("execute_sql", **SLOW)
    execution = deepsql.wait_for(is_slow).json["executionId"]
    for request_id in (str(slow), 999, None):
        client.cancel(request_id)
    assert client.text("execute_sql", **QUICK) and not any(map(is_cancel, deepsql.requests))
    client.cancel(slow)
    client.cancel(slow)
    assert client.rest() == []
    assert [request.path for request in filter(is_cancel, deepsql.requests)] == [f"{QUERY_PATH}/{execution}/cancel"]


def test_a_closed_output_cancels_and_ends(shim, deepsql, held):
    client = shim(env=deepsql.env)
    client.start_call("execute_sql", **SLOW)
    deepsql.wait_for(is_slow)
    client.process.stdout.close()
    deepsql.wait_for(is_cancel)
    assert client.process.wait(10) == 0


def test_progress_goes_only_to_a_call_that_asked(shim, deepsql, held):
    client = shim(env=deepsql.env)
    client.start_call("execute_sql", **SLOW)
    client.send("tools/call", {"name": "execute_sql", "arguments": SLOW, "_meta": {"progressToken": "p"}})
    notice = json.loads(client.read_line())
    assert notice["method"] == "notifications/progress" and "id" not in notice
    assert notice["params"]["progressToken"] == "p" and notice["params"]["progress"] >= 2
    held.set()
    assert sorted(reply.get("id") for reply in client.rest()) == [2, 3]


def test_past_256_calls_more_wait_their_turn(shim, deepsql, held):
    client = shim(env=deepsql.env)
    client.text("execute_sql", **QUICK)
    deepsql.requests.clear()
    *kept, dropped = (client.start_call("execute_sql", **SLOW) for _ in range(300))
    wait_for(lambda: len(deepsql.requests) >= 256, "256 requests")
    client.cancel(dropped)
    assert client.request("ping")["result"] == {} and len(deepsql.requests) == 256
    held.set()
    replies = client.rest()
    assert sorted(reply["id"] for reply in replies) == kept and len(deepsql.requests) == len(kept)
    assert not any(reply["result"].get("isError") for reply in replies)
