"""Who may write, and what."""

import pytest
from support.postgres import PASSWORD
from support.server import Server, entry

WRITER = {"user": "writer", "password": PASSWORD}
UPDATE = "UPDATE orders SET total = 0 WHERE id < 3"


@pytest.fixture(scope="module")
def databases(postgres, sqlite, shop_script):
    return {"pg": postgres.new_database(shop_script), "lite": sqlite(shop_script)}


@pytest.fixture(scope="module")
def served(tmp_path_factory, databases):
    pg, lite = databases["pg"].url(), databases["lite"].url()
    entries = [
        entry("pg", pg, write=WRITER),
        entry("lite", lite, write=True),
        entry("pg-no-login", databases["pg"].url("writer")),
        entry("lite-no-login", lite),
        entry("weak", pg, write={**WRITER, "user": "reader"}),
    ]
    with Server(tmp_path_factory.mktemp("writes"), entries) as server:
        yield server


@pytest.fixture(params=["pg", "lite"])
def engine(request):
    return request.param


@pytest.fixture
def unchanged(databases, engine):
    before = databases[engine].sql("SELECT * FROM orders ORDER BY id")
    yield
    assert databases[engine].sql("SELECT * FROM orders ORDER BY id") == before


def outcome(reply):
    return reply.status, reply.json["errorCode"]


def test_a_write_takes_two_steps(served, databases, engine):
    sql, count = "INSERT INTO orders (id) VALUES (10), (11)", "SELECT count(*) FROM orders WHERE id IN (10, 11)"
    for unconfirmed in [None, False, "true", 1]:
        asked = served.query(engine, sql, mutationConfirmed=unconfirmed)
        assert outcome(asked) == (200, "EDITOR_MUTATION_CONFIRMATION_REQUIRED")
        assert asked.json["requiresConfirmation"] and asked.json["queryType"] == "INSERT"
    assert databases[engine].sql(count) == "0"
    done = served.query(engine, sql, mutationConfirmed=True).ok["result"]
    assert (done["columns"], done["rows"], done["rowCount"]) == (["affected_rows"], [[2]], 2)
    assert databases[engine].sql(count) == "2"


def test_a_write_is_whole_though_its_rows_are_cut(served, databases, engine):
    sql = "INSERT INTO orders (id) VALUES (20), (21), (22) RETURNING id"
    done = served.query(engine, sql, mutationConfirmed=True, limit=1).ok["result"]
    assert (done["rows"], done["isLimited"], done["affectedRows"]) == ([[20]], True, 3)
    assert databases[engine].sql("SELECT count(*) FROM orders WHERE id >= 20") == "3"


def test_a_write_needs_an_admin_a_write_login_and_the_route_that_writes(served, engine, unchanged):
    forbidden = "EDITOR_MUTATION_FORBIDDEN"
    assert outcome(served.query(engine, UPDATE, token=served.user, mutationConfirmed=True)) == (403, forbidden)
    assert outcome(served.query(f"{engine}-no-login", UPDATE, mutationConfirmed=True)) == (403, forbidden)
    body = {"connectionId": engine, "query": UPDATE, "mutationConfirmed": True}
    assert outcome(served.post("/mcp/query-readonly", body)) == (400, forbidden)
    assert served.post("/mcp/query-readonly", {**body, "query": "SELECT 1"}).ok["queryType"] == "SELECT"


def test_some_writes_never_run(served, engine, unchanged):
    only_postgres = [
        "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone WHERE id = 1",
        "EXPLAIN ANALYZE DELETE FROM orders",
        "DO $$ BEGIN DELETE FROM orders; END $$",
        "TRUNCATE orders",
    ]
    for sql in [
        "DELETE FROM orders",
        "delete from orders -- where id = 1",
        "UPDATE orders SET total = (SELECT 0 WHERE true)",
        "DROP TABLE orders",
        "ALTER TABLE orders DROP COLUMN total",
        f"{UPDATE}; {UPDATE}",
        "BEGIN",
        *(only_postgres if engine == "pg" else []),
    ]:
        assert outcome(served.query(engine, sql, mutationConfirmed=True)) == (400, "UNSAFE_MUTATION_BLOCKED"), sql


def test_a_write_is_never_paged(served, engine, unchanged):
    assert served.query(engine, UPDATE, mutationConfirmed=True, offset=1).status == 400


def test_a_write_that_fails_or_runs_out_of_time_changes_nothing(served, engine, unchanged):
    orphan = served.query(engine, "INSERT INTO orders VALUES (30, 1, 1), (31, 404, 1)", mutationConfirmed=True)
    assert orphan.status == 400 and "foreign key" in orphan.json["message"].lower()
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    sql = f"UPDATE orders SET total = CASE id WHEN 1 THEN 0 ELSE ({endless}) END WHERE id < 3"
    assert outcome(served.query(engine, sql, mutationConfirmed=True, timeoutMs=200)) == (400, "QUERY_TIMEOUT")


def test_a_write_login_without_the_right_is_told_so(served):
    assert outcome(served.query("weak", UPDATE, mutationConfirmed=True)) == (400, "DB_WRITE_PRIVILEGE_DENIED")


def test_a_confirmed_read_still_uses_the_read_login(served):
    assert served.query("pg", "SELECT current_user", mutationConfirmed=True).ok["result"]["rows"] == [["reader"]]
