"""The shim's limits on what all its calls hold together."""

import json
import threading

from support.faults import QUICK, ROWS, http
from support.memory import MIB
from support.shim import rpc, text_of


def test_replies_that_arrive_together_share_one_limit(shim, wire):
    finish = threading.Event()
    body = ROWS.partition(b"\r\n\r\n")[2].ljust(100 * MIB)

    def slowly(connection):
        connection.sendall(http(200, body[:1000], length=len(body)))
        finish.wait(60)
        connection.sendall(memoryview(body)[1000:])

    wire.script = [slowly] * 8
    client = shim("--url", wire.url)
    for _ in range(8):
        client.start_call("execute_sql", **QUICK)
    refused = [text_of(json.loads(client.read_line())["result"]) for _ in range(6)]
    assert all("together larger than 256 MiB. Try again" in text for text in refused), refused
    assert client.text("execute_sql", **QUICK)
    finish.set()
    assert [json.loads(client.read_line())["result"].get("isError") for _ in range(2)] == [None] * 2
    wire.script = [slowly]
    assert client.text("execute_sql", **QUICK)


def test_answers_that_wait_for_the_client_share_one_limit(shim):
    client = shim("--demo", "--max-bytes", 64 * MIB, revision="2025-03-26")
    # A quote takes two bytes in a reply and four in an answer, so the replies stay below their own limits.
    arguments = {"query": "SELECT printf('%.1500000c%.9000000c', char(34), 'x')"}
    batch = [rpc(n, "tools/call", name="execute_sql", arguments=arguments) for n in range(20)]
    client.write(json.dumps(batch).encode() + b"\n")
    answers = client.read_line(timeout=120)
    assert (answers.count(b'"result"'), answers.count(b"its answer was dropped")) == (18, 2)
    assert client.text("execute_sql", query="SELECT 1")
