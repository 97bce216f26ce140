"""SQLite files, written as the program that owns them would."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

ENDLESS_QUERY = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


@dataclass(frozen=True)
class SqliteFile:
    path: Path

    def script(self, script: str) -> None:
        with closing(sqlite3.connect(self.path)) as database:
            database.executescript(script)

    def sql(self, statement: str) -> str:
        """Runs one statement, and gives its rows as lines of cells joined by |."""
        with closing(sqlite3.connect(self.path, isolation_level=None)) as database:
            return "\n".join("|".join(map(str, row)) for row in database.execute(statement))

    def is_locked(self) -> bool:
        """Whether some statement is reading it."""
        with closing(sqlite3.connect(self.path, timeout=0, isolation_level=None)) as database:
            try:
                database.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                return True
        return False

    def url(self) -> str:
        return str(self.path)


@pytest.fixture(scope="session")
def sqlite(tmp_path_factory: pytest.TempPathFactory) -> Callable[[str], SqliteFile]:
    """Makes a file, in a folder of its own, from a script."""

    def make(script: str) -> SqliteFile:
        file = SqliteFile(tmp_path_factory.mktemp("sqlite") / "shop.db")
        file.script(script)
        return file

    return make
