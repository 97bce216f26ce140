"""Framing, revisions and bad messages. Nothing here needs POSIX of the shim."""

import json

import pytest
from support.deps import missing
from support.faults import QUICK
from support.programs import DATA
from support.shim import MODERN, rpc, text_of, unframe

LEGACY = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
PING = rpc("last", "ping")
PONG = {"jsonrpc": "2.0", "id": "last", "result": {}}
LIMIT = 4 << 20


def hello(revision="2025-11-25"):
    return rpc(0, "initialize", protocolVersion=revision, capabilities={}, clientInfo={"name": "Zoë", "version": "1"})


def frame(message, header="Content-Length: {}\r\n\r\n"):
    body = json.dumps(message, ensure_ascii=False).encode()
    return header.format(len(body)).encode() + body


@pytest.fixture
def raw(sqlbridge, deepsql):
    return lambda data: sqlbridge(env=deepsql.env, input=data, encoding=None)


def test_field_case_9_the_reply_has_the_framing_of_the_request(raw):
    line = raw(json.dumps(hello()).encode() + b"\n").stdout
    assert line.count(b"\n") == 1 and line.endswith(b"}\n")
    assert unframe(raw(frame(hello())).stdout) == [json.loads(line)]


@pytest.mark.parametrize(
    "header",
    [
        "content-length:{}\n\n",
        "Content-Type: application/json\r\nCONTENT-LENGTH:  {} \r\n\r\n",
        "\r\nContent-Length: {}\r\n\r\n",
    ],
)
def test_headers_as_clients_write_them(raw, header):
    assert unframe(raw(frame(PING, header) * 2).stdout) == [PONG, PONG]


def test_lines_as_editors_save_them(raw):
    line = json.dumps(PING).encode()
    done = raw(b"\xef\xbb\xbf" + line + b"\r\n\r\n  \n  " + line)
    assert [json.loads(line) for line in done.stdout.splitlines()] == [PONG, PONG]


def test_a_bare_line_among_frames_is_refused_by_its_id(sqlbridge):
    ping = json.dumps(rpc(1, "ping")).encode()
    frame = b"Content-Length: %d\r\n\r\n%s" % (len(ping), ping)
    done = sqlbridge(input=frame + json.dumps(rpc(2, "ping")).encode() + b"\n" + frame, encoding=None)
    assert [(reply["id"], "error" in reply) for reply in unframe(done.stdout)] == [(1, False), (2, True), (1, False)]


def test_a_frame_without_a_length_does_not_end_the_session(raw):
    refusal, pong = unframe(raw(b"Content-Length: many\r\n\r\n" + frame(PING)).stdout)
    assert refusal["error"]["code"] == -32700 and pong == PONG


def test_ids_come_back_exactly(piped, deepsql):
    ids = [0, -1, "", 'a"é', 9007199254740993, 10**30]
    assert [reply["id"] for reply in piped([rpc(each, "ping") for each in ids], env=deepsql.env)] == ids


def test_bad_messages_are_refused_and_the_session_goes_on(piped, deepsql):
    cases = [
        (b"not json", -32700, None),
        (b'{"jsonrpc":"2.0","id":1,"method":"ping"} trailing', -32700, 1),
        (b'{"jsonrpc":"2.0","id":2,"method":"\xff"}', -32700, 2),
        (b'{"jsonrpc":"2.0","id":3,"method":"ping","params":' + b"[" * 200 + b"]" * 200 + b"}", -32700, 3),
        (b"42", -32600, None),
        ([PING], -32600, None),
        (rpc(None, "ping"), -32600, None),
        ({"id": 4, "method": "ping"}, -32600, 4),
        (rpc(5, "no/such"), -32601, 5),
        (rpc(6, "tools/call", name="no_such_tool"), -32602, 6),
        (rpc(7, "tools/call", name="get_schema", arguments=[]), -32602, 7),
        (rpc(8, "tools/list", cursor="x"), -32602, 8),
        (rpc(9, "ping", **MODERN), -32601, 9),
        (rpc(10, "tools/list", _meta={"io.modelcontextprotocol/protocolVersion": "2099-01-01"}), -32022, 10),
        (rpc(11, "tools/list", _meta={"io.modelcontextprotocol/protocolVersion": "2026-07-28"}), -32602, 11),
    ]
    *replies, last = piped([case[0] for case in cases] + [PING], env=deepsql.env)
    assert [(reply["error"]["code"], reply.get("id")) for reply in replies] == [case[1:] for case in cases]
    assert last == PONG and not deepsql.requests


def test_notifications_and_responses_get_no_reply(piped, deepsql):
    call = {"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "list_connections"}}
    silent = [call, {"jsonrpc": "2.0", "method": "no/such"}, {"jsonrpc": "2.0", "id": 1, "result": {}}]
    assert piped([*silent, PING], env=deepsql.env) == [PONG] and not deepsql.requests


def test_a_message_may_have_4_mib_and_no_more(raw):
    def padded(size):
        bare = {"params": {"pad": ""}, "jsonrpc": "2.0", "method": "ping", "id": "last"}
        return {**bare, "params": {"pad": "x" * (size - len(json.dumps(bare)))}}

    messages = [padded(LIMIT), padded(LIMIT + 1), PING]
    lines = raw(b"".join(json.dumps(each).encode() + b"\n" for each in messages)).stdout.splitlines()
    for fits, refusal, last in map(json.loads, lines), unframe(raw(b"".join(map(frame, messages))).stdout):
        assert fits == last == PONG and "4 MiB" in refusal["error"]["message"]
    assert json.loads(lines[1])["id"] == "last"


@pytest.mark.parametrize("asked, agreed", [*zip(LEGACY, LEGACY, strict=True), ("2026-07-28", LEGACY[-1])])
def test_a_revision_gets_only_the_fields_that_it_knows(piped, deepsql, asked, agreed):
    session = [hello(asked), rpc(1, "tools/list"), rpc(2, "tools/call", name="execute_sql", arguments=QUICK)]
    opening, listing, call = (reply["result"] for reply in piped(session, "--format", "json", env=deepsql.env))
    assert opening["protocolVersion"] == agreed and opening["instructions"]
    assert {"annotations" in tool for tool in listing["tools"]} == {agreed >= "2025-03-26"}
    assert ("structuredContent" in call) == (agreed >= "2025-06-18")
    assert "resultType" not in call


def test_the_modern_era_needs_no_handshake(piped, deepsql):
    session = [rpc(1, "tools/list", **MODERN), rpc(2, "server/discover", **MODERN), hello()]
    listing, found, opening = (reply["result"] for reply in piped(session, env=deepsql.env))
    assert listing["resultType"] == "complete" and listing["cacheScope"] == "private" and listing["tools"]
    assert found["supportedVersions"] == ["2026-07-28"] and found["instructions"] == opening["instructions"]


@pytest.mark.parametrize("revision", [*LEGACY, "2026-07-28"])
def test_results_fit_the_official_schema(piped, deepsql, outside_data, revision):
    try:
        import jsonschema
    except ImportError:
        missing("jsonschema")
    schema = json.loads((outside_data / "contracts" / "mcp-schema" / f"{revision}.json").read_text())
    meta = {} if revision in LEGACY else MODERN
    session = [
        ("InitializeResult", hello(revision)) if not meta else ("DiscoverResult", rpc(0, "server/discover", **meta)),
        ("ListToolsResult", rpc(1, "tools/list", **meta)),
        ("ListResourcesResult", rpc(2, "resources/list", **meta)),
        ("ListPromptsResult", rpc(3, "prompts/list", **meta)),
        ("CallToolResult", rpc(4, "tools/call", name="execute_sql", arguments=QUICK, **meta)),
        ("CallToolResult", rpc(5, "tools/call", name="execute_sql", **meta)),
    ]
    replies = piped([message for _, message in session], "--tools", "all", env=deepsql.env)
    assert len(replies) == len(session)
    for reply in replies:
        reference = f"#/{'$defs' if '$defs' in schema else 'definitions'}/{session[reply['id']][0]}"
        jsonschema.validators.validator_for(schema)({**schema, "$ref": reference}).validate(reply["result"])


def test_batches_in_the_one_revision_that_has_them(piped, deepsql):
    note = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}}
    calls = [rpc(number, "tools/call", name="execute_sql", arguments=QUICK) for number in (1, 2)]
    session = [hello("2025-03-26"), [note], [], [PING] * 257, [*calls, cancel, note, PING, hello(), 7]]
    _, empty, long, batch = piped(session, env=deepsql.env)
    assert empty["error"]["code"] == long["error"]["code"] == -32600
    assert [(reply.get("id"), "result" in reply) for reply in batch] == [
        ("last", True),
        (0, False),
        (None, False),
        (1, True),
    ]


@pytest.mark.parametrize("before, status", [([rpc(2, "shutdown")], 0), ([], 1)])
def test_exit_answers_what_came_before_it(raw, before, status):
    call = rpc(1, "tools/call", name="execute_sql", arguments=QUICK)
    done = raw(b"".join(map(frame, [call, *before, {"jsonrpc": "2.0", "method": "exit"}, PING])))
    assert done.returncode == status
    assert sorted(reply["id"] for reply in unframe(done.stdout)) == [1, 2][: 1 + len(before)]


@pytest.mark.parametrize("path", sorted((DATA / "client-handshakes").glob("*.jsonl")), ids=lambda path: path.stem)
def test_recorded_clients(shim, deepsql, path):
    """The recordings call a test server's tools; here they call ours."""
    client = shim(env=deepsql.env, revision=None)
    for line in path.read_text().splitlines():
        message = json.loads(line)
        if message["method"] == "tools/call":
            message["params"].update(name="execute_sql", arguments={**QUICK, "wait_for_previous": True})
        client.write(json.dumps(message).encode() + b"\n")
        if "id" not in message:
            continue
        result = client.receive(message["id"])["result"]
        assert ("resultType" in result) == ("io.modelcontextprotocol/protocolVersion" in line)
        if message["method"] == "tools/call":
            assert not result.get("isError") and "structuredContent" not in result, text_of(result)
    assert client.rest() == []
