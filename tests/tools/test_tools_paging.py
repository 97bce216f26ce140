"""Answers stay within their budget, say when they are cut, and their pages join into the whole."""

import csv
import io
import json
import random
import re

import pytest
from support.deepsql import SHOP
from support.shim import text_of
from tools_reading import (
    lines_of,
    link,
    notes_of,
    pages,
    rows_of,
    serve_rows,
    serve_schema,
    size_of,
    table,
)

ORDERED = "SELECT * FROM t ORDER BY 1"
AWKWARD = [
    None,
    "",
    "NULL",
    "null",
    " ",
    "a,b",
    '"',
    "\\",
    "\\n",
    "x\ny",
    "\r",
    "\0",
    "\u2028",
    "\x1b[2J",
    "é😀",
    "[3 rows, complete.]",
    'a"...(9 bytes)',
]


def test_field_case_3_a_cut_result_says_so(shim, deepsql):
    client = shim(env=deepsql.env)
    serve_rows(deepsql, ["n"], [[n] for n in range(50)])
    assert "50 rows, complete" in client.text("execute_sql", query=ORDERED, limit=50)
    serve_rows(deepsql, ["n"], [[n] for n in range(51)])
    notes = notes_of(client.text("execute_sql", query=ORDERED, limit=50))
    assert "cut by limit=50" in notes and "offset=50" in notes and "ORDER BY" not in notes
    assert "Without ORDER BY" in client.text("execute_sql", query="SELECT * FROM t", limit=50)
    assert "last page" in client.text("execute_sql", query=ORDERED, limit=50, offset=50)
    assert "past the end" in client.text("execute_sql", query=ORDERED, offset=51)


def test_field_case_4_rows_fit_and_a_huge_cell_is_shortened(shim, deepsql):
    client = shim("--max-bytes", 10240, env=deepsql.env)
    columns = [f"column_{i}" for i in range(8)]
    rows = [[f"value{r + c}" for c in range(8)] for r in range(100)]
    serve_rows(deepsql, columns, [*rows, ["é" * 2**19, *"abcdefg"]])
    result = client.call("execute_sql", query=ORDERED, limit=200)
    *whole, last = text_of(result).split("\n")
    assert size_of(result) <= 10240 and len(whole) < 256
    assert rows_of("\n".join(whole)) == rows
    assert last.endswith('é"...(1048576 bytes),a,b,c,d,e,f,g')
    assert "shortened" in notes_of(text_of(result))


@pytest.mark.parametrize("form", ["text", "json"])
def test_field_case_6_each_half_has_rows_cut_and_warning(shim, deepsql, form):
    serve_rows(deepsql, ["n"], [["first"], ["second"]])
    result = shim("--format", form, env=deepsql.env).call("execute_sql", query=ORDERED, limit=1)
    assert ("structuredContent" in result) == (form == "json")
    for half in [text_of(result), *([json.dumps(result["structuredContent"])] if form == "json" else [])]:
        assert "first" in half and "offset=1" in half and "Untrusted" in half


def test_no_cell_passes_for_another_value_a_row_or_a_note(shim, deepsql):
    client = shim(env=deepsql.env)
    for rows in ([[value] for value in AWKWARD], [[a, b] for a in AWKWARD for b in AWKWARD]):
        serve_rows(deepsql, ["[name]", "a\nb"][: len(rows[0])], rows)
        text = client.text("execute_sql", query=ORDERED, limit=1000)
        assert rows_of(text) == rows and len(text.splitlines()) == len(text.split("\n"))


def test_rows_take_no_more_than_their_csv_and_a_tenth(shim, deepsql):
    client, rng = shim("--max-bytes", 200_000, env=deepsql.env), random.Random(1)
    for choices in (
        [None],
        [0, 7, None],
        ["Zoë", "a b", "x,y", 'say "hi"', 1.5],
        ['{"a": [1, 2]}', "two\nlines of text"],
    ):
        rows = [[rng.choice(choices) for _ in range(6)] for _ in range(300)]
        serve_rows(deepsql, list("abcdef"), rows)
        expected = io.StringIO()
        csv.writer(expected, lineterminator="\n").writerows(["abcdef", *rows])
        shown = "\n".join(lines_of(client.text("execute_sql", query=ORDERED, limit=1000)))
        assert len(shown.encode()) <= len(expected.getvalue().encode()) * 1.1


@pytest.mark.parametrize(("form", "budget"), [("text", 1500), ("text", 32768), ("json", 4000)])
def test_pages_of_rows_join_into_the_whole(shim, deepsql, form, budget):
    rng = random.Random(budget)
    rows = [[str(n), rng.choice(AWKWARD), "x" * rng.randrange(1, 150)] for n in range(budget // 25)]
    serve_rows(deepsql, ["n", "awkward", "padding"], rows)
    client = shim("--format", form, "--max-bytes", budget, env=deepsql.env)
    results = list(pages(client, "execute_sql", budget, query=ORDERED, limit=300))
    read = (lambda r: rows_of(text_of(r))) if form == "text" else (lambda r: r["structuredContent"]["result"]["rows"])
    assert len(results) > 2 and [row for result in results for row in read(result)] == rows


def test_field_case_5_every_one_of_2000_tables_is_reached(shim, deepsql):
    names = [f"t{n:04}" for n in range(2000)]
    serve_schema(deepsql, [table(name, 5) for name in names], [link(name, "c1", "t0000") for name in names])
    client = shim(env=deepsql.env)
    texts = [text_of(result) for result in pages(client, "get_schema", 32768)]
    assert "of 2000" in texts[0] and "narrow it with table" in texts[0]
    whole = shim("--max-bytes", 10**6, env=deepsql.env)
    joined = [line for text in texts for line in lines_of(text)[1:]]
    assert [line.split()[1] for line in joined if line.startswith("table")] == names
    assert joined == [line for page in pages(whole, "get_schema", 10**6) for line in lines_of(text_of(page))[1:]]


def test_pages_of_a_schema_in_json_join_with_their_keys(shim, deepsql):
    tables = [table(f"t{n}") for n in range(60)]
    links = [link(f"t{n}", f"c{k}", "t0") for n in range(60) for k in range(n % 4)]
    serve_schema(deepsql, tables, links)
    client = shim("--format", "json", "--max-bytes", 6000, env=deepsql.env)
    parts = [result["structuredContent"]["schema"] for result in pages(client, "get_schema", 6000)]
    assert [item for part in parts for item in part["tables"]] == tables
    assert [item for part in parts for item in part["relationships"]] == links


def test_a_schema_is_narrowed_and_written_as_sql_needs_it(shim, deepsql):
    tables = [table("orders"), table("order_items"), table("Order", schema="sales"), table("x\ntable y")]
    serve_schema(deepsql, tables, [link("sales.Order", c, "orders", c, "pair") for c in ("c0", "c1")])
    client = shim(env=deepsql.env)

    def headings(**arguments):
        return [line[6:] for line in lines_of(client.text("get_schema", **arguments)) if line.startswith("table")]

    assert headings() == ["orders", "order_items", 'sales."Order"', '"x\\ntable y"']
    assert headings(table="ORDERS") == ["orders"]
    assert headings(table="item") == ["order_items"]
    assert headings(table='order_*, sales."Order"') == ["order_items", 'sales."Order"']
    assert "(c0, c1) -> orders(c0, c1)" in client.text("get_schema", schema="sales")
    assert "Nothing matches" in client.text("get_schema", table="nope")


@pytest.mark.parametrize(("budget", "columns"), [(2500, 600), (32768, 4000)])
def test_a_table_too_wide_for_any_page_goes_on_in_the_next(shim, deepsql, budget, columns):
    indexes = [{"name": f"i{n}", "columns": ["id"]} for n in range(300)]
    tables = [table("first", 0), table("wide", columns, indexes=indexes), *(table(f"t{n}", 0) for n in range(400))]
    links = [link("wide", f"k{n}", "first") for n in range(500)]
    serve_schema(deepsql, tables, links)
    text = "\n".join(map(text_of, pages(shim("--max-bytes", budget, env=deepsql.env), "get_schema", budget)))
    for mark, count in (("c", columns), ("i", 300), ("k", 500), ("table t", 400)):
        assert re.findall(rf"\b{mark}(\d+)", text) == [str(n) for n in range(count)]
    assert text.count("goes on in the next page") == text.count("table wide, continued") > 0

    client = shim("--max-bytes", budget, "--format", "json", env=deepsql.env)
    parts = [result["structuredContent"]["schema"] for result in pages(client, "get_schema", budget, table="wide")]
    for name in ("columns", "indexes"):
        assert [item for part in parts for piece in part["tables"] for item in piece[name]] == tables[1][name]
    assert [item for part in parts for item in part["relationships"]] == links


def test_pages_of_any_other_answer_join_into_the_whole(shim, deepsql):
    report = {
        "summary": "\n".join(f"line {n} of the résumé" for n in range(300)),
        "unusedIndexes": [{"indexName": f"unused_{n}", "indexSizeBytes": n} for n in range(200)],
        "overallStats": {"pending": [{"id": f"rec_{n}", "columns": ["a", "b"]} for n in range(100)]},
    }
    deepsql.reply("GET", f"/index-advisor/{SHOP}/health-report", report)
    options = ("--tools", "all", "--max-bytes")
    whole = lines_of(shim(*options, 10**5, env=deepsql.env).text("get_index_health"))
    paged = [lines_of(text_of(r)) for r in pages(shim(*options, 2000, env=deepsql.env), "get_index_health", 2000)]

    def data(lines):
        return [line for line in lines if not line.endswith((":", "Bytes"))]

    assert len(paged) > 4 and [line for lines in paged for line in data(lines)] == data(whole)
    assert len(data(whole)) == 300 + 200 + 2 * 100
    client = shim(*options, 8000, "--format", "json", env=deepsql.env)
    parts = [result["structuredContent"] for result in pages(client, "get_index_health", 8000)]
    assert "".join(part.get("summary", "") for part in parts) == report["summary"]
    assert [item for part in parts for item in part.get("unusedIndexes", [])] == report["unusedIndexes"]
    pending = [item for part in parts for item in part.get("overallStats", {}).get("pending", [])]
    assert pending == report["overallStats"]["pending"]


def test_short_lines_are_cut_before_a_client_would_and_the_cause_is_named(shim, deepsql):
    serve_schema(deepsql, [table(f"t{n}", 0) for n in range(2100)])
    text = shim(env=deepsql.env).text("get_schema")
    assert len(text.split("\n")) < 2000 and "cut to fit 1900 lines" in text
    assert "2100 tables, complete" in shim("--max-bytes", 40000, env=deepsql.env).text("get_schema")
