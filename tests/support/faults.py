"""Backends that misbehave: a scripted socket, and a query that waits to be let go."""

from __future__ import annotations

import contextlib
import socket
import socketserver
import struct
import threading
from collections.abc import Callable, Iterator

import pytest

from support.deepsql import SHOP, DeepSql, Reply, Request, sample

QUERY_PATH = f"/connections/{SHOP}/query"

Step = bytes | Callable[[socket.socket], object]


def http(status: int, body: bytes = b"", *headers: str, length: int | None = None) -> bytes:
    lines = [f"HTTP/1.1 {status} X", f"Content-Length: {len(body) if length is None else length}", *headers]
    return "\r\n".join(lines).encode() + b"\r\n\r\n" + body


ROWS = http(200, sample("query.json"))


def reset(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def stall(start: bytes = b"") -> Step:
    """Sends `start`, then nothing until the client leaves."""
    return lambda connection: (connection.sendall(start), connection.recv(1))


def hang_up(start: bytes = b"") -> Step:
    return lambda connection: connection.sendall(start)


class _Connection(socketserver.StreamRequestHandler):
    server: Wire
    disable_nagle_algorithm = True

    def read_request(self) -> bytes:
        request, length = b"", 0
        while (line := self.rfile.readline()).strip():
            request += line
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        return request and request + b"\r\n" + self.rfile.read(length)

    def handle(self) -> None:
        self.server.connections += 1
        with contextlib.suppress(OSError):
            while request := self.read_request():
                step = self.server.step_for(request)
                if callable(step):
                    step(self.connection)
                    return
                self.connection.sendall(step)


class Wire(socketserver.ThreadingTCPServer):
    """Answers each request with the next of `script`, then with rows. Bytes are sent and the connection kept;
    a function is given the socket, which then closes. DeepSQL's look-ups and cancels are outside the script."""

    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 128

    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Connection)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.url = f"http://{self.address}"
        self.script: list[Step] = []
        self.requests: list[bytes] = []
        self.cancels: list[bytes] = []
        self.connections = 0
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def step_for(self, request: bytes) -> Step:
        target = request.split()[1]
        if target.endswith(b"/cancel"):
            self.cancels.append(request)
            return http(200, b"{}")
        if target == b"/api/connections":
            return http(200, sample("connections.json"))
        self.requests.append(request)
        return self.script.pop(0) if self.script else ROWS


@pytest.fixture
def wire() -> Iterator[Wire]:
    with Wire() as backend:
        yield backend


@pytest.fixture
def held(deepsql: DeepSql) -> Iterator[threading.Event]:
    """The stand-in answers a query that says `slow` only once this is set."""
    released = threading.Event()

    def answer(request: Request) -> Reply:
        if is_slow(request):
            released.wait(60)
        return Reply(sample("query.json"))

    deepsql.handle("POST", QUERY_PATH, answer)
    yield released
    released.set()


SLOW = {"connectionId": SHOP, "query": "SELECT 'slow'"}
QUICK = {"connectionId": SHOP, "query": "SELECT 1"}


def is_slow(request: Request) -> bool:
    return b"slow" in request.body


def is_cancel(request: Request) -> bool:
    return request.path.endswith("/cancel")
