"""`sqlbridge indexes` against DeepSQL's replies."""

import json

import pytest
from support.deepsql import SHOP, sample

APPLY = "/index-recommendations/rec-1/apply"


@pytest.fixture
def indexes(sqlbridge, deepsql):
    return lambda *args: sqlbridge("indexes", *args, env=deepsql.env)


def ids(text: str) -> list[str]:
    return [word for word in text.split() if word.startswith("rec-")]


@pytest.mark.parametrize(
    ("command", "route", "file", "shown"),
    [
        ("top", f"GET /index-recommendations/{SHOP}/top", "top", ["2.4 h", "18400 calls of 482 ms", "drop idx_pro"]),
        ("list --all", f"GET /index-recommendations/{SHOP}", "list-all", ["DISMISSED", "on orders (created_at)"]),
        ("refresh", f"POST /index-recommendations/generate/{SHOP}", "generate", ["Found 3"]),
        ("apply rec-1", f"POST {APPLY}", "apply", ["DRY_RUN", "4823", "CREATE INDEX"]),
        ("dismiss rec-1", "PUT /index-recommendations/rec-1/dismiss", "dismiss", ["Dismissed rec-1"]),
        ("missing", f"GET /advisor/indexes/{SHOP}", "missing", ["points at products", "CREATE INDEX CONCURRENTLY"]),
        ("health", f"GET /index-advisor/{SHOP}/health-report", "health", ["79", "480 KiB"]),
        ("unused", f"GET /index-advisor/{SHOP}/unused", "unused", ["idx_products_name", "480 KiB"]),
        ("duplicates", f"GET /index-advisor/{SHOP}/duplicates", "duplicates", ["idx_customers_email", "email_key"]),
        ("usage orders", f"GET /index-advisor/{SHOP}/usage/orders", "usage", ["301442", "4398811"]),
    ],
)
def test_each_subcommand(indexes, deepsql, command, route, file, shown):
    done = indexes(*command.split())
    assert done.returncode == 0, done.stderr
    assert f"{deepsql.requests[-1].method} {deepsql.requests[-1].path}" == route
    assert [text for text in shown if text not in done.stdout] == []
    assert indexes(*command.split(), "--json").stdout == sample(f"index-{file}.json").decode().strip() + "\n"


@pytest.mark.parametrize(
    ("command", "shown"),
    [("unused", "rows read"), ("duplicates", "customers_email_key"), ("usage/orders", "92 MiB")],
)
def test_mysqls_fields(indexes, deepsql, command, shown):
    deepsql.variant("GET", f"/index-advisor/{SHOP}/{command}", "mysql")
    assert shown in indexes(*command.split("/")).stdout


def test_lists_are_filtered_and_in_order_of_priority(indexes):
    assert ids(indexes().stdout) == ids(indexes("top").stdout) == ["rec-1", "rec-2", "rec-3"]
    assert ids(indexes("list", "--all", "--status", "pending").stdout) == ["rec-1", "rec-2", "rec-3"]
    assert [item["id"] for item in json.loads(indexes("list", "--status", "Applied", "--json").stdout)] == ["rec-4"]
    assert indexes("list", "--status", "done").returncode == 1


def test_top_clamps_its_limit_and_may_be_empty(indexes, deepsql):
    deepsql.variant("GET", f"/index-recommendations/{SHOP}/top", "empty")
    done = indexes("top", "--limit", "900")
    assert (done.returncode, deepsql.requests[-1].query) == (0, {"limit": "50"})
    assert "No recommendations" in done.stdout


def test_show_finds_any_recommendation(indexes):
    text = indexes("show", "rec-1").stdout
    assert "97.5%" in text and "customer_id = 4711" in text
    assert json.loads(indexes("show", "rec-5", "--json").stdout)["status"] == "DISMISSED"
    assert indexes("show", "rec-9").returncode == 1


@pytest.mark.parametrize("flags", [[], ["--confirm=no"], ["--confirm", "no"]])
def test_a_change_needs_a_plain_confirm(indexes, deepsql, flags):
    assert indexes("apply", "rec-1", "--mode", "apply", *flags).returncode == 1
    assert deepsql.requests == []


def test_confirm_takes_no_value(indexes, deepsql):
    deepsql.variant("POST", APPLY, "apply-and-measure")
    done = indexes("apply", "--confirm", "rec-1", "--mode", "Apply_And_Measure", "--no-concurrent")
    assert deepsql.requests[-1].query == {"mode": "APPLY_AND_MEASURE", "confirm": "true", "concurrent": "false"}
    assert done.returncode == 0 and "482 ms" in done.stdout


@pytest.mark.parametrize("variant", ["failed", "no-usable-samples", "needs-confirmation"])
def test_a_failed_apply_exits_with_1(indexes, deepsql, variant):
    deepsql.variant("POST", APPLY, variant)
    done = indexes("apply", "rec-1", "--json")
    assert done.returncode == 1 and done.stderr.startswith("Error: ")
    assert json.loads(done.stdout) == json.loads(sample(f"index-apply.{variant}.json"))


def test_a_byte_order_mark_hides_nothing(indexes, deepsql):
    deepsql.reply("GET", f"/index-advisor/{SHOP}/unused", b"\xef\xbb\xbf" + sample("index-unused.json"))
    assert "idx_products_name" in indexes("unused").stdout


@pytest.mark.parametrize("body", ["<html></html>", "{}"])
def test_another_shape_is_no_empty_list(indexes, deepsql, body):
    deepsql.reply("GET", f"/index-advisor/{SHOP}/unused", body)
    done = indexes("unused", "--json")
    assert (done.returncode, done.stdout) == (1, "")


def test_the_backends_text_cannot_steer_the_terminal(terminal, deepsql):
    hostile = "\x1b]0;title\x07\x9b2J\u202e"
    top = [{key: hostile for key in ("id", "priority", "tableName", "reason", "createStatement")}]
    deepsql.reply("GET", f"/index-recommendations/{SHOP}/top", json.dumps(top, ensure_ascii=False))
    for flags in ([], ["--json"]):
        text = terminal("indexes", "top", *flags, env={**deepsql.env, "NO_COLOR": "1"}).finish()
        assert "title" in text and not set(text) & set("\x1b\x07\x9b\u202e")


def test_from_a_slow_workload_to_a_built_index(sqlbridge, terminal, postgres):
    database = postgres.new_database("CREATE TABLE o AS SELECT i, i % 1000 c FROM generate_series(1, 50000) i; ANALYZE")
    database.sql("CREATE EXTENSION pg_stat_statements; CREATE EXTENSION hypopg")
    database.sql("SELECT * FROM o WHERE c = 5;" * 60, user="writer")
    env = {"SQLBRIDGE_DB": database.url("writer"), "NO_COLOR": "1"}
    assert "Found 1 recommendation." in sqlbridge("indexes", "refresh", env=env).stdout
    _titles, _rule, row = terminal("indexes", env=env).finish().splitlines()
    assert "on o (c)" in row
    apply = ("indexes", "apply", row.split()[0])
    built = "SELECT count(*) FROM pg_indexes WHERE tablename = 'o'"
    assert "Cost saved" in sqlbridge(*apply, env=env).stdout and database.sql(built) == "0"
    assert sqlbridge(*apply, "--mode", "apply-and-measure", "--confirm", env=env).returncode == 0
    assert database.sql(built) == "1" and "APPLIED" in sqlbridge("indexes", "list", "--all", env=env).stdout
