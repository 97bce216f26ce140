"""What is special to DuckDB, with no filter in the way."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from support.duckdb import VARIABLE
from support.engines import is_locked
from support.programs import wait_for


@pytest.fixture(scope="module")
def shop(duckdb):
    return duckdb(
        """CREATE TABLE t (id INTEGER, kind VARCHAR); INSERT INTO t VALUES (1, 'a'), (2, 'b');
           CREATE SEQUENCE counter"""
    )


def workers(session):
    pid = session.process.pid
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def test_no_statement_reaches_another_file(probe, shop, home):
    (home / "secret.csv").write_text("word\nhidden-value\n")
    folder = sorted(shop.path.parent.iterdir())
    session = probe(shop.url())
    for sql in (
        f"FROM read_csv('{home}/secret.csv')",
        f"FROM '{home}/secret.csv'",
        "FROM read_text('secret.csv')",
        f"FROM read_blob('{shop.path}')",
        f"FROM glob('{home}/*')",
        f"FROM query('FROM read_text(''{home}/secret.csv'')')",
        f"COPY t TO '{home}/made.csv'",
        f"COPY t TO '{shop.path}.wal'",
        f"EXPLAIN ANALYZE COPY t TO '{shop.path}.wal'",
        f"EXPORT DATABASE '{home}/made'",
        f"ATTACH '{home}/made.duckdb'",
        "SET enable_external_access = true",
        "SET lock_configuration = false",
        "SELECT getenv('HOME')",
        "SELECT nextval('counter')",
    ):
        outcome = session.run(sql)
        assert outcome.code in ("sql", "denied") and "hidden-value" not in outcome.error, sql
    assert [path.name for path in home.iterdir()] == ["secret.csv"]
    assert sorted(shop.path.parent.iterdir()) == folder


def test_no_statement_leaves_anything_for_the_next_caller(probe, shop, home):
    session = probe(shop.url())
    state = """SELECT (SELECT list(name || '=' || value ORDER BY name) FROM duckdb_settings()), getvariable('kept'),
                      (SELECT count(*) FROM duckdb_tables()), (SELECT count(*) FROM duckdb_types() WHERE NOT internal),
                      (SELECT count(*) FROM duckdb_databases()), (SELECT count(*) FROM duckdb_logs), lower('A')"""
    before = session.rows(state)
    for sql in (
        f"FROM enable_logging(storage = 'file', storage_path = '{home}/log')",
        f"FROM enable_logging(storage = 'file', storage_path = '{shop.path}.wal')",
        "FROM enable_logging(level = 'trace')",
        "CALL enable_logging('QueryLog', storage = 'stdout')",
        f"FROM enable_profiling(format = 'json', save_location = '{home}/profile.json')",
        "CREATE TEMP TABLE kept AS SELECT 1",
        "CREATE TEMP MACRO lower(x) AS 'spoilt'",
        "SET VARIABLE kept = 1",
        "SET search_path = 'temp'",
        "ATTACH ':memory:' AS kept",
        "PIVOT t ON kind USING sum(id)",
        "BEGIN",
    ):
        session.run(sql)
        assert session.rows(state) == before, sql
    assert not list(home.iterdir()) and not Path(f"{shop.path}.wal").exists()


def test_duckdbs_own_kinds_of_read_run(probe, shop):
    session = probe(shop.url())
    assert session.rows("PIVOT t ON kind USING sum(id)") == [[1, 2]]
    assert session.rows("FROM t SELECT id WHERE kind = 'b'") == [[2]]
    assert session.rows("SHOW TABLES") == [["t"]]
    assert [row[0] for row in session.rows("DESCRIBE t")] == [row[0] for row in session.rows("SUMMARIZE t")]
    assert "SCAN" in session.rows("EXPLAIN ANALYZE SELECT * FROM t")[0][1]


@pytest.mark.parametrize(
    ("sql", "fault", "at"),
    [
        ("SELECT 'éé', kinds FROM t", "Binder Error: Referenced", "kinds"),
        ("SELECT 'éé' FORM t u", "Parser Error: syntax error", "t u"),
        ("SELECT 'éé',\n kind::INTEGER FROM t", "Conversion Error: Could not", "::"),
    ],
)
def test_an_error_has_its_position_in_characters(probe, shop, sql, fault, at):
    outcome = probe(shop.url()).run(sql)
    assert outcome.error.startswith(fault) and outcome.position == sql.index(at) + 1
    assert ('"kind"' in outcome.hint) == (at == "kinds")


def test_each_type_keeps_its_value(probe, shop):
    cases = {
        "170141183460469231731687303715884105727::HUGEINT": "170141183460469231731687303715884105727",
        "18446744073709551615::UBIGINT": "18446744073709551615",
        f"'-{10**50}'::BIGNUM": f"-{10**50}",
        "-0.05::DECIMAL(4,2)": "-0.05",
        "0.1::FLOAT": 0.1,
        "'-inf'::DOUBLE": "-Infinity",
        "true": True,
        "'infinity'::DATE": "infinity",
        "TIMESTAMPTZ '2025-03-01 09:00:00.000001+09'": "2025-03-01 00:00:00.000001+00",
        "TIMESTAMP_NS '2025-03-01 00:00:00.123456789'": "2025-03-01 00:00:00.123456789",
        "INTERVAL '14 months 3 days 1 second'": "1 year 2 months 3 days 00:00:01",
        "'f81d4fae-7dec-11d0-a765-00a0c91e6bf6'::UUID": "f81d4fae-7dec-11d0-a765-00a0c91e6bf6",
        "'0101'::BIT": "0101",
        "'b'::ENUM('a', 'b')": "b",
        "[9007199254740993, NULL]": [9007199254740993, None],
        "[[1, 2], [3, 4]]::INTEGER[2][]": [[1, 2], [3, 4]],
        "{'a\"': [DATE '2025-03-01'], 'b': 'nan'::DOUBLE}": {'a"': ["2025-03-01"], "b": "NaN"},
        "MAP {1: 'x'}": [{"key": 1, "value": "x"}],
        "union_value(word := 'x')::UNION(number INTEGER, word VARCHAR)": "x",
        "'{\"id\": 9007199254740993}'::JSON": {"id": 9007199254740993},
        "'a' || chr(0) || 'b'": "a\0b",
    }
    rows = probe(shop.url(), env={"TZ": "Asia/Tokyo"}).rows(f"SELECT {', '.join(cases)}")
    assert rows == [list(cases.values())]


def test_every_type_that_duckdb_has_is_read_or_refused_by_name(probe, shop):
    session = probe(shop.url())
    for name, *_ in session.rows("DESCRIBE FROM test_all_types()"):
        outcome = session.run(f'SELECT "{name}" FROM test_all_types()')
        assert (len(outcome.rows) == 3 and outcome.rows[2] == [None]) or "cast it" in outcome.error, (name, outcome)


def test_memory_and_threads_are_bounded(probe, shop):
    session = probe(shop.url())
    [[memory, threads]] = session.rows("SELECT current_setting('memory_limit'), current_setting('threads')")
    assert memory == "1.0 GiB" and threads <= 4
    for sql in ("SELECT len(list(repeat('x', 9000) || i)) FROM range(9999999) t(i)", "SELECT len(range(900000000))"):
        assert session.run(sql, timeout_ms=60_000).code == "too large", sql
        assert session.rows("SELECT 1") == [[1]]


def test_a_worker_that_dies_is_replaced(probe, shop):
    session = probe(shop.url())
    session.send("SELECT max(hash(i)) FROM range(999999999999) t(i)")
    wait_for(lambda: is_locked(shop.path) and workers(session), "the statement to start")
    os.kill(workers(session)[0], signal.SIGKILL)
    assert "crashed" in session.receive().error
    assert session.rows("SELECT count(*) FROM t") == [[2]]


def test_the_owner_can_write_once_it_is_idle_and_meanwhile_reads_say_why_they_fail(probe, duckdb):
    file = duckdb("CREATE TABLE t AS SELECT 1 AS id")
    session = probe(file.url())
    assert session.rows("FROM t") == [[1]]
    wait_for(lambda: not is_locked(file.path), "the lock to be released")
    with file.owner() as execute:
        execute("UPDATE t SET id = 2")
        outcome = session.run("FROM t")
        assert outcome.code == "unavailable" and "open for writing" in outcome.error
    assert session.rows("FROM t") == [[2]]


def test_a_file_that_is_replaced_is_read_afresh(probe, duckdb):
    old, new = duckdb("CREATE TABLE t AS SELECT 1"), duckdb("CREATE TABLE t AS SELECT 2")
    session = probe(old.url())
    assert session.rows("FROM t") == [[1]]
    new.path.replace(old.path)
    assert session.rows("FROM t") == [[2]]


@pytest.mark.parametrize("name", ["it's a #1 (copy).db", "données", "md:shop"])
def test_a_file_is_known_by_its_content_whatever_its_name(probe, shop, home, name):
    shutil.copy(shop.path, home / name)
    assert probe(name).rows("SELECT count(*) FROM t") == [[2]]


def test_a_missing_file_is_not_made_and_a_damaged_one_is_named(probe, shop, home):
    assert "absent.duckdb" in probe("duckdb:absent.duckdb").run("SELECT 1").error
    assert not list(home.iterdir())
    (home / "cut.duckdb").write_bytes(shop.path.read_bytes()[:5000])
    outcome = probe("cut.duckdb").run("SELECT 1")
    assert outcome.code == "unavailable" and "cut.duckdb" in outcome.error


def test_without_the_library_the_error_says_how_to_get_it(probe, shop, home):
    outcome = probe(shop.url(), env={VARIABLE: str(home / "absent.so")}).run("SELECT 1")
    assert outcome.code == "unsupported" and VARIABLE in outcome.error and "conda-forge" in outcome.error
