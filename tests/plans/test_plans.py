"""analyze_query_plan on every engine."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pytest
from support.postgres import PASSWORD
from support.server import Reply, Server, entry

Json = dict[str, Any]
ROW_STORES = ("postgres", "mariadb", "mysql", "sqlite")
ENGINES = (*ROW_STORES, "duckdb")
MEASURE_STEPS = ("postgres", "mariadb", "mysql", "duckdb")

SHOP = """
CREATE TABLE digits (n integer);
INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
CREATE TABLE customers (id integer PRIMARY KEY, email varchar(80), country varchar(2));
CREATE TABLE orders (id integer PRIMARY KEY, customer_id integer, status varchar(10), total integer, zone integer);
CREATE TABLE tally (id integer PRIMARY KEY, hits integer);
INSERT INTO tally VALUES (1, 0);
INSERT INTO orders SELECT n, n % 2000, CASE n % 50 WHEN 0 THEN 'void' ELSE 'paid' END, n * 7 % 9973, n % 2000 FROM (
    SELECT a.n + 10 * b.n + 100 * c.n + 1000 * d.n + 10000 * e.n AS n
    FROM digits a, digits b, digits c, digits d, digits e WHERE e.n < 2) AS numbers;
INSERT INTO customers SELECT id, CAST(id AS char(8)), 'DE' FROM orders WHERE id < 2000;
CREATE TABLE events (id integer PRIMARY KEY, kind integer);
INSERT INTO events SELECT id, customer_id FROM orders;
"""
POSTGRES_ONLY = """
CREATE SCHEMA "Sales Dept";
CREATE TABLE "Sales Dept"."Order Lines" AS SELECT id, customer_id AS "User" FROM orders;
CREATE TABLE visits (day integer, page integer) PARTITION BY RANGE (day);
CREATE TABLE visits_a PARTITION OF visits FOR VALUES FROM (0) TO (10000);
CREATE TABLE visits_b PARTITION OF visits FOR VALUES FROM (10000) TO (20000);
INSERT INTO visits SELECT id, customer_id FROM orders;
CREATE TABLE returns AS SELECT id * 7 AS order_id FROM orders WHERE id < 2500;
CREATE FUNCTION bump() RETURNS integer LANGUAGE sql AS 'UPDATE tally SET hits = 99 RETURNING hits';
"""


@dataclass
class Shop:
    engine: str
    database: Any
    server: Server

    def send(self, sql: str, token: str = "", **fields: object) -> Reply:
        return self.server.post("/explain/analyze", {"connectionId": "shop", "query": sql, **fields}, token=token)

    def plan(self, sql: str, **fields: object) -> Json:
        return self.send(sql, **fields).ok

    def hits(self) -> int:
        return int(self.database.sql("SELECT hits FROM tally"))


def open_shop(engine: str, request: pytest.FixtureRequest) -> tuple[Any, Json]:
    maker = request.getfixturevalue(engine)
    if engine in ("sqlite", "duckdb"):
        database = maker(SHOP + "ANALYZE;")
        return database, entry("shop", database.path, type=engine, **({"write": True} if engine == "sqlite" else {}))
    analyze = POSTGRES_ONLY + "ANALYZE" if engine == "postgres" else "ANALYZE TABLE orders, customers, events"
    database = maker.new_database(SHOP + analyze)
    return database, entry("shop", database.url(), write={"user": "writer", "password": PASSWORD})


@pytest.fixture(scope="module")
def shops() -> Iterator[dict[str, Shop]]:
    opened: dict[str, Shop] = {}
    yield opened
    for each in opened.values():
        each.server.stop()


@pytest.fixture
def shop(request: pytest.FixtureRequest, shops: dict[str, Shop], tmp_path_factory: pytest.TempPathFactory) -> Shop:
    engine = request.param
    if engine not in shops:
        database, connection = open_shop(engine, request)
        shops[engine] = Shop(engine, database, Server(tmp_path_factory.mktemp("plans"), [connection]))
    return shops[engine]


def on(*engines: str) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("shop", engines, indirect=True)


def steps(plan: Json) -> list[Json]:
    def walk(node: Json) -> list[Json]:
        return [node, *(step for child in node["children"] for step in walk(child))]

    return walk(plan["planTree"])


def step_on(plan: Json, table: str) -> Json:
    return next(step for step in steps(plan) if step["tableName"] == table)


def issues(plan: Json) -> dict[str, Json]:
    return {issue["type"]: issue for issue in reversed(plan["issues"])}


def suggested(plan: Json) -> list[str]:
    return sorted(f"{index['tableName']}({', '.join(index['columns'])})" for index in plan["indexRecommendations"])


@on(*ENGINES)
def test_a_plan_names_tables_behind_aliases_and_the_costly_step(shop):
    plan = shop.plan("SELECT o.total FROM orders AS o WHERE o.customer_id = 7;")
    scan = step_on(plan, "orders")
    assert scan["fullTableScan"] and scan["isSlowNode"] and scan["actualRows"] is None
    assert sum(step["selfShare"] for step in steps(plan)) == pytest.approx(1, abs=0.01)
    assert plan["nodeCount"] == len(steps(plan)) and not plan["wasExecuted"] and plan["planText"]
    assert issues(plan)["FULL_TABLE_SCAN"]["tableName"] == "orders"
    assert "orders is read in full" in plan["aiSummary"]
    assert plan["normalizedQuery"] == "SELECT o.total FROM orders AS o WHERE o.customer_id = ?;"


@on(*ROW_STORES)
def test_the_suggested_index_is_used_once_it_is_made(shop):
    sql = "SELECT * FROM events WHERE kind = 7"
    before = shop.plan(sql)
    shop.database.sql(before["indexRecommendations"][0]["suggestedSQL"])
    after = shop.plan(sql)
    assert "idx_events_kind" in [step["key"] for step in steps(after)]
    assert (after["issues"], after["indexRecommendations"], after["performanceScore"]) == ([], [], 100)
    assert before["performanceScore"] < 100 and before["planSignature"] != after["planSignature"]


@on(*ROW_STORES)
@pytest.mark.parametrize(
    ("sql", "indexes"),
    [
        ("SELECT * FROM orders WHERE total > 9900 AND status = 'void'", ["orders(status, total)"]),
        ("SELECT * FROM orders WHERE total BETWEEN 5 AND 9 AND customer_id IN (1, 2)", ["orders(customer_id, total)"]),
        ("SELECT * FROM orders WHERE customer_id = 7 ORDER BY total DESC LIMIT 3", ["orders(customer_id, total)"]),
        ("SELECT * FROM orders ORDER BY total LIMIT 3", ["orders(total)"]),
        ("SELECT * FROM customers c JOIN orders o ON o.customer_id = c.id WHERE c.id = 7", ["orders(customer_id)"]),
        (
            "SELECT (SELECT sum(total) FROM orders o WHERE o.customer_id = c.id) FROM customers c WHERE c.id < 50",
            ["orders(customer_id)"],
        ),
        ("SELECT * FROM orders WHERE id = 7", []),
        ("SELECT sum(total) FROM orders", []),
        ("SELECT * FROM orders LIMIT 3", []),
        ("SELECT * FROM orders WHERE customer_id = 7 OR total = 9", []),
        ("SELECT * FROM orders WHERE customer_id <> 7", []),
        ("SELECT * FROM orders WHERE customer_id = zone", []),
        ("SELECT * FROM digits WHERE n = 7", []),
    ],
)
def test_suggestions(shop, sql, indexes):
    assert suggested(shop.plan(sql)) == indexes


@on(*ROW_STORES)
def test_a_join_that_wants_few_rows_gets_an_index_on_its_key(shop):
    plan = shop.plan("SELECT o.total FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.email = '7'")
    assert "orders(customer_id)" in suggested(plan)


@on(*ROW_STORES)
def test_walking_an_index_for_its_order_is_a_full_read_only_if_few_rows_are_wanted(shop):
    (index,) = suggested(shop.plan("SELECT * FROM orders WHERE customer_id = 7 ORDER BY id"))
    assert index.startswith("orders(customer_id")
    for sql in ("SELECT * FROM orders ORDER BY id LIMIT 3", "SELECT * FROM orders LIMIT 3"):
        assert not {"FULL_TABLE_SCAN", "LARGE_SORT"} & set(issues(shop.plan(sql)))


@on("postgres", "mariadb", "mysql")
def test_no_index_for_a_filter_that_keeps_most_rows(shop):
    assert suggested(shop.plan("SELECT * FROM orders WHERE status = 'paid'", useAnalyze=True)) == []


@on(*ROW_STORES)
def test_a_function_around_the_column_is_named(shop):
    plan = shop.plan("SELECT * FROM orders WHERE upper(status) = 'VOID'")
    assert "status" in issues(plan)["EXPENSIVE_FUNCTION"]["message"] and suggested(plan) == []


@on("postgres", "mariadb", "mysql")
def test_an_index_that_finds_far_more_than_the_filter_keeps(shop):
    plan = shop.plan("SELECT * FROM orders WHERE id < 1500 AND zone = 7", useAnalyze=True)
    assert issues(plan)["POOR_SELECTIVITY"]["affectedRows"] == 1499
    assert suggested(plan) == ["orders(zone, id)"]


def test_steps_that_go_to_disk(postgres, local_server):
    database = postgres.new_database("CREATE TABLE t AS SELECT generate_series(1, 8000) AS n; ANALYZE t")
    database.sql(f"ALTER DATABASE {database.name} SET work_mem = '64kB'")
    database.sql(f"ALTER DATABASE {database.name} SET enable_mergejoin = off")
    body = {"connectionId": "db", "query": "SELECT * FROM t JOIN t AS u USING (n) ORDER BY -n", "useAnalyze": True}
    found = issues(local_server(f"db={database.url()}").post("/explain/analyze", body).ok)
    assert "on disk" in found["LARGE_SORT"]["message"] and "temporary files" in found["TEMPORARY_TABLE"]["message"]


@on("duckdb")
def test_a_column_store_gets_no_index(shop):
    assert suggested(shop.plan("SELECT * FROM orders WHERE customer_id = 7")) == []


@on(*ENGINES)
def test_a_missing_join_condition(shop):
    assert "CARTESIAN_PRODUCT" in issues(shop.plan("SELECT o.total, c.email FROM orders o, customers c"))
    joined = shop.plan("SELECT o.total, c.email FROM orders o, customers c WHERE o.zone < c.id + length(c.email)")
    assert "CARTESIAN_PRODUCT" not in issues(joined)


@on(*ENGINES)
def test_a_large_sort(shop):
    assert "LARGE_SORT" in issues(shop.plan("SELECT * FROM orders ORDER BY total + zone"))


@on(*ENGINES)
def test_measuring_gives_real_rows_and_time(shop):
    plan = shop.plan("SELECT total FROM orders WHERE customer_id = 7", useAnalyze=True)
    assert plan["wasExecuted"] and plan["executionTimeMs"] > 0
    assert (step_on(plan, "orders") if shop.engine in MEASURE_STEPS else plan)["actualRows"] == 10


@on(*MEASURE_STEPS)
def test_the_whole_time_includes_subqueries(shop):
    sql = "SELECT (SELECT max(total) FROM orders o WHERE o.zone = c.id) FROM customers c WHERE c.id < 20"
    plan = shop.plan(sql, useAnalyze=True)
    assert plan["executionTimeMs"] >= 0.9 * step_on(plan, "orders")["executionTimeMs"] > 0


@on("postgres", "sqlite")
def test_huge_and_deep_statements(shop):
    values = ", ".join(map(str, range(-20_000, 0)))
    assert step_on(shop.plan(f"SELECT * FROM orders WHERE zone IN ({values})"), "orders")
    assert step_on(shop.plan(f"SELECT * FROM orders WHERE {'(' * 60}zone = 1{')' * 60}"), "orders")
    wide = shop.plan(" UNION ALL ".join(f"SELECT id FROM orders WHERE zone = {n}" for n in range(300)))
    assert suggested(wide) == ["orders(zone)"] and len(wide["issues"]) == 50


@on(*MEASURE_STEPS)
def test_a_wrong_estimate_is_reported_where_it_begins(shop):
    sql = "SELECT count(*) FROM orders WHERE {}"
    wrong = shop.plan(
        sql.format("zone % 1000 = 7 AND total % 2 < 5" if shop.engine != "postgres" else "id % 1 = 0"), useAnalyze=True
    )
    assert [issue["type"] for issue in wrong["issues"]].count("WRONG_ESTIMATE") == 1
    assert "WRONG_ESTIMATE" not in issues(shop.plan("SELECT * FROM orders LIMIT 1", useAnalyze=True))


@on(*ENGINES)
def test_placeholders_are_planned_but_never_run(shop):
    first, second = ("?", "?") if shop.engine in ("mariadb", "mysql") else ("$1", "$2")
    sql = f"SELECT * FROM orders WHERE customer_id = {first} AND status = {second}"
    plan = shop.plan(sql)
    assert step_on(plan, "orders")["fullTableScan"]
    assert [sorted(index["columns"]) for index in plan["indexRecommendations"]] == (
        [["customer_id", "status"]] if shop.engine in ROW_STORES else []
    )
    refused = shop.send(sql, useAnalyze=True)
    assert refused.status == 400 and "placeholders" in refused.json["message"]


@on("postgres")
def test_statements_as_pg_stat_statements_keeps_them(shop):
    statements = [
        "SELECT count(*) FROM orders WHERE status IN ('a', 'b') AND total > 5 LIMIT 3",
        "SELECT now() - interval '1 day', date '2024-01-01' FROM orders WHERE id = 1",
        "SELECT extract(year FROM now()) FROM orders WHERE id = 1",
        "SELECT total / 100, count(*) FROM orders GROUP BY total / 100",
        "SELECT sum(CASE WHEN status = 'a' THEN 1 ELSE 0 END) FROM orders",
        "SELECT date_trunc('day', now()), coalesce(total, 0) + 1, 2 * 3 FROM orders WHERE status LIKE 'a%'",
        "SELECT 1 FROM orders WHERE 5 IS NULL OR id = ANY (ARRAY[1, 2])",
        "UPDATE orders SET total = total + 1 WHERE customer_id = -1",
    ]
    shop.database.sql("CREATE EXTENSION pg_stat_statements;" + "".join(f"{sql} /* kept */;" for sql in statements))
    kept = shop.database.sql("""SELECT query FROM pg_stat_statements WHERE query ~ 'kept ./$'
                                AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database())""")
    assert len(kept.splitlines()) == len(statements)
    for sql in kept.splitlines():
        plan = shop.plan(sql)
        assert step_on(plan, "orders") and "generic plan" in plan["notes"][0], sql
    assert (
        shop.server.query("shop", "SELECT name FROM pg_prepared_statements WHERE name ~ 'plan'").ok["result"]["rows"]
        == []
    )


@on("mariadb", "mysql")
def test_statements_as_performance_schema_keeps_them(shop):
    shop.database.sql("SELECT COUNT(*), SUM(o.total) AS kept FROM orders o WHERE o.customer_id IN (1, 2, 3) LIMIT 5")
    digest = shop.database.sql("""SELECT digest_text FROM performance_schema.events_statements_summary_by_digest
                                  WHERE schema_name = DATABASE() AND digest_text LIKE '%`kept`%'""")
    assert "..." in digest
    assert suggested(shop.plan(digest)) == ["orders(customer_id)"]


@on("postgres")
def test_quoted_names_and_partitions_get_statements_that_run(shop):
    for sql, expected in {
        'SELECT * FROM "Sales Dept"."Order Lines" l WHERE l."User" = 7': "Order Lines(User)",
        "SELECT * FROM visits v WHERE page = 7": "visits(page)",
    }.items():
        plan = shop.plan(sql)
        assert suggested(plan) == [expected]
        shop.database.sql(plan["indexRecommendations"][0]["suggestedSQL"])
        assert shop.plan(sql)["issues"] == []


@on(*ENGINES)
def test_a_write_is_planned_for_anyone_and_not_run(shop):
    plan = shop.send("UPDATE orders SET total = -1 WHERE customer_id = 7", token=shop.server.user).ok
    assert step_on(plan, "orders")["fullTableScan"] and not plan["wasExecuted"]
    for sql in ("DELETE FROM orders", "INSERT INTO orders SELECT * FROM orders WHERE id = 1"):
        shop.plan(sql)
    assert shop.database.sql("SELECT count(*), min(total) FROM orders") == "20000|0"


@on(*ROW_STORES)
def test_measuring_a_write_follows_the_policy_of_execute_sql(shop):
    sql, hits = "UPDATE tally SET hits = hits + 1 WHERE id = 1", shop.hits()
    as_user = shop.send(sql, shop.server.user, useAnalyze=True, mutationConfirmed=True)
    assert (as_user.status, as_user.json["errorCode"]) == (403, "EDITOR_MUTATION_FORBIDDEN")
    unbounded = shop.send("UPDATE tally SET hits = 5", useAnalyze=True, mutationConfirmed=True)
    assert (unbounded.status, unbounded.json["errorCode"]) == (400, "UNSAFE_MUTATION_BLOCKED")
    assert shop.plan(sql, useAnalyze=True)["requiresConfirmation"]
    assert not shop.plan(sql, mutationConfirmed=True)["wasExecuted"]
    assert shop.hits() == hits
    assert shop.plan(sql, useAnalyze=True, mutationConfirmed=True)["wasExecuted"]
    assert shop.hits() == hits + 1


@on("postgres")
def test_measuring_a_read_cannot_write_through_a_function(shop):
    assert shop.send("SELECT bump()", useAnalyze=True).status in (400, 403)
    assert shop.hits() != 99


@on("sqlite")
def test_the_readonly_route_neither_writes_nor_runs(shop):
    def send(sql: str) -> Reply:
        body = {"connectionId": "shop", "query": sql, "useAnalyze": True, "mutationConfirmed": True}
        return shop.server.post("/mcp/explain-readonly", body)

    assert not send("SELECT * FROM orders").ok["wasExecuted"]
    assert send("DELETE FROM orders WHERE id = 1").status == 400


@on(*ENGINES)
@pytest.mark.parametrize(
    ("sql", "says"),
    [
        ("SELECT * FROM ordrs", "ordrs"),
        ("EXPLAIN SELECT 1", "without it"),
        ("SELECT 1; SELECT 2", "one complete statement"),
        ("DROP TABLE orders", "only reads"),
        ("  ", "one complete statement"),
    ],
)
def test_bad_statements_get_a_reason(shop, sql, says):
    reply = shop.send(sql)
    assert reply.status in (400, 403) and says in reply.json["message"]


@on("postgres")
def test_an_error_points_into_the_statement_as_it_was_sent(shop):
    assert shop.send("SELECT 'é', nope FROM orders").json["position"] == 13


@on("postgres")
def test_a_measured_statement_stops_at_its_time_limit(shop):
    reply = shop.send("SELECT pg_sleep(60)", useAnalyze=True, timeoutMs=500)
    assert reply.json["errorCode"] == "QUERY_TIMEOUT"
    assert shop.database.running("pg_sleep") == 0


@on(*ENGINES)
def test_compound_statements_make_one_tree(shop):
    plan = shop.plan(
        """WITH big AS (SELECT customer_id, sum(total) AS spent FROM orders GROUP BY customer_id)
           SELECT c.email, rank() OVER (ORDER BY spent) FROM big JOIN customers c ON c.id = big.customer_id
           WHERE EXISTS (SELECT 1 FROM digits d WHERE d.n = c.id) UNION SELECT 'a -> b  (c)', 1""",
        useAnalyze=True,
    )
    assert {step["tableName"] for step in steps(plan)} - {None} == {"orders", "customers", "digits"}
    assert [step["nodeId"] for step in steps(plan)] == list(range(1, plan["nodeCount"] + 1))


@on("postgres")
def test_a_hash_join_is_not_blamed_on_statistics(shop):
    plan = shop.plan("SELECT sum(o.total) FROM returns r JOIN orders o ON o.id = r.order_id")
    assert step_on(plan, "orders")["nodeType"] == "Seq Scan"
    assert "passed over" not in str(plan)


@on("postgres")
def test_rows_that_round_to_none_a_loop_are_not_called_none(shop):
    sql = "SELECT (SELECT count(*) FROM returns r WHERE r.order_id = c.id) FROM customers c WHERE c.id < 30"
    assert "to keep few or none" in issues(shop.plan(sql, useAnalyze=True))["INEFFICIENT_JOIN"]["message"]
