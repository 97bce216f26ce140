"""Prints, as JSON, what the MCP server and the CLI of the npm package in argv make of our server's replies."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from server_databases import SLOW_QUERY, untuned_database
from support.isolation import keep_to_loopback
from support.postgres import PASSWORD, Postgres
from support.programs import environment
from support.server import Server, entry
from support.shim import Json, Shim

WRITE = "UPDATE customers SET name = 'new' WHERE id = 1"
CALLS = {
    "connections": ("list_connections", {}),
    "me": ("get_current_user", {}),
    "schema": ("get_schema", {}),
    "objects": ("get_database_objects", {}),
    "rows": ("execute_sql", {"query": "SELECT id, total FROM orders ORDER BY id", "limit": 2}),
    "bad sql": ("execute_sql", {"query": "SELECT nothing FROM orders"}),
    "unconfirmed": ("execute_sql", {"query": WRITE}),
    "confirmed": ("execute_sql", {"query": WRITE, "confirmMutation": True}),
    "plan": ("analyze_query_plan", {"query": SLOW_QUERY}),
    "context": ("get_brain_context", {"question": "orders of each customer"}),
    "rules": ("list_business_rules", {}),
    "relationships": ("get_relationships", {}),
    "flaws": ("get_anti_patterns", {}),
    "save note": ("save_brain_note", {"tableName": "orders", "noteText": "Totals include tax."}),
    "notes": ("list_brain_notes", {}),
    "slow": ("analyze_slow_queries", {"thresholdMs": 0, "limit": 1}),
    "advice": ("get_index_recommendations", {}),
    "health": ("get_index_health", {}),
    "test": ("test_connection", {}),
    "lacking": ("get_table_growth", {}),
}
COMMANDS = {
    "whoami": ["whoami"],
    "connections": ["connections", "list"],
    "indexes": ["indexes", "list", "--all", "--connection", "Shop"],
    "query": ["query", "SELECT name FROM customers WHERE id = 1", "--connection", "Shop"],
}


def record(package: Path, server: Server) -> Json:
    with Shim(["node", package / "deepsql-phase1-server.js"], environment(server.folder, server.env)) as client:
        client.initialize()
        tools = {name: client.call(tool, connectionId="shop", **more) for name, (tool, more) in CALLS.items()}
        best = tools["advice"]["structuredContent"]["items"][0]["id"]
        tools["apply"] = client.call("apply_index_recommendation", recommendationId=best, mode="APPLY", confirm=True)
    cli = ["node", package / "bin" / "deepsql.js"]
    backend = ["--url", server.url, "--token", server.admin]
    commands = {
        name: subprocess.check_output([*cli, *words, *backend], env=environment(server.folder), input="", text=True)
        for name, words in COMMANDS.items()
    }
    return {"tools": tools, "commands": commands, "audit": server.audit()}


if __name__ == "__main__":
    keep_to_loopback()
    with Postgres() as cluster, tempfile.TemporaryDirectory() as folder:
        database = untuned_database(cluster)
        login = {"user": "writer", "password": PASSWORD}
        shop = entry("shop", database.url(), name="Shop", rules=["Money is in euros."], write=login)
        with Server(Path(folder), [shop]) as running:
            print(json.dumps(record(Path(sys.argv[1]), running)))
