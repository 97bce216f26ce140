"""/api/mcp beside Google's MCP Toolbox, under wrk, on one PostgreSQL.

sqlbridge-server checks a token, filters the SQL, guards the transaction and writes its audit file;
the Toolbox does none of these. Both can reuse the plan of a statement that repeats, so one query differs each time.
Everything runs in a network namespace that has only loopback.
"""

from __future__ import annotations

import json
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.deps import npm_install
from support.isolation import keep_to_loopback
from support.memory import peak_mib
from support.postgres import PASSWORD, Database, Postgres
from support.programs import environment, free_port, is_listening, wait_for
from support.server import Server, entry

CONNECTIONS, ROUNDS, SECONDS = 16, 3, 4
ORDERS = """
CREATE TABLE orders (id int PRIMARY KEY, customer int, status text, total numeric(10, 2), placed date,
                     paid boolean, city text, note text);
INSERT INTO orders SELECT n, n % 997, (ARRAY['new', 'paid', 'sent'])[n % 3 + 1], n % 50000 / 100.0,
    date '2025-01-01' + n % 365, n % 2 = 0, 'City ' || n % 89, 'order-' || n FROM generate_series(1, 100000) n;
ANALYZE orders"""
# Each query, and a value of its last row that every reply must hold. ANY_ID takes each id in turn.
QUERIES = {
    "one row": ("SELECT * FROM orders WHERE id = 4711", "order-4711"),
    "one row, another each time": ("SELECT * FROM orders WHERE id = ANY_ID", "order-"),
    "one row, by a string": ("SELECT * FROM orders WHERE id = '4711'", "order-4711"),
    "80 rows of 8 columns": ("SELECT * FROM orders WHERE id BETWEEN 5001 AND 5080 ORDER BY id", "order-5080"),
}
SCRIPT = """
wrk.method, wrk.body = "POST", [==[{body}]==]
if wrk.body:find("ANY_ID") then
  local requests, sent = {{}}, 0
  function init() for id = 1, 20000 do requests[id] = wrk.format(nil, nil, nil, (wrk.body:gsub("ANY_ID", id))) end end
  function request() sent = sent + 1 return requests[sent % #requests + 1] end
end
function response(status, headers, body)
  if status ~= 200 or not body:find("{expected}", 1, true) then print("wrong reply: " .. body) os.exit(1) end
end"""


def cpu_seconds(pid: int | str) -> float:
    """Of a process and all its children. One that has just ended counts in its parent's."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


@dataclass
class Contender:
    url: str
    pid: int
    tool: str
    arguments: dict[str, str]
    headers: list[str]

    def peak_megabytes(self) -> float:
        return peak_mib(self.pid)

    def load(self, sql: str, expected: str, seconds: int, postmaster: int) -> tuple[float, ...]:
        """Calls a second, and the server's and PostgreSQL's microseconds of CPU for each."""
        params = {"name": self.tool, "arguments": {**self.arguments, "sql": sql}}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        usual = [
            "Content-Type: application/json",
            "Accept: application/json, text/event-stream",
            "MCP-Protocol-Version: 2025-06-18",
        ]
        headers = [word for header in usual + self.headers for word in ("-H", header)]
        with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
            print(SCRIPT.format(body=body, expected=expected), file=script, flush=True)
            before = {pid: cpu_seconds(pid) for pid in (self.pid, postmaster)}
            argv = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", script.name, *headers, self.url]
            done = subprocess.run(argv, capture_output=True, text=True)
        assert done.returncode == 0 and "Socket errors" not in done.stdout, done.stdout + done.stderr
        calls = int(re.search(r"(\d+) requests in", done.stdout)[1])
        rate = float(re.search(r"Requests/sec:\s*(\S+)", done.stdout)[1])
        return rate, *((cpu_seconds(pid) - then) * 1e6 / calls for pid, then in before.items())


@contextmanager
def sqlbridge(folder: Path, database: Database) -> Iterator[Contender]:
    with Server(folder, [entry("shop", database.url())], "--mcp") as server:
        token = f"Authorization: Bearer {server.user}"
        url, arguments = f"{server.url}/api/mcp", {"connection_id": "seed:shop"}
        yield Contender(url, server.process.pid, "run_read_query", arguments, [token])


@contextmanager
def toolbox(program: Path, home: Path, database: Database) -> Iterator[Contender]:
    port = free_port()
    login = {"HOST": "127.0.0.1", "PORT": database.server.port, "DATABASE": database.name, "USER": "reader"}
    env = {f"POSTGRES_{name}": str(value) for name, value in {**login, "PASSWORD": PASSWORD}.items()}
    argv = [program, "--prebuilt", "postgres", "--disable-version-check", "--log-level", "ERROR", "--port", str(port)]
    with subprocess.Popen(argv, env=environment(home, env), cwd=home, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: is_listening(port), "the Toolbox")
            yield Contender(f"http://127.0.0.1:{port}/mcp", process.pid, "execute_sql", {}, [])
        finally:
            process.terminate()


def compare(ours: Contender, peer: Contender, postmaster: int) -> None:
    print(f"| {CONNECTIONS} connections | sqlbridge-server | MCP Toolbox 1.12 | Times better |\n|---|--:|--:|--:|")
    for name, query in QUERIES.items():
        for contender in (ours, peer):
            contender.load(*query, 1, postmaster)
        rounds = [
            (*ours.load(*query, SECONDS, postmaster), *peer.load(*query, SECONDS, postmaster)) for _ in range(ROUNDS)
        ]
        rate, cpu, pg, peer_rate, peer_cpu, peer_pg = map(statistics.median, zip(*rounds, strict=True))
        print(f"| {name}, calls a second | {rate:,.0f} | {peer_rate:,.0f} | {rate / peer_rate:.2f} |")
        print(f"| {name}, server CPU a call | {cpu:,.0f} µs | {peer_cpu:,.0f} µs | {peer_cpu / cpu:.1f} |")
        print(f"| {name}, PostgreSQL CPU a call | {pg:,.0f} µs | {peer_pg:,.0f} µs | {peer_pg / pg:.1f} |")
    memory, peer_memory = ours.peak_megabytes(), peer.peak_megabytes()
    print(f"| peak memory | {memory:.0f} MiB | {peer_memory:.0f} MiB | {peer_memory / memory:.1f} |")


def main() -> None:
    [program] = npm_install("toolbox", "@toolbox-sdk/server@1.12.0").glob("@toolbox-sdk/server-*/bin/toolbox")
    keep_to_loopback()
    with tempfile.TemporaryDirectory() as folder, Postgres("shared_preload_libraries = ''") as postgres:
        database = postgres.new_database(ORDERS)
        with sqlbridge(Path(folder, "ours"), database) as ours, toolbox(program, Path(folder), database) as peer:
            compare(ours, peer, int((postgres.data / "postmaster.pid").read_text().split()[0]))


if __name__ == "__main__":
    main()
