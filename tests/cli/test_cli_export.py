"""`query --csv`, whose rows our server sends in parts while the statement runs."""

from __future__ import annotations

import json
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from support.deepsql import SHOP
from support.faults import hang_up, http
from support.programs import SHIM, environment, wait_for
from support.server import Server, entry

PARTS = {"Prefer": "parts"}
ENDLESS = "SELECT generate_series(1, 2000000000), 'endless'"
LONG = "SELECT generate_series(1, 3000) AS n, repeat('x', 100) AS filler"


@pytest.fixture(scope="module")
def database(postgres):
    return postgres.new_database("CREATE TABLE kept (n int UNIQUE DEFERRABLE INITIALLY DEFERRED, filler text)")


@pytest.fixture(scope="module")
def served(database, tmp_path_factory) -> Iterator[Server]:
    with Server(tmp_path_factory.mktemp("export"), [entry("db", database.url())], "--mcp") as server:
        yield server


def export(home: Path, *args: object) -> subprocess.Popen[bytes]:
    argv = [SHIM, "query", "--csv", *map(str, args)]
    return subprocess.Popen(argv, env=environment(home), stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_parts_join_up_as_postgresqls_own_csv(sqlbridge, served, database):
    sql = """SELECT i, -i AS "-", i / 7.0 AS ratio, i % 2 = 0 AS even, repeat(E'é, "\\n', i % 9) AS "a,b",
                    nullif(md5(i::text), md5('5')) AS plain, 'a,b' AS comma FROM generate_series(1, 9000) i"""
    own = database.sql(f"COPY ({sql.replace('i % 2 = 0', '(i % 2 = 0)::text')}) TO STDOUT (FORMAT csv, HEADER)")
    assert sqlbridge("query", "--csv", sql, env=served.env).stdout == own + "\n"
    limited = sqlbridge("query", "--csv", "--limit", 2000, LONG, env=served.env)
    assert (limited.returncode, limited.stdout.count("\n")) == (0, 2001) and "than these 2000" in limited.stderr


def test_an_export_may_be_larger_than_any_reply(home, database):
    with export(home, "--db", database.url(), "SELECT repeat('x', 999999) AS x, generate_series(1, 140)") as process:
        *_, last = (line[999999:] for line in process.stdout)
        assert (last, process.wait()) == (b",140\n", 0)


def test_a_failure_after_some_rows_is_a_failure(sqlbridge, served):
    done = sqlbridge("query", "--csv", f"SELECT 1 / (3000 - n), filler FROM ({LONG}) t", env=served.env)
    assert done.returncode == 1 and "division by zero" in done.stderr
    assert f"incomplete: it ends after {len(done.stdout.splitlines()) - 1} rows" in done.stderr


def test_a_write_that_fails_to_commit_gives_no_rows(sqlbridge, database):
    sql = f"INSERT INTO kept SELECT 1, filler FROM ({LONG}) t RETURNING *"
    done = sqlbridge("query", "--csv", "--allow-writes", "--confirm", "--db", database.url("writer"), sql)
    assert (done.returncode, done.stdout) == (1, "") and "duplicate key" in done.stderr


@pytest.mark.parametrize("ending", ["the reader leaves", "a signal"])
def test_the_statement_ends_with_the_export(home, served, database, ending):
    with export(home, "--url", served.url, "--token", served.user, ENDLESS) as process:
        assert process.stdout.readline() == b"generate_series,?column?\n"
        if ending == "a signal":
            process.terminate()
            assert process.wait(10) in (-signal.SIGTERM, 128 + signal.SIGTERM)
        else:
            process.stdout.close()
            assert (process.stderr.read(), process.wait()) == (b"", 0)
    wait_for(lambda: not database.running("endless"), timeout=10)


def test_a_slow_reader_uses_none_of_the_time_limit(home, database):
    with export(home, "--db", database.url(), "--timeout-ms", 1500, "--timeout-seconds", 1, LONG) as process:
        process.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1.6)
        assert (len(process.stdout.readlines()), process.wait()) == (3000, 0)


PART = b'{"columns":["a"],"rows":[[1]]}\n'


@pytest.mark.parametrize(
    ("body", "length"), [(PART, 999), (PART, None), (PART + b"[]\n", None), (PART + PART[:-1], None)]
)
def test_parts_that_break_off_fail_and_are_not_fetched_twice(sqlbridge, wire, body, length):
    wire.script = [hang_up(http(200, body, "Content-Type: application/x-ndjson", length=length))]
    done = sqlbridge("query", "--csv", "--url", wire.url, "-c", SHOP, "SELECT 1")
    assert (done.returncode, done.stdout, len(wire.requests)) == (1, "a\n1\n", 1) and "incomplete" in done.stderr


def test_only_a_long_result_over_rest_comes_in_parts(served):
    *parts, last = served.post("/connections/db/query", {"query": LONG}, headers=PARTS).body.split(b"\n")
    pages = [*map(json.loads, parts), json.loads(last)["result"]]
    assert parts and [row[0] for page in pages for row in page["rows"]] == list(range(1, 3001))
    assert (pages[0]["columns"], pages[-1]["rowCount"]) == (["n", "filler"], 3000)
    assert served.post("/connections/db/query", {"query": "SELECT 1"}, headers=PARTS).ok["result"]["rows"] == [[1]]
    assert served.post("/connections/db/query", {"query": "SELECT 1/0"}, headers=PARTS).status == 400
    assert served.post("/connections/db/query", {"query": LONG}, headers=PARTS, token=None).status == 401
    arguments = {"connection_id": "db", "sql": LONG.replace("100", "1000"), "max_rows": 500}
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "run_read_query", "arguments": arguments},
    }
    headers = {**PARTS, "Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-11-25"}
    assert not served.post("/mcp", call, headers=headers).ok["result"].get("isError")
