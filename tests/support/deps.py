"""Programs and packages that tests/run.sh keeps outside the source: Node clients, DuckDB, MySQL."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path
from typing import NoReturn

import pytest

from support.programs import ROOT

DEPS = Path(os.environ.get("SQLBRIDGE_DEPS", ROOT / ".deps"))
CONDA = DEPS / "conda"
NODE_MODULES = DEPS / "node_modules"


def missing(what: str) -> NoReturn:
    """Skips the test, visibly. CI skips nothing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not available")


def node_script(source: Path) -> Path:
    """A copy of an ES module in a place from which it finds the packages of tests/package.json."""
    if not NODE_MODULES.is_dir():
        missing("tests/package.json")
    copy = DEPS / "scripts" / source.name
    copy.parent.mkdir(exist_ok=True)
    return Path(shutil.copy(source, copy))


def npm_install(name: str, *packages: str) -> Path:
    """Installs a benchmark's peer once, and gives its node_modules."""
    folder = DEPS / "peers" / name
    if not (folder / "package-lock.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            ["npm", "install", "--no-audit", "--no-fund", "--silent", "--prefix", folder, *packages], check=True
        )
    return folder / "node_modules"
