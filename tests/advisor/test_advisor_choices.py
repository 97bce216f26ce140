"""Which indexes are recommended."""

import pytest
from support.programs import wait_for
from support.tuning import build, created, load, named, run
from support.workloads import PARCELS, SHOP, TELEMETRY, spelt

EVENTS = """
    CREATE TABLE events (id int PRIMARY KEY, account int, kind int, ts int, state varchar(10), email varchar(40),
                         closed int, filler varchar(100));
    INSERT INTO events SELECT seq, seq * 7919 % 2000, seq % 7, seq, CASE WHEN seq % 200 = 0 THEN 'new' ELSE 'done' END,
      concat('E', seq), CASE WHEN seq % 100 > 0 THEN 1 END, repeat('f', 90) FROM ROWS(20000);
"""


def observe(database, sql, times=5):
    database.sql(f"{sql};" * times, user="writer")


@pytest.mark.parametrize("hypopg", [True, False])
def test_each_kind_of_condition_gets_its_index(postgres, advisor, hypopg):
    cases = {
        "SELECT * FROM {t} WHERE account > 1900 AND kind = 3": ["(kind, account)"],
        "SELECT * FROM {t} WHERE kind = 3 ORDER BY account DESC, ts LIMIT 5": ["(kind, account, ts DESC)"],
        "SELECT * FROM {t} e WHERE lower(e.email) = 'e7'": ["(lower(email))"],
        "SELECT * FROM {t} WHERE closed IS NULL ORDER BY ts LIMIT 5": ["(ts) WHERE closed IS NULL"],
        "SELECT * FROM {t} WHERE account = 5 OR email = 'E9'": ["(account)", "(email)"],
        "SELECT max(ts) FROM {t} WHERE kind = 5": ["(kind, ts)"],
        "DELETE FROM {t} WHERE email = 'nobody'": ["(email)"],
        "SELECT * FROM {t} WHERE account = ANY ('{{1,2}}') FOR UPDATE SKIP LOCKED": ["(account)"],
        "SELECT * FROM {t} WHERE (account = 5 AND kind > 1) OR (ts = 9 AND kind < 5)": ["(account)", "(ts)"],
        "SELECT * FROM {t} WHERE (kind, email) IN ((1, 'E1'), (2, 'E2')) FOR SHARE": ["(email, kind)"],
        "SELECT * FROM {t} WHERE account >= 2 * 1000 - 9 AND kind < 7": ["(account)"],
        "SELECT * FROM {t} WHERE 'given' IS NULL OR email = 'E1'": ["(email)"],
        "SELECT * FROM (SELECT ts k, filler FROM {t} UNION ALL SELECT account, filler FROM {t}) u WHERE k = 1": [
            "(ts)",
            "(account)",
        ],
        "UPDATE {t} e SET kind = (SELECT count(filler) FROM {t} WHERE ts = e.account) WHERE id = 1": ["(ts)"],
        "SELECT * FROM {t} a JOIN {t} b USING (id) WHERE a.account = 5 OR b.ts = 9": [],
        "SELECT * FROM {t} WHERE ts > 100": [],
        "SELECT * FROM {t} WHERE state = 'done'": [],
        "SELECT * FROM {t} WHERE id = 5": [],
    }
    database = load(postgres, "".join(EVENTS.replace("events", f"t{n}") for n in range(len(cases))), hypopg)
    observe(database, ";".join(sql.format(t=f"t{n}") for n, sql in enumerate(cases)))
    rows = advisor(database).top()
    assert created(rows) == {f"t{n} {index}" for n, indexes in enumerate(cases.values()) for index in indexes}
    assert all((row["hypopgAfterCost"] is not None) == hypopg for row in rows)
    assert all(("not confirmed by the planner" in row["reason"]) != hypopg for row in rows)


@pytest.mark.parametrize("hypopg", [True, False])
def test_what_the_planner_misjudges_still_gets_its_index(postgres, advisor, hypopg):
    cases = {
        # The rows that end the read come last.
        "SELECT min(id) FROM {t} WHERE closed IS NULL": "(id) WHERE closed IS NULL",
        # HypoPG sees no expression on a second table,
        "SELECT * FROM {t} a JOIN {t} b USING (id) WHERE lower(b.email) = 'e7'": "(lower(email))",
        # and a first table's order is no help if the second discards nearly all.
        "SELECT a.* FROM {t} a JOIN {t} b USING (id) WHERE b.account = 7 ORDER BY a.ts LIMIT 50": "(account, id)",
    }
    schema = EVENTS.replace("seq % 100 > 0", "seq < 19000")
    database = load(postgres, "".join(schema.replace("events", f"t{n}") for n in range(len(cases))), hypopg)
    if postgres.version >= 18:  # which would make one table of each join
        database.sql(f"ALTER DATABASE {database.name} SET enable_self_join_elimination = off")
    observe(database, ";".join(sql.format(t=f"t{n}") for n, sql in enumerate(cases)))
    assert created(advisor(database).top()) == {f"t{n} {index}" for n, index in enumerate(cases.values())}


def test_the_counters_tell_which_schema_a_name_meant(postgres, advisor):
    tenants = "".join(f"CREATE SCHEMA {name}; SET search_path = {name}; {EVENTS}" for name in ("idle", "busy"))
    database = load(postgres, f"{EVENTS} {tenants}")
    observe(database, "SET search_path = busy; SELECT * FROM events WHERE account = 1", times=20)
    scans = "SELECT pg_stat_get_numscans('busy.events'::regclass)"
    wait_for(lambda: int(database.sql(scans)) >= 20, "the scans to count")
    served = advisor(database)
    [row] = served.top()
    assert row["createStatement"].endswith("ON busy.events (account);")
    assert served.apply(row, "DRY_RUN")["costReductionPct"] > 80


def test_a_skewed_column_gets_a_partial_index_that_serves_it(postgres, advisor):
    database = load(postgres, EVENTS)
    query = "SELECT * FROM events WHERE state = 'new'"
    observe(database, query)
    served = advisor(database)
    [row] = served.top()
    assert created([row]) == {"events (state) WHERE state <> 'done'"}
    assert served.apply(row)["costReductionPct"] > 50
    assert row["indexName"] in database.sql(f"EXPLAIN {query}")


def test_names_resolve_through_aliases_quotes_schemas_views_and_ctes(postgres, advisor):
    odd = '"Sales Dept"."Odd ""T"""'
    schema = EVENTS.replace("events", odd).replace("account", '"select"')
    database = load(
        postgres, f'CREATE SCHEMA "Sales Dept"; {schema} {EVENTS} CREATE VIEW v AS SELECT email m FROM events'
    )
    observe(database, '''SET search_path = "Sales Dept"; SELECT * FROM "Odd ""T""" x WHERE x."select" = 4''')
    observe(database, "WITH events AS (SELECT * FROM v) SELECT * FROM events WHERE m = 'E1'")
    served = advisor(database)
    rows = served.top()
    assert created(rows) == {'"Odd ""T""" ("select")', "events (email)"}
    assert all(row["hypopgReductionPct"] > 50 for row in rows)
    assert [served.apply(row)["status"] for row in rows] == ["OK", "OK"]


def test_one_index_serves_statements_that_overlap_and_shows_five_of_them(postgres, advisor):
    database = load(postgres, EVENTS)
    observe(database, "SELECT * FROM events WHERE account = 1 ORDER BY ts LIMIT 1")
    for column in ("id", "kind", "ts", "state", "email", "closed"):
        observe(database, f"SELECT filler, {column} FROM events WHERE account = 1")
    served = advisor(database)
    [row] = served.top()
    assert row["columnNames"].startswith("account")
    assert (row["affectedQueries"], row["evidenceCount"], row["priority"]) == (7, 5, "HIGH")
    assert {(evidence["calls"], evidence["role"]) for evidence in row["topEvidence"]} == {(5, "WHERE_EQ")}
    served.apply(row)
    assert served.refresh() == []


def test_one_stalled_call_does_not_pay_for_an_index(postgres, advisor):
    database = load(postgres, EVENTS)
    query = "SELECT (SELECT pg_sleep({})), filler FROM events WHERE account = 1;"
    database.sql(query.format("0.3") + query.format("0.0") * 2, user="writer")
    [row] = advisor(database).top()
    assert row["workloadScoreMs"] <= 1.5 * (row["topEvidence"][0]["totalExecTimeMs"] - 300) + 1


def test_a_foreign_key_gets_an_index_unless_it_only_costs(postgres, advisor):
    children = "".join(
        f"CREATE TABLE {name} (parent int REFERENCES parents); INSERT INTO {name} SELECT 1 FROM ROWS(2000);"
        for name in ("quiet", "busy")
    )
    database = load(postgres, f"CREATE TABLE parents (id int PRIMARY KEY); INSERT INTO parents VALUES (1); {children}")
    database.sql("ALTER TABLE busy ADD gone bool; CREATE INDEX misses_rows ON busy (parent) WHERE gone")
    observe(database, "INSERT INTO busy SELECT 1 FROM generate_series(1, 100)")
    served = advisor(database)
    [row] = served.top()
    assert (created([row]), row["priority"], row["topEvidence"]) == ({"quiet (parent)"}, "LOW", [])
    assert [found["tableName"] for found in served.rest.get("/advisor/indexes/db").ok] == ["busy", "quiet"]
    assert served.apply(row, "DRY_RUN")["status"] == "NO_USABLE_SAMPLES"
    assert served.apply(row, "APPLY_AND_MEASURE")["status"] == "OK"
    assert database.sql("SELECT count(*) FROM pg_indexes WHERE tablename = 'quiet'") == "1"


@pytest.mark.parametrize("workload", [SHOP, TELEMETRY, PARCELS], ids=lambda workload: workload.name)
def test_the_top_five_read_about_as_few_pages_as_the_best_set(postgres, advisor, workload):
    advised, best = load(postgres, workload.schema), load(postgres, workload.schema)
    build(best, workload.best)
    run(advised, workload)
    served = advisor(advised)
    rows = served.top(5)
    assert [served.apply(row)["status"] for row in rows] == ["OK"] * len(rows)
    assert not any(row["tableName"] == "readings" or "last_seen" in row["columnNames"] for row in rows)
    assert run(advised, workload).pages < 1.5 * run(best, workload).pages


def test_mysql_reads_its_own_syntax_and_applies(any_mysql, advisor):
    digits = "(SELECT 0 d" + "".join(f" UNION ALL SELECT {d}" for d in range(1, 10)) + ")"
    places = ", ".join(f"{digits} {name}" for name in "abce")
    numbers = f"(SELECT 1 + a.d + 10 * b.d + 100 * c.d + 1000 * e.d seq FROM {places}) n"
    cases = {
        "SELECT SQL_CALC_FOUND_ROWS * FROM {t} USE INDEX () WHERE `account` IN (1, 2, 3) LIMIT 2, 5": "(account)",
        "SELECT * FROM {t} WHERE kind = 1 AND ts >= 9900 AND NOW() > NOW() - INTERVAL 1 DAY": "(kind, ts)",
        "SELECT CAST(id AS UNSIGNED), filler FROM {t} WHERE user = 3 AND day = 5": "(day, user)",
        "UPDATE {t} SET filler = 'x' WHERE email <=> 'E5' ORDER BY id LIMIT 1": "(email)",
    }
    schema = EVENTS.replace("ROWS(20000)", numbers) + "ALTER TABLE events ADD day int, ADD user int;"
    schema += "UPDATE events SET day = id % 41, user = id % 13;"
    database = load(any_mysql, "".join(schema.replace("events", f"t{n}") for n in range(len(cases))))
    observe(database, spelt(";".join(sql.format(t=f"t{n}") for n, sql in enumerate(cases)), "mariadb"))
    served = advisor(database)
    rows = served.top()
    assert {index.replace("`", "") for index in created(rows)} == {f"t{n} {i}" for n, i in enumerate(cases.values())}
    assert served.apply(rows[0], "DRY_RUN")["status"] == "FAILED"
    assert served.apply(rows[0], "APPLY_AND_MEASURE")["status"] == "NO_USABLE_SAMPLES"
    done = served.apply(rows[0])
    assert (done["status"], done["afterCost"]) == ("OK", None)
    assert rows[0]["indexName"] in database.sql(f"SHOW INDEX FROM {rows[0]['tableName']}")
    assert set(named(served.refresh(), "CREATE")) == {row["indexName"] for row in rows[1:]}
    assert not named(served.ledger(), "DROP")
