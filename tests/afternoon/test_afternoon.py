"""An on-call engineer's afternoon, through the shim alone: 2,000 tables on PostgreSQL, with the application running."""

import json
import re

import pytest
from support.company import application, company


@pytest.fixture
def database(postgres):
    database = company(postgres, tables=2000, orders=50000)
    with application(database, per_second=50):
        yield database


def rows(text):
    return [line for line in text.split("\n") if not line.startswith("[")][1:]


def find_the_tables(model):
    first_page = model.text("get_schema")
    assert "of 2000, cut" in first_page and "get_brain_context finds tables" in first_page
    assert "with schemas: billing, crm, hr" in first_page
    assert "get_brain_context finds tables" in model.text("get_schema", table="refunds")

    context = model.text("get_brain_context", question="how much did we refund in each country?")
    for fact in ("billing.rma", "in cents", "billing.rma.order_id = orders.id", "orders.customer_id = customers.id"):
        assert fact in context
    assert len(context) < 4000


def make_a_models_mistakes(model):
    for sql, way_out in {
        "SELECT * FROM rma": "Perhaps you meant the table billing.rma",
        "SELECT * FROM refunds": "get_schema gives the tables",
        "SHOW TABLES": "get_schema gives the tables",
        "DESCRIBE orders": "get_schema gives the tables",
        "SELECT amount FROM billing.rma": "billing.rma has id, order_id, amt, paid_on.",
        "SELECT c.name FROM orders o JOIN Customers c ON c.id = o.customer_id": "customers has id, email, country",
        "SELECT signedUpAt FROM customers": 'Perhaps you meant "signedUpAt".',
        "SELECT * FROM orders WHERE status = 'refunded'": "'pending', 'paid', 'shipped', 'cancelled'",
        "SELECT * FROM orders WHERE id = $1": "Write values in place of $1",
        "```sql\nSELECT 1\n```": "without the code fence",
        "SELECT 1; SELECT 2": "exactly one",
        "CREATE INDEX ON orders (total)": "A person can permit writes with --allow-writes",
    }.items():
        assert way_out in model.error("execute_sql", query=sql)
    assert "Did you mean query?" in model.error("execute_sql", sql="SELECT 1")
    assert "Did you mean table?" in model.error("get_schema", table_name="orders")
    assert "Did you mean useAnalyze?" in model.error("analyze_query_plan", query="SELECT 1", analyze=True)
    assert "Use one of: shop" in model.error("execute_sql", connectionId="production", query="SELECT 1")
    timed_out = model.error("execute_sql", query="SELECT pg_sleep(9)", timeoutSeconds=1)
    assert "raise timeoutSeconds" in timed_out and "HTTP" not in timed_out


def answer_the_question(model, database):
    sql = """SELECT c.country, sum(r.amt) / 100.0 FROM billing.rma r JOIN orders o ON r.order_id = o.id
             JOIN customers c ON o.customer_id = c.id GROUP BY 1 ORDER BY 1"""
    answer = model.text("execute_sql", query=sql)
    assert "4 rows, complete" in answer and rows(answer) == database.sql(sql).replace("|", ",").split("\n")


def page_a_large_result(model, database):
    sql = "SELECT id, customer_id, status, total, placed_at::date FROM orders WHERE total < 30 ORDER BY id"
    pages = [model.text("execute_sql", query=sql, limit=1000)]
    while rest := re.search(r"call again with offset=(\d+)", pages[-1]):
        pages.append(model.text("execute_sql", query=sql, limit=1000, offset=int(rest[1])))
    assert len(pages) > 2 and "the last page" in pages[-1]
    assert [row for page in pages for row in rows(page)] == database.sql(sql).replace("|", ",").split("\n")


def find_the_slow_query(model):
    report = model.text("analyze_slow_queries")
    slow = re.search(r"queryText: (SELECT id, total, placed_at FROM orders .*)", report)[1]
    assert "affectedTables: [orders]" in report and "EXCELLENT" not in report
    assert "pg_catalog" not in report and "pg_class" not in report

    plan = model.text("analyze_query_plan", query=slow)
    assert "Seq Scan on orders" in plan and "generic plan" in plan and "ON orders (customer_id" in plan
    assert rows(model.text("get_anti_patterns"))[0].endswith(
        "No index begins with customer_id, which refers to customers."
    )
    return slow


def prove_the_index(model):
    best = model.text("get_index_recommendations", limit=1)
    assert "ON public.orders (customer_id" in best and "The planner would use it" in best
    index = re.search(r"\bid=(\S+)", best)[1]
    trial = model.text("apply_index_recommendation", recommendationId=index)
    assert "nothing changed" in trial and float(re.search(r"costReductionPct=([\d.]+)", trial)[1]) > 90
    refusal = model.error("apply_index_recommendation", recommendationId=index, mode="APPLY", confirm=True)
    assert "--allow-index-changes" in refusal
    return index


def apply_the_index(model, index):
    arguments = {"recommendationId": index, "mode": "APPLY_AND_MEASURE"}
    assert "Ask the user" in model.error("apply_index_recommendation", **arguments)
    outcome = model.text("apply_index_recommendation", **arguments, confirm=True)
    assert "the database was changed" in outcome and "CONCURRENTLY" in outcome and "afterWallTimeMs" in outcome


def use_the_other_toolsets(start, model):
    everything = start("--tools", "all")
    assert "idx_orders_customer_id" in everything.text("get_table_index_usage", tableName="orders")
    assert "needs a DeepSQL backend" in everything.error("list_tracked_queries")
    everything.text("save_brain_note", tableName="rma", noteText="Only rows with paid_on count.")
    assert "Only rows with paid_on count." in model.text("get_brain_context", question="refunds")

    studio = start("--tools", "studio")
    [table] = studio.call("inspect_schema", schema="billing", table="rma")["structuredContent"]["tables"]
    assert table["comment"] == "Refunds paid back to customers"
    assert "inspect_schema gives the tables" in studio.error("run_read_query", sql="SELECT * FROM refunds")

    page = json.loads(start("--format", "json").text("execute_sql", query="SELECT id FROM orders ORDER BY id", limit=2))
    assert (page["result"]["rows"], page["nextOffset"]) == ([[1], [2]], 2)


def test_an_afternoon_on_call(shim, database):
    def start(*flags, user="reader"):
        return shim("--db", f"shop={database.url(user)}", *flags)

    model = start()
    find_the_tables(model)
    slow = find_the_slow_query(model)
    index = prove_the_index(model)
    make_a_models_mistakes(model)
    answer_the_question(model, database)
    page_a_large_result(model, database)

    apply_the_index(start("--allow-index-changes", user="writer"), index)
    assert "Seq Scan" not in model.text("analyze_query_plan", query=slow)
    assert index not in model.text("get_index_recommendations")
    use_the_other_toolsets(start, model)
