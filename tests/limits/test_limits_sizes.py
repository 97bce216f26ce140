"""A 200 MB cell and a 50 MB schema, by each way in: stdio, /api/mcp and the command line."""

import json

import pytest
from support.endpoint import Endpoint
from support.mysql import MySql
from support.server import entry
from support.shim import text_of

CELL_BYTES = 200_000_000
BUDGET = 32768


def long_cell(engine: str, size: int) -> str:
    value = f"zeroblob({size})" if engine == "sqlite" else f"repeat(repeat('x', 1000), {size // 1000})"
    return f"SELECT {value} AS long_one, 'beside' AS short_one"


@pytest.fixture(scope="module")
def roomy_mariadb(mariadb: MySql):
    usual = mariadb.sql("SELECT @@max_allowed_packet")
    mariadb.sql("SET GLOBAL max_allowed_packet = 1073741824")
    yield
    mariadb.sql(f"SET GLOBAL max_allowed_packet = {usual}")


@pytest.mark.parametrize("kind", ["postgres", "sqlite", "mariadb", "duckdb"])
def test_a_200_mb_cell_is_shortened_and_takes_nothing_down(kind, new_database, request, server, shim, sqlbridge):
    if kind == "mariadb":
        request.getfixturevalue("roomy_mariadb")
    database = new_database(kind, "CREATE TABLE t (a int);")
    query = long_cell(kind, CELL_BYTES)
    served = server([database.entry()], "--mcp", "--tools", "core")
    for client in (shim("--db", database.url), Endpoint(served)):
        result = client.call("execute_sql", query=query, timeoutSeconds=60)
        assert text_of(result).endswith(f"({CELL_BYTES} bytes),beside") and len(json.dumps(result)) < BUDGET
        assert text_of(client.call("execute_sql", query="SELECT 7 AS n")).endswith("n\n7")
    done = sqlbridge("query", "--db", database.url, "--json", "--timeout-seconds", 60, query)
    [[cell, beside]] = json.loads(done.stdout)["result"]["rows"]
    assert (cell["length"], beside, done.returncode) == (CELL_BYTES, "beside", 1)
    assert "shortened 1 of its values" in done.stderr


def test_a_mysql_row_past_256_mib_is_refused_as_too_large(roomy_mariadb, mariadb, shim):
    client = shim("--db", mariadb.new_database().url())
    assert "A row is too large" in client.error("execute_sql", query=long_cell("mariadb", 300_000_000))
    assert client.text("execute_sql", query="SELECT 7 AS n").endswith("n\n7")


def test_a_50_mb_schema_takes_nothing_down(server, postgres, shim, sqlbridge):
    database = postgres.new_database("""DO $$ BEGIN FOR n IN 1..50 LOOP
        EXECUTE format('CREATE TABLE t%s (a int); COMMENT ON TABLE t%1$s IS %L', n, n || repeat('x', 1000000));
        END LOOP; END $$""")
    served = server([entry("pg", database.url())], "--mcp", "--tools", "core")
    for client in (shim(env=served.env), Endpoint(served)):
        result = client.call("get_schema", table="t7")
        assert "table t7" in text_of(result) and len(json.dumps(result)) < BUDGET
        assert "of 50" in text_of(client.call("get_schema"))
    whole = sqlbridge("schema", "--json", env=served.env).stdout
    assert len(whole) > 50_000_000 and whole.count('"comment"') == 50
