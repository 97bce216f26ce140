"""Every tool that sqlbridge-server serves and every command, at a usual size and at ten times that.

All three ways lead to one shared server on PostgreSQL. The terminal's time is a whole process: the job's own command
if it has one, otherwise `sqlbridge call`. The database's is pgbench's for a statement that reads the same facts.
Words on the command line choose the jobs whose names hold one of them.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from support.company import company, other_tables
from support.endpoint import Endpoint
from support.isolation import keep_to_loopback
from support.postgres import PASSWORD, Database, Postgres, postgres_program
from support.programs import SHIM, environment
from support.server import Server, entry
from support.shim import Json, Shim, text_of

USUAL = {"tables": 200, "orders": 20000, "statements": 50, "rows": 100, "notes": 20}
ROUNDS = 9
SECONDS_A_CELL = 0.25  # a slow job gets fewer rounds, and at least two
SLOW = "SELECT id, total FROM orders WHERE customer_id = 7 ORDER BY placed_at DESC LIMIT 10"
COLUMNS = """SELECT attrelid::regclass, attname, format_type(atttypid, atttypmod) FROM pg_attribute
             WHERE attrelid > 16384 AND attnum > 0"""
INDEXES = "SELECT *, pg_relation_size(indexrelid) FROM pg_stat_user_indexes"
STATEMENTS = "SELECT * FROM pg_stat_statements"


@dataclass(frozen=True)
class Job:
    tool: str | None
    arguments: Json = field(default_factory=dict)
    command: Sequence[object] = ()
    sql: str | None = None
    detail: str = ""
    wanted: str = ""  # in a tool's answer
    undo: Callable[[], object] | None = None  # after each round, and not timed

    @property
    def name(self) -> str:
        name = self.tool or " ".join(str(word) for word in self.command[:2] if re.fullmatch("[a-z]+", str(word)))
        return f"{name}, {self.detail}" if self.detail else name


def jobs(size: dict[str, int], advice: str, spare: str, database: Database) -> list[Job]:
    rows = f"SELECT * FROM orders ORDER BY id LIMIT {size['rows']}"
    last = size["orders"] - 100
    tail, export = "SELECT * FROM orders ORDER BY id", "SELECT * FROM orders"
    studio = {"connection_id": "shop"}
    build = {"recommendationId": advice, "mode": "APPLY_AND_MEASURE", "confirm": True}
    return [
        Job("list_connections", command=["connections"], wanted="shop"),
        Job("show_connection"),
        Job("test_connection", command=["doctor"], wanted="hypopg"),
        Job("get_current_user", command=["whoami"]),
        Job("get_schema", command=["schema"], sql=COLUMNS),
        Job("get_schema", {"table": "orders"}, ["schema", "orders"], detail="one table", wanted="placed_at"),
        Job("get_database_objects", sql=COLUMNS),
        Job("inspect_schema", studio),
        Job("get_brain_context", {"question": "how much did we refund by country?"}, wanted="rma"),
        Job("list_business_rules"),
        Job("get_relationships", wanted="orders.customer_id"),
        Job("get_anti_patterns", wanted="UNINDEXED_FOREIGN_KEY"),
        Job("get_anti_patterns", {"kind": "query"}, sql=STATEMENTS, detail="queries"),
        Job("list_brain_notes"),
        Job("save_brain_note", {"tableName": "orders", "noteText": "Totals are in euros."}),
        Job("execute_sql", {"query": rows, "limit": 1000}, ["query", rows], rows),
        Job("execute_sql", {"query": tail, "offset": last}, sql=f"{tail} OFFSET {last}", detail="last page"),
        Job("run_read_query", {**studio, "sql": rows, "max_rows": 500}, sql=rows),
        Job(None, command=["query", "--csv", export], sql=export, detail="all as CSV"),
        Job("analyze_query_plan", {"query": SLOW}, ["explain", SLOW], f"EXPLAIN {SLOW}", wanted="Seq Scan"),
        Job(
            "analyze_query_plan",
            {"query": SLOW, "useAnalyze": True},
            ["explain", "--analyze", SLOW],
            f"EXPLAIN ANALYZE {SLOW}",
            "run",
        ),
        Job("analyze_slow_queries", {"thresholdMs": 0.1}, sql=STATEMENTS, wanted="customer_id"),
        Job("get_index_recommendations", command=["indexes", "top"], wanted=advice),
        Job("list_index_recommendations", command=["indexes", "list"], wanted=advice),
        Job(None, command=["indexes", "show", advice]),
        Job("refresh_index_recommendations", command=["indexes", "refresh"], wanted=advice),
        Job("apply_index_recommendation", {"recommendationId": advice}, ["indexes", "apply", advice], detail="dry"),
        Job("get_missing_indexes", command=["indexes", "missing"], wanted="customer_id"),
        Job("get_index_health", command=["indexes", "health"], sql=INDEXES),
        Job("get_unused_indexes", command=["indexes", "unused"], sql=INDEXES, wanted="orders_note"),
        Job("get_duplicate_indexes", command=["indexes", "duplicates"], sql=INDEXES),
        Job(
            "get_table_index_usage",
            {"tableName": "orders"},
            ["indexes", "usage", "orders"],
            f"{INDEXES} WHERE relid = 'orders'::regclass",
        ),
        Job("dismiss_index_recommendation", {"recommendationId": spare}, ["indexes", "dismiss", spare]),
        Job(
            "apply_index_recommendation",
            build,
            ["indexes", "apply", advice, "--mode", "apply-and-measure", "--confirm"],
            "BEGIN; CREATE INDEX ON orders (customer_id); ROLLBACK",
            "built",
            undo=lambda: database.sql(
                "SELECT 'DROP INDEX ' || indexname FROM pg_indexes WHERE indexname ~ '^idx_'\\gexec"
            ),
        ),
        Job(None, command=["tokens", "list"]),
        Job(None, command=["tokens", "create", "bench"]),
        Job(None, command=["setup", "cursor", "--demo", "--print"]),
        Job(None, command=["completions", "bash"]),
        Job(None, command=["manual"]),
    ]


def median_ms(run: Callable[[], object], undo: Callable[[], object] | None) -> float:
    times: list[float] = []
    while len(times) < 2 or (len(times) < ROUNDS and sum(times) < SECONDS_A_CELL):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
        if undo:
            undo()
    return statistics.median_low(times) * 1e3


def database_ms(database: Database, sql: str) -> float:
    """The first run fills the session's caches, as the server's pool has."""
    with tempfile.TemporaryDirectory() as folder:
        argv = [postgres_program("pgbench"), "-n", "-f", "-", "-t", "4", "-l", database.url("writer")]
        subprocess.run(argv, input=sql, text=True, cwd=folder, capture_output=True, check=True)
        [log] = Path(folder).iterdir()
        return statistics.median(int(line.split()[2]) for line in log.read_text().splitlines()[1:]) / 1e3


def run_workload(database: Database, size: dict[str, int]) -> None:
    others = (f"SELECT * FROM {name} WHERE code = 'a';" for name in other_tables(size["statements"]))
    database.sql("".join(itertools.chain(others, [f"{SLOW};"] * 30)), user="writer")


@contextlib.contextmanager
def serving(postgres: Postgres, size: dict[str, int]) -> Iterator[tuple[Database, Server, Shim]]:
    database = company(postgres, size["tables"], size["orders"], keyed=True)
    database.sql("VACUUM ANALYZE")
    run_workload(database, size)
    shop = entry("shop", database.url(), write={"user": "writer", "password": PASSWORD})
    flags = ["--tools", "all", "--allow-index-changes"]
    with (
        tempfile.TemporaryDirectory() as home,
        Server(Path(home), [shop], "--mcp", *flags) as server,
        Shim([SHIM, *flags], environment(home, server.env)) as shim,
    ):
        shim.initialize()
        for name in other_tables(size["notes"]):
            shim.text("save_brain_note", tableName=name, noteText=f"Kept for the auditors of {name}.")
        yield database, server, shim


def time_job(job: Job, database: Database, server: Server, shim: Shim) -> list[float | None]:
    """Through stdio, HTTP and the terminal, and in the database."""
    command = job.command or ["call", job.tool, json.dumps(job.arguments)]
    env = environment(server.folder, {} if "--demo" in command else server.env)

    def through(client: Shim | Endpoint) -> float:
        def call() -> None:
            result = client.call(job.tool, **job.arguments)
            assert not result.get("isError") and job.wanted in text_of(result), (job.name, text_of(result)[:500])

        return median_ms(call, job.undo)

    def terminal() -> None:
        subprocess.run([SHIM, *map(str, command)], env=env, capture_output=True, check=True)

    tools = [through(shim), through(Endpoint(server))] if job.tool else [None, None]
    return [*tools, median_ms(terminal, job.undo), database_ms(database, job.sql) if job.sql else None]


def time_all(postgres: Postgres, factor: int) -> dict[str, list[float | None]]:
    size = {name: count * factor for name, count in USUAL.items()}
    with serving(postgres, size) as (database, server, shim):
        advice, *_, spare = (row["id"] for row in server.get("/index-recommendations/shop/top").ok)
        chosen = [
            job for job in jobs(size, advice, spare, database) if any(word in job.name for word in sys.argv[1:] or [""])
        ]
        return {job.name: time_job(job, database, server, shim) for job in chosen}


def main() -> None:
    keep_to_loopback()
    with Postgres() as postgres:
        usual, large = time_all(postgres, 1), time_all(postgres, 10)
    sizes = ", ".join(f"{count:,} {name}" for name, count in USUAL.items())
    print(f"Median ms at the usual size ({sizes}) / at ten times that. Growth is of the first figure in the row.\n")
    print("| Job | stdio | HTTP | Terminal | Database | Growth |\n|---|--:|--:|--:|--:|--:|")
    for name, times in usual.items():
        pairs = list(zip(times, large[name], strict=True))
        cells = [f"{small:.1f} / {big:.1f}" if small is not None else "" for small, big in pairs]
        growth = next(big / small for small, big in pairs if small is not None)
        print(f"| {name} | {' | '.join(cells)} | {growth:.1f}x |")


if __name__ == "__main__":
    main()
