"""Studio's three tools over HTTP, on real databases, with their audit."""

import json

import pytest
from support.endpoint import REVISIONS, Endpoint
from support.engines import NUMBER_COUNT
from support.server import Server, entry

CAP = 32768


def size_of(result):
    shown = {key: result[key] for key in ("content", "structuredContent")}
    return len(json.dumps(shown, ensure_ascii=False, separators=(",", ":")).encode())


def all_pages(client, sql, **arguments):
    pages, offset = [], 0
    while offset is not None:
        result = client.call("run_read_query", connection_id="seed:shop", sql=sql, offset=offset, **arguments)
        pages.append(result["structuredContent"])
        assert pages[-1]["byte_size"] == size_of(result) <= CAP
        offset = pages[-1]["pagination"]["nextOffset"]
    return pages


@pytest.fixture(scope="module")
def client(numbers, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("endpoint"), [numbers.entry("shop")], "--mcp") as server:
        yield Endpoint(server)


@pytest.mark.parametrize("revision", REVISIONS)
def test_three_read_only_tools_are_the_default(mcp_server, revision):
    client = Endpoint(mcp_server, revision)
    tools = client.post(client.message("tools/list")).ok["result"]["tools"]
    assert [tool["name"] for tool in tools] == ["list_connections", "inspect_schema", "run_read_query"]
    for tool in tools:
        assert tool["annotations"] == {"readOnlyHint": True, "openWorldHint": False} and tool["outputSchema"]
    assert "max_rows" in client.error("run_read_query", connection_id="seed:shop", sql="SELECT 1", max_rows=501)


def test_a_role_sees_only_its_connections_and_the_rest_do_not_exist(mcp_server):
    admin, user = Endpoint(mcp_server), Endpoint(mcp_server, token=mcp_server.user)
    assert [each["id"] for each in admin.data("list_connections")["connections"]] == ["seed:shop", "seed:admins"]
    assert user.data("list_connections")["connections"] == [
        {"id": "seed:shop", "name": "shop", "engine": "sqlite", "database": "shop.db", "environment": "production"}
    ]
    for tool, arguments in (("inspect_schema", {}), ("run_read_query", {"sql": "SELECT 1"})):
        names = ("seed:admins", "seed:private", "seed:absent")
        assert len({user.error(tool, connection_id=name, **arguments).replace(name, "") for name in names}) == 1


def test_field_case_6_a_result_has_the_notice_and_the_rows_in_both_halves(client):
    result = client.call("run_read_query", connection_id="seed:shop", sql="SELECT n, n FROM numbers WHERE n = 7")
    notice, text = (block["text"] for block in result["content"])
    assert "Untrusted" in notice and "Untrusted" in json.dumps(result["structuredContent"])
    assert json.loads(text) == result["structuredContent"]
    assert result["structuredContent"]["rows"] == [{"n": 7, "n (2)": 7}]


def test_field_case_3_pages_join_up_and_the_last_says_so(client):
    pages = all_pages(client, "SELECT n FROM numbers ORDER BY n", max_rows=500)
    assert [row["n"] for page in pages for row in page["rows"]] == list(range(1, NUMBER_COUNT + 1))
    assert [page["truncated_by"] for page in pages] == ["max_rows", None]


def test_a_query_with_its_own_limit_pages_too(client):
    pages = all_pages(client, "SELECT n FROM numbers ORDER BY n DESC LIMIT 25; -- the last", max_rows=10)
    assert [row["n"] for page in pages for row in page["rows"]] == list(range(NUMBER_COUNT, NUMBER_COUNT - 25, -1))


def test_wide_rows_are_cut_by_bytes_and_none_is_lost(client):
    wide = 'é"' * 300
    pages = all_pages(client, f"SELECT n, '{wide}' AS wide FROM numbers WHERE n <= 40 ORDER BY n")
    assert [row for page in pages for row in page["rows"]] == [{"n": n, "wide": wide} for n in range(1, 41)]
    assert pages[0]["truncated_by"] == "result_bytes"


def test_the_schema_has_columns_and_indexes(client, numbers):
    [table] = client.data("inspect_schema", connection_id="seed:shop", table="NUMBERS", include_indexes=True)["tables"]
    assert (table["name"], table["kind"]) == ("numbers", "table")
    assert [(column["name"], column["is_primary_key"]) for column in table["columns"]] == [("n", True)]
    indexes = [(index["columns"], index["is_unique"]) for index in table["indexes"]]
    assert indexes == ([] if numbers.engine == "sqlite" else [(["n"], True)])  # there, the key is the rowid


def test_a_write_is_refused_and_an_engine_error_is_marked_untrusted(client, numbers):
    assert "DELETE" in client.error("run_read_query", connection_id="seed:shop", sql="DELETE FROM numbers WHERE n = 1")
    assert numbers.sql("SELECT count(*) FROM numbers") == str(NUMBER_COUNT)
    text = client.error("run_read_query", connection_id="seed:shop", sql="SELECT * FROM nowhere")
    assert "Untrusted" in text and "nowhere" in text


def test_schema_pages_reach_every_table_with_its_keys(new_database, server):
    tables = "".join(f"CREATE TABLE t{n:03} (id INTEGER PRIMARY KEY, up INTEGER REFERENCES t000);" for n in range(150))
    client = Endpoint(server([new_database("sqlite", tables).entry("shop")], "--mcp"))
    seen, offset = [], 0
    while offset is not None:
        result = client.call(
            "inspect_schema", connection_id="shop", limit=100, offset=offset, include_foreign_keys=True
        )
        assert size_of(result) <= CAP
        seen += result["structuredContent"]["tables"]
        offset = result["structuredContent"]["next_offset"]
    assert [table["name"] for table in seen] == [f"t{n:03}" for n in range(150)]
    assert seen[-1]["foreign_keys"] == [{"column": "up", "referenced_table": "t000", "referenced_column": "id"}]


def test_an_engine_that_we_lack_fails_alone_and_says_so(server, mcp_server):
    other = {**entry("ledger", "mssql://reader@127.0.0.1/ledger"), "type": "mssql"}
    client = Endpoint(server([other, entry("shop", mcp_server.folder / "shop.db")], "--mcp"))
    assert client.data("list_connections")["total_connections"] == 2
    assert "mssql" in client.error("run_read_query", connection_id="seed:ledger", sql="SELECT 1")
    assert client.data("run_read_query", connection_id="seed:shop", sql="SELECT 1 AS n")["rows"] == [{"n": 1}]


def test_tools_widens_the_list_and_writes_need_the_flag_the_role_and_two_steps(new_database, server):
    database = new_database("sqlite", "CREATE TABLE t (id INTEGER); INSERT INTO t VALUES (1);")
    connections = [{**database.entry("shop"), "write": True}]
    write = {"connectionId": "shop", "query": "UPDATE t SET id = 2 WHERE id = 1"}
    closed = Endpoint(server(connections, "--mcp", "--tools", "core"))
    assert len(closed.post(closed.message("tools/list")).ok["result"]["tools"]) == 12
    assert "--allow-writes" in closed.error("execute_sql", **write, confirmMutation=True)
    opened = server(connections, "--mcp", "--tools", "core", "--allow-writes")
    Endpoint(opened, token=opened.user).error("execute_sql", **write, confirmMutation=True)
    Endpoint(opened).call("execute_sql", **write)
    assert database.sql("SELECT id FROM t") == "1"
    Endpoint(opened).call("execute_sql", **write, confirmMutation=True)
    assert database.sql("SELECT id FROM t") == "2"


@pytest.mark.parametrize(
    ("tool", "arguments", "trail"),
    [
        ("list_connections", {}, [("decision", None)]),
        ("run_read_query", {"sql": "SELECT 'secret'"}, [("decision", None), ("execution", None)]),
        ("run_read_query", {"sql": "SELECT secret"}, [("decision", None), ("execution", "mcp_execution_failed")]),
        ("run_read_query", {"sql": "DROP TABLE secret"}, [("decision", "mcp_statement_refused")]),
        ("run_read_query", {}, [("decision", "mcp_invalid_arguments")]),
        ("inspect_schema", {"connection_id": "seed:private"}, [("decision", "mcp_connection_not_visible")]),
        ("inspect_schema", {"schema": "absent"}, [("decision", None), ("execution", "mcp_schema_not_found")]),
    ],
)
def test_a_call_leaves_one_trail_without_its_sql(mcp_server, tool, arguments, trail):
    before = len(mcp_server.audit())
    Endpoint(mcp_server).call(tool, **{"connection_id": "seed:shop", **arguments})
    lines = mcp_server.audit()[before:]
    assert [(line["route"], line.get("reason")) for line in lines] == [(f"mcp/{step}", why) for step, why in trail]
    assert {(line["event"], line["action"], line["actor"]) for line in lines} == {("mcp_operation", tool, "admin-1")}
    assert len({line["correlation_id"] for line in lines}) == 1 and "secret" not in str(lines)


def test_without_its_audit_a_call_gives_nothing(server, mcp_server):
    client = Endpoint(server([entry("shop", mcp_server.folder / "shop.db")], "--mcp", "--audit", "/dev/full"))
    assert "nothing was run" in client.error("run_read_query", connection_id="seed:shop", sql="SELECT 1")
    assert "seed:shop" not in client.error("list_connections")
