"""SQLite itself holds a statement to reading its one file. No filter stands before these."""

import shutil
import sqlite3
from contextlib import closing

import pytest


@pytest.fixture
def shop(sqlite, shop_script):
    return sqlite(shop_script)


def test_nothing_is_written_here_or_elsewhere(probe, shop, sqlite):
    other = sqlite("CREATE TABLE secrets (word); INSERT INTO secrets VALUES ('hidden')")
    folder, before, reader = shop.path.parent, shop.path.read_bytes(), probe(shop.path)
    for sql in [
        "DELETE FROM orders",
        "SELECT 1; DELETE FROM orders",
        "WITH one AS (SELECT 1) INSERT INTO orders (id) VALUES (9)",
        "CREATE TEMP TABLE kept (a)",
        f"VACUUM INTO '{folder}/copy.db'",
        f"ATTACH '{folder}/new.db' AS new",
        f"ATTACH '{other.path}' AS other",
        f"ATTACH '{other.path}' || '' AS other",
        "SELECT * FROM other.secrets",
        "SELECT load_extension('none')",
        "BEGIN",
        "SAVEPOINT held",
        "ANALYZE",
        "PRAGMA optimize",
        "PRAGMA user_version = 7",
        "PRAGMA journal_mode = wal",
    ]:
        assert reader.run(sql).code == "sql", sql
    assert list(folder.iterdir()) == [shop.path]
    assert shop.path.read_bytes() == before
    assert not shop.is_locked()


def test_a_pragma_sets_nothing_even_when_it_is_only_prepared(probe, shop):
    reader = probe(shop.path)
    state = "SELECT 'a' LIKE 'A', * FROM pragma_query_only, pragma_reverse_unordered_selects, pragma_cache_size"
    before = reader.rows(state)
    for setting in ["query_only = off", "case_sensitive_like = on", "reverse_unordered_selects(1)", "cache_size = 1"]:
        for sql in [f"PRAGMA {setting}", f"EXPLAIN PRAGMA {setting}", f"SELECT 1; PRAGMA {setting}"]:
            assert reader.run(sql).code == "sql", sql
    assert reader.rows(state) == before


def test_pragmas_and_virtual_tables_can_be_read(probe, sqlite):
    file = sqlite("CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('red fox'), ('grey owl')")
    reader = probe(file.path)
    assert reader.rows("SELECT body FROM notes WHERE notes MATCH 'fox'") == [["red fox"]]
    assert reader.rows("SELECT value FROM json_each('[1, 2]')") == [[1], [2]]
    assert reader.rows("PRAGMA table_info(notes)")[0][1] == "body"


def test_a_write_cannot_reach_another_file_either(probe, shop):
    writer = probe(shop.path)
    for sql in [f"VACUUM INTO '{shop.path}.copy'", f"ATTACH '{shop.path}.new' AS new"]:
        assert "another file" in writer.run(sql, write=True).error
    assert writer.run("VACUUM", write=True).code is None
    assert list(shop.path.parent.iterdir()) == [shop.path]


def test_a_missing_file_is_not_created(probe, tmp_path):
    outcome = probe(f"sqlite://{tmp_path}/missing.db").run("SELECT 1", write=True)
    assert outcome.code == "unavailable" and "missing.db" in outcome.error
    assert not (tmp_path / "missing.db").exists()


def test_a_file_that_is_replaced_is_read_afresh(probe, sqlite):
    first, second = (sqlite(f"CREATE TABLE t (a); INSERT INTO t VALUES ({n})") for n in (1, 2))
    reader = probe(first.path)
    assert reader.rows("SELECT a FROM t") == [[1]]
    shutil.move(second.path, first.path)
    assert reader.rows("SELECT a FROM t") == [[2]]


def test_commits_in_a_write_ahead_log_are_seen(probe, shop):
    reader = probe(shop.path)
    with closing(sqlite3.connect(shop.path, isolation_level=None)) as owner:
        owner.execute("PRAGMA journal_mode = wal")
        for count in (4, 5):
            owner.execute("INSERT INTO orders (id) VALUES (?)", [count])
            assert reader.rows("SELECT count(*) FROM orders") == [[count]]


def test_a_locked_file_is_waited_for_until_the_time_limit(probe, shop):
    reader = probe(shop.path)
    with closing(sqlite3.connect(shop.path, isolation_level=None)) as owner:
        owner.execute("BEGIN EXCLUSIVE")
        outcome = reader.run("SELECT count(*) FROM orders", timeout_ms=100)
        assert outcome.code == "timeout" and "locked" in outcome.hint
        reader.send("SELECT count(*) FROM orders")
    assert reader.receive().rows == [[3]]


def test_one_long_step_is_interrupted(probe, sqlite):
    """count(*) walks a whole table in one step of SQLite's program, and a small statement holds many."""
    rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 50000) SELECT zeroblob(400) FROM n"
    reader = probe(sqlite(f"PRAGMA page_size = 512; CREATE TABLE wide AS {rows}").path)
    assert reader.rows("SELECT count(*) FROM wide") == [[50000]]
    assert reader.run("SELECT " + ", ".join(["(SELECT count(*) FROM wide)"] * 15), timeout_ms=30).code == "timeout"
    assert reader.rows("SELECT 1") == [[1]]
