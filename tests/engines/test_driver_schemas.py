"""The catalogue as every driver must read it, through a local server's REST API."""

import pytest
from support.postgres import PASSWORD
from support.server import LocalServer

TABLES = """
CREATE TABLE customers (
  region INTEGER, number INTEGER, email VARCHAR(80) NOT NULL UNIQUE, PRIMARY KEY (region, number)
);
CREATE TABLE rma (
  id INTEGER PRIMARY KEY, amt INTEGER DEFAULT 7 {column_comment}, state {enum}, region INTEGER, customer INTEGER,
  FOREIGN KEY (region, customer) REFERENCES customers (region, number)
) {table_comment};
CREATE INDEX by_amount ON rma (amt, id);
CREATE VIEW large AS SELECT id FROM rma WHERE amt > 100;
CREATE TABLE {odd_table} ({odd_column} INTEGER);
"""
ENUM = "ENUM ('open', 'it''s, paid')"
PLAIN = {"column_comment": "", "table_comment": "", "odd_table": '"Odd ""näme"', "odd_column": '"a b"'}
COMMENTS = "COMMENT ON TABLE rma IS 'Refunds paid back'; COMMENT ON COLUMN rma.amt IS 'in cents';"
MYSQL = TABLES.format(
    column_comment="COMMENT 'in cents'",
    table_comment="COMMENT 'Refunds paid back'",
    enum=ENUM,
    odd_table='`Odd "näme`',
    odd_column="`a b`",
)
SCRIPTS = {
    "postgres": f"CREATE TYPE state AS {ENUM};" + TABLES.format(**PLAIN, enum="state") + COMMENTS,
    "duckdb": TABLES.format(**PLAIN, enum=ENUM) + COMMENTS,
    "sqlite": TABLES.format(**PLAIN, enum="TEXT"),
    "mariadb": MYSQL,
    "mysql": MYSQL,
}


def by_name(items):
    return {item["name"]: item for item in items}


def schema_of(server):
    return server.get("/connections/shop/schema").ok["schema"]


@pytest.fixture(scope="module")
def shop(engine, new_database, tmp_path_factory):
    with LocalServer(tmp_path_factory.mktemp("home"), f"shop={new_database(engine, SCRIPTS[engine]).url}") as server:
        yield server


def test_tables_views_and_columns(shop):
    tables = by_name(schema_of(shop)["tables"])
    kinds = {name: table["type"] for name, table in tables.items()}
    assert kinds == {"customers": "table", "rma": "table", "large": "view", 'Odd "näme': "table"}
    assert [(column["name"], column["primaryKey"]) for column in tables["customers"]["columns"]] == [
        ("region", True),
        ("number", True),
        ("email", False),
    ]
    assert not tables["customers"]["columns"][2]["nullable"]
    columns = by_name(tables["rma"]["columns"])
    assert (columns["amt"]["nullable"], columns["amt"]["defaultValue"]) == (True, "7")
    assert columns["region"]["defaultValue"] is None
    assert list(by_name(tables['Odd "näme']["columns"])) == ["a b"]
    assert "100" in by_name(shop.get("/connections/shop/objects").ok["objects"])["large"]["definition"]


def test_indexes_and_a_composite_key(shop):
    schema = schema_of(shop)
    tables = by_name(schema["tables"])
    assert sorted(
        (index["columns"], index["unique"], "primary" in index) for index in tables["customers"]["indexes"]
    ) == [
        (["email"], True, False),
        (["region", "number"], True, True),
    ]
    index = by_name(tables["rma"]["indexes"])["by_amount"]
    assert (index["columns"], index["unique"]) == (["amt", "id"], False)
    assert [
        (link["fromTable"], link["fromColumn"], link["toTable"], link["toColumn"]) for link in schema["relationships"]
    ] == [
        ("rma", "region", "customers", "region"),
        ("rma", "customer", "customers", "number"),
    ]


@pytest.mark.parametrize("engine", sorted(set(SCRIPTS) - {"sqlite"}), indirect=True)
def test_field_case_20_comments_and_enum_labels(shop):
    table = by_name(schema_of(shop)["tables"])["rma"]
    columns = by_name(table["columns"])
    assert (table["comment"], columns["amt"]["comment"]) == ("Refunds paid back", "in cents")
    assert columns["state"]["enumLabels"] == ["open", "it's, paid"]


def test_the_check_gives_the_version(shop):
    check = shop.post("/connections/test", {"connectionId": "shop"}).ok
    assert check["success"] and any(character.isdigit() for character in check["version"])
    assert all(privilege["granted"] or privilege["error"] for privilege in check["privileges"])


def test_a_change_shows_at_the_next_call(engine, new_database, local_server):
    database = new_database(engine, "CREATE TABLE t (a INTEGER);")
    server = local_server(f"shop={database.url}")
    for change, columns in (("SELECT 1", ["a"]), ("ALTER TABLE t ADD COLUMN b INTEGER", ["a", "b"])):
        database.sql(change)
        assert list(by_name(schema_of(server)["tables"][0]["columns"])) == columns


def test_field_case_5_mysql_lists_a_partitioned_table_once_with_its_routines(any_mysql, local_server):
    database = any_mysql.new_database(
        """CREATE TABLE events (id INT PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 5;
           CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC COMMENT 'doubles' RETURN n * 2"""
    )
    objects = by_name(local_server(f"shop={database.url('writer')}").get("/connections/shop/objects").ok["objects"])
    assert list(objects) == ["events", "twice"] and objects["events"]["partitions"] == 5
    assert objects["twice"]["signature"].startswith("twice(n int") and objects["twice"]["comment"] == "doubles"


def test_field_case_19_mysql_hides_a_column_and_names_the_rest(any_mysql, local_server):
    database = any_mysql.new_database(
        f"""CREATE TABLE customers (id INT PRIMARY KEY, name TEXT, email VARCHAR(80), KEY by_address (email));
            INSERT INTO customers VALUES (1, 'first', 'first@example.com');
            CREATE USER narrow IDENTIFIED BY '{PASSWORD}'; GRANT SELECT (id, name) ON customers TO narrow"""
    )
    server = local_server(f"shop={database.url('narrow')}")
    for sql in ("SELECT email FROM customers", "SELECT * FROM customers", "SELECT lower(email) FROM customers"):
        refusal = server.query("shop", sql)
        assert refusal.status == 403 and "id, name" in refusal.json["hint"], sql
    assert server.query("shop", "SELECT name FROM customers").ok["result"]["rows"] == [["first"]]
    assert "email" not in str(schema_of(server))


def test_mysql_without_a_database_lists_all_that_the_login_may_see(any_mysql, local_server):
    first, second = (any_mysql.new_database("CREATE TABLE t (id INT)") for _ in range(2))
    grants = "".join(f"GRANT SELECT ON {name}.* TO wide;" for name in (first.name, second.name, "performance_schema"))
    any_mysql.sql(f"CREATE USER wide IDENTIFIED BY '{PASSWORD}'; {grants}")
    server = local_server(f"shop={first.url('wide').rpartition('/')[0]}")
    assert {table["schema"] for table in schema_of(server)["tables"]} == {first.name, second.name}


def test_duckdb_lists_other_schemas_and_macros(duckdb, local_server):
    file = duckdb(
        "CREATE SCHEMA sales; CREATE TABLE sales.t (a INT); CREATE TABLE t (b INT); CREATE MACRO twice(n) AS n * 2"
    )
    objects = local_server(f"shop={file.url()}").get("/connections/shop/objects").ok["objects"]
    assert [(each["schema"], each["name"]) for each in objects] == [("main", "t"), ("sales", "t"), ("main", "twice")]
    assert objects[2]["signature"] == "twice(n)"
