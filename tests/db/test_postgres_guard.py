"""PostgreSQL itself holds a statement to reading. No filter stands before these."""

import pytest
from support.postgres import PASSWORD


@pytest.fixture(scope="module")
def owned(postgres, shop_script):
    return postgres.new_database(f"""{shop_script}
        CREATE SEQUENCE numbers;
        CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING 1';
        CREATE PROCEDURE wipe_later() LANGUAGE plpgsql AS 'BEGIN COMMIT; DELETE FROM orders; COMMIT; END'""")


@pytest.fixture
def owner(probe, owned):
    """The tables' owner, whom no grant would stop."""
    return probe(owned.url("writer"))


def test_the_login_can_write_outside_the_guard(owner, owned):
    assert owner.run("UPDATE orders SET total = total WHERE id < 3", write=True).affected == 2


@pytest.mark.parametrize(
    ("sql", "sqlstate"),
    [
        ("DELETE FROM orders", "25006"),
        ("COMMIT; DELETE FROM orders", "42601"),
        ("SET TRANSACTION READ WRITE; DELETE FROM orders", "42601"),
        ("WITH gone AS (DELETE FROM orders RETURNING 1) SELECT count(*) FROM gone", "25006"),
        ("SELECT wipe()", "25006"),
        ("SELECT set_config('transaction_read_only', 'off', true), wipe()", "25001"),
        ("CALL wipe_later()", "2D000"),
        ("DO 'BEGIN COMMIT; DELETE FROM orders; END'", "2D000"),
        ("SELECT nextval('numbers')", "25006"),
        ("SELECT * FROM orders FOR UPDATE", "25006"),
        ("TRUNCATE orders", "25006"),
    ],
)
def test_a_write_is_stopped_by_the_database(owner, owned, sql, sqlstate):
    assert owner.run(sql).sqlstate == sqlstate
    assert owner.rows("SELECT count(*), (SELECT is_called FROM numbers) FROM orders") == [[3, False]]


def test_what_a_read_only_transaction_lets_through_is_rolled_back(owner, owned):
    owner.run("EXPLAIN ANALYZE CREATE TABLE copied AS SELECT * FROM orders")
    owner.run("SELECT lo_from_bytea(0, 'x')")
    assert owned.sql("SELECT to_regclass('copied'), (SELECT count(*) FROM pg_largeobject_metadata)") == "|0"


def test_a_statement_that_ends_the_transaction_opens_nothing_to_the_next(owner):
    for sql in ["COMMIT", "COMMIT AND CHAIN", "SET default_transaction_read_only = off", "BEGIN READ WRITE"]:
        assert owner.run(sql).code is None
        assert owner.run("DELETE FROM orders").sqlstate == "25006"


@pytest.mark.parametrize("then", ["", ", 1 / (random() * 0)::int", ", pg_sleep(30)"])
def test_an_advisory_lock_does_not_outlive_the_call(owner, owned, then):
    backend = owner.rows("SELECT pg_backend_pid()")
    outcome = owner.run(f"SELECT pg_advisory_lock(7){then}", timeout_ms=300 if "sleep" in then else None)
    assert bool(outcome.code) == bool(then)
    assert owned.sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == "0"
    assert owner.rows("SELECT pg_backend_pid()") == backend


def test_settings_and_prepared_statements_do_not_outlive_the_call(owner):
    state = """SELECT pg_backend_pid(), current_setting('search_path'), current_setting('work_mem'),
               (SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_listening_channels())"""
    before = owner.rows(state)
    for sql in [
        "SELECT set_config('search_path', 'elsewhere', false)",
        "SET work_mem = '1GB'",
        "PREPARE kept AS SELECT 1",
        "LISTEN news",
    ]:
        assert owner.run(sql).code is None
        assert owner.rows(state) == before


def test_copy_is_refused_and_the_next_call_works(owner):
    assert "COPY" in owner.run("COPY orders TO STDOUT").error
    assert owner.rows("SELECT 1") == [[1]]


def test_strings_are_read_as_the_filter_reads_them(probe, postgres):
    database = postgres.new_database()
    postgres.sql(f"ALTER DATABASE {database.name} SET standard_conforming_strings = off")
    assert probe(database.url()).rows(r"SELECT 'a\', 'b'") == [["a\\", "b"]]


@pytest.mark.parametrize(
    ("login", "grant", "cause"),
    [
        ("almighty", "ALTER ROLE almighty SUPERUSER", "is a superuser"),
        ("deputy", "GRANT postgres TO deputy", "member of postgres"),
        ("peeker", "GRANT pg_read_server_files TO peeker", "pg_read_server_files"),
        ("scribe", "GRANT pg_write_server_files TO scribe", "pg_write_server_files"),
        ("runner", "CREATE ROLE ops IN ROLE pg_execute_server_program ROLE runner", "pg_execute_server_program"),
        ("lister", "GRANT EXECUTE ON FUNCTION pg_read_file(text) TO lister", "pg_read_file"),
    ],
)
def test_a_login_that_reaches_the_servers_files_is_refused(probe, owned, login, grant, cause):
    owned.sql(f"CREATE ROLE {login} LOGIN NOINHERIT PASSWORD '{PASSWORD}'; {grant}")
    outcome = probe(owned.url(login)).run("SELECT 1")
    assert (outcome.code, outcome.rows) == ("denied", [])
    assert cause in outcome.error


def test_the_refusal_holds_the_sql_that_makes_a_proper_login(probe, owned):
    advice = probe(owned.url("postgres")).run("SELECT 1").error
    owned.sql(advice[advice.index("CREATE ROLE") :].replace("choose one", PASSWORD))
    assert probe(owned.url("sqlbridge")).rows("SELECT count(*) FROM orders") == [[3]]


@pytest.mark.parametrize("sql", ["PREPARE TRANSACTION 'kept'", "; /* */ prepare\n transaction 'kept'"])
def test_a_transaction_cannot_be_left_prepared(owner, owned, sql):
    assert owner.run(sql).code == "denied"
    assert owned.sql("SELECT count(*) FROM pg_prepared_xacts") == "0"
