"""Dry runs, builds and measurements, and what they leave behind."""

import contextlib
import re
import subprocess

import pytest
from support.postgres import PASSWORD, postgres_program
from support.programs import wait_for
from support.server import entry
from support.tuning import Advisor, load, with_statistics

PEOPLE = """CREATE TABLE people (id int PRIMARY KEY, city int, visits int, bio text);
            INSERT INTO people SELECT seq, seq * 7919 % 3000, 0, repeat('b', 80) FROM ROWS(20000);"""
INDEXES = """SELECT string_agg(indexrelid::regclass || ' ' || indisvalid, ',') FROM pg_index
             WHERE indrelid = 'people'::regclass AND NOT indisprimary"""


@pytest.fixture
def database(postgres):
    database = load(postgres, PEOPLE)
    database.sql("SELECT * FROM people WHERE city = 7;" * 5, user="writer")
    return database


@contextlib.contextmanager
def transaction(database, sql):
    """Holds a transaction open after `sql`, and rolls it back."""
    argv = [postgres_program("psql"), "-XqAt", database.url("postgres")]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as psql:
        print(f"BEGIN; {sql}; SELECT 'held';", file=psql.stdin, flush=True)
        assert psql.stdout.readline() == "held\n"
        yield


def test_three_calls_lead_from_a_slow_query_to_a_measured_index(database, shim):
    database.sql("SELECT *, pg_sleep(0.002) FROM people WHERE city = 7", user="writer")
    client = shim("--db", with_statistics(database), "--allow-index-changes", "--format", "text")
    assert "WHERE city = $" in client.text("analyze_slow_queries", thresholdMs=1)
    advice = client.text("get_index_recommendations")
    assert "CREATE INDEX idx_people_city ON public.people (city)" in advice
    [row_id] = set(re.findall(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", advice))
    done = client.text("apply_index_recommendation", recommendationId=row_id, mode="APPLY_AND_MEASURE", confirm=True)
    assert "typical values from pg_stats" in done
    assert database.sql(INDEXES) == "idx_people_city true"


def test_each_mode_and_status(database, advisor):
    served = advisor(database)
    [row] = served.top()
    path = f"/index-recommendations/{row['id']}/apply"
    dry = served.rest.post(path).ok
    assert (dry["mode"], dry["status"], dry["afterWallTimeMs"]) == ("DRY_RUN", "OK", None)
    assert dry["costReductionPct"] > 80
    assert served.rest.post(f"{path}?mode=apply").ok["status"] == "BLOCKED_NEEDS_CONFIRMATION"
    assert served.rest.post(f"{path}?mode=force").status == 400
    assert served.rest.post("/index-recommendations/nothing/apply").status == 404
    assert database.sql(INDEXES) == ""

    done = served.apply(row, "APPLY_AND_MEASURE")
    assert done["executedDdl"] == "CREATE INDEX CONCURRENTLY idx_people_city ON public.people (city);"
    [sample] = done["samples"]
    assert sample["error"] is None and sample["beforeWallTimeMs"] > 0 and sample["afterWallTimeMs"] > 0
    [stored] = served.ledger()
    assert (stored["status"], stored["hypopgAfterCost"]) == ("APPLIED", done["afterCost"]) and stored["appliedAt"]
    again = served.apply(row)
    assert again["status"] == "FAILED" and "already" in again["message"]


def test_a_dry_run_without_hypopg_says_what_to_run(database, advisor):
    database.sql("DROP EXTENSION hypopg")
    served = advisor(database)
    [row] = served.top()
    dry = served.apply(row, "DRY_RUN")
    assert dry["status"] == "FAILED" and "CREATE EXTENSION hypopg" in dry["message"]
    assert "CONCURRENTLY" not in served.apply(row, more="&concurrent=false")["executedDdl"]


def test_only_an_admin_with_a_write_login_changes_an_index(database, server):
    database.sql(f"CREATE ROLE watcher LOGIN PASSWORD '{PASSWORD}' IN ROLE reader, pg_read_all_stats")
    shared = server([entry("db", database.url("watcher"))])
    [row] = Advisor(shared).top()
    path = f"/index-recommendations/{row['id']}/apply?mode=APPLY&confirm=true"
    assert "role admin" in shared.post(path, token=shared.user).json["message"]
    assert "write login" in shared.post(path).json["message"]
    assert shared.post(path.partition("?")[0], token=shared.user).ok["costReductionPct"] > 80
    assert database.sql(INDEXES) == ""
    shared.write_config([entry("db", database.url("watcher"), write={"user": "writer", "password": PASSWORD})])
    assert wait_for(lambda: shared.post(path).json.get("status"), "the write login") == "OK"


def test_measuring_never_runs_a_write(postgres, advisor):
    bump = "CREATE SEQUENCE s; CREATE FUNCTION bump() RETURNS int8 LANGUAGE sql AS $$ SELECT nextval('s') $$;"
    database = load(postgres, PEOPLE + bump)
    writes = "UPDATE people SET visits = visits + 1 WHERE city = 7; SELECT bump(), bio FROM people WHERE city = 7;"
    database.sql(writes * 3, user="writer")
    state = "SELECT sum(visits), (SELECT last_value FROM s) FROM people"
    before = database.sql(state)
    served = advisor(database)
    samples = served.apply(served.top()[0], "APPLY_AND_MEASURE")["samples"]
    [update], [function] = ([sample for sample in samples if ("note" in sample) == is_it] for is_it in (True, False))
    assert update["afterWallTimeMs"] > 0 and "read-only" in function["error"]
    assert database.sql(state) == before


def test_the_catalogue_is_checked_again(database, advisor):
    served = advisor(database)
    [row] = served.top()
    database.sql("ALTER TABLE people RENAME city TO town; CREATE INDEX idx_people_city ON people (visits)")
    assert "column city is gone" in served.apply(row)["message"]
    database.sql("ALTER TABLE people RENAME town TO city")
    assert re.fullmatch(r"Built idx_people_city_[0-9a-f]{8}\..*", served.apply(row)["message"])


@pytest.mark.parametrize("concurrent", ["true", "false"])
def test_an_open_transaction_times_the_build_out(database, advisor, concurrent):
    served = advisor(database)
    [row] = served.top()
    with transaction(database, "UPDATE people SET visits = 1 WHERE id = 1"):
        done = served.apply(row, more=f"&lockTimeoutSeconds=1&concurrent={concurrent}")
        assert done["status"] == "FAILED" and "lock timeout" in done["message"].lower()
        assert database.sql(INDEXES) == ""
    assert served.ledger()[0]["status"] == "PENDING"


def test_a_build_that_fails_leaves_no_invalid_index(postgres, advisor):
    too_long = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 400) n)"
    database = load(postgres, PEOPLE + "UPDATE people SET bio = id;")
    database.sql("SELECT * FROM people WHERE bio = '7';" * 5, user="writer")
    served = advisor(database)
    [row] = served.top()
    database.sql(f"UPDATE people SET bio = {too_long} WHERE id = 1")
    done = served.apply(row)
    assert done["status"] == "FAILED" and "index row" in done["message"]
    assert database.sql(INDEXES) == ""


def hold_builds(database):
    """Makes each CREATE INDEX wait at its end, before the index becomes valid."""
    database.sql("""CREATE FUNCTION hold() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
                      PERFORM pg_sleep(60); END $$;
                    CREATE EVENT TRIGGER hold ON ddl_command_end WHEN TAG IN ('CREATE INDEX')
                      EXECUTE FUNCTION hold()""")


def test_a_cancelled_build_leaves_no_invalid_index(database, advisor):
    hold_builds(database)
    served = advisor(database)
    [row] = served.top()
    request = served.rest.send("POST", f"/index-recommendations/{row['id']}/apply?mode=APPLY&confirm=true")
    wait_for(lambda: database.sql(INDEXES) == "idx_people_city false", "the build to begin")
    request.close()
    wait_for(lambda: database.sql(INDEXES) == "", "the invalid index to go")


def pooled(database, port):
    return with_statistics(database).replace(f":{database.server.port}/", f":{port}/")


def session(url):
    """What the pool's next user finds."""
    state = """SELECT pg_backend_pid(), current_setting('lock_timeout'), current_setting('plan_cache_mode'),
               (SELECT count(*) FROM hypopg()), (SELECT count(*) FROM pg_prepared_statements)"""
    return subprocess.run([postgres_program("psql"), "-XAtc", state, url], capture_output=True, text=True).stdout


def test_nothing_is_left_behind_pgbouncer(database, local_server, pgbouncer):
    url = pooled(database, pgbouncer)
    served = Advisor(local_server(f"db={url}", writes=True))
    clean = session(url)
    assert clean.endswith("|0|auto|0|0\n")
    [row] = served.top()
    assert served.apply(row, "DRY_RUN")["costReductionPct"] > 80
    assert session(url) == clean
    with transaction(database, "UPDATE people SET visits = 1 WHERE id = 1"):
        assert "lock timeout" in served.apply(row, more="&lockTimeoutSeconds=1&concurrent=false")["message"]
    assert session(url) == clean
    assert served.apply(row, "APPLY_AND_MEASURE")["status"] == "OK"
    assert session(url) == clean


@pytest.fixture
def partitioned(postgres):
    parts = """CREATE SCHEMA "Old"; CREATE TABLE "Old".p0 PARTITION OF people FOR VALUES FROM (0) TO (9000);
               CREATE TABLE newer PARTITION OF people DEFAULT PARTITION BY RANGE (id);
               CREATE TABLE p1 PARTITION OF newer DEFAULT;"""
    database = load(postgres, PEOPLE.replace("bio text);", f"bio text) PARTITION BY RANGE (id); {parts}"))
    database.sql("SELECT * FROM people WHERE city = 7;" * 5, user="writer")
    return database


SECONDARY = "SELECT count(*), bool_and(indisvalid) FROM pg_index WHERE indexrelid >= 16384 AND NOT indisprimary"


def test_partitions_are_indexed_concurrently_and_only_once(partitioned, advisor):
    served = advisor(partitioned)
    [row] = served.top()
    partitioned.sql("CREATE INDEX by_hand ON p1 (city)")
    assert served.apply(row)["costReductionPct"] > 80
    assert partitioned.sql(SECONDARY) == "4|t"
    built = "SELECT count(*) FROM pg_stat_statements WHERE query ~ 'INDEX CONCURRENTLY idx_.* ON .*p[01] '"
    assert partitioned.sql(built) == "2"


def test_a_partition_that_fails_takes_the_other_indexes_with_it(partitioned, advisor):
    served = advisor(partitioned)
    [row] = served.top()
    partitioned.sql("ALTER TABLE p1 OWNER TO postgres")
    done = served.apply(row)
    assert done["status"] == "FAILED" and "owner of table p1" in done["message"]
    assert partitioned.sql(SECONDARY) == "0|"


def test_a_refresh_that_is_given_up_leaves_nothing_behind_pgbouncer(database, local_server, pgbouncer):
    database.sql("""CREATE FUNCTION slow_to_plan() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
                      IF EXISTS (SELECT FROM hypopg()) THEN PERFORM pg_sleep(60); END IF; RETURN 1; END $$""")
    database.sql("SELECT bio FROM people WHERE visits = 5 AND city = slow_to_plan()", user="writer")
    url = pooled(database, pgbouncer)
    clean = session(url)
    request = local_server(f"db={url}").send("GET", "/index-recommendations/db/top")
    wait_for(lambda: database.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"), "the slow plan")
    request.close()
    assert session(url) == clean


def test_an_invalid_index_from_earlier_is_listed_and_cleared_away(database, advisor):
    database.sql("\\set ON_ERROR_STOP 0\nCREATE INDEX CONCURRENTLY idx_people_city ON people ((1 / visits))")
    served = advisor(database)
    create, drop = served.top()
    assert (create["indexName"], drop["indexName"], drop["reason"][:7]) == ("idx_people_city",) * 2 + ("Invalid",)
    assert served.apply(create)["status"] == "OK"
    assert database.sql(INDEXES) == "idx_people_city true"
    assert served.apply(drop)["status"] == "FAILED"


def test_values_are_found_for_placeholders_outside_the_filter(postgres, advisor):
    schema = """CREATE TYPE mood AS ENUM ('calm', 'cross'); CREATE TABLE calls AS SELECT 'calm'::mood,
                now() - seq * interval '1 hour' AS made, repeat('x', 80) AS notes FROM ROWS(20000)"""
    database = load(postgres, schema)
    report = """SELECT date_trunc('week', made), sum(CASE WHEN mood = 'calm' THEN 1 ELSE 0 END), min(notes) FROM calls
                WHERE made > now() - interval '30 days' GROUP BY 1 LIMIT 9 OFFSET 1;"""
    database.sql(report * 3, user="writer")
    served = advisor(database)
    [sample] = served.apply(served.top()[0], "APPLY_AND_MEASURE")["samples"]
    assert sample["error"] is None and sample["afterWallTimeMs"] > 0
