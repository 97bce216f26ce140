"""Where the built programs are, and how tests run them."""

from __future__ import annotations

import contextlib
import itertools
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
BUILD = Path(os.environ.get("SQLBRIDGE_BUILD", ROOT / "build")).resolve()
SHIM = BUILD / "sqlbridge"
SERVER = BUILD / "sqlbridge-server"

# What the programs inherit. Sanitizer reports go to files, so none is lost with a child's stderr.
INHERITED = ("PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS", "SQLBRIDGE_DUCKDB_LIBRARY")

T = TypeVar("T")


def environment(home: Path | str, extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """A nearly empty environment, as MCP clients give, with nothing of the developer's own."""
    return {**{name: os.environ[name] for name in INHERITED if name in os.environ}, "HOME": str(home), **(extra or {})}


# Each parallel worker has its own ports, below those that the system hands out, so nothing takes one meanwhile.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_PORTS = itertools.count(10_000 + _WORKER % 10 * 2_000)


def free_port() -> int:
    while True:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", next(_PORTS))) as probe:
            return probe.getsockname()[1]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition: Callable[[], T], what: str = "the condition", timeout: float = 20) -> T:
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(0.01)
    return result


@pytest.fixture(scope="session")
def sanitizer_logs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("sanitizers")
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
        os.environ[name] = f"log_path={folder}/report:print_stacktrace=1:{os.environ.get(name, '')}"
    return folder


def fail_on_reports(folder: Path) -> None:
    reports = list(folder.iterdir())
    text = "\n".join(report.read_text(errors="replace") for report in reports)
    for report in reports:
        report.unlink()
    if text.strip():
        pytest.fail(text, pytrace=False)


@pytest.fixture(scope="session", autouse=True)
def no_sanitizer_report_at_the_end(sanitizer_logs: Path) -> Iterator[None]:
    yield
    fail_on_reports(sanitizer_logs)


@pytest.fixture(autouse=True)
def no_sanitizer_report(sanitizer_logs: Path) -> Iterator[None]:
    yield
    fail_on_reports(sanitizer_logs)


@pytest.fixture
def home(tmp_path: Path) -> Path:
    path = tmp_path / "home"
    path.mkdir(exist_ok=True)
    return path


@pytest.fixture
def sqlbridge(home: Path) -> Callable[..., subprocess.CompletedProcess[str]]:
    """Runs `sqlbridge ARGS` to its end. Other keywords go to subprocess.run."""

    def run(*args: object, env: Mapping[str, str] | None = None, **options: Any) -> subprocess.CompletedProcess[str]:
        options = {"timeout": 60, "encoding": "utf-8", **({} if "stdin" in options else {"input": ""}), **options}
        return subprocess.run([SHIM, *map(str, args)], env=environment(home, env), capture_output=True, **options)

    return run


@pytest.fixture(scope="session")
def outside_data() -> Path:
    """The folder of public data that the project may read but not hold."""
    if "SQLBRIDGE_OUTSIDE_DATA" not in os.environ:
        pytest.skip("SQLBRIDGE_OUTSIDE_DATA is not set")
    return Path(os.environ["SQLBRIDGE_OUTSIDE_DATA"])
