"""A Streamable HTTP server built on the official SDK, for the relay to talk to."""

from __future__ import annotations

import contextlib
import http.client
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support.deps import node_script
from support.gateways import listening
from support.programs import environment, free_port

TOKEN = "sdk-token"


class SdkServer:
    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/mcp"
        self.env = {"LIBREDB_MCP_URL": self.url, "LIBREDB_MCP_TOKEN": TOKEN}

    def _get(self, path: str) -> Any:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", path)
            return json.load(connection.getresponse())

    def seen(self) -> list[str]:
        """The tool, or else the method, of each message."""
        return [message.get("name") or message["method"] for message in self._get("/seen")]

    def forget(self) -> None:
        """Drops its sessions and what it has seen."""
        self._get("/forget")


@contextlib.contextmanager
def sdk_server(kind: str) -> Iterator[SdkServer]:
    """The kinds are those of sdk_server.mjs."""
    server, script = SdkServer(), node_script(Path(__file__).with_suffix(".mjs"))
    with (
        tempfile.TemporaryDirectory() as home,
        listening(server.port, "node", script, kind, server.port, env=environment(home, server.env)),
    ):
        yield server
