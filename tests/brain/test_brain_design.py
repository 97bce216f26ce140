"""Relationships and table anti-patterns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pytest
from support.grounding import keys
from support.postgres import PASSWORD, Database, Postgres
from support.server import LocalServer

# Each convention is a schema, with the only keys that should be inferred for it.
CONVENTIONS = {
    "plural": (
        """users (id int PRIMARY KEY); categories (id int PRIMARY KEY, parent_id int); people (id int PRIMARY KEY);
           addresses (id int PRIMARY KEY, person_id int);
           posts (id int PRIMARY KEY, category_id int, billing_address_id int, created_by int, external_id text)""",
        """categories.parent_id>categories.id addresses.person_id>people.id posts.category_id>categories.id
           posts.billing_address_id>addresses.id posts.created_by>users.id""",
    ),
    "camel": (
        """Album (AlbumId int PRIMARY KEY); MediaType (MediaTypeId int PRIMARY KEY);
           Track (TrackId int PRIMARY KEY, AlbumId int, MediaTypeID int);
           AlbumTrack (AlbumId int, TrackId int, PRIMARY KEY (AlbumId, TrackId))""",
        """Track.AlbumId>Album.AlbumId Track.MediaTypeID>MediaType.MediaTypeId AlbumTrack.AlbumId>Album.AlbumId
           AlbumTrack.TrackId>Track.TrackId""",
    ),
    "prefixed columns": (
        """customer (c_custkey int PRIMARY KEY, c_name text, c_nationkey int); nation (n_nationkey int PRIMARY KEY,
           n_name text, n_comment text); orders (o_orderkey int PRIMARY KEY, o_custkey int, o_comment text)""",
        "customer.c_nationkey>nation.n_nationkey orders.o_custkey>customer.c_custkey",
    ),
    "modules": (
        """auth_user (id int PRIMARY KEY); crm_account (id int PRIMARY KEY); crm_deal (id int, account_id int);
           gl_account (id int PRIMARY KEY); gl_entry (id int, account_id int, user_id int)""",
        "crm_deal.account_id>crm_account.id gl_entry.account_id>gl_account.id gl_entry.user_id>auth_user.id",
    ),
    "warehouse": (
        """dim_store (store_key int PRIMARY KEY); tblDepartment (dept_no int PRIMARY KEY);
           countries (id int PRIMARY KEY, code text UNIQUE);
           fact_sales (store_key int, dept_no int, country_code text)""",
        """fact_sales.store_key>dim_store.store_key fact_sales.dept_no>tblDepartment.dept_no
           fact_sales.country_code>countries.code""",
    ),
    "composite": (
        """orders (id int PRIMARY KEY); order_lines (order_id int, line_no int, PRIMARY KEY (order_id, line_no));
           refunds (id int PRIMARY KEY, order_id int, line_no int); poems (id int PRIMARY KEY, line_no int)""",
        """order_lines.order_id>orders.id refunds.order_id>orders.id
           refunds.order_id>order_lines.order_id refunds.line_no>order_lines.line_no""",
    ),
    "pairs of links": (
        """users (id int PRIMARY KEY); films (id int PRIMARY KEY); views (user_id int, film_id int);
           likes (user_id int, film_id int, PRIMARY KEY (user_id, film_id))""",
        "views.user_id>users.id views.film_id>films.id likes.user_id>users.id likes.film_id>films.id",
    ),
    "coincidences": (
        """discounts (id int PRIMARY KEY); orders (id int PRIMARY KEY); customers (id text PRIMARY KEY, name text);
           phones (id int PRIMARY KEY);
           report (discount decimal(5,2), total_orders int, orders int, order_date date, customer_name text,
                   phone_number text, paid int, valid int)""",
        "",
    ),
}


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_keys_are_inferred_by_common_conventions(sqlite, local_server, convention):
    tables, expected = CONVENTIONS[convention]
    rest = local_server(f"db={sqlite(''.join(f'CREATE TABLE {table};' for table in tables.split(';'))).path}")
    assert {"{}.{}>{}.{}".format(*key) for key in keys(rest, "db", "INFERRED")} == set(expected.split())


def test_relationships_come_best_first_with_reasons_and_doubtful_ones_on_request(sqlite, local_server):
    script = """CREATE TABLE users (id INTEGER PRIMARY KEY);
                CREATE TABLE profiles (user_id INTEGER PRIMARY KEY REFERENCES users);
                CREATE TABLE eu_plans (id INTEGER PRIMARY KEY); CREATE TABLE us_plans (id INTEGER PRIMARY KEY);
                CREATE TABLE logins (user_id INTEGER, plan_id INTEGER)"""
    rest = local_server(f"db={sqlite(script).path}")
    declared, inferred, doubtful = rest.get("/brain/inferred-relationships/db?minConfidence=0").ok
    assert (declared["status"], declared["confidenceScore"], declared["cardinality"]) == ("VALIDATED", 100, "1:1")
    assert (inferred["joinCondition"], inferred["reason"]) == ("logins.user_id = users.id", "named after the table")
    assert doubtful["confidenceScore"] < 60 < inferred["confidenceScore"] < 100
    assert "another table fits as well" in doubtful["reason"]
    assert len(rest.get("/brain/inferred-relationships/db").ok) == 2
    assert [row["sourceTable"] for row in rest.get("/brain/inferred-relationships/db?table=logins").ok] == ["logins"]


def test_an_inferred_join_stays_within_its_tenant(sqlite, local_server):
    script = """CREATE TABLE customers (tenant_id int, id int, PRIMARY KEY (tenant_id, id));
                CREATE TABLE orders (tenant_id int, id int, customer_id int, PRIMARY KEY (tenant_id, id))"""
    rows = local_server(f"db={sqlite(script).path}").get("/brain/inferred-relationships/db").ok
    assert {row["joinCondition"] for row in rows} == {
        "orders.tenant_id = customers.tenant_id AND orders.customer_id = customers.id"
    }


def columns(count: int) -> str:
    return ", ".join(f"c{n} int" for n in range(count))


FLAWED = f"""
CREATE TABLE clean (id int PRIMARY KEY, name text);
CREATE TABLE "Clean" (id int PRIMARY KEY REFERENCES clean, other int REFERENCES clean);
CREATE INDEX ON "Clean" (other, id);
CREATE TABLE keyless (a int);
CREATE TABLE "Child Rows" (id int PRIMARY KEY, "user" int REFERENCES clean);
CREATE TABLE doubled (id int PRIMARY KEY, email text UNIQUE);
CREATE INDEX a_spare ON doubled (email);
CREATE INDEX partial ON doubled (email) WHERE id > 5;
CREATE TABLE wide (id int PRIMARY KEY, {columns(35)});
CREATE TABLE god (id int PRIMARY KEY, {columns(100)});
CREATE TABLE over (id int PRIMARY KEY, {columns(8)});
{"".join(f"CREATE INDEX ON over (c{n});" for n in range(8))}
CREATE TABLE under (id int PRIMARY KEY, a int, b int);
INSERT INTO under SELECT n, n, n FROM generate_series(1, 10000) n;
CREATE TABLE sparse (id int PRIMARY KEY, {columns(4)});
INSERT INTO sparse SELECT generate_series(1, 200);
INSERT INTO sparse VALUES (0, 1, 1, 1, NULL);
CREATE TABLE comments (id int PRIMARY KEY, subject_type text, subject_id int);
CREATE TABLE traits (id int PRIMARY KEY, product_id int, attribute_name text, attribute_value text);
CREATE VIEW a_view AS SELECT 1;
ANALYZE under, sparse;
"""


@pytest.fixture(scope="module")
def database(postgres: Postgres) -> Database:
    return postgres.new_database(FLAWED)


@pytest.fixture(scope="module")
def rest(database: Database, tmp_path_factory: pytest.TempPathFactory) -> Iterator[LocalServer]:
    with LocalServer(tmp_path_factory.mktemp("home"), f"db={database.url()}") as server:
        yield server


def flaws(rest: LocalServer, query: str = "") -> dict[str, dict[str, Any]]:
    tables = rest.get(f"/brain/table-anti-patterns/db?{query}").ok.values()
    return {table["tableName"]: {flaw["type"]: flaw for flaw in table["antiPatterns"]} for table in tables}


def test_each_anti_pattern_is_found_with_evidence_and_its_fix_works(rest, database):
    found = flaws(rest)
    assert {table: set(types) for table, types in found.items()} == {
        "clean": set(),
        "Clean": set(),
        "keyless": {"MISSING_PRIMARY_KEY"},
        "Child Rows": {"UNINDEXED_FOREIGN_KEY"},
        "doubled": {"DUPLICATE_INDEXES"},
        "wide": {"WIDE_TABLE"},
        "god": {"GOD_TABLE", "WIDE_TABLE"},
        "over": {"OVER_INDEXED"},
        "under": {"UNDER_INDEXED", "MISSING_TIMESTAMP"},
        "sparse": {"SPARSE_TABLE", "UNUSED_COLUMNS"},
        "comments": {"POLYMORPHIC_ASSOCIATION"},
        "traits": {"EAV_PATTERN"},
    }
    assert all(flaw["evidence"] and flaw["recommendation"] for types in found.values() for flaw in types.values())
    assert found["sparse"]["UNUSED_COLUMNS"]["details"]["columns"] == ["c3"]
    assert found["doubled"]["DUPLICATE_INDEXES"]["recommendation"].startswith("Drop a_spare")
    database.sql(found["Child Rows"]["UNINDEXED_FOREIGN_KEY"]["fixSql"])
    assert flaws(rest, "table=child") == {"Child Rows": {}}


HIDDEN = """CREATE TABLE keyless (a int); CREATE TABLE owners (id int PRIMARY KEY);
            CREATE TABLE pets (id int PRIMARY KEY, owner_id int, FOREIGN KEY (owner_id) REFERENCES owners (id));
            CREATE INDEX by_owner ON pets (owner_id, id);"""


@pytest.mark.parametrize(
    ("engine", "password"), [("postgres", "PASSWORD"), ("mariadb", "IDENTIFIED BY"), ("mysql", "IDENTIFIED BY")]
)
def test_what_column_grants_hide_is_not_called_missing(request, local_server, engine, password):
    database = request.getfixturevalue(engine).new_database(HIDDEN)
    database.sql(f"""CREATE USER by_column {password} '{PASSWORD}'; GRANT SELECT (owner_id) ON pets TO by_column;
                     GRANT SELECT ON keyless TO by_column; GRANT SELECT ON owners TO by_column""")
    found = flaws(local_server(f"db={database.url('by_column')}"))
    assert {table: list(types) for table, types in found.items()} == {
        "keyless": ["MISSING_PRIMARY_KEY"],
        "owners": [],
        "pets": [],
    }
