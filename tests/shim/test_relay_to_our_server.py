"""The relay before sqlbridge-server's own /api/mcp, on PostgreSQL."""

import pytest
from support.programs import wait_for
from support.server import entry
from support.shim import MODERN


@pytest.mark.parametrize("revision, meta", [("2025-06-18", {}), (None, MODERN)])
def test_rows_and_cancellation(shim, server, postgres, revision, meta):
    database = postgres.new_database()
    remote = server([entry("shop", database.url())], "--mcp")
    client = shim("--url", f"{remote.url}/api/mcp", env={"LIBREDB_MCP_TOKEN": remote.user}, revision=revision)

    def start(sql):
        arguments = {"connection_id": "seed:shop", "sql": sql, "timeout_ms": 30000}
        return client.send("tools/call", {"name": "run_read_query", "arguments": arguments, **meta})

    assert len(client.request("tools/list", meta)["result"]["tools"]) == 3
    slow = start("SELECT pg_sleep(30)")
    wait_for(lambda: database.running("pg_sleep"), "the statement to start")
    # Only the connection's engine shows that this is one statement.
    answer = client.receive(start("SELECT 9007199254740993::int8 AS n, $$; DELETE$$ AS t"))["result"]
    assert "9007199254740993" in str(answer["structuredContent"]["rows"])
    client.cancel(slow)
    wait_for(lambda: not database.running("pg_sleep"), "the statement to stop", 10)
    assert client.rest() == []
