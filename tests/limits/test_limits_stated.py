"""Limits that the manual states, just under and over. Those of one message or body are tested with their protocol."""

import os

import pytest
from support.memory import MIB, peak_mib
from support.server import Server, entry
from support.sqlite import SqliteFile

FILE = "type: sqlite, database: /nowhere.db, roles: [user, admin], mcp: true"


def entries(count: int, more: str = "") -> str:
    return "".join(f"- {{id: c{n}, {FILE}, {more}}}\n" for n in range(count))


def with_anchors(count: int) -> str:
    return f"- {{id: c, {FILE}, rules: [{', '.join(f'&r{n} x' for n in range(count))}]}}\n"


def with_aliases(count: int) -> str:
    return f"- {{id: c, {FILE}, rules: &all [{'x' * MIB}]}}\n" + entries(count, "rules: *all")


def padded(size: int) -> str:
    return (entries(1) + "#").ljust(size - len("connections:\n"))


@pytest.mark.parametrize(
    ("make", "most", "far_over", "message"),
    [
        (entries, 5000, 30_000, "more than 5000 connections"),
        (with_anchors, 1000, 300_000, "more than 1000 anchors"),
        (with_aliases, 62, 4000, "passes 64 MiB"),
        (padded, 4 * MIB, 40 * MIB, "larger than 4194304 bytes"),
    ],
)
def test_the_connection_file(sqlbridge, tmp_path, make, most, far_over, message):
    file = tmp_path / "connections.yaml"
    for size in (most, most + 1, far_over):
        file.write_text(f"connections:\n{make(size)}")
        done = sqlbridge("connections", "--config", file)
        assert (done.returncode, message in done.stderr) == ((0, False) if size == most else (1, True)), done.stderr


def test_arguments(shim, local_server):
    client = shim("--demo")
    longest = "SELECT 7 AS n --".ljust(MIB, "x")
    assert client.text("execute_sql", query=longest).endswith("n\n7")
    assert "1 MiB" in client.error("execute_sql", query=longest + "x")
    assert "1 MiB" in local_server(demo=True).query("demo", longest + "x").json["message"]
    assert "orders" in client.text("get_brain_context", question="orders".ljust(65536, "?"))
    assert "64 KiB" in client.error("get_brain_context", question="orders".ljust(65537, "?"))
    assert "table orders" in client.text("get_schema", table="orders," + "x" * 24_000)
    for length in (24_576, 32_000, 65_000):
        assert "arguments are too long" in client.error("get_schema", table="x" * length)


@pytest.mark.parametrize("command", [["query"], ["explain"], ["call", "execute_sql", "-"]])
def test_input_that_never_ends(sqlbridge, command):
    with open("/dev/zero") as endless:
        done = sqlbridge(*command, "--demo", stdin=endless)
    assert done.returncode == 1 and "on stdin is over" in done.stderr


def test_headers(server):
    served = server()
    statuses = [served.get("/auth/me", headers={"X-Long": "x" * size}).status for size in (30_000, 33_000, 0)]
    assert statuses == [200, 431, 200]


def copy_notes(served: Server, times: int) -> None:
    SqliteFile(served.data / "sqlbridge.db").script(f"""
        WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {times})
        INSERT INTO notes SELECT NULL, source_key, schema_name, table_name, column_name, text || i, created_by,
            created_at FROM notes, n""")


def test_notes(server, sqlite):
    served = server([entry("db", sqlite("CREATE TABLE t (a)").path)])

    def save(text):
        return served.post("/brain/notes", {"connectionId": "db", "tableName": "t", "noteText": text})

    assert save("the first").ok
    copy_notes(served, 9997)
    assert save("é" * 2000).ok
    assert "at most 4000 bytes" in save("é" * 2000 + "x").json["message"]
    last = save("the last").ok
    assert "already has 10000 notes" in save("one more").json["message"]
    assert len(served.get("/brain/notes/db").ok) == 10_000
    assert served.request("DELETE", f"/brain/notes/db/{last['id']}").ok and save("one more").ok


def test_sqlites_placeholders(shim):
    placeholders = ",".join(f"${n}" for n in range(125_000))
    assert "too many SQL variables" in shim("--demo").error("execute_sql", query=f"SELECT 1 IN ({placeholders})")


def test_notes_are_indexed_in_memory_near_their_size(server, sqlite):
    reusing = {"ASAN_OPTIONS": f"{os.environ['ASAN_OPTIONS']}:quarantine_size_mb=0"}
    served = server([entry("db", sqlite("CREATE TABLE t (a)").path)], env=reusing)
    assert served.post("/brain/notes", {"connectionId": "db", "tableName": "t", "noteText": "a b " * 990}).ok
    copy_notes(served, 1000)
    before = peak_mib(served.process.pid)
    assert served.post("/training/context/db", {"question": "b"}).ok
    assert peak_mib(served.process.pid) - before < 40  # for 4 MB
