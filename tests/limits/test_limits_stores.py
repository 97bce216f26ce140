"""A released store opens whole in today's server. One that it cannot use is refused, and left as it is."""

from __future__ import annotations

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest
from limits_shop import SHOP
from limits_stores import BOUND_TO, DUMPED_ADDRESS, STORES, address_of, contents
from support.programs import free_port
from support.server import entry
from support.sqlite import SqliteFile
from support.tuning import load

PAGE = 4096
DUMPS = sorted(STORES.glob("*.sql"))


def like(today: Any, recorded: Any) -> Any:
    """`today` without the members that have been added since."""
    if isinstance(recorded, dict):
        return {key: like(today[key], value) for key, value in recorded.items()}
    if isinstance(recorded, list):
        return [like(*pair) for pair in zip(today, recorded, strict=True)]
    return today


def test_todays_version_is_recorded(server):
    version = SqliteFile(server().data / "sqlbridge.db").sql("PRAGMA user_version")
    assert STORES / f"{version}.sql" in DUMPS


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.name)
def test_a_released_store_opens_whole(server, postgres, dump):
    database = load(postgres, SHOP, hypopg=False)
    served = server([entry("shop", database.url())])
    served.stop()
    store = SqliteFile(served.data / "sqlbridge.db")
    store.path.unlink()
    store.script(dump.read_text(encoding="utf-8").replace(DUMPED_ADDRESS, address_of(database)))
    store.sql(f"UPDATE tokens SET expires_ms = expires_ms - created_ms + {time.time_ns() // 1_000_000}")
    served.start(*BOUND_TO)
    recorded = json.loads(dump.with_suffix(".json").read_text())
    tokens = list(recorded["holders"])
    assert like(contents(served, tokens), recorded) == recorded
    note = {"connectionId": "shop", "tableName": "orders", "noteText": "New"}
    assert served.post("/brain/notes", note, token=tokens[0]).ok["id"] not in [each["id"] for each in recorded["notes"]]


def later(path: Path) -> None:
    SqliteFile(path).script("PRAGMA user_version = 1000")


def later_and_killed(path: Path) -> None:
    """Its version is only in the log."""
    copy = shutil.copytree(path.parent, path.parent.with_name("copy"))
    with closing(sqlite3.connect(copy / path.name)) as store:
        store.execute("PRAGMA user_version = 1000")
        shutil.copytree(copy, path.parent, dirs_exist_ok=True)


def other_content(path: Path) -> None:
    path.write_text("connections: []\n" * 100)


def cut_short(path: Path) -> None:
    path.write_bytes(path.read_bytes()[: 3 * PAGE + 100])


def notes_overwritten(path: Path) -> None:
    page = int(SqliteFile(path).sql("SELECT rootpage FROM sqlite_schema WHERE name = 'notes'"))
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(bytes(PAGE))


def kept_bytes(folder: Path) -> dict[str, bytes]:
    """SQLite's -shm file and an empty log hold no data."""
    files = [file for file in folder.glob("sqlbridge.db*") if file.stat().st_size and not file.name.endswith("-shm")]
    return {file.name: file.read_bytes() for file in files}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (later, "has version 1000"),
        (later_and_killed, "has version 1000"),
        (other_content, "is damaged: restore a backup"),
        (cut_short, "is damaged: restore a backup"),
        (notes_overwritten, "is damaged: restore a backup"),
    ],
)
def test_a_store_that_cannot_be_used_is_refused_and_left(server, shim, home, spoil, message):
    served = server()
    served.stop()
    path = served.data / "sqlbridge.db"
    spoil(path)
    before = kept_bytes(served.data)
    serve = ["serve", "--demo", "--listen", f"127.0.0.1:{free_port()}"]
    for command in (serve, ["token", "create", "--user", "ana"]):
        done = served.command(*command)
        assert (done.returncode, done.stdout) == (1, "") and f"{path} {message}" in done.stderr

    (home / "sqlbridge").symlink_to(served.data)
    with shim("--demo", "--tools", "all", env={"XDG_STATE_HOME": str(home)}) as local:
        assert message in local.error("save_brain_note", tableName="orders", noteText="Lost?")
        assert local.text("execute_sql", query="SELECT 1") and local.text("get_brain_context", question="orders")
    assert kept_bytes(served.data) == before
