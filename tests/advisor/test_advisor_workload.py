"""Slow queries and query anti-patterns."""

from support.postgres import PASSWORD, Postgres
from support.tuning import Advisor, load

TABLES = """CREATE TABLE a (id int PRIMARY KEY, name varchar(40), n int);
            CREATE TABLE b (id int PRIMARY KEY, a_id int, filler varchar(200));
            INSERT INTO a VALUES (1, 'one', 1), (2, 'two', 2);
            INSERT INTO b SELECT seq, seq, repeat('f', 150) FROM ROWS(9000);"""
FLAWS = {
    "SELECT * FROM a": "SELECT_STAR",
    "SELECT id FROM a WHERE upper(name) = 'ONE'": "FUNCTION_ON_FILTER",
    "SELECT count(a.n) FROM a, b": "JOIN_WITHOUT_PREDICATE",
    "SELECT (SELECT max(b.id) FROM b WHERE b.id = a.id) FROM a": "SUBQUERY_IN_SELECT",
    "SELECT DISTINCT a.id FROM a JOIN b ON b.id = a.n": "DISTINCT_ABUSE",
    "SELECT filler FROM b WHERE a_id = 5": "HIGH_EXAMINATION_RATIO",
    "SELECT n FROM a WHERE EXISTS (SELECT * FROM b WHERE b.id = a.id) AND name = lower('ONE')": None,
    "SELECT DISTINCT name FROM a JOIN b USING (id)": None,
}


def texts(reply):
    return [query["queryText"] for query in reply.ok["topSlowQueries"]]


def test_slow_queries_are_this_databases_and_not_ours(postgres, advisor):
    database, other = load(postgres, TABLES), load(postgres, TABLES)
    other.sql("SELECT name FROM a")
    database.sql("SELECT pg_sleep(0.12) FROM a WHERE id = 1;" * 2, user="writer")
    database.sql("PREPARE p (int) AS SELECT filler FROM b WHERE a_id = $1; EXECUTE p (1)")
    served = advisor(database)
    served.top()
    assert served.rest.get("/connections/db/schema").ok
    assert set(texts(served.slow())) - {"GRANT pg_read_all_stats TO writer"} == {
        "SELECT pg_sleep($1) FROM a WHERE id = $2",
        "SELECT filler FROM b WHERE a_id = $1",
    }
    report = served.slow("limit=1").ok
    [query] = report["topSlowQueries"]
    assert (query["callCount"], query["affectedTables"], query["avgExecutionTimeMs"] >= 120) == (2, ["a"], True)
    assert (report["periodStart"] if postgres.version > 13 else "was last reset") in report["aiSummary"]
    assert "24" not in report["timeRange"]
    assert served.slow("threshold=soon").status == 400


def test_a_password_in_a_statement_is_not_shown(postgres, advisor):
    database = load(postgres, TABLES)
    database.sql(f"ALTER ROLE reader PASSWORD '{PASSWORD}'")
    assert "ALTER ROLE reader PASSWORD '...'" in texts(advisor(database).slow())


def test_slow_queries_on_mysql(any_mysql, advisor):
    database = load(any_mysql, "CREATE TABLE a (id int PRIMARY KEY, n int); INSERT INTO a VALUES (1, 1)")
    database.sql("SELECT SLEEP(0.12) FROM a WHERE n = 1")
    served = advisor(database)
    served.top()
    assert served.rest.get("/connections/db/schema").ok
    assert [text for text in texts(served.slow()) if "GRANT" not in text] == [
        "SELECT `SLEEP` (?) FROM `a` WHERE `n` = ?"
    ]
    [query] = [query for query in served.slow("").ok["topSlowQueries"] if query["affectedTables"]]
    assert (query["rowsExamined"], query["affectedTables"]) == (1, ["a"]) and query["firstSeen"]


def check_flaws(database, served):
    database.sql(";".join(FLAWS), user="writer")
    found = served.rest.get("/brain/query-anti-patterns/db").ok
    assert sorted(flaw["patternType"] for flaw in found) == sorted(filter(None, FLAWS.values()))
    assert len(served.rest.get("/brain/query-anti-patterns/db?limit=2").ok) == 2


def test_anti_patterns_on_postgres(postgres, advisor):
    database = load(postgres, TABLES)
    check_flaws(database, advisor(database))


def test_anti_patterns_on_mariadb(mariadb, advisor):
    database = load(mariadb, TABLES)
    check_flaws(database, advisor(database))


def test_what_is_missing_on_postgres_is_named(local_server):
    with Postgres("shared_preload_libraries = ''") as server:
        database = server.new_database()
        served = Advisor(local_server(f"db={database.url()}"))
        message = served.slow().json["message"]
        assert "shared_preload_libraries" in message and "CREATE EXTENSION pg_stat_statements;" in message
        assert served.rest.get("/index-recommendations/db/top").json["message"] == message
        database.sql("CREATE EXTENSION pg_stat_statements")
        assert "not loaded" in served.slow().json["message"]
        server.stop()
        with (server.data / "postgresql.conf").open("a") as settings:
            settings.write("shared_preload_libraries = 'pg_stat_statements'\n")
        server.start()
        database.sql("SELECT 1")
        assert "GRANT pg_read_all_stats TO reader;" in served.slow().json["message"]
        database.sql("SELECT 2 + 2", user="reader")
        assert "GRANT pg_read_all_stats TO reader;" in served.slow().ok["generalRecommendations"][0]


def test_a_missing_grant_on_mysql_is_named(any_mysql, local_server):
    database = any_mysql.new_database()
    database.sql(f"CREATE USER blind IDENTIFIED BY '{PASSWORD}'; GRANT SELECT ON {database.name}.* TO blind")
    served = Advisor(local_server(f"db={database.url('blind')}"))
    assert "GRANT SELECT ON performance_schema.* TO 'blind'@'%';" in served.slow().json["message"]
    assert served.probe("duplicates") == []


def test_another_engine_says_that_it_has_no_advisor(local_server):
    served = local_server(demo=True)
    for path in ("/slow-queries/analyze/demo", "/index-recommendations/demo/top", "/index-advisor/demo/unused"):
        reply = served.get(path)
        assert reply.status == 501 and "sqlite keeps no statistics" in reply.json["message"]


def test_statements_that_the_parser_cannot_take_are_skipped(postgres, advisor):
    database = load(postgres, TABLES)
    wide = ", ".join(["id"] * 1500)
    deep = "SELECT " + "+".join(["id"] * 2000) + " FROM a"
    database.sql(f"{deep}; SELECT {wide} /* {'x' * 200_000} */ FROM a; SELECT id FROM b WHERE a_id = 1", user="writer")
    reply = advisor(database).rest.post("/index-recommendations/generate/db").ok
    assert "Analysed 2 of 5" in reply["message"] and reply["count"] == 1
