"""Studio's three tools, in Studio's shapes, over DeepSQL's stand-in and over a real database."""

import json

import jsonschema
import pytest
from support.deepsql import SHOP
from support.shim import Json, Shim
from tools_reading import QUERY_PATH, link, pages, serve_rows, serve_schema, size_of, table

CAP = 32768
SCRIPT = """
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE customers (id bigint PRIMARY KEY, mood mood NOT NULL DEFAULT 'glad');
CREATE TABLE rma (id int PRIMARY KEY, customer_id bigint REFERENCES customers, amt int);
COMMENT ON TABLE rma IS 'Refunds paid back to customers'; COMMENT ON COLUMN rma.amt IS 'in cents';
CREATE VIEW a_view AS SELECT 1 AS one; CREATE SCHEMA sales; CREATE TABLE sales.leads (id int);
"""


def checked(client: Shim, tool: str, **arguments: object) -> Json:
    """The structured result, once it is seen to fit the text, the output schema and the cap."""
    result = client.call(tool, **arguments)
    assert not result.get("isError"), result
    data = result["structuredContent"]
    [definition] = [found for found in client.request("tools/list")["result"]["tools"] if found["name"] == tool]
    jsonschema.validate(data, definition["outputSchema"])
    assert list(data) == [key for key in definition["outputSchema"]["properties"] if key in data]
    *notice, text = [block["text"] for block in result["content"]]
    assert json.loads(text) == data and notice == ([data["notice"]] if tool != "list_connections" else [])
    assert data.get("byte_size", size_of(result)) == size_of(result) <= CAP
    return data


@pytest.fixture
def client(shim, deepsql):
    return shim("--tools", "studio", env=deepsql.env)


@pytest.fixture(scope="module")
def database(postgres):
    return postgres.new_database(SCRIPT)


@pytest.fixture
def real(shim, database):
    return shim("--tools", "studio", "--db", f"shop={database.url()}")


def test_connections_are_filtered_and_paged(client, deepsql):
    assert checked(client, "list_connections")["connections"] == [
        {"id": f"seed:{SHOP}", "name": "shop", "engine": "postgres", "database": "shop"}
    ]
    rows = [{"id": f"c{n}", "connectionName": "n" * 99, "dbType": "mysql", "environment": "local"} for n in range(300)]
    deepsql.reply("GET", "/connections", [{"id": "plain", "connectionName": "plain", "dbType": "mysql"}, *rows])
    parts = [result["structuredContent"] for result in pages(client, "list_connections", CAP, environment="local")]
    assert len(parts) > 1 and parts[0]["total_connections"] == 300
    assert [found["id"] for part in parts for found in part["connections"]] == [f"seed:c{n}" for n in range(300)]
    assert checked(client, "list_connections", offset=999)["connections"] == []


def test_numbers_out_of_range_and_refused_sql_are_named(client):
    assert "from 1 to 500" in client.error("run_read_query", sql="SELECT 1", max_rows=501)
    assert "connection_id is required" in client.error("run_read_query", connection_id="", sql="SELECT 1")
    for sql, code in [
        ("DELETE FROM t", "NON_READ_STATEMENT"),
        ("SELECT 1; SELECT 2", "MULTIPLE_STATEMENTS"),
        ("SELECT 'open", "UNDETERMINABLE_TEXT"),
        ("-- nothing", "NO_STATEMENT"),
        ("SELECT 1 INTO t", "SIDE_EFFECT_KEYWORD"),
    ]:
        assert code in client.error("run_read_query", sql=sql)


def test_repeated_and_empty_column_names_lose_no_value(client, deepsql):
    serve_rows(deepsql, ["id", "id", "id (2)", "id", "", ""], [[1, 2, 3, 4, 5, 6]])
    assert checked(client, "run_read_query", sql="SELECT 1")["rows"] == [
        {"id": 1, "id (3)": 2, "id (2)": 3, "id (4)": 4, "(No column name)": 5, "(No column name) (2)": 6}
    ]


def test_field_case_1_what_a_double_would_change_is_a_string(client, deepsql):
    safe = ["9007199254740991", "0.30000000000000004", "129.90", "1.0E7", "0"]
    unsafe = ["9007199254740992", "-9007199254740993", "0.12345678901234567891", "1E400", "1234567890123456.7"]
    rows = ",".join(f"[{number}]" for number in safe + unsafe)
    deepsql.reply("POST", QUERY_PATH, f'{{"success":true,"result":{{"columns":["n"],"rows":[{rows}]}}}}')
    data = client.call("run_read_query", sql="SELECT 1")["structuredContent"]
    assert [row["n"] for row in data["rows"]] == [*map(json.loads, safe), *unsafe]


def test_the_cap_keeps_the_longest_run_of_whole_rows(client, deepsql):
    serve_rows(deepsql, ["v"], [["x" * 100]] * 500)
    data = checked(client, "run_read_query", sql="SELECT 1", max_rows=500)
    assert data["truncated_by"] == "result_bytes" and CAP - data["byte_size"] < 2 * 112
    assert data["pagination"]["nextOffset"] == data["row_count"] and "ORDER BY" in data["hint"]
    serve_rows(deepsql, ["v"], [["x" * 20000]])
    assert "substr" in client.error("run_read_query", sql="SELECT 1")


def test_an_engines_error_comes_after_the_notice(client, deepsql):
    deepsql.reply("POST", QUERY_PATH, {"success": False, "message": "é" * 5000}, 400)
    notice, message = [block["text"] for block in client.call("run_read_query", sql="SELECT 1")["content"]]
    assert "Untrusted" in notice and message.count("é") == 2048 and "truncated" in message


def test_deepsqls_schema_is_listed_one_schema_at_a_time(client, deepsql):
    tables = [table("v", type="view"), table("wide", 120), table("leads", schema="Sales")]
    serve_schema(deepsql, tables, [link("wide", "c1", "Sales.leads")])
    data = checked(client, "inspect_schema", include_foreign_keys=True, include_indexes=True)
    assert (data["schema"], [found["name"] for found in data["tables"]]) == ("public", ["wide", "v"])
    assert (len(data["tables"][0]["columns"]), data["tables"][0]["columns_omitted"]) == (50, 70)
    assert data["tables"][0]["foreign_keys"][0]["referenced_table"] == "Sales.leads"
    [wide] = checked(client, "inspect_schema", table="WIDE", column_offset=100)["tables"]
    assert (wide["columns"][0]["name"], wide["columns_omitted"]) == ("c100", 0)
    assert checked(client, "inspect_schema", schema="sales")["schema"] == "Sales"
    assert checked(client, "inspect_schema", include_schema_names=True)["schema_names"] == ["public", "Sales"]
    assert checked(client, "inspect_schema", table="wid")["tables"] == []
    assert "not found" in client.error("inspect_schema", schema="nope")


def test_a_real_schema_has_comments_labels_and_keys(real):
    data = checked(real, "inspect_schema", connection_id="seed:shop", include_foreign_keys=True, limit=2)
    customers, rma = data["tables"]
    assert (data["connection_id"], data["total_tables"], data["next_offset"]) == ("seed:shop", 3, 2)
    assert customers["columns"][1]["enum_labels"] == ["sad", "glad"]
    assert (rma["comment"], rma["columns"][2]["comment"]) == ("Refunds paid back to customers", "in cents")
    assert rma["foreign_keys"] == [
        {"column": "customer_id", "referenced_table": "customers", "referenced_column": "id"}
    ]
    assert checked(real, "inspect_schema", offset=2)["tables"][0]["kind"] == "view"
    assert checked(real, "inspect_schema", schema="SALES", table="nope")["schema"] == "sales"
    assert checked(real, "inspect_schema", include_schema_names=True)["schema_names"] == ["public", "sales"]
    assert "Leave schema out" in real.error("inspect_schema", schema="nope")


def test_real_values_take_studios_forms(real):
    sql = """SELECT 3::int8 AS big, 3 AS small, 1.50 AS exact, 'NaN'::float8 AS nan, '\\x0102'::bytea AS bytes,
             '{"id":9007199254740993,"n":[1.5]}'::jsonb AS doc, ARRAY[1,2] AS list,
             timestamp '2025-03-01 00:00:00.123456' AS stamp"""
    data = checked(real, "run_read_query", sql=sql)
    assert data["columns"][0] == {"name": "big", "type": "bigint"}
    assert data["rows"] == [
        {
            "big": "3",
            "small": 3,
            "exact": "1.50",
            "nan": "NaN",
            "bytes": "[Blob: 2 bytes]",
            "doc": {"id": "9007199254740993", "n": [1.5]},
            "list": [1, 2],
            "stamp": "2025-03-01 00:00:00.123456",
        }
    ]


def test_a_query_with_its_own_limit_pages(real):
    sql = "SELECT n FROM generate_series(1, 5000) n ORDER BY n LIMIT 1200"
    parts = [result["structuredContent"] for result in pages(real, "run_read_query", CAP, sql=sql, max_rows=500)]
    assert [part["truncated_by"] for part in parts] == ["max_rows", "max_rows", None]
    assert [row["n"] for part in parts for row in part["rows"]] == list(range(1, 1201))
