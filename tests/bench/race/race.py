"""Times stdio shims side by side against one fixed-answer backend (nginx on loopback).

Every timed reply is checked for the backend's data.
"""

from __future__ import annotations

import contextlib
import json
import random
import statistics
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from race.stdio_client import StdioClient
from support.gateways import nginx
from support.programs import free_port
from support.shim import Json

WORDS = "amber brook cedar delta ember fjord grove heath inlet jetty Zoë knoll larch marsh 東京 north".split()
QUERY = "SELECT o.id, o.status, c.name FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.total > 10"
HIGHER_IS_BETTER = {"calls/s, 64 in flight"}

SITE = """default_type application/json; keepalive_requests 10000000; open_file_cache max=16;
server {{ listen 127.0.0.1:{port}; root {root}; error_page 405 =200 $uri;
          location = /api/connections {{ alias {root}/connections; }} }}"""


def query_payload(rng: random.Random, count: int, marker: str) -> Json:
    rows = [
        [
            i,
            marker if i == 0 else " ".join(rng.sample(WORDS, 2)),
            f"user{rng.randrange(10**6)}@example.com",
            rng.choice(["paid", "shipped", "refunded"]),
            round(rng.uniform(1, 999), 2),
            rng.random() < 0.5,
            f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}T10:{rng.randrange(60):02}:00.000+00:00",
            rng.choice([None, 'left at "door"\nring twice']),
        ]
        for i in range(count)
    ]
    columns = ["id", "name", "email", "status", "total", "gift", "created_at", "note"]
    result = {
        "columns": columns,
        "rows": rows,
        "rowCount": count,
        "totalRowCount": count,
        "isLimited": False,
        "executionTimeMs": 3,
        "query": QUERY,
        "sessionPid": "4242",
    }
    return {"success": True, "result": result}


def schema_payload(rng: random.Random, count: int, marker: str) -> Json:
    def column(position: int) -> Json:
        return {
            "name": f"{rng.choice(WORDS)}_{position}",
            "dataType": rng.choice(["bigint", "text", "numeric"]),
            "maxLength": None,
            "nullable": position > 1,
            "primaryKey": position == 1,
            "defaultValue": None,
            "ordinalPosition": position,
        }

    tables = [
        {
            "name": marker if i == 0 else f"t{i:05}_{rng.choice(WORDS)}",
            "schema": "public",
            "type": "table",
            "rowCount": rng.randrange(10**7),
            "sizeBytes": rng.randrange(10**9),
            "columns": [column(p) for p in range(1, rng.randint(8, 28))],
            "indexes": [],
        }
        for i in range(count)
    ]
    schema = {
        "databaseName": "shop",
        "dbType": "postgres",
        "tables": tables,
        "relationships": [],
        "totalTables": count,
        "totalViews": 0,
        "totalSizeBytes": 10**11,
    }
    return {"success": True, "schema": schema}


class Workload:
    """The backend's answers for one seed, and the tool call that fetches each."""

    def __init__(self, seed: int, rows: int, tables: int) -> None:
        rng = random.Random(seed)
        self.marker = f"a_marker_{rng.randrange(10**9)}"
        small, large = (str(uuid.UUID(int=rng.getrandbits(128), version=4)) for _ in range(2))
        self.files = {
            "connections": [{"id": c, "connectionName": c[:8], "dbType": "postgres"} for c in (small, large)],
            f"api/connections/{small}/query": query_payload(rng, 10, self.marker),
            f"api/connections/{large}/query": query_payload(rng, rows, self.marker),
            f"api/connections/{large}/schema": schema_payload(rng, tables, self.marker),
        }
        self.small = {"name": "execute_sql", "arguments": {"connectionId": small, "query": QUERY}}
        self.large = {"name": "execute_sql", "arguments": {"connectionId": large, "query": QUERY, "limit": rows}}
        self.schema = {"name": "get_schema", "arguments": {"connectionId": large}}

    def check(self, line: bytes) -> None:
        if self.marker.encode() not in line or b'"isError":true' in line:
            raise SystemExit(f"a reply lacks the backend's data: {line[:300]!r}")


@contextlib.contextmanager
def serve(files: dict[str, object]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as root:
        for name, body in files.items():
            path = Path(root, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(body, separators=(",", ":"), ensure_ascii=False))
        port = free_port()
        with nginx(Path(root), port, SITE.format(root=root, port=port)):
            yield f"http://127.0.0.1:{port}/api/"


def median_ms(client: StdioClient, work: Workload, call: Json, count: int) -> float:
    times = []
    for _ in range(count):
        request = client.encode("tools/call", call)
        start = time.perf_counter()
        client.write(request)
        line = client.read_line()
        times.append(time.perf_counter() - start)
        work.check(line)
    return statistics.median(times) * 1e3


def pipeline(client: StdioClient, work: Workload, count: int, window: int = 64) -> tuple[float, float]:
    """Calls a second, and the shim's CPU microseconds a call."""
    requests = [client.encode("tools/call", work.small) for _ in range(count)]
    cpu, start = client.cpu_seconds(), time.perf_counter()
    client.write(b"".join(requests[:window]))
    for i in range(count):
        work.check(client.read_line())
        if i + window < count:
            client.write(requests[i + window])
    return count / (time.perf_counter() - start), (client.cpu_seconds() - cpu) / count * 1e6


def measure(argv: list[str], env: dict[str, str], work: Workload) -> dict[str, float]:
    listed, answered = [], []
    for _ in range(5):
        start = time.perf_counter()
        with StdioClient(argv, env) as client:
            client.initialize()
            client.write(client.encode("tools/list", {}))
            client.read_line()
            listed.append((time.perf_counter() - start) * 1e3)
            median_ms(client, work, work.small, 1)
            answered.append((time.perf_counter() - start) * 1e3)
    figures = {
        "start to tool list, ms": statistics.median(listed),
        "start to first rows, ms": statistics.median(answered),
    }
    with StdioClient(argv, env) as client:
        client.initialize()
        median_ms(client, work, work.small, 500)  # lets a JIT warm up
        figures["10-row call, ms"] = median_ms(client, work, work.small, 500)
        figures["memory after 1,000 calls, MB"] = client.peak_rss_mb()
        figures["calls/s, 64 in flight"], figures["CPU a call, us"] = pipeline(client, work, 3000)
        figures["many-row call, ms"] = median_ms(client, work, work.large, 60)
        figures["large schema, ms"] = median_ms(client, work, work.schema, 7)
        figures["peak memory, MB"] = client.peak_rss_mb()
    return figures


def race(commands: dict[str, list[str]], work: Workload, rounds: int) -> dict[str, dict[str, float]]:
    """Each command's median figures over rounds that take the commands in turn."""
    runs: dict[str, list[dict[str, float]]] = {name: [] for name in commands}
    with serve(work.files) as url, tempfile.TemporaryDirectory() as home:
        env = {"DEEPSQL_API_BASE_URL": url, "DEEPSQL_AUTH_TOKEN": "race", "HOME": home}
        for _ in range(rounds):
            for name, argv in commands.items():
                runs[name].append(measure(argv, env, work))
    return {name: {key: statistics.median(run[key] for run in done) for key in done[0]} for name, done in runs.items()}


def advantage(key: str, first: float, other: float) -> float:
    return first / other if key in HIGHER_IS_BETTER else other / first
