"""An MCP client of /api/mcp that shows every status and header."""

from __future__ import annotations

import http.client
import itertools
from collections.abc import Mapping
from typing import Any

from support.server import Reply, Server
from support.shim import Json, text_of

MODERN = "2026-07-28"
LEGACY = "2025-11-25"
REVISIONS = ["2025-06-18", LEGACY, MODERN]
META = "io.modelcontextprotocol/"
Headers = Mapping[str, str | None]


class Endpoint:
    """One client window. The token is the admin's unless given."""

    def __init__(self, server: Server, revision: str = MODERN, token: str | None = "") -> None:
        self.server, self.revision, self.token = server, revision, token
        self.session: str | None = None
        self._ids = itertools.count(1)

    def message(self, method: str, params: Json | None = None, **more: object) -> Json:
        """A request, or a notification if the method is one."""
        if method.startswith("notifications/"):
            return {"jsonrpc": "2.0", "method": method, "params": params or {}}
        meta = {f"{META}protocolVersion": self.revision, f"{META}clientCapabilities": {}}
        params = {**({"_meta": meta} if self.revision >= MODERN else {}), **(params or {})}
        return {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params, **more}

    def tool_call(self, tool: str, /, **arguments: object) -> Json:
        return self.message("tools/call", {"name": tool, "arguments": arguments})

    def headers(self, body: Any) -> dict[str, str | None]:
        usual = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": self.revision}
        if self.revision >= MODERN and isinstance(body, dict):
            return {**usual, "Mcp-Method": body.get("method"), "Mcp-Name": body.get("params", {}).get("name")}
        return {**usual, "Mcp-Session-Id": self.session}

    def send(self, body: Any, headers: Headers | None = None, method: str = "POST") -> http.client.HTTPConnection:
        """Sends without waiting. A header that is given as None is left out."""
        sent = {name: value for name, value in {**self.headers(body), **(headers or {})}.items() if value is not None}
        return self.server.send(method, "/mcp", body, self.token, sent)

    def post(self, body: Any, headers: Headers | None = None, method: str = "POST") -> Reply:
        return self.server.receive(self.send(body, headers, method))

    def initialize(self) -> Endpoint:
        params = {"protocolVersion": self.revision, "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}
        self.session = self.post(self.message("initialize", params)).headers["Mcp-Session-Id"]
        return self

    def call(self, tool: str, /, **arguments: object) -> Json:
        """The call's result, whether or not it is a tool error."""
        return self.post(self.tool_call(tool, **arguments)).ok["result"]

    def data(self, tool: str, /, **arguments: object) -> Json:
        """The structured content of a call that must succeed."""
        result = self.call(tool, **arguments)
        assert not result.get("isError"), text_of(result)
        return result["structuredContent"]

    def error(self, tool: str, /, **arguments: object) -> str:
        """The text of a call that must be a tool error."""
        result = self.call(tool, **arguments)
        assert result.get("isError"), text_of(result)
        return text_of(result)
