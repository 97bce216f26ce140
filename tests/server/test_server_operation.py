"""Running the shared server: settings, HTTP limits, TLS, a proxy, metrics and stopping."""

from __future__ import annotations

import contextlib
import http.client
import select
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

import pytest
from support.certificates import Authority
from support.deps import missing
from support.gateways import nginx
from support.postgres import Database
from support.programs import ROOT, SERVER, environment, free_port, is_listening, wait_for
from support.server import Rest, Server, entry
from support.sqlite import SqliteFile

EXAMPLES = ROOT / "examples" / "server"
MAX_BODY = 4 << 20


def dial(server: Server) -> socket.socket:
    return socket.create_connection(("127.0.0.1", server.port), timeout=20)


def is_cut_off(client: socket.socket) -> bool:
    try:
        return bool(select.select([client], [], [], 0)[0]) and client.recv(1) == b""
    except ConnectionError:
        return True


def is_healthy(server: Server) -> bool:
    try:
        return server.get("/health").status == 200
    except (OSError, http.client.HTTPException):
        return False


@pytest.fixture
def authority(tmp_path: Path) -> Authority:
    return Authority(tmp_path)


@pytest.mark.parametrize(
    ("args", "env", "says"),
    [
        ([], {}, "--config"),
        (["--demo", "--listen", "8080"], {}, "--listen must be HOST:PORT"),
        (["--demo", "--lisen", "x"], {}, "--listen"),
        (["--demo", "--url", "https://a:secret@sql.test/api/mcp"], {}, "--url must be"),
        (["--demo", "--tls-cert", "cert.pem"], {}, "--tls-key"),
        (["--config", "absent.yaml", "--data", "/dev/null/data"], {}, "/dev/null/data"),
        (["--demo", "--audit", "/dev/null/audit"], {}, "--audit"),
        (["--demo"], {"LIBREDB_MCP_ENABLED": "perhaps"}, "LIBREDB_MCP_ENABLED"),
        (["--demo"], {"RATE_LIMIT_QUERY_MAX": "many"}, "RATE_LIMIT_QUERY_MAX"),
        (["--demo"], {"LIBREDB_MCP_URL": "https://sql.test/"}, "LIBREDB_MCP_URL"),
    ],
)
def test_a_bad_setting_is_named(home, args, env, says):
    env = environment(home, {"SQLBRIDGE_LISTEN": "127.0.0.1:0", **env})
    done = subprocess.run([SERVER, *args], env=env, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, "")
    assert says in done.stderr
    assert "secret" not in done.stderr


def test_help_the_manual_and_completions_describe_this_program(shared):
    for command in ("--help", "manual"):
        text = shared.command(command).stdout.replace("\\-", "-")
        assert all(word in text for word in ("token revoke", "--tls-cert", "LIBREDB_MCP_ENABLED"))
    assert "--role" in shared.command("token", "create", "--help").stdout
    assert "sqlbridge-server completions" in shared.command("completions", "bash").stdout
    assert shared.command("--version").stdout.startswith("sqlbridge-server ")


def test_a_mistyped_command_does_nothing(shared):
    assert "'revoke'" in shared.command("token", "revok", 1).stderr
    assert "too many" in shared.command("token", "revoke", 1, 2).stderr
    assert "does not take --role" in shared.command("token", "revoke", "--user", "admin-1", "--role", "user").stderr
    assert shared.get("/auth/me").status == 200


def test_a_start_that_fails_revokes_nothing(shared):
    bad_keys = ["--listen", "127.0.0.1:0", "--tls-cert", "/dev/null", "--tls-key", "/dev/null"]
    for args, says in ((["--listen", f"127.0.0.1:{shared.port}"], "--listen"), (bad_keys, "matching pair")):
        done = shared.command("--demo", "--token-label", "other", *args)
        assert (done.returncode, says in done.stderr) == (1, True)
        assert shared.get("/auth/me").status == 200


def test_what_is_not_a_route(shared):
    assert shared.get("/nothing").status == 404
    lacking = shared.get("/growth-monitoring/trends/shop")
    assert (lacking.status, "does not have" in lacking.json["message"]) == (501, True)


@pytest.mark.parametrize("body", [b"{", b"[]", b'{"query":"\xff"}', b'{"query":"SELECT 1"} x', b"[" * 100000])
def test_a_bad_body_is_a_400(shared, body):
    assert shared.post("/connections/shop/query", body).status == 400


@pytest.mark.parametrize("name", ["%", "%ff", "shop%00"])
def test_a_bad_path_is_a_400(shared, name):
    assert shared.get(f"/connections/{name}/schema").status == 400


def test_a_body_at_the_limit_and_over_it(shared):
    body = b'{"query":"SELECT 1"}'.ljust(MAX_BODY)
    assert shared.post("/connections/shop/query", body).status == 200
    assert shared.post("/connections/shop/query", body + b" ").status == 413
    assert shared.post("/connections/shop/query", body, token=None).status == 401
    claimed = shared.post("/connections/shop/query", b"", headers={"Content-Length": str(1 << 40)})
    assert claimed.status == 413


def test_a_chunked_body_has_the_same_limit(shared):
    with contextlib.closing(shared.connect()) as connection:
        for padding, status in ((100, 200), (MAX_BODY, 413), (100, 200)):
            chunks = iter([b'{"query":"SELECT 1"}', b" " * padding])
            connection.request(
                "POST", "/api/connections/shop/query", chunks, {"Authorization": f"Bearer {shared.user}"}
            )
            with connection.getresponse() as response:
                response.read()
                assert response.status == status


def test_what_is_not_http_harms_nobody(shared):
    for noise in (b"\x16\x03\x01\x00\r\n\r\n", b"GET\r\n\r\n", b"GET /api/health HTTP/1.1\r\nX: " + b"y" * 100000):
        with dial(shared) as client, contextlib.suppress(ConnectionError):
            client.sendall(noise)
            with contextlib.suppress(OSError):  # the server may have hung up already
                client.shutdown(socket.SHUT_WR)
            assert b" 200 " not in client.recv(100)
    wait_for(lambda: shared.metrics()["sqlbridge_http_requests_in_flight"] == 1, "the requests to end")


def test_health_needs_no_token(shared):
    assert shared.get("/health", token=None).ok == {"status": "UP"}
    assert shared.request("HEAD", "/health", token=None).status == 200


def test_metrics_count_operations_and_their_time(server):
    running = server()
    running.get("/auth/me")
    running.get("/auth/me")
    running.request("DELETE", "/auth/mcp-tokens/999")
    metrics = running.metrics()
    me = 'channel="rest",action="get_current_user"'
    assert metrics["sqlbridge_http_requests_total"] == 4
    assert metrics[f'sqlbridge_operations_total{{{me},outcome="success"}}'] == 2
    assert metrics['sqlbridge_operations_total{channel="rest",action="revoke_token",outcome="failure"}'] == 1
    buckets = [count for name, count in metrics.items() if f"_bucket{{{me}" in name]
    assert buckets == sorted(buckets)
    assert buckets[-1] == metrics[f"sqlbridge_operation_seconds_count{{{me}}}"] == 2
    assert running.get("/metrics").headers["Content-Type"].startswith("text/plain; version=0.0.4")


def test_slow_clients_are_cut_off_and_slow_statements_are_not(server, postgres):
    running = server([entry("db", postgres.new_database().url())], "--client-timeout", 1)
    slow_call = running.send("POST", "/connections/db/query", {"query": "SELECT 7 FROM pg_sleep(2.2)"})
    with dial(running) as silent, dial(running) as headers, dial(running) as body:
        headers.sendall(b"GET /api/health HTTP/1.1\r\nX: ")
        body.sendall(b"POST /api/auth/mcp-tokens HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000\r\n\r\n")

        def trickle() -> bool:
            for client in (headers, body):
                with contextlib.suppress(ConnectionError):
                    client.send(b"x")
            return all(map(is_cut_off, (silent, headers, body)))

        wait_for(trickle, "the slow clients to be cut off")
    assert running.receive(slow_call).ok["result"]["rows"] == [[7]]


def test_unread_replies_are_bounded(shared):
    megabytes = "WITH RECURSIVE n (i) AS (VALUES (1) UNION ALL SELECT i FROM n) SELECT hex(zeroblob(500000)) FROM n"
    large = {"query": megabytes, "limit": 90, "maxBytes": 1 << 30}
    with contextlib.ExitStack() as held:
        for _ in range(3):
            call = held.enter_context(contextlib.closing(shared.send("POST", "/connections/shop/query", large)))
            assert held.enter_context(call.getresponse()).status == 200
        assert "no room" in shared.query("shop", megabytes, limit=2).json["message"]
        assert shared.query("shop", megabytes, limit=1).status == 200
    wait_for(lambda: shared.query("shop", megabytes, limit=2).status == 200, "room for a large reply")


def test_pages_that_are_still_being_made_count_as_unread_replies(server, postgres):
    database = postgres.new_database()
    running = server([entry("db", database.url())])
    megabytes = "SELECT repeat('x', 1000000), pg_sleep(CASE n WHEN 91 THEN 20 ELSE 0 END) FROM generate_series(1, 91) n"
    large = {"query": megabytes, "maxBytes": 1 << 30}
    sleeping = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
    with contextlib.ExitStack() as held:
        for count in "123":
            held.enter_context(contextlib.closing(running.send("POST", "/connections/db/query", large)))
            wait_for(lambda count=count: database.sql(sleeping) == count, "the page to fill")
        wait_for(lambda: running.query("db", megabytes, limit=2).status == 503, "the last rows to arrive")
        assert "no room" in running.post("/connections/db/query", large).json["message"]
        assert running.query("db", megabytes, limit=1).status == 200
    wait_for(lambda: running.query("db", megabytes, limit=2).status == 200, "room for a large reply")


def test_connections_are_bounded(server):
    running = server([], "--max-clients", 3)
    with contextlib.ExitStack() as held:
        for _ in range(3):
            connection = held.enter_context(contextlib.closing(running.send("GET", "/health")))
            assert connection.getresponse().read()
        with dial(running) as extra:
            wait_for(lambda: is_cut_off(extra), "the fourth client to be refused")
    wait_for(lambda: is_healthy(running), "room for a client")


def test_advice_is_refreshed_unasked_once_it_is_six_hours_old(server, untuned, shop_file):
    down = entry("down", f"postgres://reader@127.0.0.1:{free_port()}/x")
    running = server([entry("file", shop_file), entry("db", untuned.url()), down], "--advice-check", 1)

    def occurrences_after(looks: int) -> int:
        wait_for(lambda: running.log.count('"down": its index advice was not refreshed') >= looks, "the next look")
        return running.get("/index-recommendations/db").ok[0]["occurrenceCount"]

    assert [occurrences_after(1), occurrences_after(2)] == [1, 1]
    SqliteFile(running.data / "sqlbridge.db").script("UPDATE ledger_refreshes SET cycle_ms = cycle_ms - 6 * 3600000")
    wait_for(lambda: occurrences_after(3) == 2, "the refresh")
    assert '"file"' not in running.log


def test_a_stop_answers_the_calls_in_flight(server, postgres):
    database = postgres.new_database()
    running = server([entry("db", database.url())], "--stop-timeout", 60)
    with dial(running):
        call = running.send("POST", "/connections/db/query", {"query": "SELECT 7 FROM pg_sleep(0.7)"})
        wait_for(lambda: database.running("pg_sleep"), "the statement")
        running.process.terminate()
        wait_for(lambda: not is_listening(running.port), "newcomers to be refused")
        assert running.receive(call).ok["result"]["rows"] == [[7]]
        assert running.process.wait(20) == 0


@pytest.mark.parametrize("stop_timeout", [0, 60], ids=["time is up", "second signal"])
def test_a_stop_cancels_what_outlasts_it(server, postgres, stop_timeout):
    database = postgres.new_database()
    running = server([entry("db", database.url())], "--stop-timeout", stop_timeout)
    call = running.send("POST", "/connections/db/query", {"query": "SELECT pg_sleep(60)", "timeoutSeconds": 60})
    wait_for(lambda: database.running("pg_sleep"), "the statement")
    running.process.terminate()
    if stop_timeout:
        wait_for(lambda: "Stopping" in running.log, "the first signal to be seen")
        running.process.terminate()
    assert running.receive(call).json["errorCode"] == "QUERY_CANCELLED"
    assert running.process.wait(20) == 0
    assert not database.running("pg_sleep")
    assert running.audit()[-1]["reason"] == "rest_cancelled"


def expect_a_closed_request_to_stop(client: Rest, database: Database) -> None:
    call = client.send("POST", "/connections/db/query", {"query": "SELECT pg_sleep(60)", "timeoutSeconds": 60})
    wait_for(lambda: database.running("pg_sleep"), "the statement")
    call.close()
    wait_for(lambda: not database.running("pg_sleep"), "the statement to stop")


def test_tls(server, postgres, authority):
    database = postgres.new_database()
    pair = authority.issue("server", "IP:127.0.0.1")
    keys = ("--tls-cert", pair.cert, "--tls-key", pair.key)
    running = server([entry("db", database.url())], *keys, tls=ssl.create_default_context(cafile=authority.cert))
    assert running.query("db", "SELECT length(repeat('x', 9))").ok["result"]["rows"] == [[9]]
    expect_a_closed_request_to_stop(running, database)
    running.tls = None
    assert not is_healthy(running)


class Proxy(Rest):
    """nginx with the example's configuration, in front of a server."""

    base_path = "/sql"

    def __init__(self, server: Server, authority: Authority) -> None:
        self.admin = server.admin
        self.port = free_port()
        self.tls = ssl.create_default_context(cafile=authority.cert)
        pair = authority.issue("proxy", "IP:127.0.0.1")
        site = (EXAMPLES / "nginx.conf").read_text().replace("127.0.0.1:8080", f"127.0.0.1:{server.port}")
        site = site.replace("listen 443", f"listen 127.0.0.1:{self.port}")
        site = site.replace("/etc/sqlbridge/cert.pem", str(pair.cert)).replace("/etc/sqlbridge/key.pem", str(pair.key))
        self.process = nginx(server.folder, self.port, site)

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=self.tls)


def test_a_base_path_behind_the_example_nginx(server, postgres, authority):
    database = postgres.new_database()
    running = server([entry("db", database.url(), name="a/b")], "--url", "https://sql.example.com/sql/api/mcp")
    proxy = Proxy(running, authority)
    with proxy.process:
        assert proxy.query("a%2Fb", "SELECT 7").ok["result"]["rows"] == [[7]]
        assert running.audit()[-1]["forwarded_for"] == "127.0.0.1"
        assert proxy.get("/connections", token=None).status == 401
        off = proxy.post("/mcp", {}, headers={"Host": "sql.example.com", "Origin": "https://sql.example.com"})
        assert (off.status, "error" in off.json) == (404, True)
        expect_a_closed_request_to_stop(proxy, database)
    assert running.get("/connections").status == 200, "a proxy may strip the base path"


def test_systemd_accepts_the_example_unit(tmp_path):
    analyze = shutil.which("systemd-analyze") or missing("systemd")
    unit = tmp_path / "sqlbridge.service"
    unit.write_text((EXAMPLES / unit.name).read_text().replace("/usr/local/bin/sqlbridge-server", str(SERVER)))
    done = subprocess.run([analyze, "verify", unit], capture_output=True, text=True)
    assert (done.returncode, unit.name in done.stderr) == (0, False), done.stderr
