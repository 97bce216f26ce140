"""The endpoint's HTTP checks, their order, and its revisions."""

import base64
import json

import pytest
from support.endpoint import LEGACY, META, MODERN, REVISIONS, Endpoint
from support.server import Reply, entry

VERSION = "MCP-Protocol-Version"
MAX_BODY = 4 * 1024 * 1024


def refusal(reply: Reply) -> tuple[int, int, object]:
    return reply.status, reply.json["error"]["code"], reply.json["id"]


def list_tools(client: Endpoint, headers: dict[str, str | None] | None = None) -> Reply:
    return client.post(client.message("tools/list", id=7), headers)


@pytest.fixture
def client(mcp_server):
    return Endpoint(mcp_server)


@pytest.fixture
def legacy(mcp_server):
    return Endpoint(mcp_server, LEGACY)


@pytest.mark.parametrize("origin", ["http://localhost:5173", "http://[::1]", "https://APP.example.com:8443"])
def test_an_allowed_origin_passes(client, origin):
    assert list_tools(client, {"Origin": origin}).status == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example.com"},
        {"Origin": "http://localhost.example.com"},
        {"Origin": "http://localhost@other.example.com"},
        {"Origin": "null"},
        {"Origin": ""},
        {"Host": "other.example.com"},
        {"Host": "127.0.0.1.example.com"},
        {"Host": ""},
    ],
    ids=str,
)
def test_another_origin_or_host_is_403_before_the_token_is_read(mcp_server, headers):
    assert refusal(list_tools(Endpoint(mcp_server, token=None), headers)) == (403, -32000, None)


def test_every_bad_token_gets_the_same_401(mcp_server):
    revoked = mcp_server.token("leaver")
    assert list_tools(Endpoint(mcp_server, token=revoked)).status == 200
    assert mcp_server.command("token", "revoke", "--user", "leaver").returncode == 0
    replies = [list_tools(Endpoint(mcp_server, token=token)) for token in (None, "nonsense", revoked)]
    replies.append(Endpoint(mcp_server, token=None).post(None, method="GET"))
    [(status, body, challenge)] = {(reply.status, reply.body, reply.headers["WWW-Authenticate"]) for reply in replies}
    why = json.loads(body)["error_description"]
    assert (status, json.loads(body)) == (401, {"error": "invalid_token", "error_description": why})
    assert challenge == f'Bearer error="invalid_token", error_description="{why}", scope="mcp:read"'


def test_it_is_off_until_switched_on_and_only_a_token_learns_that(server, mcp_server):
    connections = [entry("shop", mcp_server.folder / "shop.db")]
    off = server(connections)
    assert list_tools(Endpoint(off, token=None)).status == 401
    for method in ("POST", "GET"):
        reply = Endpoint(off).post(None, method=method)
        assert reply.status == 404 and "--mcp" in reply.json["error"]
    assert list_tools(Endpoint(server(connections, env={"LIBREDB_MCP_ENABLED": " On "}))).status == 200


@pytest.mark.parametrize("method", ["GET", "DELETE", "PUT"])
def test_only_post_is_served(legacy, method):
    reply = legacy.post(None, method=method)
    assert refusal(reply) == (405, -32000, None) and reply.headers["Allow"] == "POST"


def test_a_bare_delete_is_403_unless_it_ends_a_session(legacy):
    assert legacy.post(None, {"Content-Type": ""}, "DELETE").status == 403
    assert legacy.initialize().post(None, {"Content-Type": ""}, "DELETE").status == 405


def test_every_post_spends_the_users_budget(server, mcp_server):
    limited = server([entry("shop", mcp_server.folder / "shop.db")], "--mcp", env={"RATE_LIMIT_QUERY_MAX": "3"})
    client = Endpoint(limited, LEGACY)
    assert client.post(None, method="GET").status == 405
    assert client.post(client.message("notifications/initialized")).status == 202
    assert client.post(b"{").status == 400
    assert not client.call("run_read_query", connection_id="seed:shop", sql="SELECT 1").get("isError")
    reply = client.post(b"{", {"Content-Type": "text/plain"})
    assert reply.status == 429 and 0 < int(reply.headers["Retry-After"]) <= 60
    assert reply.json == {"error": reply.json["error"], "code": "RATE_LIMITED", "statusCode": 429, "retryable": True}
    assert list_tools(Endpoint(limited, token=limited.user)).status == 200


@pytest.mark.parametrize(
    ("media_type", "status"),
    [("Application/JSON; charset=utf-8", 200), ("text/plain", 415), ("application/json-seq", 415), ("", 415)],
)
def test_the_body_must_be_declared_as_json(client, media_type, status):
    assert list_tools(client, {"Content-Type": media_type}).status == status


def test_a_body_may_fill_the_limit_but_not_pass_it(legacy):
    body = json.dumps(legacy.message("ping")).encode()
    assert legacy.post(body.ljust(MAX_BODY)).status == 200
    assert refusal(legacy.post(body.ljust(MAX_BODY + 1))) == (413, -32000, None)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b"", -32700),
        (b'{"jsonrpc":', -32700),
        (b'{"jsonrpc":"2.0","method":"\xff"}', -32700),
        (b"[" * 1000 + b"]" * 1000, -32700),
        (b"[]", -32600),
        (b'[{"jsonrpc":"2.0","id":1,"method":"ping"}]', -32600),
        (b"7", -32600),
        (b"{}", -32600),
        (b'{"jsonrpc":"2.0","id":null,"method":"ping"}', -32600),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_body_that_is_not_one_message_is_400(legacy, body, code):
    assert refusal(legacy.post(body, {VERSION: None})) == (400, code, None)


@pytest.mark.parametrize("request_id", [0, "", "é", 2**70])
def test_an_id_comes_back_as_it_went(legacy, request_id):
    body = b"\xef\xbb\xbf" + json.dumps(legacy.message("ping", id=request_id)).encode() + b"\r\n"
    assert legacy.post(body).ok == {"jsonrpc": "2.0", "id": request_id, "result": {}}


@pytest.mark.parametrize(
    ("headers", "status", "code"),
    [
        ({VERSION: None}, 400, -32020),
        ({VERSION: "2025-03-26"}, 400, -32000),
        ({VERSION: "soon"}, 400, -32000),
        ({VERSION: MODERN}, 400, -32602),
        ({"Accept": "application/json"}, 406, -32000),
        ({"Accept": "text/event-stream"}, 406, -32000),
    ],
    ids=str,
)
def test_the_headers_of_a_2025_request(legacy, headers, status, code):
    assert refusal(list_tools(legacy, headers)) == (status, code, 7)


@pytest.mark.parametrize("accept", [None, "*/*", "text/event-stream;q=0.9, APPLICATION/JSON"])
def test_an_accept_header_that_allows_both_types_passes(legacy, accept):
    assert list_tools(legacy, {"Accept": accept}).status == 200


@pytest.mark.parametrize(
    "headers",
    [
        {VERSION: None},
        {VERSION: LEGACY},
        {"Mcp-Method": None},
        {"Mcp-Method": "Tools/Call"},
        {"Mcp-Name": None},
        {"Mcp-Name": "inspect_schema"},
        {"Mcp-Name": "list_connectionsé"},
        {"Mcp-Name": "=?base64?!!?="},
    ],
    ids=str,
)
def test_a_2026_header_that_is_missing_or_differs_is_refused(client, headers):
    assert refusal(client.post(client.tool_call("list_connections"), headers)) == (400, -32020, 1)


def test_a_2026_name_may_be_padded_or_wrapped(client):
    for name in ("  list_connections\t", f"=?base64?{base64.b64encode(b'list_connections').decode()}?="):
        reply = client.post(client.tool_call("list_connections"), {"Mcp-Name": name, "Accept": "application/json"})
        assert reply.ok["result"]["resultType"] == "complete"


def test_a_2026_request_with_another_version_or_method(mcp_server, client):
    reply = list_tools(Endpoint(mcp_server, "2027-01-01"))
    assert refusal(reply) == (400, -32022, 7) and reply.json["error"]["data"]["supported"] == [MODERN]
    assert refusal(list_tools(client, {"Mcp-Name": "é"})) == (400, -32020, 7)
    bare = client.message("tools/list", {"_meta": {f"{META}protocolVersion": MODERN}}, id=7)
    assert refusal(client.post(bare)) == (400, -32602, 7)
    for method in ("ping", "initialize", "shutdown"):
        reply = client.post(client.message(method, id=7))
        assert refusal(reply) == (404, -32601, 7) and "Mcp-Session-Id" not in reply.headers


@pytest.mark.parametrize("revision", REVISIONS)
def test_what_is_not_served_and_what_needs_no_answer(mcp_server, revision):
    client = Endpoint(mcp_server, revision)
    assert refusal(client.post(client.message("subscriptions/listen", id=7))) == (404, -32601, 7)
    assert refusal(client.post(client.message("exit", id=7))) == (404 if revision == MODERN else 200, -32601, 7)
    assert refusal(client.post({**client.tool_call("execute_sql"), "id": 7})) == (200, -32602, 7)
    reply = client.post(client.message("notifications/unheard_of"))
    assert (reply.status, reply.body) == (202, b"")


@pytest.mark.parametrize(
    ("asked", "agreed"), [("2025-06-18", "2025-06-18"), (LEGACY, LEGACY), ("2024-11-05", LEGACY), (MODERN, LEGACY)]
)
def test_initialize_needs_no_version_header_and_agrees_on_a_served_revision(legacy, asked, agreed):
    result = legacy.post(legacy.message("initialize", {"protocolVersion": asked}), {VERSION: None}).ok["result"]
    assert (result["protocolVersion"], result["capabilities"]) == (agreed, {"tools": {"listChanged": False}})
    assert result["instructions"]


def test_a_client_that_echoes_its_session_may_leave_the_version_out(legacy):
    assert list_tools(legacy.initialize(), {VERSION: None}).status == 200
    assert refusal(list_tools(legacy, {VERSION: "soon"})) == (400, -32000, 7)


def test_a_session_id_is_new_each_time_and_no_request_needs_it(legacy):
    assert legacy.initialize().session != legacy.initialize().session
    for session in (None, "never-issued"):
        assert list_tools(legacy, {"Mcp-Session-Id": session}).status == 200
