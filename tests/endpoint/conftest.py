from collections.abc import Iterator

import pytest
from support.engines import numbers_script
from support.server import Server, entry
from support.sqlite import SqliteFile


@pytest.fixture(scope="session")
def mcp_server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    """A server with MCP on, for the tests that change nothing about it. `shop` holds `numbers`."""
    folder = tmp_path_factory.mktemp("endpoint")
    file = SqliteFile(folder / "shop.db")
    file.script(numbers_script())
    connections = [
        entry("shop", file.path, environment="production"),
        entry("admins", file.path, roles=["admin"]),
        entry("private", file.path, mcp=False),
    ]
    with Server(folder, connections, "--mcp", env={"ALLOWED_ORIGINS": "https://app.example.com"}) as server:
        yield server
