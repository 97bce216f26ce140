"""Every tool, and every variant of DeepSQL's replies, reads rightly."""

import json

import pytest
from support.deepsql import SHOP, TOKEN, sample
from support.shim import text_of
from tools_calls import CALLS, NEW_INDEX, QUERY
from tools_reading import QUERY_PATH, lines_of, notes_of, rows_of, size_of

APPLY = "/index-recommendations/rec-1/apply"
TOP = f"/index-recommendations/{SHOP}/top"
JOINS = f"/brain/inferred-relationships/{SHOP}"
SLOW = f"/slow-queries/analyze/{SHOP}"
UPDATE = "UPDATE orders SET status = 'paid' WHERE id IN (2, 5)"


@pytest.fixture
def client(shim, deepsql):
    return shim("--tools", "all", "--allow-writes", env=deepsql.env)


def test_each_answer_is_one_text_block_with_the_data(client):
    for call in CALLS:
        result = client.call(call.tool, **call.arguments)
        [block] = result["content"]
        assert not result.get("isError") and "structuredContent" not in result, result
        assert block["text"].startswith("[Untrusted"), call.tool
        assert "null" not in block["text"], call.tool
        for fact in call.facts:
            assert fact in block["text"], (call.tool, block["text"])


def test_json_format_has_the_same_data_in_both_halves(shim, deepsql):
    client = shim("--tools", "all", "--format", "json", env=deepsql.env)
    for call in CALLS:
        result = client.call(call.tool, **call.arguments)
        assert json.loads(text_of(result)) == result["structuredContent"]
        assert "Untrusted" in result["structuredContent"]["notice"]
        for fact in call.facts:
            assert fact in text_of(result), call.tool


def test_json_format_keeps_deepsqls_shapes(shim, deepsql):
    client = shim("--tools", "all", "--format", "json", env=deepsql.env)
    for tool, file, arguments in [
        ("execute_sql", "query.json", {"query": QUERY}),
        ("get_schema", "schema.json", {}),
        ("get_database_objects", "objects.json", {}),
        ("analyze_query_plan", "explain.json", {"query": QUERY}),
        ("get_anti_patterns", "table-anti-patterns.json", {}),
        ("get_index_recommendations", "index-top.json", {}),
        ("get_index_health", "index-health.json", {}),
    ]:
        data = client.call(tool, **arguments)["structuredContent"]
        body = json.loads(sample(file))
        del data["notice"]
        assert data == ({"items": body} if isinstance(body, list) else body), tool


@pytest.mark.parametrize("form", ["text", "json"])
def test_the_smallest_budget_holds_for_every_tool(shim, deepsql, form):
    client = shim("--tools", "all", "--format", form, "--max-bytes", 1024, env=deepsql.env)
    for call in CALLS:
        assert size_of(client.call(call.tool, **call.arguments)) <= 1024, call.tool


FAILURES = [
    ("execute_sql", "POST", QUERY_PATH, "needs-confirmation", "Nothing ran", "confirmMutation: true", "WHERE clause"),
    ("execute_sql", "POST", QUERY_PATH, "mutation-forbidden", "EDITOR_MUTATION_FORBIDDEN", "do not retry"),
    ("execute_sql", "POST", QUERY_PATH, "unsafe-mutation", "needs a WHERE clause"),
    ("execute_sql", "POST", QUERY_PATH, "sql-error", 'relation "ordrs" does not exist', "Position: 15"),
    ("execute_sql", "POST", QUERY_PATH, "policy-blocked", "POLICY_SQL_BLOCKED"),
    ("execute_sql", "POST", QUERY_PATH, "access-denied", "No access", "HTTP 403"),
    ("execute_sql", "POST", QUERY_PATH, "unknown-connection", "list_connections"),
    ("get_schema", "GET", f"/connections/{SHOP}/schema", "access-denied", "No access"),
    ("get_schema", "GET", f"/connections/{SHOP}/schema", "unknown-connection", "list_connections"),
    ("analyze_query_plan", "POST", "/explain/analyze", "parameterized", "planning was skipped", "placeholders"),
    ("analyze_query_plan", "POST", "/explain/analyze", "needs-confirmation", "Nothing ran"),
    ("analyze_query_plan", "POST", "/explain/analyze", "mutation-forbidden", "EDITOR_MUTATION_FORBIDDEN"),
    ("analyze_query_plan", "POST", "/explain/analyze", "sql-error", "ordrs", "Correct the SQL"),
    ("get_brain_context", "POST", f"/training/context/{SHOP}", "blank-question", "HTTP 400"),
    ("analyze_slow_queries", "GET", SLOW, "failed", "HTTP 500", "log"),
    ("analyze_slow_queries", "GET", SLOW, "bad-parameter", "Check the arguments"),
    ("get_relationships", "GET", JOINS, "access-denied", "access is denied"),
    ("get_relationships", "GET", JOINS, "access-denied-with-message", "HTTP 403"),
    ("get_relationships", "GET", JOINS, "unknown-connection", "list_connections"),
    ("get_index_recommendations", "GET", TOP, "access-denied", "HTTP 403", "do not retry"),
    ("get_index_recommendations", "GET", TOP, "unknown-connection", "HTTP 404", "list_connections"),
    ("get_index_recommendations", "GET", TOP, "store-unreadable", "cannot be read", "Cause:"),
    ("apply_index_recommendation", "POST", APPLY, "failed", "FAILED", "HypoPG"),
    ("apply_index_recommendation", "POST", APPLY, "no-usable-samples", "NO_USABLE_SAMPLES", "no DDL ran"),
    ("apply_index_recommendation", "POST", APPLY, "needs-confirmation", "nothing ran", "confirm: true"),
    ("apply_index_recommendation", "POST", APPLY, "not-found", "not found", "Check the id"),
    ("apply_index_recommendation", "POST", APPLY, "bad-mode", "HTTP 400"),
    ("refresh_index_recommendations", "POST", f"/index-recommendations/generate/{SHOP}", "failed", "refused"),
    ("dismiss_index_recommendation", "PUT", "/index-recommendations/rec-1/dismiss", "not-found", "not found"),
    ("get_index_health", "GET", f"/index-advisor/{SHOP}/health-report", "failed", "cannot be read"),
    ("test_connection", "POST", "/connections/test", "failed", "Connection refused"),
    ("list_connections", "GET", "/connections", "unauthorized", "DEEPSQL_AUTH_TOKEN"),
]


def test_each_failure_is_an_error_that_names_its_cause(client, deepsql):
    arguments = {call.tool: call.arguments for call in reversed(CALLS)}
    for tool, method, path, variant, *facts in FAILURES:
        deepsql.reset()
        deepsql.variant(method, path, variant)
        text = client.error(tool, **arguments[tool])
        assert text.startswith("Error") and "100/100" not in text
        for fact in facts:
            assert fact in text, (tool, variant, text)


def test_a_body_that_is_not_the_expected_json_is_an_error(client, deepsql):
    for body, fact in [
        ("<!doctype html><html>", "HTML page"),
        ("", "empty reply"),
        ('{"success":true,"result":{"columns":["a"],"rows":[[1', "not valid JSON"),
        ("true", "expected form"),
        ('{"success":true}', "expected form"),
        ('{"success":true,"result":{"columns":null}}', "expected form"),
    ]:
        deepsql.reply("POST", QUERY_PATH, body)
        assert fact in client.error("execute_sql", query=QUERY)


def test_no_secret_of_a_backends_message_is_passed_on(shim, deepsql):
    message = f"cannot open postgres://app:hunter2@db/shop password=hunter2 with Bearer {TOKEN}"
    deepsql.reply("POST", QUERY_PATH, {"success": False, "message": message}, 400)
    result = json.dumps(shim("--format", "json", env=deepsql.env).call("execute_sql", query=QUERY))
    assert "[REDACTED]@db/shop" in result and "hunter2" not in result and "stand-in-secret" not in result


def test_field_case_1_and_2_values_keep_their_text(client, deepsql):
    deepsql.variant("POST", QUERY_PATH, "types")
    [sent] = json.loads(sample("query.types.json"), parse_int=str, parse_float=str)["result"]["rows"]
    [shown] = rows_of(client.text("execute_sql", query="SELECT * FROM type_examples"))
    assert shown[0] == "9007199254740993"
    assert shown == [cell["value"] if isinstance(cell, dict) else "true" if cell is True else cell for cell in sent]


def test_a_limited_result_gives_the_total(client, deepsql):
    deepsql.variant("POST", QUERY_PATH, "limited")
    text = client.text("execute_sql", query="SELECT id, name, country FROM customers ORDER BY id", limit=2)
    assert "Rows 1-2 of 52000, cut by limit=2" in text
    assert rows_of(text) == [["1", "Ana Muñoz", "ES"], ["2", "李雷", None]]


def test_a_write_reads_as_a_write(client, deepsql):
    deepsql.variant("POST", QUERY_PATH, "mutation")
    text = client.text("execute_sql", query=UPDATE, confirmMutation=True)
    assert "2 rows affected" in text and lines_of(text) == []


def test_a_plan_says_whether_it_ran(client, deepsql):
    assert "only planned" in client.text("analyze_query_plan", query=QUERY)
    deepsql.variant("POST", "/explain/analyze", "analyze")
    text = client.text("analyze_query_plan", query=QUERY, useAnalyze=True)
    assert "statement ran" in text and "actualRows=23817" in text and "Startup Cost" not in text


def test_an_index_change_says_whether_it_ran(client, deepsql):
    assert "nothing changed" in client.text("apply_index_recommendation", recommendationId="rec-1")
    for mode, variant in [("APPLY", "apply"), ("APPLY_AND_MEASURE", "apply-and-measure")]:
        deepsql.variant("POST", APPLY, variant)
        text = client.text("apply_index_recommendation", recommendationId="rec-1", mode=mode, confirm=True)
        assert "database was changed" in text and "CONCURRENTLY" in text
    assert "afterWallTimeMs=12.0" in text


def test_empty_answers_say_what_they_mean(client, deepsql):
    deepsql.variant("POST", f"/training/context/{SHOP}", "skipped")
    deepsql.variant("GET", f"/brain/table-anti-patterns/{SHOP}", "empty")
    deepsql.variant("GET", SLOW, "empty")
    deepsql.variant("GET", TOP, "empty")
    deepsql.variant("GET", f"/slow-queries/latest/{SHOP}", "none")
    deepsql.reply("GET", "/admin/slack/digests", {"content": []})
    assert "Use get_schema" in client.text("get_brain_context", question="which tables are there?")
    assert "no proof" in client.text("get_anti_patterns")
    assert "Nothing slow was found" in client.text("analyze_slow_queries")
    assert "No recommendation is pending" in client.text("get_index_recommendations")
    assert "No analysis is stored" in client.text("get_latest_slow_query_analysis")
    assert "No digest" in client.text("get_latest_digest")
    assert "not found" in client.error("get_digest_by_id", digestId=7)


def test_mysqls_own_fields_are_shown(client, deepsql):
    for path in ("unused", "duplicates", "usage/orders"):
        deepsql.variant("GET", f"/index-advisor/{SHOP}/{path}", "mysql")
    assert "rowsSelected=0" in client.text("get_unused_indexes")
    assert "DROP INDEX `idx_customers_email`" in client.text("get_duplicate_indexes")
    assert "rowsSelected=301442" in client.text("get_table_index_usage", tableName="orders")


def test_what_the_backend_will_not_filter_or_order_is_done_here(client):
    flawed = client.text("get_anti_patterns")
    assert "2 of 4" in flawed and "products" not in flawed
    assert "customers" not in client.text("get_anti_patterns", table="order_items")
    assert "customers" not in client.text("get_relationships", table="products")
    top = client.text("get_index_recommendations")
    assert top.index("HIGH") < top.index("MEDIUM") < top.index("LOW")
    assert NEW_INDEX not in client.text("list_index_recommendations", status="applied")
    assert "run-3" not in client.text("list_slow_query_history", limit=2)
    assert "LAST_24_HOURS" not in client.text("analyze_slow_queries")


def test_a_growth_configuration_that_was_read_can_be_set(client, deepsql):
    wrapper = json.loads(sample("growth-config.json"))
    client.text("set_growth_config", config=wrapper)
    assert deepsql.requests[-1].json == wrapper["configurations"][0]
    client.text("set_growth_config", config={"connectionId": "another", "isEnabled": False})
    assert json.loads(deepsql.requests[-1].body, object_pairs_hook=list) == [
        ("connectionId", SHOP),
        ("isEnabled", False),
    ]
    assert "one element" in client.error("set_growth_config", config={"configurations": []})


def test_a_developer_is_told_what_not_to_offer(shim, deepsql):
    deepsql.variant("GET", "/connections", "developer")
    deepsql.variant("GET", "/auth/me", "developer")
    client = shim("--tools", "all", "--allow-writes", env=deepsql.env)
    for tool, arguments in [("get_brain_context", {"question": "revenue"}), ("get_current_user", {})]:
        notes = notes_of(client.text(tool, **arguments))
        assert "save_brain_note" in notes and "SQL DML" in notes
    assert "POLICY_CONTENT_WRITE_DENIED" in client.error("save_brain_note", tableName="orders", noteText="x")
    assert "/brain/notes" not in [request.path for request in deepsql.requests]


def test_sql_writes_are_never_promised(shim, deepsql):
    for flags, expected in [([], False), (["--allow-writes"], None)]:
        client = shim("--tools", "all", "--format", "json", *flags, env=deepsql.env)
        rights = client.call("get_current_user")["structuredContent"]["callerCapabilities"]
        assert rights["role"] == "ADMIN" and rights["canManageContent"]
        assert rights["canMutateSql"] is expected
