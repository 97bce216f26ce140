"""The relay, against servers built on the official SDK and a scripted one. Nothing here needs POSIX of the shim."""

import contextlib
import functools
import json

import pytest
from support.faults import hang_up, http, reset, stall
from support.programs import wait_for
from support.sdk_server import sdk_server
from support.shim import MODERN, text_of

KINDS = ["both", "modern", "sessions", "json"]
# One string to MySQL; to PostgreSQL, a string and then a DELETE.
READ_IN_MYSQL = r"SELECT 'a\'; DELETE FROM t; -- '"


@pytest.fixture(scope="module")
def running():
    with contextlib.ExitStack() as servers:
        yield functools.cache(lambda kind: servers.enter_context(sdk_server(kind)))


@pytest.fixture
def remote(running):
    def fresh(kind):
        running(kind).forget()
        return running(kind)

    return fresh


def query(sql, connection="seed:pg"):
    return {"name": "run_read_query", "arguments": {"connection_id": connection, "sql": sql}}


def rows(client, sql, connection="seed:pg", **meta):
    result = client.request("tools/call", {**query(sql, connection), **meta})["result"]
    assert not result.get("isError"), result
    return json.loads(text_of(result))["rows"]


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-11-25", None])
@pytest.mark.parametrize("kind", KINDS)
def test_either_era_on_either_side(shim, remote, kind, revision):
    server, meta = remote(kind), {} if revision else MODERN
    client = shim(env=server.env, revision=revision)
    assert server.seen() == []
    page = client.request("tools/list", meta)["result"]
    tools = page["tools"]
    if "nextCursor" in page:
        tools += client.request("tools/list", {"cursor": page["nextCursor"], **meta})["result"]["tools"]
    assert [tool["name"] for tool in tools] == ["list_connections", "run_read_query"]

    # SDK 2 refuses the call unless a header repeats the connection, which needs wrapping.
    sql = "SELECT 'Zoë\n東京'"
    result = client.request("tools/call", {**query(sql, " seed:é"), **meta})["result"]
    assert json.loads(text_of(result)) == {"rows": [[sql]]}
    assert ("structuredContent" in result) == ("annotations" in tools[0]) == (revision != "2024-11-05")
    assert ("resultType" in result) == ("ttlMs" in page) == (revision is None)
    assert ("initialize" in server.seen()) == (kind in ("sessions", "json"))
    assert client.request("tools/call", {"name": "nothing", **meta})["error"]["code"] == -32602


@pytest.mark.parametrize("kind", KINDS)
def test_a_burst_shares_one_opening_and_needs_no_listing(shim, remote, kind):
    server = remote(kind)
    client = shim(env=server.env)
    calls = {client.send("tools/call", query(f"SELECT {number}")): number for number in range(20)}
    replies = client.rest()
    assert {reply["id"]: reply["result"]["structuredContent"]["rows"] for reply in replies} == {
        call: [[f"SELECT {number}"]] for call, number in calls.items()
    }
    assert server.seen().count("server/discover") == 1
    assert ("DELETE" in server.seen()) == (kind in ("sessions", "json"))


@pytest.mark.parametrize("way", ["cancel", "timeout"])
@pytest.mark.parametrize("kind", ["modern", "sessions"])
def test_giving_up_reaches_the_server(shim, remote, kind, way):
    server = remote(kind)
    client = shim(*["--timeout-ms", 1000] * (way == "timeout"), env=server.env)
    slow = client.send("tools/call", query("SELECT 'slow'"))
    wait_for(lambda: "run_read_query" in server.seen(), "the call")
    assert rows(client, "SELECT 1")
    if way == "cancel":
        client.cancel(slow)
    else:
        assert "timed out" in text_of(client.receive(slow)["result"])
    wait_for(lambda: "aborted" in server.seen(), "the tool to be told")
    assert client.rest() == []


def test_a_legacy_server_may_ask_hang_up_and_forget(shim, remote):
    server = remote("sessions")
    client = shim(env=server.env)
    assert rows(client, "SELECT 'ping'") and "response" in server.seen()
    assert rows(client, "SELECT 'resume'") and "GET" in server.seen()
    server.forget()
    assert rows(client, "SELECT 1") and "initialize" in server.seen()


def test_the_filter_stands_before_the_server(shim, remote):
    server = remote("both")
    client = shim(env=server.env)
    assert "--allow-writes" in client.error("run_read_query", connection_id="seed:pg", sql="DELETE FROM t")
    for tool, arguments in [
        ("execute_sql", {"query": "SELECT 1; SELECT 2"}),
        ("run_read_query", {"sql": ["DELETE FROM t"]}),
        ("analyze_query_plan", {"query": "DELETE FROM t", "useAnalyze": "true"}),
        ("apply_index_recommendation", {"mode": "APPLY", "confirm": True}),
    ]:
        assert "nothing ran" in client.error(tool, **arguments)
    twice = json.dumps({"jsonrpc": "2.0", "id": "twice", "method": "tools/call", "params": query("SELECT 1")})
    client.write(twice.replace('"SELECT 1"', r'"SELECT 1", "\u0073ql": "DROP TABLE t"').encode() + b"\n")
    assert client.receive("twice")["result"]["isError"]
    assert server.seen() == []

    for connection in "seed:pg", "seed:unknown":
        assert "nothing ran" in client.error("run_read_query", connection_id=connection, sql=READ_IN_MYSQL)
    assert "run_read_query" not in server.seen()
    assert rows(client, READ_IN_MYSQL, "seed:my")
    assert rows(shim("--allow-writes", env=server.env), "DELETE FROM t WHERE id = 1")


def test_a_person_can_hide_a_servers_tools(shim, remote):
    server = remote("both")
    client = shim("--tools", "list_connections", env=server.env)
    assert [tool["name"] for tool in client.request("tools/list")["result"]["tools"]] == ["list_connections"]
    assert client.request("tools/call", query("SELECT 1"))["error"]["code"] == -32602
    assert client.text("list_connections") and "run_read_query" not in server.seen()


def test_a_wrong_token_is_reported_and_the_right_one_works_at_once(shim, remote, tmp_path):
    server, file = remote("both"), tmp_path / "token"
    file.write_text("hunter2")
    client = shim("--url", server.url, "--token-file", file)
    for text in client.request("tools/list")["error"]["message"], client.error("list_connections"):
        assert "No such token" in text and "LIBREDB_MCP_TOKEN" in text and "hunter2" not in text
    file.write_text(server.env["LIBREDB_MCP_TOKEN"])
    assert rows(client, "SELECT 1")


def result(request_id, **members):
    return json.dumps({"jsonrpc": "2.0", "id": request_id, "result": members}, indent=1).encode()


@pytest.fixture
def scripted(shim, wire):
    """A relay whose next request, to a modern server with one tool that may write, has id 3."""
    tools = [{"name": "act", "inputSchema": {"type": "object"}}]
    wire.script = [http(200, result(1, supportedVersions=["2026-07-28"])), http(200, result(2, tools=tools))]
    client = shim("--url", f"{wire.url}/api/mcp/")
    assert client.request("tools/list")["result"]["tools"] == tools
    wire.requests.clear()
    return client


def test_an_answer_in_a_stream_that_stays_open(scripted, wire):
    answer = result(3, content=[], structuredContent={"n": 9007199254740993, "text": "?"}).replace(b"?", b"\xff")
    events = b": hello\r\rdata:\r\n\r\ndata: %s\n\ndata: %s\n\n" % (
        result(99).replace(b"\n", b""),
        answer.replace(b"\n", b"\ndata: "),
    )
    wire.script = [stall(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream; charset=utf-8\r\n\r\n" + events)]
    assert scripted.call("act")["structuredContent"] == {"n": 9007199254740993, "text": "\ufffd"}


@pytest.mark.parametrize(
    "fault, words",
    [
        (reset, "outcome is unknown"),
        (http(502, b"<html>"), "outcome is unknown"),
        (http(200, b"<html>"), "no MCP result"),
        (hang_up(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: {"), "outcome is unknown"),
        (http(200, result(3, resultType="input_required")), "input from the user"),
    ],
    ids=["reset", "502", "html", "broken-stream", "elicitation"],
)
def test_a_call_that_may_write_fails_once(scripted, wire, fault, words):
    wire.script = [fault, http(200, result(4, content=[]))]
    assert words in scripted.error("act") and len(wire.requests) == 1
    assert scripted.call("act") == {"content": []}


def test_an_endpoint_that_is_switched_off(shim, wire):
    wire.script = [http(404, b'{"error":"MCP is disabled"}')] * 2
    assert "MCP is disabled" in shim("--url", f"{wire.url}/api/mcp").error("list_connections")


def test_a_server_that_quotes_the_token_is_not_quoted(shim, wire):
    wire.script = [http(401, b'{"error_description":"hunter2 has expired"}')]
    text = shim("--url", f"{wire.url}/mcp", env={"LIBREDB_MCP_TOKEN": "hunter2"}).error("list_connections")
    assert "401" in text and "hunter2" not in text
