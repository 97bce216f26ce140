"""The tests' MCP client, with what timing needs. Linux only."""

from __future__ import annotations

import json
import os
from pathlib import Path

from support.shim import Json, Shim, rpc


class StdioClient(Shim):
    def __init__(self, argv: list[str], env: dict[str, str]) -> None:
        super().__init__(argv, {"PATH": os.environ["PATH"], **env})

    def encode(self, method: str, params: Json) -> bytes:
        """A request made ahead of the clock."""
        self._last_id += 1
        return json.dumps(rpc(self._last_id, method, **params)).encode() + b"\n"

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9

    def peak_rss_mb(self) -> float:
        with open(f"/proc/{self.process.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024
