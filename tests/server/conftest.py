"""What the shared server's tests have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from server_databases import untuned_database
from support.postgres import Database, Postgres
from support.server import Server, entry
from support.sqlite import SqliteFile


@pytest.fixture(scope="session")
def shop_file(sqlite: Callable[[str], SqliteFile]) -> Path:
    return sqlite("CREATE TABLE items (id INTEGER PRIMARY KEY); INSERT INTO items VALUES (1), (2)").path


@pytest.fixture(scope="session")
def untuned(postgres: Postgres) -> Database:
    return untuned_database(postgres)


@pytest.fixture(scope="module")
def shared(tmp_path_factory: pytest.TempPathFactory, shop_file: Path) -> Iterator[Server]:
    """One server for a module's tests, which must leave its connections and its two tokens as they are."""
    with Server(tmp_path_factory.mktemp("shared"), [entry("shop", shop_file)], "--denial-limit", 0) as server:
        yield server
