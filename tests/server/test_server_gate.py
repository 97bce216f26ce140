"""Every route against the gate. The routes are the server's own list, so a new one is covered at once."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pytest
from support.postgres import Database, Postgres
from support.programs import wait_for
from support.server import Reply, Server, entry


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    needs: str
    connection: str
    action: str

    def call(self, server: Server, token: str | None, connection: str = "everyone", thing: str = "999") -> Reply:
        path = re.sub(r"{\w+}", thing, self.path.removeprefix("/api").replace("{connection}", connection))
        body = {"connectionId": connection, "query": "SELECT 1", "question": "items"}
        return server.request(self.method, path, None if self.method == "GET" else body, token=token)


@pytest.fixture(scope="module")
def gated(tmp_path_factory: pytest.TempPathFactory, postgres: Postgres, untuned: Database) -> Iterator[Server]:
    visible, hidden = postgres.new_database().url(), untuned.url()
    connections = [
        entry("everyone", visible),
        entry("admins", hidden, roles=["admin"]),
        entry("users", visible, roles=["user"]),
        entry("off", hidden, mcp=False),
        entry("unsaid", hidden, mcp=None),
    ]
    with Server(tmp_path_factory.mktemp("gated"), connections, "--denial-limit", 0) as server:
        yield server


@pytest.fixture(scope="module")
def routes(gated: Server) -> list[Route]:
    listed = [Route(*line.split()) for line in gated.command("routes").stdout.splitlines()[1:]]
    assert {"execute_sql", "get_schema", "mint_token"} <= {route.action for route in listed}
    return listed


def test_only_health_is_open(routes):
    assert [route.path for route in routes if route.needs == "-"] == ["/api/health"]


@pytest.mark.parametrize("kind", ["none", "made up", "revoked"])
def test_every_route_refuses_a_bad_token_alike(gated, routes, kind):
    revoked = gated.token("gone", "admin")
    gated.command("token", "revoke", revoked)
    token = {"none": None, "made up": gated.admin[:-4] + "AAAA", "revoked": revoked}[kind]
    closed = [route for route in routes if route.needs != "-"]
    before = len(gated.audit())
    replies = {route: route.call(gated, token) for route in closed}
    assert [route for route, reply in replies.items() if reply.status != 401] == []
    assert {reply.body for reply in replies.values()} == {gated.get("/nothing", token=None).body}
    assert all("invalid_token" in reply.headers["WWW-Authenticate"] for reply in replies.values())
    assert [event["route"] for event in gated.audit()[before:-1]] == [f"{r.method} {r.path}" for r in closed]
    assert gated.post("/mcp", {}, token=token).status == 401


def test_every_route_checks_the_role_and_is_audited(gated, routes):
    for route in routes:
        for role, token in (("user", gated.user), ("admin", gated.admin)):
            before = len(gated.audit())
            reply = route.call(gated, token)
            refused = route.needs == "admin" and role == "user"
            assert (reply.status == 403) == refused, (route, role, reply.body)
            assert reply.status not in (401, 500), (route, role, reply.body)
            actions = {(event["action"], event["actor"]) for event in gated.audit()[before:]}
            assert actions == (set() if route.needs == "-" else {(route.action, f"{role}-1")})


@pytest.mark.parametrize(("role", "hidden"), [("user", "admins"), ("admin", "users")])
def test_a_hidden_connection_looks_missing_on_every_route(gated, routes, role, hidden):
    token = getattr(gated, role)
    for route in routes:
        if route.connection not in ("path", "body"):
            continue
        missing = route.call(gated, token, "absent")
        assert missing.status == (403 if route.needs == "admin" and role == "user" else 404), route
        for name in (hidden, f"seed:{hidden}", hidden.upper(), "off", "unsaid"):
            reply = route.call(gated, token, name)
            assert (reply.status, reply.body) == (missing.status, missing.body), (route, name)
            assert hidden.encode() not in reply.body


@pytest.mark.parametrize(("owner", "stranger"), [("admin", "user"), ("user", "admin")])
def test_a_hidden_connections_advice_looks_missing_on_every_route(server, routes, untuned, owner, stranger):
    running = server([entry("db", untuned.url(), roles=[owner])])
    advice = running.get("/index-recommendations/db/top", token=getattr(running, owner)).ok[0]["id"]
    stored = [route for route in routes if route.connection == "stored"]
    assert stored
    for route in stored:
        hidden, missing = (route.call(running, getattr(running, stranger), thing=id) for id in (advice, "999"))
        assert (hidden.status, hidden.body) == (missing.status, missing.body), route
        assert hidden.status == (403 if route.needs == "admin" and stranger == "user" else 404)
    assert running.get("/index-recommendations/db", token=getattr(running, owner)).ok[0]["status"] == "PENDING"


def test_the_list_has_only_the_roles_connections_and_no_login(gated):
    for token, own in ((gated.user, "users"), (gated.admin, "admins")):
        reply = gated.get("/connections", token=token)
        assert [each["id"] for each in reply.ok] == ["everyone", own]
        assert not re.search(rb"reader|s3cret|127\.0\.0\.1", reply.body)


def test_only_its_own_user_can_cancel_a_call(server, postgres):
    database = postgres.new_database()
    running = server([entry("db", database.url())])
    call = running.send("POST", "/connections/db/query", {"query": "SELECT pg_sleep(20)", "executionId": "a/1"})
    wait_for(lambda: database.running("pg_sleep"), "the statement")
    cancel = "/connections/db/query/a%2F1/cancel"
    assert not running.post(cancel, token=running.user).ok["cancelled"]
    assert database.running("pg_sleep")
    assert running.post(cancel).ok["cancelled"]
    assert running.receive(call).json["errorCode"] == "QUERY_CANCELLED"
    assert not database.running("pg_sleep")


def test_a_cancel_that_overtakes_its_call_stops_that_call_only(gated):
    assert not gated.post("/connections/everyone/query/early/cancel").ok["cancelled"]
    assert gated.query("everyone", "SELECT 1", executionId="other").status == 200
    assert gated.query("everyone", "SELECT pg_sleep(20)", executionId="early").json["errorCode"] == "QUERY_CANCELLED"
    assert gated.query("everyone", "SELECT 1", executionId="early").status == 200


def test_a_cancel_that_comes_late_spares_the_next_call_of_that_name(gated):
    assert gated.query("everyone", "SELECT 1", executionId="late").status == 200
    assert not gated.post("/connections/everyone/query/late/cancel").ok["cancelled"]
    assert gated.query("everyone", "SELECT 1", executionId="late").status == 200


def test_a_cancel_goes_by_the_whole_of_a_long_name(gated):
    start = "n" * 300
    assert not gated.post(f"/connections/everyone/query/{start}a/cancel").ok["cancelled"]
    assert gated.query("everyone", "SELECT 1", executionId=f"{start}b").status == 200


def test_logins_to_one_database_share_no_notes_or_advice(server, untuned):
    connections = [entry("wide", untuned.url("writer"), roles=["admin"]), entry("narrow", untuned.url())]
    running = server([*connections, entry("twin", untuned.url("writer"))])
    [table, *_] = running.get("/connections/narrow/schema").ok["schema"]["tables"]
    assert running.post("/brain/notes", {"connectionId": "wide", "tableName": table["name"], "noteText": "Ours"}).ok
    assert running.post("/index-recommendations/generate/wide").ok["count"] > 0
    for route in ("/brain/notes", "/index-recommendations"):
        assert running.get(f"{route}/narrow", token=running.user).ok == []
        assert running.get(f"{route}/twin").ok
