"""DROP candidates, the catalogue probes, and the life of a ledger row."""

import contextlib
import sqlite3

import pytest
from support.programs import wait_for
from support.server import entry
from support.tuning import Advisor, forget_statements, load, named, with_statistics

DAY_MS = 86_400_000
GUARDED = """
    CREATE TABLE parents (id int PRIMARY KEY);
    CREATE TABLE t (id int PRIMARY KEY, a int, b int, c int UNIQUE, r int NOT NULL, p int REFERENCES parents, x int,
                    EXCLUDE (x WITH =));
    INSERT INTO t SELECT seq, seq, seq, seq, seq, NULL, seq FROM ROWS(400);
    CREATE UNIQUE INDEX identity ON t (r); ALTER TABLE t REPLICA IDENTITY USING INDEX identity;
    CREATE INDEX for_key ON t (p); CREATE INDEX wide ON t (a, b); CREATE INDEX same_as_unique ON t (c);
"""


def scan(database, index, condition):
    database.sql(f"SET enable_seqscan = off; SELECT * FROM t WHERE {condition}")
    wait_for(lambda: database.sql(f"SELECT pg_stat_get_numscans('{index}'::regclass)") != "0", "the scan to count")


@pytest.fixture
def guarded(postgres):
    database = load(postgres, GUARDED)
    scan(database, "wide", "a = 1")
    database.sql("CREATE INDEX prefix ON t (a); CREATE INDEX idle ON t (b)", user="writer")
    return database


def test_only_needless_indexes_are_dropped_and_a_reset_demotes_them(guarded, advisor):
    served = advisor(guarded)
    drops = named(served.top(), "DROP")
    assert set(drops) == {"prefix", "same_as_unique", "idle"}
    counted_from_creation = guarded.server.version < 15
    assert "replica" in drops["idle"]["reason"]
    assert drops["idle"]["priority"] == ("LOW" if counted_from_creation else "MEDIUM")
    guarded.sql("SELECT pg_stat_reset()")
    for _ in range(3):
        rows = served.refresh()
    assert {row["priority"] for row in rows} == {"LOW"}
    assert served.apply(drops["idle"])["executedDdl"] == "DROP INDEX CONCURRENTLY public.idle;"
    assert guarded.sql("SELECT to_regclass('idle')") == ""


def test_a_drop_is_refused_once_the_index_is_used_or_replaced(guarded, advisor):
    served = advisor(guarded)
    drops = named(served.top(), "DROP")
    scan(guarded, "idle", "b = 1")
    guarded.sql("DROP INDEX prefix; CREATE INDEX prefix ON t (a DESC)", user="writer")
    assert "now in use" in served.apply(drops["idle"])["message"]
    assert "another index" in served.apply(drops["prefix"])["message"]
    assert guarded.sql("SELECT to_regclass('idle'), to_regclass('prefix')") == "idle|prefix"


def test_one_of_two_that_cover_each_other_always_stays(postgres, advisor):
    table = "CREATE TABLE t (a int, b int); INSERT INTO t SELECT seq, seq FROM ROWS(400); CREATE INDEX used ON t (a);"
    database = load(postgres, table)
    scan(database, "used", "a = 1")
    database.sql("CREATE INDEX twin ON t (a); CREATE INDEX longer ON t (a, b)", user="writer")
    assert set(named(advisor(database).top(), "DROP")) == {"twin", "longer"}


def test_probes_on_postgres(guarded, advisor):
    served = advisor(guarded)
    assert {row["indexName"] for row in served.probe("unused")} == {"prefix", "same_as_unique", "idle"}
    pairs = {(row["index2Name"], row["index1Name"]) for row in served.probe("duplicates")}
    assert pairs == {("prefix", "wide"), ("same_as_unique", "t_c_key")}
    usage = {row["indexName"]: row for row in served.probe("usage/public.T")}
    assert (usage["wide"]["indexScans"], usage["wide"]["isUnused"], usage["t_pkey"]["isPrimary"]) == (1, False, True)
    assert usage["wide"]["indexSizeBytes"] > 0
    health = served.probe("health-report")
    assert (health["unusedIndexCount"], health["duplicateIndexCount"], health["healthGrade"]) == (3, 2, "B")
    assert served.rest.get("/index-advisor/db/usage/nothing").status == 404


def test_probes_and_drops_on_mysql(any_mysql, advisor):
    database = any_mysql.new_database("""
        CREATE TABLE parents (id int PRIMARY KEY);
        CREATE TABLE t (id int PRIMARY KEY, a int, b int, c int UNIQUE, p int, s text, KEY wide (a, b), KEY prefix (a),
                        KEY `id le` (b), FULLTEXT (s), FOREIGN KEY (p) REFERENCES parents (id));
        INSERT INTO t (id, a, b) VALUES (1, 1, 1); SELECT * FROM t FORCE INDEX (wide) WHERE a = 1""")
    served = advisor(database)
    assert {row["indexName"] for row in served.probe("unused")} == {"prefix", "id le"}
    assert [(row["redundantIndexName"], row["dominantIndexName"]) for row in served.probe("duplicates")] == [
        ("prefix", "wide")
    ]
    assert {row["indexName"]: row["rowsSelected"] for row in served.probe("usage/t")}["wide"] > 0
    assert served.probe("health-report")["unusedIndexCount"] == 2
    assert served.rest.get("/advisor/indexes/db").ok == []
    drops = named(served.top(), "DROP")
    assert {name: row["priority"] for name, row in drops.items()} == {"prefix": "LOW", "id le": "LOW"}
    assert served.apply(drops["id le"])["status"] == "OK"
    assert "id le" not in database.sql("SHOW INDEX FROM t")


def test_an_index_that_a_hint_names_is_never_dropped(any_mysql, advisor):
    database = any_mysql.new_database("""
        CREATE TABLE t (a int, b int, KEY wide (a, b), KEY Forced (a), KEY in_view (a), KEY b (a));
        CREATE VIEW v AS SELECT a FROM t IGNORE INDEX (in_view);
        INSERT INTO t VALUES (1, 1); SELECT a FROM t FORCE KEY (wide) WHERE a = 1""")
    served = advisor(database)
    drops = named(served.top(), "DROP")
    assert set(drops) == {"Forced", "b"}
    database.sql("SELECT b FROM t IGNORE KEY FOR JOIN (forced) WHERE a = 1")
    assert served.apply(drops["Forced"])["status"] == "FAILED"
    assert set(named(served.refresh(), "DROP")) == {"b"}


@pytest.fixture
def watched(postgres):
    database = load(postgres, "CREATE TABLE t AS SELECT seq a, seq b, repeat('x', 80) FROM ROWS(20000)")
    database.sql("SELECT * FROM t WHERE a = 1;" * 200 + "SELECT * FROM t WHERE b = 1;" * 2, user="writer")
    return database


def turn_back(server, days):
    with contextlib.closing(sqlite3.connect(server.data / "sqlbridge.db")) as store, store:
        store.execute("UPDATE ledger SET last_seen_ms = last_seen_ms - ?", [int(days * DAY_MS)])
        ago = [int(days * DAY_MS)] * 2
        store.execute("UPDATE ledger_refreshes SET refreshed_ms = refreshed_ms - ?, cycle_ms = cycle_ms - ?", ago)


def test_recurrence_promotion_dismissal_and_ageing(watched, server):
    shared = server([entry("db", with_statistics(watched))])
    served = Advisor(shared)
    first, second = served.top()
    assert served.top() == [first, second] and (first["columnNames"], second["occurrenceCount"]) == ("a", 1)
    served.refresh()
    promoted = served.refresh()[1]
    assert (promoted["id"], promoted["occurrenceCount"], promoted["priority"]) == (second["id"], 3, "HIGH")

    assert shared.request("PUT", f"/index-recommendations/{first['id']}/dismiss").ok["status"] == "DISMISSED"
    shared.stop()
    shared.start()
    assert [row["id"] for row in served.refresh()] == [second["id"]]

    forget_statements(watched)
    turn_back(shared, 13)
    assert len(served.refresh()) == 1
    turn_back(shared, 2)
    assert served.top() == []
    assert [row["status"] for row in served.ledger()] == ["DISMISSED"]


def test_an_index_built_by_hand_counts_as_applied_until_it_is_dropped(watched, advisor):
    served = advisor(watched)
    first, second = served.top()
    watched.sql("CREATE INDEX by_hand ON t (a)")
    assert served.top() == [second]
    assert [row["status"] for row in served.ledger()] == ["PENDING", "APPLIED"]
    watched.sql("DROP INDEX by_hand")
    assert served.refresh()[0]["id"] == first["id"]
