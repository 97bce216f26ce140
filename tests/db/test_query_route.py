"""Values, pages and failures of POST /connections/{c}/query."""

import base64
import json

import pytest
from support.postgres import PASSWORD
from support.server import entry

COUNT_TO = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) SELECT i FROM n"
both = pytest.mark.parametrize("engine", ["pg", "lite"])


def result(server, connection, sql, **fields):
    """As a client sees it that reads every JSON number as a double."""
    reply = server.query(connection, sql, **fields)
    assert reply.status == 200, reply.body
    return json.loads(reply.body, parse_int=float)["result"]


def test_field_case_1_long_numbers_keep_every_digit(shops):
    wide, document = "1234567890123456789012345678.0123456789", '{"id": 9007199254740993}'
    found = result(shops, "pg", f"SELECT 9007199254740993::int8, {wide}::numeric(38,10), '{document}'::jsonb")
    assert found["rows"] == [["9007199254740993", wide, {"type": "json", "value": document}]]
    assert found["columnTypes"] == ["bigint", "numeric", "jsonb"]


@both
def test_field_case_1_a_returned_key_finds_its_row(shops, engine):
    [[key]] = result(shops, engine, "SELECT max(id) FROM customers")["rows"]
    assert result(shops, engine, f"SELECT name FROM customers WHERE id = {key}")["rows"] == [["Li"]]


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Denver"])
def test_field_case_2_dates_ignore_the_servers_zone(local_server, postgres, zone):
    database = postgres.new_database()
    postgres.sql(f"""ALTER DATABASE {database.name} SET DateStyle = 'SQL, DMY';
                     ALTER DATABASE {database.name} SET TimeZone = UTC""")
    served = local_server(f"pg={database.url()}", env={"TZ": zone})
    sql = "SELECT date '2025-03-01', timestamp '2025-03-01 00:00:00.123456', timestamptz '2025-03-01 00:00:00+00'"
    for _ in range(2):
        assert result(served, "pg", sql)["rows"] == [
            ["2025-03-01", "2025-03-01 00:00:00.123456", "2025-03-01 00:00:00+00"]
        ]


@pytest.mark.parametrize(
    ("engine", "expression", "value"),
    [
        ("pg", "NULL, '', 'NULL', true", [None, "", "NULL", True]),
        ("pg", "9007199254740991, -9007199254740992", [9007199254740991, "-9007199254740992"]),
        ("pg", "0.1::float8 + 0.2, 1e300::float8, 129.90", [0.30000000000000004, 1e300, "129.90"]),
        ("pg", "'NaN'::float8, '-Infinity'::real, 'NaN'::numeric", ["NaN", "-Infinity", "NaN"]),
        ("pg", r"'\x00ff'::bytea", [{"type": "bytes", "value": "AP8=", "length": 2}]),
        (
            "pg",
            "ARRAY[[1, NULL], [9007199254740993, 4]]",
            [{"type": "json", "value": '[[1,null],["9007199254740993",4]]'}],
        ),
        ("pg", r"""ARRAY['a,b', 'NULL', '', 'q"\']""", [{"type": "json", "value": r'["a,b","NULL","","q\"\\"]'}]),
        ("pg", "'[0:1]={1,2}'::int[], E'李\\n\\x01'", ["[0:1]={1,2}", "李\n\x01"]),
        ("lite", "NULL, '', -9223372036854775808", [None, "", "-9223372036854775808"]),
        ("lite", "0.1 + 0.2, 1e300, 9e999, 2.5", [0.30000000000000004, 1e300, "Infinity", 2.5]),
        ("lite", "x'', CAST(x'61ff0062' AS text)", [{"type": "bytes", "value": "", "length": 0}, "a\ufffd\0b"]),
    ],
)
def test_values(shops, engine, expression, value):
    assert result(shops, engine, f"SELECT {expression}")["rows"] == [value]


def test_a_databases_own_settings_spoil_no_value(probe, postgres):
    postgres.sql("""CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0;
                    ALTER DATABASE latin SET extra_float_digits = -3; ALTER DATABASE latin SET bytea_output = escape""")
    reader = probe(f"postgres://reader:{PASSWORD}@127.0.0.1:{postgres.port}/latin")
    assert reader.rows(r"SELECT chr(233), 0.1::float8 + 0.2, '\x00ff'::bytea") == [["é", 0.30000000000000004, "AP8="]]


@both
def test_a_result_is_marked_as_limited_only_if_a_row_was_left_out(shops, engine):
    whole, cut = (result(shops, engine, COUNT_TO.format(count), limit=50) for count in (50, 51))
    assert (whole["rowCount"], whole["isLimited"]) == (50, None)
    assert (cut["rowCount"], cut["isLimited"], cut["limitedBy"]) == (50, True, "limit")


@both
@pytest.mark.parametrize("ending", ["", "; -- all", "LIMIT 25", "-- all"])
@pytest.mark.parametrize("bound", [{"limit": 10}, {"maxBytes": 40}])
def test_pages_join_up_to_the_whole(shops, engine, ending, bound):
    rows, page = [], {"isLimited": True}
    while page["isLimited"]:
        page = result(shops, engine, f"{COUNT_TO.format(25)} ORDER BY i {ending}", offset=len(rows), **bound)
        assert page["offset"] == len(rows) and 0 < len(page["rows"]) < 25
        rows += page["rows"]
    assert rows == [[i] for i in range(1, 26)]


@both
@pytest.mark.parametrize("ending", ["", "LIMIT 1000000000000"])
def test_an_endless_result_stops_at_the_cap(shops, pg_shop, engine, ending):
    assert result(shops, engine, f"{COUNT_TO.format(2_000_000_000)} {ending}", limit=3)["rows"] == [[1], [2], [3]]
    assert pg_shop.running("RECURSIVE") == 0


@both
def test_an_empty_result_keeps_its_columns_and_repeated_names_stay(shops, engine):
    found = result(shops, engine, "SELECT id, total AS id FROM orders WHERE id < 0")
    assert (found["columns"], found["rows"], found["rowCount"]) == (["id", "id"], [], 0)


@both
def test_a_long_cell_is_cut_at_a_character_with_its_length(shops, engine):
    [[cell]] = result(shops, engine, "SELECT 'aééé'", maxCellBytes=4)["rows"]
    assert cell == {"type": "cut", "value": "aé", "length": 7}


def test_a_row_of_many_long_cells_is_cut_to_fit(shops):
    [row] = result(shops, "lite", f"SELECT {', '.join(['zeroblob(1000000)'] * 150)}")["rows"]
    assert [cell["length"] for cell in row] == [1_000_000] * 150
    assert 8 << 20 < sum(len(base64.b64decode(cell["value"])) for cell in row) <= 16 << 20


def test_an_error_has_the_databases_hint_and_a_position_in_the_callers_text(shops):
    sql = "/* é */; SELECT totl FROM orders"
    reply = shops.query("pg", sql, limit=5)
    assert (reply.status, reply.json["sqlState"], reply.json["position"]) == (400, "42703", sql.index("totl") + 1)
    assert "meant total" in reply.json["hint"]


def test_a_syntax_error_is_about_the_callers_text_and_not_our_limit(shops):
    assert shops.query("pg", "SELECT id FROM orders WHERE", limit=5).json["message"] == "syntax error at end of input"


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({}, "query"),
        ({"query": 1}, "query"),
        ({"query": " ;"}, "statement"),
        ({"query": "SELECT 'open"}, "statement"),
        ({"query": "SELECT '\0'"}, "NUL"),
        ({"query": "SELECT 1", "limit": "ten"}, "limit"),
        ({"query": "SELECT 1", "offset": -1}, "offset"),
    ],
)
def test_a_bad_request_names_its_fault(shops, body, named):
    reply = shops.post("/connections/pg/query", body)
    assert reply.status == 400 and named in reply.json["message"]


def test_field_case_18_reads_run_and_an_update_is_refused(shops, pg_shop):
    pg_shop.sql("CREATE FUNCTION vat(numeric) RETURNS numeric STABLE LANGUAGE sql AS 'SELECT $1 * 0.2'", user="writer")
    for sql, first in [
        ("SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total) FROM orders", 20),
        ("SELECT sum(total) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM orders", "30.50"),
        ("WITH a AS (WITH b AS (SELECT 1 AS n) SELECT n FROM b) SELECT n FROM a", 1),
        ("SELECT now() AT TIME ZONE 'UTC' > '2020-01-01'", True),
        ("SELECT vat(10)", "2.0"),
        ("SELECT 'delete; me'", "delete; me"),
    ]:
        assert result(shops, "pg", sql, token=shops.user, limit=100)["rows"][0] == [first]
    refusal = shops.query("pg", "UPDATE orders SET total = 0", token=shops.user)
    assert refusal.status == 403 and "not read-only: UPDATE" in refusal.json["message"]


def test_field_case_19_a_column_outside_the_grants_is_never_shown(server, postgres, shop_script):
    database = postgres.new_database(f"""{shop_script}
        CREATE UNIQUE INDEX ON customers (email); CREATE INDEX ON customers (lower(email)); ANALYZE customers;
        REVOKE SELECT ON customers FROM reader; GRANT SELECT (id, name) ON customers TO reader""")
    served = server([entry("pg", database.url())])
    for columns in ["email", "*", "lower(email)", "to_jsonb(c)"]:
        reply = served.query("pg", f"SELECT {columns} FROM customers c")
        assert reply.status == 403 and b"@" not in reply.body
        assert "customers that this login may read are id, name." in reply.json["hint"]
    assert result(served, "pg", "SELECT name FROM customers ORDER BY id")["rows"] == [["Ana"], ["Li"]]
    for reply in [
        served.get("/connections/pg/schema"),
        served.get("/connections/pg/objects"),
        served.post("/training/context/pg", {"question": "How do I reach customers?"}),
    ]:
        assert reply.status == 200 and b"customers" in reply.body and b"email" not in reply.body
