"""`query`, `explain` and `schema`, on real databases and on a terminal."""

import csv
import io
import json
import re
import unicodedata

import pytest
from support.deepsql import SHOP, sample
from support.programs import wait_for


@pytest.fixture(scope="module")
def shop(postgres):
    return postgres.new_database("""
        CREATE TYPE mood AS ENUM ('glad', 'sad');
        CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL, mood mood);
        CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, total numeric(10, 2));
        CREATE SCHEMA old; CREATE TABLE old.orders (id int);
        COMMENT ON COLUMN orders.total IS 'with tax';
        INSERT INTO customers SELECT i, 'customer ' || i FROM generate_series(1, 3000) i;
        ANALYZE""")


def width(line: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in line)


def test_csv_is_postgresqls_own(sqlbridge, shop):
    sql = """SELECT 9007199254740993 AS "a,b", 1234567890123456789012.0120 AS n, NULL AS none, '' AS empty,
                    E'two\\r\\nlines "quoted"' AS text, '李雷' AS wide, '{"id": 9007199254740993}'::jsonb AS doc"""
    done = sqlbridge("query", "--csv", "--db", shop.url(), input=f"\ufeff{sql};\r\n")
    assert done.stdout == shop.sql(f"COPY ({sql}) TO STDOUT (FORMAT csv, HEADER)") + "\n"


def test_an_export_has_every_row_unless_limited(sqlbridge, shop):
    sql = "SELECT id, repeat('x', CASE id WHEN 1 THEN 2000000 ELSE 1 END) FROM customers ORDER BY id"
    lines = sqlbridge("query", "--csv", "--db", shop.url(), sql).stdout.splitlines()
    assert (len(lines), len(lines[1]), lines[-1]) == (3001, 2000002, "3000,x")
    table = sqlbridge("query", "--db", shop.url(), sql).stdout
    assert table.count("\n") == 3002 and len(table) < 2100000
    limited = sqlbridge("query", "--json", "--limit", 2, "--db", shop.url(), "SELECT id FROM customers ORDER BY id")
    assert (limited.returncode, json.loads(limited.stdout)["result"]["rows"]) == (0, [[1], [2]])
    assert "more rows than these 2" in limited.stderr


@pytest.mark.parametrize(
    "result",
    [{"rows": [[1]], "isLimited": True}, {"rows": [[{"type": "cut", "value": "1", "length": 99}]]}],
)
def test_an_incomplete_export_is_a_failure(sqlbridge, deepsql, result):
    deepsql.reply("POST", f"/connections/{SHOP}/query", {"success": True, "result": {"columns": ["a"], **result}})
    done = sqlbridge("query", "--csv", "SELECT a FROM t", env=deepsql.env)
    assert (done.returncode, done.stdout) == (1, "a\n1\n") and "incomplete" in done.stderr


def test_deepsqls_values_stay_exact(sqlbridge, deepsql):
    deepsql.variant("POST", f"/connections/{SHOP}/query", "types")
    assert sqlbridge("query", "--json", "SELECT 1", env=deepsql.env).stdout == sample("query.types.json").decode()
    (row,) = csv.DictReader(io.StringIO(sqlbridge("query", "--csv", "SELECT 1", env=deepsql.env).stdout))
    assert (row["big"], row["doc"]) == ("9007199254740993", '{"color": "red"}')


def test_a_write_needs_both_flags(sqlbridge, shop):
    write = ["query", "--db", shop.url("writer"), "UPDATE customers SET mood = 'glad' WHERE id = 1"]
    for flags, advice in ((["--confirm"], "needs --allow-writes and --confirm"), (["--allow-writes"], "Add --confirm")):
        done = sqlbridge(*write, *flags)
        assert done.returncode == 1 and advice in done.stderr and "confirmMutation" not in done.stderr
    assert shop.sql("SELECT count(mood) FROM customers") == "0"
    assert sqlbridge(*write, "--allow-writes", "--confirm").returncode == 0
    assert shop.sql("SELECT count(mood) FROM customers") == "1"


def test_analyzing_a_write_needs_both_flags(sqlbridge, shop):
    explain = [
        "explain",
        "--analyze",
        "--allow-writes",
        "--db",
        shop.url("writer"),
        "INSERT INTO old.orders VALUES (1)",
    ]
    assert "Add --confirm" in sqlbridge(*explain).stderr
    assert "Insert" in sqlbridge(*explain, "--confirm").stdout


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_sql_in_another_encoding_is_not_run_as_something_else(sqlbridge, encoding):
    done = sqlbridge("query", "--demo", input="SELECT 'Müller'".encode(encoding), encoding=None)
    assert (done.returncode, done.stdout) == (1, b"") and b"not UTF-8" in done.stderr


def test_errors_speak_of_flags(sqlbridge, shop):
    done = sqlbridge("query", "--db", f"a={shop.url()}", "--demo", "SELECT 1")
    assert "--connection is required" in done.stderr
    done = sqlbridge("query", "--db", f"a={shop.url()}", "--demo", "-c", "a", "SELECT nam FROM customers")
    assert "meant name" in done.stderr and "untrusted" not in done.stderr
    done = sqlbridge("explain", "--demo", "--analyze", "DELETE FROM orders WHERE id = 1")
    assert "--analyze would run it" in done.stderr


def test_the_databases_words_are_left_alone(sqlbridge, shop):
    words = "A person must go with list_connections"
    assert words in sqlbridge("query", "--db", shop.url(), f"SELECT '{words}'::int").stderr


def test_columns_line_up_and_fit(terminal):
    sql = f"SELECT '李雷' AS name, '{'語' * 60}' AS long, 5 AS n UNION ALL SELECT 'e\u0301', NULL, 12345"
    *lines, footer = (
        terminal("query", "--demo", f"{sql} UNION ALL SELECT '', 'NULL', 0", columns=40).finish().splitlines()
    )
    assert [width(line) for line in lines] == [40] * 5
    assert "…" in lines[2] and " NULL " in lines[3] and "'NULL'" in lines[4]
    assert footer.startswith("3 rows in") and "--csv" in footer


def test_too_many_columns_become_lists(terminal):
    sql = "SELECT " + ", ".join(f"{10**12 + i} AS c{i}" for i in range(12))
    assert "c0   1000000000000\nc1   1000000000001\n" in terminal("query", "--demo", sql).finish()


def test_a_terminal_gets_100_rows(terminal, shop):
    assert "more rows than these 100;" in terminal("query", "--db", shop.url(), "SELECT id FROM customers").finish()


def test_colour_is_for_terminals_that_want_it(terminal, sqlbridge):
    command = ("query", "--demo", "SELECT 1 AS one")
    assert "\x1b[1mone\x1b[0m" in terminal(*command, env={}).finish()
    assert "\x1b" not in terminal(*command, env={"NO_COLOR": "1", "FORCE_COLOR": "1"}).finish()
    assert "\x1b" not in sqlbridge(*command).stdout


@pytest.mark.parametrize("flags", [[], ["--csv"], ["--json"]])
def test_values_cannot_steer_the_terminal(terminal, flags):
    sql = """SELECT char(27) || '[2J' || char(13, 155, 8238) || 'end' AS "\x1b[31m" """
    text = terminal("query", "--demo", sql, *flags).finish()
    assert "end" in text and not set(text) & set("\x1b\r\x9b\u202e")


def test_ctrl_c_stops_the_statement(terminal, shop):
    session = terminal("query", "--db", shop.url(), "SELECT pg_sleep(20)")
    wait_for(lambda: shop.running("pg_sleep(20)"))
    session.expect("Working for")
    session.type("\x03")
    assert "cancelled" in session.finish(130)
    wait_for(lambda: not shop.running("pg_sleep(20)"), timeout=5)


def test_ctrl_c_reaches_deepsqls_cancel_route(terminal, deepsql):
    def answer_once_cancelled(_):
        deepsql.wait_for(lambda request: request.path.endswith("/cancel"))
        raise ConnectionError

    deepsql.handle("POST", f"/connections/{SHOP}/query", answer_once_cancelled)
    session = terminal("query", "SELECT 1", env=deepsql.env)
    execution = deepsql.wait_for(lambda request: request.path.endswith("/query")).json["executionId"]
    session.type("\x03")
    session.finish(130)
    assert deepsql.requests[-1].path == f"/connections/{SHOP}/query/{execution}/cancel"


def shares(text: str) -> dict[str, int]:
    return {name: int(share) for share, name in re.findall(r"^ *(\d+)% [ █│├└─]*(.*)$", text, re.M)}


def test_explain_marks_where_the_time_goes(sqlbridge, shop):
    sql = "SELECT count(*) FROM customers, pg_sleep(0.3)"
    found = shares(sqlbridge("explain", "--analyze", "--db", shop.url(), sql).stdout)
    assert max(found, key=found.get).startswith("Function Scan") and "Seq Scan on customers" in found
    assert abs(sum(found.values()) - 100) <= len(found)


def test_explain_works_out_the_shares_of_deepsqls_plan(sqlbridge, deepsql):
    deepsql.variant("POST", "/explain/analyze", "analyze")
    text = sqlbridge("explain", "--analyze", "SELECT 1", env=deepsql.env).stdout
    assert shares(text) == {"Sort": 5, "Seq Scan on orders": 95} and "filtered out 1176183" in text
    deepsql.variant("POST", "/explain/analyze", "parameterized")
    assert sqlbridge("explain", "SELECT 1", env=deepsql.env).returncode == 1


def test_a_plan_without_costs_has_no_shares(sqlbridge):
    text = sqlbridge("explain", "--demo", "SELECT * FROM products ORDER BY stock").stdout
    assert "├─ SCAN on products" in text and "%" not in text


def test_schema_lists_and_describes(sqlbridge, shop):
    env = {"SQLBRIDGE_DB": shop.url()}
    assert re.search(r"public +customers +table +3000", sqlbridge("schema", env=env).stdout)
    old, public = sqlbridge("schema", "orders", env=env).stdout.split("public.orders")
    assert "old.orders" in old and "foreign key" not in old
    assert "with tax" in public and re.search(r"customer_id +customers +id", public)
    assert "glad, sad" in sqlbridge("schema", "cust*", env=env).stdout
    assert sqlbridge("schema", "nothing", env=env).returncode == 1


def test_schema_filters_what_deepsql_sends(sqlbridge, deepsql):
    text = sqlbridge("schema", "ORDERS", env=deepsql.env).stdout
    assert "orders_customer_id_fkey" in text and "order_items" not in text
