"""Backends that fail, and where the token goes. Nothing here needs POSIX of the shim."""

import gzip
import socket

import pytest
from support.deepsql import SHOP, Reply, sample
from support.faults import QUERY_PATH, QUICK, ROWS, Wire, hang_up, http, reset, stall
from support.programs import free_port, wait_for

WRITE = {"connectionId": SHOP, "query": "UPDATE orders SET total = 0 WHERE id = 1", "confirmMutation": True}
TOKEN = {"DEEPSQL_AUTH_TOKEN": "t0p-secret"}
HTML = b"<html><body>Bad Gateway</body></html>"
PASSING = {
    "reset": (reset, "lost the connection"),
    "closed": (hang_up(), "lost the connection"),
    "truncated": (hang_up(ROWS[:-20]), "cut short"),
    "429": (http(429, HTML), "429"),
    "502": (http(502, HTML), "502"),
    "503": (http(503, HTML), "503"),
    "504": (http(504, HTML), "504"),
}
LASTING = {
    "html": (http(200, HTML), "HTML"),
    "not-json": (http(200, b'{"success":tr'), "not valid JSON"),
    "not-http": (hang_up(b"SSH-2.0-OpenSSH\r\n"), "no usable reply"),
    "bad-gzip": (http(200, b"not gzip at all", "Content-Encoding: gzip"), "decompress"),
    "500": (http(500), "500"),
    "own-503": (http(503, b'{"message":"the database is down"}'), "the database is down"),
    "long-wait": (http(429, HTML, "Retry-After: 30"), "429"),
    "too-long": (stall(http(200, length=(128 << 20) + 1)), "128 MiB"),
}


@pytest.mark.parametrize("fault, words", PASSING.values(), ids=PASSING)
def test_a_read_is_retried_twice(shim, wire, fault, words):
    client = shim("--url", wire.url)
    for call in [client.start_call("execute_sql", **QUICK) for _ in range(6)]:
        client.receive(call)  # libcurl would try each kept connection in turn
    wire.script, wire.requests = [fault] * 6, []
    assert words in client.error("execute_sql", **QUICK)
    assert len(wire.requests) == 3
    wire.script = [fault]
    assert client.text("execute_sql", **QUICK)


def test_a_lasting_fault_gives_one_error_and_the_next_call_works(shim, wire):
    client = shim("--url", wire.url)
    for fault, words in LASTING.values():
        wire.script, wire.requests = [fault], []
        text = client.error("execute_sql", **QUICK)
        assert text.startswith("Error") and words in text and len(wire.requests) == 1, text
        assert client.text("execute_sql", **QUICK)


def test_a_write_is_never_sent_twice(shim, wire):
    client = shim("--url", wire.url, "--allow-writes")
    for name, (fault, _) in PASSING.items():
        client.text("execute_sql", **QUICK)  # leaves a connection open to be reused
        wire.script, wire.requests = [fault], []
        text = client.error("execute_sql", **WRITE)
        assert len(wire.requests) == 1, name
        assert ("outcome is unknown" in text) == (name != "429"), text


def test_retry_after_is_heeded(shim, wire):
    wire.script = [http(429, b'{"error":"slow down"}', "Retry-After: 1")]
    assert shim("--url", wire.url).text("execute_sql", **QUICK) and len(wire.requests) == 2


def test_a_reply_that_inflates_past_the_limit_is_refused(shim, wire):
    wire.script = [http(200, gzip.compress(b" " * (129 << 20), 1), "Content-Encoding: gzip")]
    client = shim("--url", wire.url)
    assert "128 MiB" in client.error("execute_sql", **QUICK)
    assert client.text("execute_sql", **QUICK)


def test_a_stalled_reply_times_out_and_stops_the_statement(shim, wire):
    client = shim("--url", wire.url, "--allow-writes", "--timeout-ms", 1000)
    wire.script = [stall(ROWS[:-20])] * 2
    calls = [client.start_call("execute_sql", **arguments) for arguments in (QUICK, WRITE)]
    read, write = (client.receive(call)["result"]["content"][0]["text"] for call in calls)
    assert "timed out after 1 s" in read and "outcome is unknown" not in read
    assert "timed out after 1 s" in write and "outcome is unknown" in write
    wait_for(lambda: len(wire.cancels) == 2, "both cancels")
    assert len(wire.requests) == 2 and client.text("execute_sql", **QUICK)


def test_a_refused_connection_names_the_address_and_heals(shim):
    port = free_port()
    client = shim("--url", f"127.0.0.1:{port}", "--allow-writes")
    text = client.error("execute_sql", **WRITE)
    assert f"cannot connect to http://127.0.0.1:{port}/api" in text and "unknown" not in text
    with Wire(port):
        assert client.text("execute_sql", **QUICK)


def test_field_case_10_a_silent_backend_delays_only_calls(shim):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        client = shim(env={"DEEPSQL_API_BASE_URL": f"http://127.0.0.1:{port}/api/", "DEEPSQL_MCP_TIMEOUT_MS": "1000"})
        assert len(client.request("tools/list")["result"]["tools"]) == 12
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()
        assert f"127.0.0.1:{port}" in client.error("list_connections")
    with Wire(port):
        assert SHOP in client.text("list_connections")


@pytest.mark.parametrize(
    "typed, base",
    [
        ("http://{}", "/api"),
        ("{}/api/", "/api"),
        (" HTTP://{}/api// ", "/api"),
        ("http://{}/team/deepsql", "/team/deepsql/api"),
        ("http://{}/api/v1/", "/api/v1"),
    ],
)
def test_the_url_as_people_type_it(shim, wire, typed, base):
    assert shim("--url", typed.format(wire.address)).text("execute_sql", **QUICK)
    assert wire.requests[-1].startswith(f"POST {base}{QUERY_PATH} ".encode())


@pytest.mark.parametrize(
    "url", ["postgres://u:hunter2@{}/db", "http://u:hunter2@{}", "http://{}/?k=hunter2", "http://{}x"]
)
def test_a_url_that_cannot_work_is_refused_without_its_secret(sqlbridge, wire, url):
    done = sqlbridge("--url", url.format(wire.address))
    assert done.returncode == 1 and "--url" in done.stderr and "hunter2" not in done.stderr


def test_headers_stay_on_their_lines(shim, deepsql):
    shim(env={**deepsql.env, "DEEPSQL_MCP_USER_ID": "Zoe\r\nX-Evil: 1"}).text("execute_sql", **QUICK)
    headers = deepsql.requests[-1].headers
    assert "X-Evil" not in headers and headers["X-DeepSQL-Client-Agent"].startswith("Zoe")
    assert headers["X-DeepSQL-Client-Type"] == "mcp" and headers["Accept"] == headers["Content-Type"]
    deepsql.requests.clear()
    text = shim(env={**deepsql.env, "DEEPSQL_AUTH_TOKEN": "hunter2\r\nX-Evil: 1"}).error("list_connections")
    assert "line break" in text and "hunter2" not in text and not deepsql.requests


def test_a_redirect_is_reported_and_not_followed(shim, wire, deepsql):
    wire.script = [http(307, b"", f"Location: {deepsql.url}elsewhere?key=hunter2")]
    text = shim("--url", wire.url, env=TOKEN).error("execute_sql", **QUICK)
    assert f"{deepsql.url}elsewhere" in text and "hunter2" not in text and not deepsql.requests


def test_the_token_leaves_unencrypted_only_if_a_person_says_so(shim, wire):
    """The scripted socket is the proxy here, so that a distant host needs no network."""
    env = {"DEEPSQL_API_BASE_URL": "http://backend.test", "http_proxy": wire.url, **TOKEN}
    for host in ("backend.test", "127.0.0.1.backend.test", "localhost.backend.test"):
        assert "--allow-plain-http" in shim("--url", f"http://{host}", env=env).error("list_connections")
    assert not wire.connections
    wire.script = [http(200, sample("connections.json"))]
    assert shim("--allow-plain-http", env=env).text("list_connections")
    assert b"Bearer t0p-secret" in wire.requests[0]


def test_plain_http_to_this_machine_never_goes_through_a_proxy(shim, wire, deepsql):
    assert shim(env={**deepsql.env, "http_proxy": wire.url, "ALL_PROXY": wire.url}).text("list_connections")
    assert not wire.connections


def test_the_token_file_is_followed_as_it_changes(shim, deepsql, tmp_path):
    file = tmp_path / "token"
    client = shim("--url", deepsql.url, env={"DEEPSQL_TOKEN_FILE": str(file), "DEEPSQL_AUTH_TOKEN": "fixed"})
    for content, token in [(None, "fixed"), (b"one\n", "one"), (b"\xef\xbb\xbf two\r\n\r\n", "two"), (b"\n", "fixed")]:
        if content:
            file.write_bytes(content)
        client.text("list_connections")
        assert deepsql.requests[-1].headers["Authorization"] == f"Bearer {token}"


def test_a_read_that_meets_a_rotation_is_repeated_once(shim, deepsql, tmp_path):
    file = tmp_path / "token"
    file.write_text("0")

    def rotate(request):
        file.write_text(file.read_text() + "0")
        return Reply(sample("query.json")) if request.headers["Authorization"] == "Bearer 00" else Reply({}, 401)

    def queries():
        return sum(request.path == QUERY_PATH for request in deepsql.requests)

    deepsql.handle("POST", QUERY_PATH, rotate)
    client = shim("--url", deepsql.url, "--token-file", file, "--allow-writes")
    assert client.text("execute_sql", **QUICK) and queries() == 2
    assert "401" in client.error("execute_sql", **QUICK) and queries() == 4
    assert "401" in client.error("execute_sql", **WRITE) and queries() == 5


def test_a_missing_token_file_is_named_when_the_backend_refuses(shim, deepsql, tmp_path):
    deepsql.reply("GET", "/connections", {}, 401)
    text = shim("--url", deepsql.url, "--token-file", tmp_path / "absent").error("list_connections")
    assert "absent" in text and "--token-file" in text
