"""GET /connections/{c}/schema and /objects."""

import pytest
from support.programs import wait_for
from support.server import Server, entry

POSTGRES = """
CREATE TYPE mood AS ENUM ('low', 'it''s fine');
CREATE SCHEMA sales;
CREATE TABLE sales.regions (country char(2), code int, PRIMARY KEY (country, code));
CREATE TABLE rma (id int PRIMARY KEY, amt int NOT NULL DEFAULT 0, state mood, note varchar(20), country char(2),
                  code int, FOREIGN KEY (country, code) REFERENCES sales.regions);
CREATE UNIQUE INDEX rma_note ON rma (lower(note), amt) WHERE amt > 0;
COMMENT ON TABLE rma IS 'Refunds paid back'; COMMENT ON COLUMN rma.amt IS 'in cents';
CREATE VIEW big_rma AS SELECT id FROM rma WHERE amt > 100;
CREATE MATERIALIZED VIEW all_rma AS SELECT count(*) FROM rma;
CREATE FUNCTION vat(cents int) RETURNS int LANGUAGE sql AS 'SELECT cents / 5';
CREATE TABLE private (a int); REVOKE ALL ON private FROM reader;
"""
SQLITE = """
CREATE TABLE regions (country text, code int, PRIMARY KEY (country, code));
CREATE TABLE rma ( -- Refunds paid back
    id integer PRIMARY KEY,
    amt int NOT NULL DEFAULT 0, -- in cents
    state text CHECK (state IN ('low', 'it''s fine')),
    note varchar(20), country text, code int, FOREIGN KEY (country, code) REFERENCES REGIONS);
CREATE UNIQUE INDEX rma_note ON rma (lower(note), amt) WHERE amt > 0;
CREATE VIEW big_rma AS SELECT id FROM rma WHERE amt > 100;
CREATE VIEW broken AS SELECT * FROM gone;
CREATE VIRTUAL TABLE words USING fts5(body);
"""
both = pytest.mark.parametrize("engine", ["pg", "lite"])


@pytest.fixture(scope="module")
def served(tmp_path_factory, postgres, sqlite):
    entries = [entry("pg", postgres.new_database(POSTGRES).url()), entry("lite", sqlite(SQLITE).path)]
    with Server(tmp_path_factory.mktemp("schemas"), entries) as server:
        yield server


def schema(server, connection="pg", query=""):
    return server.get(f"/connections/{connection}/schema?{query}").ok["schema"]


def named(things):
    return {thing["name"]: thing for thing in things}


@both
def test_a_table_has_its_comments_labels_keys_and_indexes(served, engine):
    found = schema(served, engine, "table=RMA")
    [table] = found["tables"]
    columns, index = named(table["columns"]), named(table["indexes"])["rma_note"]
    assert (table["comment"], columns["amt"]["comment"]) == ("Refunds paid back", "in cents")
    assert (columns["amt"]["nullable"], columns["amt"]["defaultValue"]) == (False, "0")
    assert [name for name, column in columns.items() if column["primaryKey"]] == ["id"]
    assert columns["state"]["enumLabels"] == ["low", "it's fine"]
    assert index["unique"] and index["predicate"] == "amt > 0"
    assert index["columns"][0].startswith("lower(note") and index["columns"][1:] == ["amt"]
    target = "sales.regions" if engine == "pg" else "regions"
    keys = found["relationships"]
    assert [(key["fromColumn"], key["toTable"], key["toColumn"]) for key in keys] == [
        ("country", target, "country"),
        ("code", target, "code"),
    ]
    assert keys[0]["constraintName"] == keys[1]["constraintName"]


@pytest.mark.parametrize(
    ("engine", "query", "names"),
    [
        ("pg", "", ["all_rma", "big_rma", "rma", "regions"]),
        ("pg", "table=_rm", ["all_rma", "big_rma"]),
        ("pg", "schema=SALES", ["regions"]),
        ("pg", "table=nothing", []),
        ("pg", "offset=1&limit=2", ["big_rma", "rma"]),
        ("pg", "offset=9", []),
        ("pg", "maxBytes=1", ["all_rma"]),
        ("pg", "studio=true", ["rma", "big_rma", "all_rma"]),
        ("pg", "studio=true&table=_rm", []),
        ("pg", "studio=true&schema=Sales&table=REGIONS", ["regions"]),
        ("lite", "", ["big_rma", "broken", "regions", "rma", "words"]),
        ("lite", "studio=true", ["regions", "rma", "words", "big_rma", "broken"]),
    ],
)
def test_which_tables_are_listed(served, engine, query, names):
    assert list(named(schema(served, engine, query)["tables"])) == names


@pytest.mark.parametrize(
    ("engine", "typed", "meant"),
    [
        ("pg", "rmas", "rma"),
        ("pg", "regions", "sales.regions"),
        ("pg", "sales.regoins", "sales.regions"),
        ("pg", '"RMA"', "rma"),
        ("pg", "privat", None),
        ("pg", "big_rma WHERE rma.id = 1", None),
        ("lite", "main.regons", "regions"),
        ("lite", "unheard_of", None),
    ],
)
def test_a_missing_table_gets_the_nearest_that_the_login_may_read(served, engine, typed, meant):
    reply = served.query(engine, f"SELECT * FROM {typed}")
    assert (reply.status, reply.json.get("hint")) == (400, meant and f"Perhaps you meant the table {meant}.")


def test_bad_parameters_are_named(served):
    unknown = served.get("/connections/pg/schema?studio=true&schema=nowhere")
    assert (unknown.status, unknown.json["errorCode"]) == (404, "SCHEMA_NOT_FOUND")
    assert "`offset`" in served.get("/connections/pg/objects?offset=x").json["message"]


def test_objects_have_definitions_routines_and_the_uses_of_columns(served):
    objects = named(served.get("/connections/pg/objects").ok["objects"])
    assert (objects["vat"]["type"], objects["vat"]["signature"]) == ("function", "(cents integer) RETURNS integer")
    assert "amt > 100" in objects["big_rma"]["definition"]
    uses = {
        name: (column["hasSingleColumnIndex"], column["hasCompositeIndex"], column["directKey"])
        for name, column in named(objects["rma"]["columns"]).items()
    }
    assert (uses["id"], uses["amt"], uses["code"]) == ((True, False, True), (False, True, False), (False, False, True))


def test_each_change_shows_at_the_next_call(server, postgres, sqlite):
    start = "CREATE TABLE t (a int)"
    pg, lite = (
        postgres.new_database(f"{start}; CREATE TYPE mood AS ENUM ('low'); CREATE TABLE u (m mood)"),
        sqlite(start),
    )
    served = server([entry("pg", pg.url()), entry("lite", lite.path)])
    changes = [
        ("ALTER TABLE t ADD COLUMN added int", "added"),
        ("ALTER TABLE t RENAME COLUMN added TO renamed", "renamed"),
        ("CREATE INDEX by_a ON t (a)", "by_a"),
    ]
    only_postgres = [
        ("COMMENT ON COLUMN t.a IS 'explained'", "explained"),
        ("ALTER TYPE mood ADD VALUE 'high'", "high"),
        ("ALTER TABLE t ALTER a SET DEFAULT 4711", "4711"),
        ("INSERT INTO t SELECT generate_series(1, 321); ANALYZE t", '"rowCount":321'),
        ("CREATE TABLE granted (a int); GRANT SELECT ON granted TO reader", "granted"),
    ]
    for engine, database, steps in [("pg", pg, changes + only_postgres), ("lite", lite, changes)]:
        for change, sign in steps:
            assert sign not in served.get(f"/connections/{engine}/schema").body.decode()
            database.sql(change)
            assert sign in served.get(f"/connections/{engine}/schema").body.decode(), change
    pg.sql("REVOKE SELECT ON granted FROM reader")
    assert "granted" not in named(schema(served)["tables"])


def statements_of(database, action):
    """How many statements PostgreSQL ran for it."""
    database.server.sql("CREATE EXTENSION IF NOT EXISTS pg_stat_statements")
    total = f"""SELECT coalesce(sum(calls), 0) FROM pg_stat_statements
                WHERE dbid = (SELECT oid FROM pg_database WHERE datname = '{database.name}')"""
    before = int(database.server.sql(total))
    action()
    return int(database.server.sql(total)) - before


def test_field_case_5_a_very_large_schema_is_paged_and_read_in_a_fixed_number_of_queries(server, postgres):
    large = postgres.new_database("""
        CREATE TABLE events (day int) PARTITION BY LIST (day);
        DO $$ BEGIN
          FOR n IN 1..2000 LOOP EXECUTE format('CREATE TABLE t%s (id int)', n); END LOOP;
          FOR n IN 1..500 LOOP EXECUTE format('CREATE TABLE events_%s PARTITION OF events FOR VALUES IN (%1$s)', n);
        END LOOP; END $$""")
    small = postgres.new_database("CREATE TABLE t (id int)")
    served = server([entry("large", large.url()), entry("small", small.url())])
    first_read = statements_of(large, lambda: schema(served, "large"))
    assert first_read == statements_of(small, lambda: schema(served, "small"))
    assert statements_of(large, lambda: schema(served, "large")) < first_read

    tables = []
    while len(tables) < 2001:
        page = schema(served, "large", f"offset={len(tables)}&maxBytes=32768")
        assert page["matched"] == page["totalTables"] == 2001 and 0 < len(page["tables"]) < 200
        tables += page["tables"]
    assert sorted(named(tables)) == sorted(["events", *(f"t{n}" for n in range(1, 2001))])
    assert named(tables)["events"]["partitions"] == 500


def test_the_schema_is_read_while_a_migration_holds_its_locks(server, postgres, probe):
    database = postgres.new_database(POSTGRES)
    migration, served = probe(database.url("writer")), server([entry("pg", database.url())])
    migration.send("DO $$ BEGIN LOCK rma; PERFORM pg_sleep(30); END $$", write=True)
    try:
        wait_for(lambda: database.sql("SELECT count(*) FROM pg_locks WHERE relation = 'rma'::regclass") == "1")
        assert len(named(schema(served)["tables"])["rma"]["columns"]) == 6
        assert database.running("pg_sleep") == 1
    finally:
        migration.cancel()
    migration.receive()
    assert "rma_note" in named(named(schema(served)["tables"])["rma"]["indexes"])
