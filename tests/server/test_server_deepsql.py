"""DeepSQL's own MCP server and CLI as clients of our REST API."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.deps import NODE_MODULES, missing
from support.isolation import need_isolation
from support.programs import ROOT
from support.shim import Json, text_of


@pytest.fixture(scope="module")
def session() -> Json:
    package = NODE_MODULES / "@deepsql" / "mcp"
    if not package.is_dir():
        missing("@deepsql/mcp")
    need_isolation()
    script = [sys.executable, Path(__file__).with_name("deepsql_clients.py"), package]
    return json.loads(subprocess.check_output(script, env={**os.environ, "PYTHONPATH": str(ROOT / "tests")}))


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ("connections", "Shop (postgres)"),
        ("me", "admin-1 (role ADMIN)"),
        ("schema", "2 tables and 0 views"),
        ("objects", "table:customers, table:orders"),
        ("rows", "2 row(s) (limited) with columns: id, total"),
        ("plan", "Issues: 1"),
        ("context", "tables=2"),
        ("rules", "1 active"),
        ("relationships", "1 relationship(s)"),
        ("flaws", "2 table(s)"),
        ("save note", "Saved"),
        ("notes", "1 brain note(s)"),
        ("slow", "1 slow query"),
        ("advice", "[CREATE] orders(customer_id)"),
        ("health", "healthGrade"),
        ("apply", "[APPLY] OK"),
        ("test", '"connectionSuccessful": true'),
    ],
)
def test_its_summaries_find_our_fields(session, call, says):
    assert not session["tools"][call].get("isError")
    assert says in text_of(session["tools"][call])


def test_it_passes_rows_and_errors_on(session):
    tools = session["tools"]
    assert tools["rows"]["structuredContent"]["result"]["rows"] == [[1, "9.90"], [2, "9.90"]]
    for call, says in (("bad sql", 'column "nothing" does not exist'), ("lacking", "(501)")):
        assert tools[call]["isError"]
        assert says in text_of(tools[call])


def test_its_write_takes_two_steps(session):
    assert session["tools"]["unconfirmed"]["structuredContent"]["requiresConfirmation"]
    assert session["tools"]["confirmed"]["structuredContent"]["result"]["rows"] == [[1]]


def test_its_cli(session):
    commands = session["commands"]
    assert "admin-1" in commands["whoami"]
    assert commands["connections"].split()[-3:] == ["Shop", "postgres", "shop"]
    assert "customer_id" in commands["indexes"]
    assert commands["query"].split()[-1] == "new"


def test_its_headers_reach_the_audit_log(session):
    assert {event.get("client_type") for event in session["audit"]} == {"mcp", "cli"}
