"""What a call may say, which connection it means, and what it is allowed to do."""

import json
import threading

import pytest
from support.deepsql import SHOP, Reply, sample
from tools_reading import QUERY_PATH

UPDATE = "UPDATE orders SET total = 0 WHERE id = 1"
OTHER = "22222222-2222-4222-8222-222222222222"


@pytest.fixture
def client(shim, deepsql):
    return shim("--tools", "all", env=deepsql.env)


def connections(deepsql, *rows: tuple[str, str, str]) -> None:
    deepsql.reply("GET", "/connections", [dict(zip(("id", "connectionName", "dbType"), r, strict=True)) for r in rows])


def posts(deepsql) -> list:
    return [request for request in deepsql.requests if request.method == "POST"]


def test_numbers_are_understood_in_any_type_and_brought_into_range(client, deepsql):
    for given, sent in [("7", 7), (" 7 ", 7), (7.0, 7), ("1e2", 100), (0, 1), (10**30, 1000), (None, 100), ("", 100)]:
        client.text("execute_sql", query="SELECT 1", limit=given)
        assert deepsql.requests[-1].json["limit"] == sent
    for given in ["ten", "7 rows", 1.5, True, [7], "NaN"]:
        assert "limit must be a whole number" in client.error("execute_sql", query="SELECT 1", limit=given)


def test_booleans_and_choices_are_understood_as_text(client, deepsql):
    client.text("analyze_query_plan", query="SELECT 1", useAnalyze="True")
    assert deepsql.requests[-1].json["useAnalyze"] is True
    client.text("apply_index_recommendation", recommendationId="rec-1", mode="dry-run", concurrent="false")
    assert deepsql.requests[-1].query == {"mode": "DRY_RUN", "confirm": "false", "concurrent": "false"}
    assert "true or false" in client.error("analyze_query_plan", query="SELECT 1", useAnalyze="maybe")
    assert "one of table, query" in client.error("get_anti_patterns", kind="index")


def test_a_missing_or_misspelt_argument_is_named(client, deepsql):
    assert "query is required" in client.error("execute_sql", query=" \n")
    assert "query must be a string" in client.error("execute_sql", query=["SELECT 1"])
    assert "Did you mean connectionId?" in client.error("execute_sql", query="SELECT 1", connection_id=OTHER)
    assert "1 MiB" in client.error("execute_sql", query="SELECT '" + "x" * 2**20 + "'")
    assert deepsql.requests == []
    client.text("execute_sql", query="SELECT 1", wait_for_previous=True)


def test_text_stays_inside_its_path_segment_or_parameter(client, deepsql):
    client.error("get_table_index_usage", tableName="../../auth/me?x=1#")
    assert deepsql.requests[-1].path == f"/index-advisor/{SHOP}/usage/..%2F..%2Fauth%2Fme%3Fx%3D1%23"
    client.text("list_business_rules", question="a&b=c d+é\n%41")
    assert deepsql.requests[-1].query == {"question": "a&b=c d+é\n%41"}


def test_a_connection_is_named_by_id_name_or_seed_id(client, deepsql):
    connections(deepsql, (SHOP, "Shop", "postgres"), (OTHER, "reports", "mysql"))
    client.text("execute_sql", connectionId=SHOP, query="SELECT 1")
    assert [request.path for request in deepsql.requests] == [QUERY_PATH]
    for name in ("Shop", " shop ", f"seed:{SHOP}"):
        client.text("execute_sql", connectionId=name, query="SELECT 1")
    assert [request.path for request in deepsql.requests[1:]] == ["/connections", *[QUERY_PATH] * 3]
    for arguments, fact in [({}, "connectionId is required"), ({"connectionId": "shp"}, "was not found")]:
        text = client.error("get_schema", **arguments)
        assert fact in text and "Shop" in text and "reports" in text


def test_a_shared_name_is_refused_and_a_new_one_is_found(client, deepsql):
    connections(deepsql, (SHOP, "shop", "postgres"), (OTHER, "shop", "mysql"))
    assert OTHER in client.error("get_schema", connectionId="shop")
    connections(deepsql, (SHOP, "renamed", "postgres"))
    client.text("get_schema", connectionId="renamed")


def test_the_connections_engine_decides_where_dialects_differ(shim, deepsql):
    sql = r"SELECT 'a\'; DELETE FROM orders; -- '"
    for engine, passes in [("mysql", True), ("postgres", False), ("oracle", False)]:
        deepsql.reset()
        connections(deepsql, (SHOP, "shop", engine))
        result = shim(env=deepsql.env).call("execute_sql", connectionId=SHOP, query=sql)
        assert bool(result.get("isError")) != passes and len(posts(deepsql)) == passes, engine


def test_by_default_no_write_leaves_and_the_refusal_names_the_flag(client, deepsql):
    text = client.error("execute_sql", query=UPDATE, confirmMutation=True)
    assert "UPDATE at line 1, column 1" in text and "--allow-writes" in text
    assert "--allow-writes" in client.error("analyze_query_plan", query=UPDATE, useAnalyze=True, confirmMutation=True)
    for mode in ("APPLY", "apply_and_measure"):
        text = client.error("apply_index_recommendation", recommendationId="rec-1", mode=mode, confirm=True)
        assert "--allow-index-changes" in text
    assert posts(deepsql) == []
    client.text("execute_sql", query="SELECT audit_reset()", confirmMutation=True)
    assert deepsql.requests[-1].json["mutationConfirmed"] is False


def test_plain_dml_may_be_planned_but_nothing_else(client, deepsql):
    client.text("analyze_query_plan", query=UPDATE)
    for sql in ("DROP TABLE orders", f"{UPDATE}; SELECT 1", "ANALYZE DELETE FROM orders", f"(ANALYZE) {UPDATE}"):
        client.error("analyze_query_plan", query=sql)
    assert [request.json["query"] for request in posts(deepsql)] == [UPDATE]


def test_a_write_takes_two_steps_and_a_real_true(shim, deepsql):
    def answer(request):
        return Reply(
            sample("query.mutation.json" if request.json["mutationConfirmed"] else "query.needs-confirmation.json")
        )

    deepsql.handle("POST", QUERY_PATH, answer)
    client = shim("--allow-writes", env=deepsql.env)
    for confirm in (None, False, "true", "yes", 1):
        assert "Nothing ran" in client.error("execute_sql", query=UPDATE, confirmMutation=confirm)
    assert "rows affected" in client.text("execute_sql", query=UPDATE, confirmMutation=True)


def test_allow_writes_opens_no_batch_page_or_read_only_tool(shim, deepsql):
    client = shim("--tools", "all", "--allow-writes", env=deepsql.env)
    client.error("execute_sql", query=f"{UPDATE}; {UPDATE}", confirmMutation=True)
    client.error("execute_sql", query="BEGIN", confirmMutation=True)
    assert "cannot be paged" in client.error("execute_sql", query=UPDATE, confirmMutation=True, offset=1)
    for tool, name in [
        ("execute_readonly_sql", "query"),
        ("explain_readonly_sql", "query"),
        ("optimize_slow_query", "queryText"),
        ("run_read_query", "sql"),
    ]:
        assert "read-only" in client.error(tool, **{name: UPDATE}, confirmMutation=True)
    assert posts(deepsql) == []


def test_index_changes_need_their_flag_and_a_real_true(shim, deepsql):
    client = shim("--allow-index-changes", env=deepsql.env)
    assert "--allow-writes" in client.error("execute_sql", query=UPDATE, confirmMutation=True)
    for confirm in (None, "true", 1):
        client.error("apply_index_recommendation", recommendationId="rec-1", mode="APPLY", confirm=confirm)
    assert posts(deepsql) == []
    client.text("apply_index_recommendation", recommendationId="rec-1", mode="APPLY", confirm=True)
    assert deepsql.requests[-1].query["confirm"] == "true"


def test_a_write_that_fails_on_the_way_is_not_sent_again(shim, deepsql):
    deepsql.reply("POST", QUERY_PATH, "<html>Gateway Timeout</html>", 504)
    text = shim("--allow-writes", env=deepsql.env).error("execute_sql", query=UPDATE, confirmMutation=True)
    assert "outcome is unknown" in text and [request.path for request in posts(deepsql)].count(QUERY_PATH) == 1


def test_the_read_only_pair_is_always_callable_on_the_canonical_routes(shim, deepsql):
    client = shim(env=deepsql.env)
    client.text("execute_readonly_sql", query="SELECT 1", confirmMutation=True)
    client.text("explain_readonly_sql", query="SELECT 1", useAnalyze=True)
    run, plan = posts(deepsql)
    assert (run.path, run.json["mutationConfirmed"], run.json["timeoutSeconds"]) == (QUERY_PATH, False, 25)
    assert (plan.path, plan.json["useAnalyze"]) == ("/explain/analyze", False)


def test_cancelling_a_query_posts_its_own_execution_id(client, deepsql):
    client.text("execute_sql", query="SELECT 1")
    finished = deepsql.requests[-1].json["executionId"]
    release = threading.Event()
    deepsql.handle("POST", QUERY_PATH, lambda _: release.wait(20) and Reply())
    request_id = client.start_call("execute_sql", query="SELECT pg_sleep(30)")
    running = json.loads(deepsql.wait_for(lambda request: b"pg_sleep" in request.body).body)["executionId"]
    client.notify("notifications/cancelled", {"requestId": request_id})
    cancel = deepsql.wait_for(lambda request: request.path.endswith("/cancel"))
    release.set()
    assert cancel.path == f"{QUERY_PATH}/{running}/cancel" and running != finished
