"""Runs SQL through a driver with no filter in the way, by the program in db/probe.c."""

from __future__ import annotations

import json
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from support.programs import BUILD, environment


@dataclass
class Outcome:
    columns: list[str]
    types: list[str]
    rows: list[list[Any]]
    affected: int
    code: str | None = None  # of a failure: sql, denied, unavailable, timeout, cancelled and so on
    error: str = ""
    hint: str = ""
    sqlstate: str = ""
    position: int = 0


class Probe:
    """One source, whose statements run in turn and so share a pooled connection."""

    def __init__(self, home: Path, url_or_file: object, env: Mapping[str, str] | None = None) -> None:
        argv = [BUILD / "sqlbridge-probe", str(url_or_file)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(argv, env=environment(home, env), cwd=home, encoding="utf-8", **pipes)

    def send(self, sql: str, write: bool = False, timeout_ms: int | None = None, max_rows: int | None = None) -> None:
        request = {"sql": sql, "write": write, "timeoutMs": timeout_ms, "maxRows": max_rows}
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def cancel(self) -> None:
        self.process.send_signal(signal.SIGUSR1)

    def receive(self) -> Outcome:
        return Outcome(**json.loads(self.process.stdout.readline()))

    def run(self, sql: str, **options: Any) -> Outcome:
        self.send(sql, **options)
        return self.receive()

    def rows(self, sql: str, **options: Any) -> list[list[Any]]:
        """The rows of a statement that must succeed."""
        outcome = self.run(sql, **options)
        assert outcome.code is None, outcome.error
        return outcome.rows

    def stop(self) -> None:
        self.process.communicate(timeout=60)

    def __enter__(self) -> Probe:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


@pytest.fixture
def probe(home: Path) -> Iterator[Callable[..., Probe]]:
    """Starts probes: `probe(database.url()).run("COMMIT; DELETE FROM orders")`."""
    started: list[Probe] = []

    def start(*args: Any, **options: Any) -> Probe:
        started.append(Probe(home, *args, **options))
        return started[-1]

    yield start
    for each in started:
        each.stop()
