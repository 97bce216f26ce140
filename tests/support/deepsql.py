"""A stand-in for DeepSQL's backend: serves the samples byte for byte and records what it is sent.

    deepsql.variant("POST", f"/connections/{SHOP}/query", "limited")
    deepsql.reply("GET", "/connections", [...], status=200)    # JSON, bytes or str
    deepsql.handle("GET", "/connections", lambda request: Reply(...))
    deepsql.requests[-1].json

Paths leave out /api and the query string. Anything unknown is a 404.
"""

from __future__ import annotations

import contextlib
import json
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import pytest

SAMPLES = Path(__file__).parents[1] / "data" / "deepsql-samples"
SHOP = "11111111-1111-4111-8111-111111111111"
TOKEN = "dsql_mcp_stand-in-id-0001.stand-in-secret"


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body) if self.body else None


@dataclass
class Reply:
    """Bytes and text are sent as they are; anything else as JSON."""

    body: Any = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)

    def encoded(self) -> bytes:
        if isinstance(self.body, bytes):
            return self.body
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()


Handler = Callable[[Request], Reply]


def sample(name: str) -> bytes:
    return (SAMPLES / name).read_bytes()


def sample_replies() -> dict[tuple[str, str, str | None], Reply]:
    """By method, path and variant; the default has no variant."""
    return {
        (entry["method"], entry["path"].removeprefix("/api"), entry.get("variant")): Reply(
            sample(entry["file"]) if entry["file"] else b"", entry["status"]
        )
        for entry in json.loads(sample("index.json"))
    }


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: DeepSql

    def exchange(self) -> None:
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        arguments = dict(parse_qsl(query, keep_blank_values=True))
        request = Request(self.command, path.removeprefix("/api"), arguments, self.headers, body)
        reply = self.server.answer(request) if path.startswith("/api/") else Reply("<!doctype html><html></html>")
        content = reply.encoded()
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **reply.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = exchange

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_: Any) -> None:
        pass


class DeepSql(ThreadingHTTPServer):
    """Each request has its own thread, so a handler may wait."""

    request_queue_size = 512

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/api/"
        self.env = {"DEEPSQL_API_BASE_URL": self.url, "DEEPSQL_AUTH_TOKEN": TOKEN}
        self.requests: list[Request] = []
        self._samples = sample_replies()
        self._handlers: dict[tuple[str, str], Handler] = {}
        self._arrived = threading.Condition()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle(self, method: str, path: str, handler: Handler) -> None:
        self._handlers[method, path] = handler

    def reply(
        self, method: str, path: str, body: Any, status: int = 200, headers: dict[str, str] | None = None
    ) -> None:
        self.handle(method, path, lambda _: Reply(body, status, headers or {}))

    def variant(self, method: str, path: str, name: str | None) -> None:
        chosen = self._samples[method, path, name]
        self.handle(method, path, lambda _: chosen)

    def reset(self) -> None:
        self._handlers.clear()
        self.requests.clear()

    def wait_for(self, wanted: Callable[[Request], bool], timeout: float = 10) -> Request:
        """The first such request, once it has come."""
        with self._arrived:
            found = self._arrived.wait_for(lambda: next(filter(wanted, self.requests), None), timeout)
        assert found, f"no such request among {[(r.method, r.path) for r in self.requests]}"
        return found

    def answer(self, request: Request) -> Reply:
        with self._arrived:
            self.requests.append(request)
            self._arrived.notify_all()
        if handler := self._handlers.get((request.method, request.path)):
            return handler(request)
        if request.method == "POST" and request.path.endswith("/cancel"):
            return Reply({"success": True, "cancelled": True, "message": "Cancelled."})
        return self._samples.get((request.method, request.path, None)) or Reply(sample("error.framework-404.json"), 404)


@pytest.fixture
def deepsql() -> Iterator[DeepSql]:
    with DeepSql() as backend:
        yield backend
