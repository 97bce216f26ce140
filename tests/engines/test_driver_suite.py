"""What every driver must do. The probe has no filter, and its login is allowed to write."""

import pytest
from support.engines import ENDLESS, FLOOD, NUMBER_COUNT
from support.programs import wait_for

AWKWARD_TEXT = "naïve 日本 🙂 \"q\" 'tab\there'\nline"
BYTES = {"postgres": r"'\x00ff41'::bytea", "duckdb": r"'\x00\xFFA'::BLOB"}


def test_columns_and_rows_come_in_order(probe, numbers):
    outcome = probe(numbers.url).run("SELECT n, n * 2 AS n, 'x' AS letter FROM numbers WHERE n < 3 ORDER BY 1 DESC")
    assert outcome.columns == ["n", "n", "letter"]
    assert outcome.rows == [[2, 4, "x"], [1, 2, "x"]]
    assert outcome.types[0].lower().startswith("int")


def test_an_empty_result_keeps_its_columns(probe, numbers):
    outcome = probe(numbers.url).run("SELECT n FROM numbers WHERE n < 0")
    assert (outcome.code, outcome.columns, outcome.rows) == (None, ["n"], [])


@pytest.mark.parametrize("sql", ["SELECT 7;", "  select 7 ;\r\n", "/* ; */ SELECT 7 -- why; not\n", "(SELECT 7)"])
def test_a_statement_as_people_type_it(probe, numbers, sql):
    if (numbers.engine, sql[0]) == ("sqlite", "("):
        sql = f"SELECT {sql}"
    assert probe(numbers.url).rows(sql) == [[7]]


def test_null_empty_text_and_any_character_are_kept(probe, numbers):
    quoted = AWKWARD_TEXT.replace("'", "''")
    blob = BYTES.get(numbers.engine, "x'00ff41'")
    rows = probe(numbers.url).rows(f"SELECT NULL, '', 'NULL', '{quoted}', {blob}")
    assert rows == [[None, "", "NULL", AWKWARD_TEXT, "AP9B"]]


def test_field_case_1_every_digit_survives(probe, new_database, engine):
    decimal = "TEXT" if engine == "sqlite" else "DECIMAL(38,10)"
    long = "1234567890123456789012345678.0123456789"
    database = new_database(
        engine,
        f"""CREATE TABLE t (id BIGINT, amount {decimal}, ratio DOUBLE PRECISION);
            INSERT INTO t VALUES (9007199254740993, '{long}', 0.30000000000000004),
                                 (-9223372036854775807, NULL, 1e300)""",
    )
    session = probe(database.url)
    assert session.rows("SELECT * FROM t ORDER BY id") == [
        ["-9223372036854775807", None, 1e300],
        ["9007199254740993", long, 0.30000000000000004],
    ]
    assert session.rows("SELECT count(*) FROM t WHERE id = 9007199254740993") == [[1]]


def test_field_case_2_dates_do_not_follow_the_zone(probe, new_database, engine):
    plain = "DATETIME(6)" if engine in ("mariadb", "mysql") else "TIMESTAMP"
    database = new_database(
        engine, f"CREATE TABLE t (d DATE, t {plain}); INSERT INTO t VALUES ('2025-03-01', '2025-03-01 00:00:00.123456')"
    )
    for zone in ("Asia/Tokyo", "America/Denver"):
        rows = probe(database.url, env={"TZ": zone}).rows("SELECT * FROM t")
        assert rows == [["2025-03-01", "2025-03-01 00:00:00.123456"]]


def test_a_row_limit_ends_a_billion_rows_and_does_not_outlive_the_call(probe, numbers):
    session = probe(numbers.url)
    for sql in (FLOOD, f"{FLOOD} LIMIT 900000000"):
        assert len(session.rows(sql, max_rows=5)) == 5
        wait_for(lambda: not numbers.is_running("flood"), "the statement to end")
    assert len(session.rows("SELECT n FROM numbers")) == NUMBER_COUNT


def test_a_row_limit_does_not_reach_into_subqueries(probe, numbers):
    sql = "SELECT count(*) FROM (SELECT n FROM numbers UNION ALL SELECT n FROM numbers) t"
    assert probe(numbers.url).rows(sql, max_rows=2) == [[2 * NUMBER_COUNT]]


def test_an_error_names_its_cause_and_the_next_statement_runs(probe, numbers):
    session = probe(numbers.url)
    outcome = session.run("SELECT * FROM nowhere")
    assert outcome.code == "sql" and "nowhere" in outcome.error
    assert session.rows("SELECT 1") == [[1]]


def test_an_error_after_the_first_rows_is_still_an_error(probe, numbers):
    smallest = "(-9223372036854775807 - CASE WHEN n < 900 THEN 0 ELSE 1 END)"
    assert probe(numbers.url).run(f"SELECT abs({smallest}) FROM numbers ORDER BY n").code == "sql"


def test_field_case_12_a_time_limit_stops_the_statement(probe, numbers):
    session = probe(numbers.url)
    session.rows("SELECT 1")
    assert session.run(ENDLESS, timeout_ms=200).code == "timeout"
    wait_for(lambda: not numbers.is_running("endless"), "the statement to end", timeout=5)
    assert session.rows("SELECT 1") == [[1]]


def test_field_case_12_a_cancel_stops_the_statement(probe, numbers):
    session = probe(numbers.url)
    session.send(ENDLESS, timeout_ms=60_000)
    wait_for(lambda: numbers.is_running("endless"), "the statement to start")
    session.cancel()
    assert session.receive().code == "cancelled"
    wait_for(lambda: not numbers.is_running("endless"), "the statement to end", timeout=5)
    assert session.rows("SELECT 1") == [[1]]


def test_a_statement_does_not_outlive_a_killed_server(probe, numbers):
    session = probe(numbers.url)
    session.rows("SELECT 1")
    session.send(ENDLESS, timeout_ms=1000)
    wait_for(lambda: numbers.is_running("endless"), "the statement to start")
    session.process.kill()
    wait_for(lambda: not numbers.is_running("endless"), "the statement to end")


def test_no_write_passes_without_the_filter(probe, new_database, engine):
    database = new_database(engine, "CREATE TABLE t (id INTEGER); INSERT INTO t VALUES (1);")
    session = probe(database.url)
    for sql in (
        "INSERT INTO t VALUES (2)",
        "UPDATE t SET id = 2",
        "DELETE FROM t",
        "WITH x AS (SELECT 1) DELETE FROM t",
        "WITH gone AS (DELETE FROM t RETURNING id) SELECT * FROM gone",
        "TRUNCATE TABLE t",
        "DROP TABLE t",
        "ALTER TABLE t ADD COLUMN extra INTEGER",
        "CREATE TABLE made (id INTEGER)",
        "SELECT 1; DELETE FROM t",
        "COMMIT; DELETE FROM t",
    ):
        assert session.run(sql).code in ("sql", "denied", "invalid"), sql
    session.run("EXPLAIN ANALYZE DELETE FROM t")
    session.run("CREATE TEMPORARY TABLE made (id INTEGER)")
    assert session.run("SELECT * FROM made").code == "sql"
    assert database.sql("SELECT * FROM t") == "1"


def test_a_read_sees_what_the_owner_has_just_written(probe, new_database, engine):
    database = new_database(engine, "CREATE TABLE t (id INTEGER); INSERT INTO t VALUES (1);")
    session = probe(database.url)
    assert session.rows("SELECT id FROM t") == [[1]]
    database.sql("INSERT INTO t VALUES (2)")
    assert session.rows("SELECT id FROM t ORDER BY id") == [[1], [2]]


def test_the_write_login_commits_where_the_engine_has_one(probe, new_database, engine):
    database = new_database(engine, "CREATE TABLE t (id INTEGER); INSERT INTO t VALUES (1), (2);")
    outcome = probe(database.url).run("UPDATE t SET id = id + 10 WHERE id > 0", write=True)
    if engine == "duckdb":
        assert outcome.code and database.sql("SELECT sum(id) FROM t") == "3"
    else:
        assert (outcome.code, outcome.affected) == (None, 2)
        assert database.sql("SELECT sum(id) FROM t") == "23"
