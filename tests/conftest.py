"""Loads every module of support/ as a plugin, so that its fixtures serve all tests."""

from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

pytest_plugins = [f"support.{path.stem}" for path in sorted(Path(__file__).with_name("support").glob("[!_]*.py"))]
