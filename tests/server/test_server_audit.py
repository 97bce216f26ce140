"""The audit log and the rate limit, and a log that cannot be written."""

from __future__ import annotations

import itertools
import json
import resource
import subprocess
from collections.abc import Callable
from typing import Any

from support.postgres import PASSWORD
from support.programs import wait_for
from support.server import Server, entry

INSERT = "INSERT INTO marks VALUES (1)"


def events_of(server: Server, action: Callable[[], object]) -> list[dict[str, Any]]:
    before = len(server.audit())
    action()
    return server.audit()[before:]


def limit_files(server: Server, size: int) -> None:
    """A write past `size` then stops short and fails, as on a full disk."""
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_a_call_has_a_decision_and_an_outcome_without_its_sql(shared):
    headers = {
        "X-DeepSQL-Client-Type": "cli",
        "X-DeepSQL-Client-Agent": 'a"\\' + "b" * 500,
        "X-DeepSQL-Client-Version": "1",
    }
    query = {"query": "SELECT 'private'"}
    decision, outcome = events_of(
        shared, lambda: shared.post("/connections/seed:shop/query", query, headers=headers).ok
    )
    assert (decision["route"], outcome["route"]) == ("rest/decision", "rest/execution")
    assert decision["correlation_id"] == outcome["correlation_id"]
    assert decision["id"] != outcome["id"]
    assert "duration_ms" in outcome
    for event in (decision, outcome):
        assert (
            event.items()
            >= {
                "schema": "libredb.audit.v1",
                "outcome": "success",
                "actor": "admin-1",
                "connection": "shop",
                "ip": "127.0.0.1",
                "client_type": "cli",
                "client_agent": 'a"\\' + "b" * 117,
                "client_version": "1",
            }.items()
        )
    assert "private" not in shared.audit_file.read_text()


def test_failures_have_their_reasons(shared):
    def reasons(action: Callable[[], object]) -> list[str | None]:
        return [event.get("reason") for event in events_of(shared, action)]

    assert reasons(lambda: shared.query("other", "SELECT 1")) == ["rest_connection_not_visible"]
    assert reasons(lambda: shared.post("/connections/shop/query", b"{")) == ["rest_invalid_arguments"]
    assert reasons(lambda: shared.query("shop", "DELETE FROM items"))[-1] == "rest_statement_refused"
    assert reasons(lambda: shared.query("shop", "SELECT nothing")) == [None, "rest_execution_failed"]
    assert reasons(lambda: shared.get("/connections", token="wrong")) == ["mcp_token_invalid"]
    assert reasons(lambda: shared.get("/health")) == []


def test_the_decision_comes_first_and_a_closed_request_stops_its_statement(server, postgres):
    database = postgres.new_database()
    running = server([entry("db", database.url())])
    call = running.send("POST", "/connections/db/query", {"query": "SELECT pg_sleep(60)", "timeoutSeconds": 60})
    wait_for(lambda: database.running("pg_sleep"), "the statement")
    assert [event["route"] for event in running.audit()] == ["rest/decision"]
    call.close()
    wait_for(lambda: len(running.audit()) == 2, "the outcome")
    assert running.audit()[1]["reason"] == "rest_cancelled"
    assert not database.running("pg_sleep")


def test_the_log_follows_each_kind_of_rotation(server):
    running = server()
    log, old = running.audit_file, running.folder / "audit.1"
    for rotate in (
        lambda: log.rename(old),
        log.unlink,
        lambda: log.write_text(""),
        lambda: (log.unlink(), log.touch()),
    ):
        running.get("/auth/me")
        rotate()
        running.get("/connections")
        assert [event["action"] for event in running.audit()] == ["list_connections"]
    assert json.loads(old.read_text())["action"] == "get_current_user"


def test_nothing_runs_while_the_log_cannot_be_written(server, postgres):
    database = postgres.new_database("CREATE TABLE marks (n int)")
    running = server([entry("db", database.url(), write={"user": "writer", "password": PASSWORD})])
    for _ in range(10):
        running.get("/auth/me")
    before = running.audit_file.read_bytes()
    limit_files(running, len(before) + 40)
    refused = running.query("db", INSERT, mutationConfirmed=True)
    assert (refused.status, "nothing was run" in refused.json["message"]) == (500, True)
    assert running.get("/connections").status == 500
    assert database.sql("SELECT count(*) FROM marks") == "0"
    assert running.audit_file.read_bytes() == before

    limit_files(running, resource.RLIM_INFINITY)
    assert running.query("db", INSERT, mutationConfirmed=True).status == 200
    assert database.sql("SELECT count(*) FROM marks") == "1"
    assert [running.log.count(text) for text in ("Cannot write", "can be written again")] == [1, 1]
    assert running.metrics()["sqlbridge_audit_failures_total"] == 2


def test_a_result_is_withheld_if_its_outcome_cannot_be_written(server, shop_file):
    running = server([entry("shop", shop_file)])
    running.query("shop", "SELECT 'private'")
    limit_files(running, running.audit_file.stat().st_size * 7 // 4)
    reply = running.query("shop", "SELECT 'private'")
    assert (reply.status, "withheld" in reply.json["message"]) == (500, True)
    assert b"private" not in reply.body


def test_a_stalled_reader_of_stdout_stops_calls_but_not_the_server(server):
    running = server()
    running.stop()
    running.start("--audit", "-", stdout=subprocess.PIPE)
    with running.process.stdout as pipe:
        answered = next(count for count in itertools.count() if running.get("/auth/me").status != 200)
        assert "nothing is reading it" in running.log
        assert running.get("/health").status == 200
        assert {json.loads(pipe.readline())["action"] for _ in range(answered)} == {"get_current_user"}
        assert running.get("/auth/me").status == 200


def test_a_line_torn_by_a_crash_spoils_no_other(server):
    running = server()
    running.stop()
    running.audit_file.write_text('{"schema":"libre')
    running.start()
    running.get("/auth/me")
    assert json.loads(running.audit_file.read_text().splitlines()[1])["action"] == "get_current_user"


def test_the_rate_limit_is_for_each_user_and_spares_cancels(server, shop_file):
    running = server([entry("shop", shop_file)], "--rate-limit", 3, "--rate-window", 600)
    tokens = [running.user, running.token("user-1")] * 3
    replies = [running.get("/auth/me", token=token) for token in tokens]
    assert [reply.status for reply in replies] == [200, 200, 200, 429, 429, 429]
    assert replies[-1].json.items() >= {"code": "RATE_LIMITED", "statusCode": 429, "retryable": True}.items()
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 600
    assert running.post("/connections/shop/query/some-id/cancel", token=running.user).status == 200
    assert [event["actor"] for event in running.audit() if event["event"] == "rate_limit_exceeded"] == ["user-1"]
    assert running.metrics()["sqlbridge_throttled_total"] == 3


def test_strangers_cannot_flood_the_log(server):
    running = server()
    assert {running.get(f"/secret-{number}", token=None).status for number in range(20)} == {401}
    assert [(event["actor"], event["route"]) for event in running.audit()] == [("anonymous", "GET /api/*")] * 5
    assert running.metrics()["sqlbridge_denied_total"] == 20
