"""The relay beside mcp-remote, before our own /api/mcp on SQLite and before a server on the official SDK.

A call's time includes the server's, which is the same for both; the CPU time is the relay's alone.
"""

from __future__ import annotations

import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from race.stdio_client import StdioClient
from support.deps import npm_install
from support.isolation import keep_to_loopback
from support.programs import SHIM
from support.sdk_server import TOKEN, sdk_server
from support.server import Server, entry

ROUNDS, WARM_UP, CALLS = 3, 400, 400
CALL = {
    "name": "run_read_query",
    "arguments": {"connection_id": "seed:shop", "sql": "SELECT name AS marker FROM people"},
}


def call_ms(client: StdioClient) -> float:
    request = client.encode("tools/call", CALL)
    start = time.perf_counter()
    client.write(request)
    line = client.read_line()
    elapsed = time.perf_counter() - start
    assert b"marker" in line and b'"isError":true' not in line, line
    return elapsed * 1e3


def measure(argv: list[str], token: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        with StdioClient(argv, {"HOME": home, "LIBREDB_MCP_TOKEN": token}) as client:
            client.initialize()
            assert client.request("tools/list")["result"]["tools"]
            call_ms(client)
            started_ms = (time.perf_counter() - start) * 1e3
            for _ in range(WARM_UP):
                call_ms(client)
            cpu = client.cpu_seconds()
            return {
                "start to first rows, ms": started_ms,
                "a call, ms": statistics.median(call_ms(client) for _ in range(CALLS)),
                "CPU a call, us": (client.cpu_seconds() - cpu) / CALLS * 1e6,
                "peak memory, MB": client.peak_rss_mb(),
            }


def compare(server: str, url: str, token: str, proxy: Path) -> None:
    ours = [str(SHIM), "--url", url]
    peer = ["node", str(proxy), url, "--transport", "http-only", "--header", f"Authorization:Bearer {token}"]
    rounds = [(measure(ours, token), measure(peer, token)) for _ in range(ROUNDS)]
    for figure in rounds[0][0]:
        mine, theirs = (statistics.median(pair[side][figure] for pair in rounds) for side in (0, 1))
        print(f"| {server} | {figure} | {mine:.4g} | {theirs:.4g} | {theirs / mine:.1f}x |", flush=True)


def main() -> None:
    proxy = npm_install("mcp-remote", "mcp-remote@0.18.3") / "mcp-remote/dist/proxy.js"
    keep_to_loopback()
    print("| Server | Figure | sqlbridge | mcp-remote | Ratio |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        with closing(sqlite3.connect(Path(folder, "shop.db"))) as database:
            database.executescript("CREATE TABLE people (name); INSERT INTO people VALUES" + ",".join(["('Zoë')"] * 10))
        with Server(Path(folder, "server"), [entry("shop", Path(folder, "shop.db"))], "--mcp") as ours:
            compare("sqlbridge-server", f"{ours.url}/api/mcp", ours.user, proxy)
    with sdk_server("both") as official:
        compare("official SDK", official.url, TOKEN, proxy)


if __name__ == "__main__":
    main()
