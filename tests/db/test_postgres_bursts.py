"""Reads in quick succession keep their plans for a moment. They are still guarded, and still exact."""

import pytest
from support.programs import wait_for

KEPT = "SELECT plans FROM kept"


@pytest.fixture
def shop(postgres, shop_script):
    return postgres.new_database(f"""{shop_script}
        CREATE VIEW kept AS SELECT count(*) AS plans FROM pg_prepared_statements;
        CREATE VIEW backend AS SELECT pg_backend_pid();
        CREATE VIEW locking AS SELECT pg_try_advisory_lock(7);
        CREATE VIEW setting AS SELECT set_config('work_mem', '77MB', false);
        CREATE VIEW sleeping AS SELECT pg_sleep(30)::text;
        CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING 1';
        CREATE VIEW wiping AS SELECT wipe()""")


@pytest.fixture
def owner(probe, shop):
    return probe(shop.url("writer"))


def hurry(link, sql=KEPT):
    """Repeats a read until the link keeps its plan, and gives its rows."""
    for _ in range(5000):
        before, rows, after = link.rows(KEPT), link.rows(sql), link.rows(KEPT)
        if [[0]] not in (before, after):
            return rows
    pytest.fail(f"no plan was kept for {sql}")


def test_only_a_burst_keeps_plans_and_only_while_it_lasts(owner):
    assert [owner.rows(KEPT) for _ in range(8)] == [[[0]]] * 8
    assert hurry(owner, "SELECT total FROM orders WHERE id = 3") == [["30.25"]]
    wait_for(lambda: owner.rows(KEPT) == [[0]], "the plans to go")


def test_each_of_many_statements_gets_its_own_answer_and_the_plans_stay_few(owner):
    hurry(owner)
    for number in [*range(40)] * 5:
        [[answer, plans]] = owner.rows(f"SELECT {number}, plans FROM kept")
        assert answer == number and plans <= 16


def test_a_write_through_a_view_is_stopped(owner):
    hurry(owner)
    assert owner.run("SELECT * FROM wiping").sqlstate == "25006"
    assert hurry(owner, "SELECT count(*) FROM orders") == [[3]]


def test_no_lock_or_setting_outlives_a_call(owner, probe, shop):
    watcher, work_mem = probe(shop.url()), "SELECT setting FROM pg_settings WHERE name = 'work_mem'"
    before = owner.rows(work_mem)
    hurry(owner, "SELECT * FROM locking, orders")
    assert watcher.rows("SELECT * FROM pg_locks WHERE locktype = 'advisory' OR relation = 'orders'::regclass") == []
    hurry(owner, "SELECT * FROM setting")
    assert owner.rows(work_mem) == before


@pytest.mark.parametrize(
    ("change", "rows", "sqlstate"),
    [
        ("UPDATE orders SET total = 1", [[1, 1, "1.00"]], ""),
        ("ALTER TABLE orders ADD note text DEFAULT 'new'", [[1, 1, "10.50", "new"]], ""),
        ("ALTER TABLE orders ALTER total TYPE int", [[1, 1, 11]], ""),
        ("ALTER TABLE orders ENABLE ROW LEVEL SECURITY", [], ""),
        ("ALTER TABLE orders RENAME TO sales", [], "42P01"),
        ("REVOKE SELECT ON orders FROM reader", [], "42501"),
    ],
)
def test_a_change_to_the_table_shows_at_the_next_read(probe, shop, owner, change, rows, sqlstate):
    reader, sql = probe(shop.url()), "SELECT * FROM orders WHERE id = 1"
    assert owner.run("SELECT 1", write=True).code is None
    hurry(reader, sql)
    assert owner.run(change, write=True).code is None
    outcome = reader.run(sql)
    assert (outcome.rows, outcome.sqlstate) == (rows, sqlstate)
    assert not rows or len(outcome.columns) == len(rows[0])


@pytest.mark.parametrize(
    "now",
    [
        "current_timestamp",
        "timestamptz 'NOW'",
        "$$now$$::timestamptz",
        r"E'\x6eow'::timestamptz",
        "timestamptz 'n'\n'ow'",
    ],
)
def test_the_time_moves_on(owner, now):
    hurry(owner)
    times = [owner.rows(f"SELECT {now}")[0][0] for _ in range(30)]
    assert len(set(times)) == len(times)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT statement FROM pg_prepared_statements",
        'SELECT statement FROM U&"pg_prepared_\\0073tatements"',
        "SELECT query_to_xml('TABLE pg_prepared' || '_statements', true, true, '')",
        "SELECT \"query_to_xml\" /* */ ('TABLE pg_prepared' || '_statements', true, true, '')",
    ],
)
def test_a_caller_cannot_read_the_statements_of_another(owner, sql):
    hurry(owner, "SELECT 1 AS private")
    assert "private" not in str(owner.rows(sql))


@pytest.mark.parametrize(
    "sql", ["DEALLOCATE ALL", "DO 'BEGIN EXECUTE ''DEALLOCATE ALL''; END'", "PREPARE sqlbridge_b AS SELECT 1"]
)
def test_a_caller_cannot_drop_or_replace_the_guard(owner, sql):
    hurry(owner)
    assert owner.run(sql).code is None
    assert hurry(owner, "SELECT count(*) FROM orders") == [[3]]
    assert owner.run("SELECT * FROM wiping").sqlstate == "25006"


def test_a_call_has_its_own_time_limit(owner, shop):
    limit = "SELECT setting::int FROM pg_settings WHERE name = 'statement_timeout'"
    assert hurry(owner, limit) == [[21000]]
    assert owner.rows(limit, timeout_ms=90000) == [[91000]]
    backend = hurry(owner, "SELECT * FROM backend")
    assert owner.run("SELECT * FROM sleeping", timeout_ms=200).code == "timeout"
    assert shop.running("sleeping") == 0
    assert hurry(owner, "SELECT * FROM backend") == backend


def test_an_ended_session_is_replaced(owner, shop):
    [[backend]] = hurry(owner, "SELECT * FROM backend")
    shop.sql(f"SELECT pg_terminate_backend({backend}, 5000)")
    assert hurry(owner, "SELECT * FROM backend") != [[backend]]


def test_behind_pgbouncer_nothing_is_kept(probe, shop, pgbouncer):
    pooled = probe(shop.url("writer").replace(str(shop.server.port), str(pgbouncer)))
    assert [pooled.rows(KEPT) for _ in range(100)] == [[[0]]] * 100


@pytest.mark.parametrize(
    ("setup", "sql", "change", "rows"),
    [
        (
            "CREATE TYPE mood AS ENUM ('glad', 'sad'); CREATE TABLE moods AS SELECT 'glad'::mood",
            "SELECT count(*) FROM moods WHERE mood = 'glad'",
            "DO $$ BEGIN ALTER TYPE mood RENAME VALUE 'glad' TO 'x';"
            " ALTER TYPE mood RENAME VALUE 'sad' TO 'glad'; END $$",
            [[0]],
        ),
        ("CREATE SCHEMA writer", "SELECT id FROM orders", "CREATE TABLE writer.orders AS SELECT 7 AS id", [[7]]),
    ],
    ids=["a renamed label", "a table that hides another"],
)
def test_a_change_that_outdates_no_plan_shows_at_the_next_read_too(owner, shop, setup, sql, change, rows):
    shop.sql(setup, user="writer")
    assert owner.run("SELECT 1", write=True).code is None
    assert hurry(owner, sql) != rows
    assert owner.run(change, write=True).code is None
    assert owner.rows(sql) == rows
