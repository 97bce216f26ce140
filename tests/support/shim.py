"""An MCP client on the shim's stdin and stdout."""

from __future__ import annotations

import contextlib
import json
import os
import select
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pytest

from support.programs import SHIM, environment

Json = dict[str, Any]

# What every request of revision 2026-07-28 carries in its params.
MODERN = {
    "_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
}


def rpc(request_id: object, method: str, **params: object) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}


def unframe(data: bytes) -> list[Json]:
    """The messages of a stream that holds Content-Length frames and nothing else."""
    messages = []
    while data:
        head, _, rest = data.partition(b"\r\n\r\n")
        length = int(head.removeprefix(b"Content-Length: "))
        assert len(rest) >= length
        messages.append(json.loads(rest[:length]))
        data = rest[length:]
    return messages


def text_of(result: Json) -> str:
    return "\n".join(block["text"] for block in result["content"])


class Shim:
    """One stdio MCP server, spoken to a line at a time. A context manager."""

    def __init__(self, argv: Sequence[object], env: Mapping[str, str]) -> None:
        self._stderr = tempfile.TemporaryFile("a+b")
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [str(word) for word in argv], stdin=pipe, stdout=pipe, stderr=self._stderr, bufsize=0, env=env
        )
        self.unclaimed: list[Json] = []  # messages read while waiting for another
        self._buffer = bytearray()
        self._last_id = 0

    def __enter__(self) -> Shim:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.stdin.close()
        self.process.stdout.close()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
            self._stderr.close()

    @property
    def stderr(self) -> str:
        self._stderr.seek(0)
        return self._stderr.read().decode()

    def write(self, data: bytes) -> None:
        view = memoryview(data)
        while view:
            view = view[self.process.stdin.write(view) :]

    def read_line(self, timeout: float = 30) -> bytes:
        deadline, searched = time.monotonic() + timeout, 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            if not select.select([self.process.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
                raise TimeoutError(f"no reply in {timeout} s; stderr: {self.stderr}")
            chunk = os.read(self.process.stdout.fileno(), 1 << 18)
            if not chunk:
                raise EOFError(f"the server closed its output; stderr: {self.stderr}")
            self._buffer += chunk
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return line

    def notify(self, method: str, params: Json | None = None, **more: object) -> None:
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params or {}, **more}).encode() + b"\n")

    def send(self, method: str, params: Json | None = None) -> int:
        """Sends a request without waiting, and gives its id."""
        self._last_id += 1
        self.notify(method, params, id=self._last_id)
        return self._last_id

    def receive(self, request_id: object, timeout: float = 30) -> Json:
        for message in self.unclaimed:
            if message.get("id") == request_id:
                self.unclaimed.remove(message)
                return message
        while (message := json.loads(self.read_line(timeout).decode())).get("id") != request_id:
            self.unclaimed.append(message)
        return message

    def request(self, method: str, params: Json | None = None, timeout: float = 30) -> Json:
        return self.receive(self.send(method, params), timeout)

    def initialize(self, revision: str = "2025-11-25") -> Json:
        client = {"name": "tests", "version": "1"}
        reply = self.request("initialize", {"protocolVersion": revision, "capabilities": {}, "clientInfo": client})
        self.notify("notifications/initialized")
        return reply

    def start_call(self, tool: str, /, **arguments: object) -> int:
        return self.send("tools/call", {"name": tool, "arguments": arguments})

    def cancel(self, request_id: object) -> None:
        self.notify("notifications/cancelled", {"requestId": request_id})

    def rest(self) -> list[Json]:
        """Ends the input, and gives every message that was not yet claimed."""
        self.process.stdin.close()
        with contextlib.suppress(EOFError):
            while True:
                self.unclaimed.append(json.loads(self.read_line()))
        return self.unclaimed

    def call(self, tool: str, /, **arguments: object) -> Json:
        """The call's result, whether or not it is a tool error."""
        reply = self.receive(self.start_call(tool, **arguments), timeout=120)
        assert "result" in reply, reply
        return reply["result"]

    def text(self, tool: str, /, **arguments: object) -> str:
        """The text of a call that must succeed."""
        result = self.call(tool, **arguments)
        assert not result.get("isError"), text_of(result)
        return text_of(result)

    def error(self, tool: str, /, **arguments: object) -> str:
        """The text of a call that must be a tool error."""
        result = self.call(tool, **arguments)
        assert result.get("isError"), text_of(result)
        return text_of(result)


@pytest.fixture
def shim(home: Path) -> Iterator[Callable[..., Shim]]:
    """Starts `sqlbridge ARGS`, initialised unless `revision` is None, and ends it after the test."""
    with contextlib.ExitStack() as started:

        def start(*args: object, env: Mapping[str, str] | None = None, revision: str | None = "2025-11-25") -> Shim:
            client = started.enter_context(Shim([SHIM, *args], environment(home, env)))
            if revision:
                client.initialize(revision)
            return client

        yield start


@pytest.fixture
def piped(sqlbridge: Callable[..., Any]) -> Callable[..., list[Any]]:
    """Pipes lines or messages through `sqlbridge ARGS`, which must succeed, and gives what it wrote."""

    def run(messages: Sequence[object], *args: object, env: Mapping[str, str] | None = None) -> list[Any]:
        lines = [each if isinstance(each, bytes) else json.dumps(each).encode() for each in messages]
        done = sqlbridge(*args, env=env, input=b"\n".join(lines) + b"\n", encoding=None)
        assert done.returncode == 0, done.stderr
        return [json.loads(line.decode()) for line in done.stdout.splitlines()]

    return run
