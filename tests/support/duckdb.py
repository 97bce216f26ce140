"""DuckDB files, written through the same library that the server's worker loads."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from support.deps import CONDA, missing
from support.programs import wait_for

VARIABLE = "SQLBRIDGE_DUCKDB_LIBRARY"
Result = ctypes.c_uint64 * 6


@cache
def library() -> ctypes.CDLL:
    """Also tells the programs that are started from now on where it is."""
    path = os.environ.get(VARIABLE, CONDA / "lib" / f"libduckdb.{'dylib' if sys.platform == 'darwin' else 'so'}")
    if not Path(path).exists():
        missing("DuckDB's library")
    os.environ[VARIABLE] = str(path)
    loaded = ctypes.CDLL(str(path))
    loaded.duckdb_result_error.restype = ctypes.c_char_p
    loaded.duckdb_value_varchar.restype = ctypes.c_char_p
    return loaded


def run(connection: ctypes.c_void_p, script: str) -> str:
    duck, result = library(), Result()
    try:
        assert duck.duckdb_query(connection, script.encode(), result) == 0, duck.duckdb_result_error(result).decode()
        columns = [ctypes.c_uint64(column) for column in range(duck.duckdb_column_count(result))]
        return "\n".join(
            "|".join((duck.duckdb_value_varchar(result, at, ctypes.c_uint64(row)) or b"").decode() for at in columns)
            for row in range(duck.duckdb_row_count(result))
        )
    finally:
        duck.duckdb_destroy_result(result)


class Locked(Exception):
    """Another process holds the file."""


@dataclass(frozen=True)
class DuckDbFile:
    path: Path

    @contextmanager
    def owner(self) -> Iterator[Callable[[str], str]]:
        """Holds the file open for writing, as the program that owns it would."""
        duck, database, connection, why = library(), ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_char_p()
        if duck.duckdb_open_ext(bytes(self.path), ctypes.byref(database), None, ctypes.byref(why)):
            raise (Locked if b"lock" in why.value else OSError)(why.value.decode())
        duck.duckdb_connect(database, ctypes.byref(connection))
        try:
            yield lambda script: run(connection, script)
        finally:
            duck.duckdb_disconnect(ctypes.byref(connection))
            duck.duckdb_close(ctypes.byref(database))

    def is_free(self) -> bool:
        try:
            with self.owner():
                return True
        except Locked:
            return False

    def sql(self, script: str) -> str:
        """Runs a script once no reader holds the file, and gives its rows as lines of cells joined by |."""
        wait_for(self.is_free, "the file's lock")
        with self.owner() as execute:
            return execute(script)

    def url(self) -> str:
        return str(self.path)


@pytest.fixture(scope="session")
def duckdb(tmp_path_factory: pytest.TempPathFactory) -> Callable[[str], DuckDbFile]:
    """Makes a file, in a folder of its own, from a script."""
    library()

    def make(script: str) -> DuckDbFile:
        file = DuckDbFile(tmp_path_factory.mktemp("duckdb") / "shop.duckdb")
        file.sql(script)
        return file

    return make
