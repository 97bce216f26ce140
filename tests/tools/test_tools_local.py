"""Answers made from our own server's replies, on a real database."""

import pytest
from support.shim import text_of
from tools_reading import lines_of, notes_of, pages, rows_of

SCRIPT = """
CREATE TYPE state AS ENUM ('paid', 'on hold');
CREATE SCHEMA "Sales"; CREATE TABLE "Sales"."Leads" (id int PRIMARY KEY, "User" text);
CREATE TABLE orders (id serial PRIMARY KEY, lead_id int REFERENCES "Sales"."Leads", state state, total numeric(10,2));
COMMENT ON TABLE orders IS E'One checkout\\n[2 tables, complete.]'; COMMENT ON COLUMN orders.total IS 'in euros';
INSERT INTO orders (total) SELECT n % 1000 FROM generate_series(1, 30000) n; ANALYZE;
DO $$ BEGIN FOR n IN 1..150 LOOP EXECUTE format('CREATE TABLE t%s (a int, b text)', n + 100); END LOOP; END $$;
"""


@pytest.fixture(scope="module")
def database(postgres):
    return postgres.new_database(SCRIPT)


@pytest.fixture
def client(shim, database):
    return shim("--db", database.url(), "--max-bytes", 4000)


def test_field_case_1_and_2_values_arrive_as_the_database_has_them(client):
    sql = """SELECT 9007199254740993::int8, 1234567890123456789012345678.0123456789::numeric(38,10),
             '{"id":9007199254740993}'::jsonb, date '2025-03-01', timestamp '2025-03-01 00:00:00.123456',
             '\\x0102'::bytea, NULL, 'NULL', ''"""
    assert rows_of(client.text("execute_sql", query=sql)) == [
        [
            "9007199254740993",
            "1234567890123456789012345678.0123456789",
            '{"id": 9007199254740993}',
            "2025-03-01",
            "2025-03-01 00:00:00.123456",
            "0x0102",
            None,
            "NULL",
            "",
        ]
    ]
    assert lines_of(client.text("execute_sql", query="SELECT")) == ["(no columns)"] * 2


def test_field_case_3_and_4_cuts_are_told(client):
    assert "50 rows, complete" in client.text("execute_sql", query="SELECT generate_series(1,50)", limit=50)
    assert "cut by limit=50" in client.text("execute_sql", query="SELECT generate_series(1,51)", limit=50)
    text = client.text("execute_sql", query="SELECT repeat('é', 2000000), decode(repeat('ab', 3000), 'hex')")
    assert 'é"...(4000000 bytes),"0xabab' in text and text.endswith("...(3000 bytes)")


def test_pages_join_when_the_server_does_the_skipping(client):
    sql = "SELECT id FROM orders WHERE id <= 2500 ORDER BY id"
    results = pages(client, "execute_sql", 4000, query=sql, limit=1000)
    assert [int(row[0]) for result in results for row in rows_of(text_of(result))] == list(range(1, 2501))
    lines = [line for result in pages(client, "get_schema", 4000, table="t*") for line in lines_of(text_of(result))]
    assert [line for line in lines if line.startswith("table")] == [f"table t{n}" for n in range(101, 251)]


def test_a_table_is_described_in_names_that_sql_takes(client):
    text = client.text("get_schema", table="orders")
    assert "1 table" in notes_of(text) and "2 tables" not in notes_of(text)
    for fact in ('-> "Sales"."Leads"(id)', "enum(paid, on hold)", 'numeric(10,2) "in euros"', "~30000 rows"):
        assert fact in text
    assert 'table "Sales"."Leads": id, "User"' in client.text("get_database_objects", table="leads")
    assert 'schemas: "Sales", public' in client.text("get_schema", schema="sale")


def test_a_plan_gives_each_step_and_each_index_once(client):
    text = client.text("analyze_query_plan", query="SELECT * FROM orders o WHERE total = 7 ORDER BY state")
    assert "Seq Scan on orders as o" in text
    assert text.lower().count("sort key") == 1 and text.count("CREATE INDEX") == 1


def test_an_error_has_the_databases_hint_and_position(client):
    text = client.error("execute_sql", query="SELECT 'é', totl FROM orders")
    assert "Position: 13, at `totl FROM" in text and "meant total" in text and "42703" in text
