"""Tokens: the commands, the routes, and what revokes them."""

from __future__ import annotations

import json
import os
import pwd
import re
import sqlite3
import time
from contextlib import closing
from typing import Any

import pytest
from support.endpoint import Endpoint
from support.programs import wait_for
from support.server import Server, entry

TOKENS = "/auth/mcp-tokens"


def works(server: Server, token: str) -> bool:
    status = server.get("/auth/me", token=token).status
    assert status in (200, 401)
    return status == 200


def mint(server: Server, parent: str, **fields: Any) -> dict[str, Any]:
    return server.post(TOKENS, {"name": "laptop", **fields}, token=parent).ok


def test_create_prints_only_the_token_and_stores_only_a_digest(shared):
    made = shared.command("token", "create", "--user", "ana")
    assert re.fullmatch(r"dsql_mcp_[\w-]{16}\.[\w-]{43}\n", made.stdout)
    token = made.stdout.strip()
    assert works(shared, token)
    secret = token.partition(".")[2]
    assert secret not in made.stderr + shared.log + shared.audit_file.read_text()
    assert secret not in shared.command("token", "list", "--json").stdout
    for file in shared.data.iterdir():
        assert secret.encode() not in file.read_bytes()
        assert file.stat().st_mode & 0o077 == 0


def test_a_token_with_no_user_is_its_makers(shared):
    me = shared.get("/auth/me", token=shared.command("token", "create").stdout.strip()).ok
    assert (me["username"], me["role"]) == (pwd.getpwuid(os.geteuid()).pw_name, "DEVELOPER")


def test_me_gives_deepsqls_roles(shared):
    assert [shared.get("/auth/me", token=t).ok["role"] for t in (shared.admin, shared.user)] == ["ADMIN", "DEVELOPER"]


@pytest.mark.parametrize(
    ("args", "named"),
    [
        (["--user", " "], "--user"),
        (["--user", "a\nb"], "--user"),
        (["--user", "a" * 129], "--user"),
        (["--user", "a", "--role", "root"], "--role"),
        (["--user", "a", "--ttl-days", "366"], "--ttl-days"),
        (["--user", "a", "--name", ""], "name"),
    ],
)
def test_create_names_what_is_wrong(shared, args, named):
    made = shared.command("token", "create", *args)
    assert (made.returncode, made.stdout) == (1, "")
    assert named in made.stderr


def test_the_header_is_read_as_clients_write_it(shared):
    def status(header: str) -> int:
        return shared.get("/auth/me", token=None, headers={"Authorization": header}).status

    assert [status(f"{scheme}{shared.user} ") for scheme in ("bearer ", "BEARER  ")] == [200, 200]
    assert {status(text) for text in (shared.user, "Bearer", f"Basic {shared.user}", f"Bearer {shared.user}x")} == {401}


@pytest.mark.parametrize("by", ["id", "prefix", "token"])
def test_the_command_revokes_one_token_in_a_running_server(shared, by):
    token, other = shared.token(f"one-{by}"), shared.token(f"one-{by}")
    which = {"id": shared.get("/auth/me", token=token).ok["tokenId"], "prefix": token.split(".")[0], "token": token}
    assert shared.command("token", "revoke", which[by]).stdout == "Revoked 1 token.\n"
    assert not works(shared, token)
    assert works(shared, other)


def test_the_command_revokes_all_of_a_users(shared):
    tokens = [shared.token("leaver"), shared.token("leaver", "admin")]
    assert shared.command("token", "revoke", "--user", "leaver").stdout == "Revoked 2 tokens.\n"
    assert not any(works(shared, token) for token in tokens)
    assert works(shared, shared.user)


@pytest.mark.parametrize("args", [[], [0], [""], [99999], ["--user", "nobody"], ["--user", ""], ["dsql_mcp_"]])
def test_revoking_nothing_is_an_error_and_revokes_nothing(shared, args):
    assert shared.command("token", "revoke", *args).returncode == 1
    assert works(shared, shared.user)


def test_the_list_shows_status_and_last_use(shared):
    used = shared.token("lister", "user", "--name", "used \x1b[31m")
    shared.command("token", "revoke", shared.token("lister", "admin", "--name", "gone"))
    listed = shared.get(TOKENS, token=used).ok
    assert [(each["status"], each["lastUsedAt"] is not None) for each in listed] == [
        ("REVOKED", False),
        ("ACTIVE", True),
    ]
    assert json.loads(shared.command("token", "list", "--user", "lister", "--json").stdout) == listed
    table = shared.command("token", "list", "--user", "lister").stdout
    assert [line.split()[1:4] for line in table.splitlines()[1:]] == [
        ["lister", "admin", "revoked"],
        ["lister", "user", "active"],
    ]
    assert "\x1b" not in table


def test_an_expired_token_is_refused(shared):
    token = shared.token("late")
    assert works(shared, token)
    with closing(sqlite3.connect(shared.data / "sqlbridge.db")) as store, store:
        store.execute("UPDATE tokens SET expires_ms = created_ms WHERE user = 'late'")
    wait_for(lambda: not works(shared, token), "the token to expire")
    assert "expired" in shared.command("token", "list", "--user", "late").stdout


def test_a_token_cannot_mint_one_that_outlives_it(shared):
    parent = shared.token("minter", "user", "--ttl-days", 1)
    expiry = shared.get("/auth/me", token=parent).ok["tokenExpiresAt"]
    for wanted in (None, "2999-01-01T00:00:00"):
        assert mint(shared, parent, expiresAt=wanted)["expiresAt"] == expiry
    for bad in ("2001-01-01T00:00:00", "soon", 5):
        assert shared.post(TOKENS, {"name": "x", "expiresAt": bad}, token=parent).status == 400


def test_a_token_cannot_mint_another_role_or_user(shared):
    assert shared.post(TOKENS, {"name": "x", "role": "ADMIN"}, token=shared.user).status == 403
    me = shared.get("/auth/me", token=mint(shared, shared.user, username="admin-1")["token"]).ok
    assert (me["username"], me["role"]) == ("user-1", "DEVELOPER")


def test_revoking_a_token_revokes_those_it_minted(shared):
    root = shared.token("family")
    child, sibling = mint(shared, root), mint(shared, root)
    grandchild = mint(shared, child["token"])
    for _ in range(2):
        revoked = shared.request("DELETE", f"{TOKENS}/{child['id']}", token=root).ok
        assert revoked == {"status": "revoked", "tokenId": child["id"]}
    assert [works(shared, each["token"]) for each in (child, grandchild, sibling)] == [False, False, True]


def test_another_users_token_looks_missing(shared):
    theirs = shared.get("/auth/me", token=shared.admin).ok["tokenId"]
    foreign, missing = (shared.request("DELETE", f"{TOKENS}/{id}", token=shared.user) for id in (theirs, 99999))
    assert (foreign.status, foreign.body) == (404, missing.body)
    assert shared.request("DELETE", f"{TOKENS}/0", token=shared.user).status == 400
    assert works(shared, shared.admin)
    assert {each["username"] for each in shared.get(TOKENS, token=shared.user).ok} == {"user-1"}


@pytest.mark.parametrize(
    "change",
    [{"LIBREDB_MCP_TOKEN_LABEL": "2"}, {"LIBREDB_MCP_URL": "https://sql.test/api/mcp"}, {"JWT_SECRET": "s" * 32}],
    ids=lambda change: next(iter(change)),
)
def test_changing_what_tokens_are_bound_to_revokes_them_for_good(server, change):
    running = server()
    running.stop()
    running.start(env=change)
    assert not works(running, running.admin)
    assert "all tokens are revoked" in running.log
    assert works(running, running.token("newcomer"))
    running.stop()
    running.start()
    assert not works(running, running.admin)


def test_another_spelling_of_the_same_url_revokes_nothing(server):
    running = server([], "--url", "https://sql.test/api/mcp", "--token-label", "a")
    running.stop()
    running.start("--url", " HTTPS://SQL.test:443/api/mcp", "--token-label", "a ")
    assert works(running, running.admin)


def test_a_token_in_constant_use_is_refused_as_soon_as_it_is_revoked(shared):
    for _ in range(10):
        minted = shared.post("/auth/mcp-tokens", {"name": "busy"}).ok
        assert works(shared, minted["token"])
        assert shared.request("DELETE", f"/auth/mcp-tokens/{minted['id']}").ok
        assert not works(shared, minted["token"])


@pytest.mark.parametrize("through", ["rest", "mcp"])
def test_revoking_stops_the_tokens_running_statement_and_no_other(server, postgres, through):
    database = postgres.new_database()
    running = server([entry("db", database.url())], "--mcp", "--tools", "core")
    spared = running.send("POST", "/connections/db/query", {"query": "SELECT pg_sleep(21)"})
    if through == "rest":
        call = running.send("POST", "/connections/db/query", {"query": "SELECT pg_sleep(20)"}, token=running.user)
    else:
        endpoint = Endpoint(running, token=running.user)
        call = endpoint.send(endpoint.tool_call("execute_sql", query="SELECT pg_sleep(20)"))
    with closing(spared):
        wait_for(lambda: database.running("pg_sleep") == 2, "both statements")
        running.command("token", "revoke", running.user)
        assert b"cancelled" in running.receive(call).body
        assert (database.running("pg_sleep(20)"), database.running("pg_sleep(21)")) == (0, 1)


def test_a_token_that_expires_meanwhile_lets_its_statement_finish(server, postgres):
    running = server([entry("db", postgres.new_database().url())])
    with closing(sqlite3.connect(running.data / "sqlbridge.db")) as store, store:
        store.execute("UPDATE tokens SET expires_ms = ?", (int(time.time() * 1000) + 2000,))
    assert running.query("db", "SELECT pg_sleep(3)").status == 200
    assert not works(running, running.admin)
