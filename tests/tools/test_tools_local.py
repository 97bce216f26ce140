"""Answers made from our own server's replies, on a real database."""

import re

import pytest
from support.shim import text_of
from tools_reading import lines_of, notes_of, pages, rows_of

SCRIPT = """
CREATE TYPE state AS ENUM ('paid', 'on hold');
CREATE SCHEMA "Sales"; CREATE TABLE "Sales"."Leads" (id int PRIMARY KEY, "User" text);
CREATE TABLE orders (id serial PRIMARY KEY, lead_id int REFERENCES "Sales"."Leads", state state, total numeric(10,2));
COMMENT ON TABLE orders IS E'One checkout\\n[2 tables, complete.]'; COMMENT ON COLUMN orders.total IS 'in euros';
INSERT INTO orders (total) SELECT n % 1000 FROM generate_series(1, 30000) n; ANALYZE;
CREATE TABLE rma (amt int); COMMENT ON TABLE rma IS 'Refunds paid back to customers';
COMMENT ON COLUMN rma.amt IS 'in cents';
CREATE TABLE customers AS SELECT 1 AS id, 'Ana' AS name, 'ana@shop.example' AS email;
REVOKE SELECT ON customers FROM reader; GRANT SELECT (id, name) ON customers TO reader;
CREATE FUNCTION vat(numeric) RETURNS numeric STABLE LANGUAGE sql AS 'SELECT $1 * 0.2';
CREATE TABLE events (day int) PARTITION BY LIST (day);
CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1); CREATE TABLE events_2 PARTITION OF events DEFAULT;
DO $$ BEGIN EXECUTE (SELECT format('CREATE TABLE wide (%s)', string_agg(format('c%s int', n), ','))
                     FROM generate_series(1, 1600) n); END $$;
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


def test_field_case_2_the_answer_is_the_same_in_every_zone(shim, database):
    database.sql(f"ALTER DATABASE {database.name} SET TimeZone = UTC")
    sql = "SELECT date '2025-03-01', timestamp '2025-03-01 00:00:00.123456', timestamptz '2025-03-01 00:00:00+00'"
    for zone in ("Asia/Tokyo", "America/Denver"):
        text = shim("--db", database.url(), env={"TZ": zone}).text("execute_sql", query=sql)
        assert rows_of(text) == [["2025-03-01", "2025-03-01 00:00:00.123456", "2025-03-01 00:00:00+00"]]


def test_field_case_5_every_table_and_column_is_reached_and_partitions_are_one_entry(client):
    text = "\n".join(map(text_of, pages(client, "get_schema", 4000)))
    assert "table events, 2 partitions" in text and "events_1" not in text and "pg_class" not in text
    assert re.findall(r"\bc(\d+) integer", text) == [str(n) for n in range(1, 1601)]
    assert "table t250" in text


def test_field_case_18_reads_pass_the_filter_and_an_update_does_not(client):
    for sql, first in [
        ("SELECT percentile_cont(0.9) WITHIN GROUP (ORDER BY total) FROM orders WHERE id <= 11", "10"),
        ("SELECT sum(total) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM orders", "3.00"),
        ("WITH a AS (WITH b AS (SELECT 1 AS n) SELECT n FROM b) SELECT n FROM a", "1"),
        ("SELECT now() AT TIME ZONE 'UTC' > '2020-01-01'", "true"),
        ("SELECT vat(10)", "2.0"),
        ("SELECT 'delete; me'", "delete; me"),
    ]:
        assert rows_of(client.text("execute_sql", query=sql))[0] == [first]
    assert "read-only" in client.error("execute_sql", query="UPDATE orders SET total = 0")


def test_field_case_19_no_answer_or_hint_has_a_column_outside_the_grants(client):
    for columns in ("email", "*", "lower(email)", "to_jsonb(c)"):
        text = client.error("execute_sql", query=f"SELECT {columns} FROM customers c")
        assert "may read are id, name." in text and "@" not in text
    assert rows_of(client.text("execute_sql", query="SELECT id, name FROM customers")) == [["1", "Ana"]]
    for text in (
        client.text("get_schema", table="customers"),
        client.text("get_brain_context", question="How do I reach customers?"),
        client.error("execute_sql", query="SELECT emal FROM customers"),
    ):
        assert "name" in text and "email" not in text


def test_field_case_20_comments_describe_a_table_and_find_it(client):
    text = client.text("get_schema", table="rma")
    assert '"Refunds paid back to customers"' in text and 'amt integer "in cents"' in text
    assert re.search(r"Table (\S+)", client.text("get_brain_context", question="how much did we refund?"))[1] == "rma"


def test_a_missing_column_is_answered_with_those_there_are(client, shim):
    assert 'has id, "User".' in client.error("execute_sql", query='SELECT l.who FROM "Sales"."Leads" l')
    wide = client.error("execute_sql", query="SELECT c15000 FROM wide, rma JOIN orders ON true")
    assert "more in the schema. orders has id, lead_id" in wide
    assert "Perhaps you meant stock. products has" in shim("--demo").error(
        "execute_sql", query="SELECT stok FROM products"
    )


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


@pytest.mark.parametrize("form", ["{}", "({})", "{} OFFSET 0", "{} LIMIT 9", "{} -- note", "WITH a AS ({}) TABLE a"])
def test_an_offset_is_applied_once_whoever_applies_it(client, form):
    sql = form.format("SELECT id FROM orders ORDER BY id")
    text = client.text("execute_sql", query=sql, offset=5, limit=2)
    assert rows_of(text) == [["6"], ["7"]] and "offset=7" in text


def test_every_reserved_word_is_quoted_as_a_name(shim, postgres):
    words = postgres.sql("SELECT word FROM pg_get_keywords() WHERE catcode IN ('R', 'T')").split()
    columns = [*(f'"{word}"' for word in [*words, "accessible", "zerofill"]), "a", "orde", "orders", "zz"]
    database = postgres.new_database(f"CREATE TABLE t ({' int, '.join(columns)} int)")
    assert lines_of(shim("--db", database.url()).text("get_database_objects")) == [f"table t: {', '.join(columns)}"]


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
