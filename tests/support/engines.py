"""Every engine behind one face, for the tests that all of them must pass."""

from __future__ import annotations

import fcntl
import os
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

ENGINES = ["postgres", "sqlite", "mariadb", "mysql", "duckdb"]
FILE_ENGINES = ["sqlite", "duckdb"]
NUMBER_COUNT = 1000


def numbers_script() -> str:
    """Makes `numbers (n)`, which holds 1 to NUMBER_COUNT, on any engine."""
    values = ",".join(f"({n})" for n in range(1, NUMBER_COUNT + 1))
    return f"CREATE TABLE numbers (n INTEGER PRIMARY KEY); INSERT INTO numbers VALUES {values};"


# Hours of work, and a billion rows, over `numbers`.
ENDLESS = "SELECT max(a.n + b.n + c.n + d.n) AS endless FROM numbers a, numbers b, numbers c, numbers d"
FLOOD = "SELECT a.n + b.n + c.n AS flood FROM numbers a, numbers b, numbers c"


def is_locked(path: Path) -> bool:
    """Whether another process holds any lock on the file. Asking takes none."""
    layout = "hhqqi"
    with path.open("rb") as file:
        answer = fcntl.fcntl(file, fcntl.F_GETLK, struct.pack(layout, fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0))
    return struct.unpack(layout, answer)[0] != fcntl.F_UNLCK


@dataclass(frozen=True)
class EngineDatabase:
    """A database on `engine`. `sql` runs as its owner, and `url` is for a login that may write."""

    engine: str
    native: Any

    @property
    def is_file(self) -> bool:
        return self.engine in FILE_ENGINES

    @property
    def url(self) -> str:
        return self.native.url() if self.is_file else self.native.url("writer")

    def entry(self, id: str | None = None) -> dict[str, Any]:
        """For a connection file."""
        where = {"database" if self.is_file else "connectionString": self.url}
        return {"id": id or self.engine, "name": self.engine, "type": self.engine, **where, "roles": ["*"], "mcp": True}

    def sql(self, script: str) -> str:
        return self.native.sql(script) if self.is_file else self.native.sql(script, user="writer")

    def is_running(self, word: str) -> bool:
        """Whether a statement with this word runs. A file shows only that some statement holds its lock."""
        return is_locked(self.native.path) if self.is_file else self.native.running(word) > 0


@pytest.fixture(scope="session")
def new_database(request: pytest.FixtureRequest) -> Callable[[str, str], EngineDatabase]:
    """Makes a database on an engine, from a script."""

    # Asked twice for a fixture that skipped or failed, pytest would report a dependency cycle.
    absent: dict[str, BaseException] = {}

    def make(engine: str, script: str) -> EngineDatabase:
        if engine in absent:
            raise absent[engine]
        try:
            maker = request.getfixturevalue(engine)
        except (pytest.skip.Exception, pytest.fail.Exception) as reason:
            absent[engine] = reason
            raise
        return EngineDatabase(engine, maker(script) if engine in FILE_ENGINES else maker.new_database(script))

    return make


@pytest.fixture(params=ENGINES, scope="session")
def engine(request: pytest.FixtureRequest) -> str:
    """Runs the test on each engine."""
    return request.param


@pytest.fixture(scope="session")
def numbers(engine: str, new_database: Callable[[str, str], EngineDatabase]) -> EngineDatabase:
    """A database with `numbers`, which no test changes."""
    return new_database(engine, numbers_script())
