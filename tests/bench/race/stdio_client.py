"""A small MCP client over a child process's stdin and stdout, cheap enough to time with."""

from __future__ import annotations

import json
import os
import select
import subprocess
import time
from typing import Any

Json = dict[str, Any]


class StdioClient:
    def __init__(self, argv: list[str], env: dict[str, str], stderr: Any = subprocess.DEVNULL) -> None:
        self.process = subprocess.Popen(
            argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            bufsize=0,
            env={"PATH": os.environ["PATH"], **env},
        )
        self._buffer = bytearray()
        self._last_id = 0

    def __enter__(self) -> StdioClient:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.stdin.close()
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def encode(self, method: str, params: Json | None = None) -> bytes:
        self._last_id += 1
        message = {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params or {}}
        return json.dumps(message).encode() + b"\n"

    def write(self, data: bytes) -> None:
        view = memoryview(data)
        while view:
            view = view[self.process.stdin.write(view) :]

    def notify(self, method: str, params: Json | None = None) -> None:
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params or {}}).encode() + b"\n")

    def read_line(self, timeout: float = 30) -> bytes:
        deadline, searched = time.monotonic() + timeout, 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            if not select.select([self.process.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
                raise TimeoutError(f"no reply in {timeout} s")
            chunk = os.read(self.process.stdout.fileno(), 1 << 18)
            if not chunk:
                raise EOFError("the server closed its output")
            self._buffer += chunk
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return line

    def request(self, method: str, params: Json | None = None, timeout: float = 30) -> Json:
        self.write(self.encode(method, params))
        while (reply := json.loads(self.read_line(timeout))).get("id") != self._last_id:
            pass
        return reply

    def initialize(self, revision: str = "2025-06-18") -> Json:
        client = {"name": "race", "version": "1"}
        reply = self.request("initialize", {"protocolVersion": revision, "capabilities": {}, "clientInfo": client})
        self.notify("notifications/initialized")
        return reply

    def call(self, tool: str, arguments: Json, timeout: float = 30) -> Json:
        return self.request("tools/call", {"name": tool, "arguments": arguments}, timeout)

    def cpu_seconds(self) -> float:
        tasks = f"/proc/{self.process.pid}/task"
        total = 0
        for task in os.listdir(tasks):
            with open(f"{tasks}/{task}/schedstat") as stat:
                total += int(stat.read().split()[0])
        return total / 1e9

    def peak_rss_mb(self) -> float:
        with open(f"/proc/{self.process.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024
