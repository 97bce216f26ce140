"""The stores in tests/data/stores: N.sql is a dump of version N, and N.json what its server said of it.

To record today's version, once, before it is released: PYTHONPATH=tests python3 tests/limits/limits_stores.py
"""

from __future__ import annotations

import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from limits_shop import untuned_shop
from support.postgres import Database, Postgres
from support.programs import DATA
from support.server import Server, entry

STORES = DATA / "stores"
BOUND_TO = ("--url", "https://sql.example.com/api/mcp", "--token-label", "first")
# Stands in a dump for the test database's address, which differs at each run.
DUMPED_ADDRESS = "127.0.0.1:5432/shop"


def address_of(database: Database) -> str:
    return f"127.0.0.1:{database.server.port}/{database.name}"


def contents(server: Server, tokens: list[str]) -> dict[str, Any]:
    """All that the API shows of a store, but for the times that age. The first token is an admin's."""

    def get(path: str, token: str = tokens[0]) -> Any:
        return server.get(path, token=token).json

    return {
        "holders": {token: {key: get("/auth/me", token).get(key) for key in ("username", "role")} for token in tokens},
        "tokens": [{**each, "expiresAt": None, "lastUsedAt": None} for each in get("/auth/mcp-tokens")],
        "notes": get("/brain/notes/shop"),
        "ledger": get("/index-recommendations/shop"),
    }


def fill(server: Server) -> list[str]:
    minted, revoked = (server.post("/auth/mcp-tokens", {"name": name}).ok for name in ("Zoë's laptop", "lost"))
    assert server.request("DELETE", f"/auth/mcp-tokens/{revoked['id']}").ok
    for column, text in [(None, "One row a checkout.\nIt's never deleted."), ("total", "In €, with tax")]:
        note = {"connectionId": "shop", "tableName": "orders", "columnName": column, "noteText": text}
        assert server.post("/brain/notes", note).ok
    _, second, third = server.post("/index-recommendations/generate/shop").ok["recommendations"]
    assert server.request("PUT", f"/index-recommendations/{second['id']}/dismiss").ok
    assert server.request("PUT", f"/index-recommendations/{third['id']}/apply").ok
    return [server.admin, server.user, minted["token"], revoked["token"]]


def record() -> None:
    with Postgres() as cluster, tempfile.TemporaryDirectory() as folder:
        database = untuned_shop(cluster)
        with Server(Path(folder), [entry("shop", database.url())], *BOUND_TO) as server:
            said = contents(server, fill(server))
        with closing(sqlite3.connect(server.data / "sqlbridge.db")) as store:
            [version] = store.execute("PRAGMA user_version").fetchone()
            dump = "\n".join([*store.iterdump(), f"PRAGMA user_version = {version};\n"])
    with (STORES / f"{version}.sql").open("x", encoding="utf-8") as file:
        file.write(dump.replace(address_of(database), DUMPED_ADDRESS))
    (STORES / f"{version}.json").write_text(json.dumps(said, indent=1) + "\n")


if __name__ == "__main__":
    record()
