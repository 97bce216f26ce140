"""Whole commands, from start to exit: beside DeepSQL's CLI on one shared server, and beside psql.

psql goes straight to PostgreSQL; sqlbridge goes through its server, shared or its own child.
"""

from __future__ import annotations

import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from support.deps import NODE_MODULES
from support.isolation import keep_to_loopback
from support.postgres import Postgres, postgres_program
from support.programs import SHIM, environment
from support.server import Server, entry

ROUNDS = 7
DATA = """CREATE TABLE events AS SELECT i AS id, md5(i::text) AS marker, (i / 7.0)::numeric(12, 2) AS total,
                 timestamp '2030-01-01' + i * interval '1 second' AS at FROM generate_series(1, 500000) i;
          DO $$ BEGIN FOR i IN 1..1000 LOOP
              EXECUTE format('CREATE TABLE t%s (id int PRIMARY KEY, marker text, at date)', i);
          END LOOP; END $$"""


def run_ms(argv: Sequence[object], env: Mapping[str, str], wanted: bytes) -> float:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        subprocess.run([str(word) for word in argv], env=env, stdout=output, check=True)
        elapsed = time.perf_counter() - start
        output.seek(0)
        assert wanted in output.read(), argv
    return elapsed * 1e3


def compare(job: str, ours: list[object], peer: list[object], env: Mapping[str, str], wanted: str) -> None:
    """`wanted` is in the last row, so both must have done the whole job."""
    times = [[run_ms(argv, env, wanted.encode()) for argv in ([SHIM, *ours], peer)] for _ in range(ROUNDS)]
    own, other = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"| {job} | {own:.1f} | {Path(str(peer[0])).name} | {other:.1f} | {other / own:.2f}x |", flush=True)


def main() -> None:
    keep_to_loopback()
    with Postgres() as postgres, tempfile.TemporaryDirectory() as home:
        database = postgres.new_database(DATA)
        with Server(Path(home) / "server", [entry("shop", database.url())]) as server:
            env = environment(home, {**server.env, "DEEPSQL_CONNECTION": "shop"})
            deepsql = NODE_MODULES / ".bin" / "deepsql"
            psql = [postgres_program("psql"), "-X", database.url()]
            print("| Job | sqlbridge, ms | Peer | Peer, ms | Peer / sqlbridge |\n|---|--:|---|--:|--:|")
            for rows in (10, 1000, 500000):
                sql = f"SELECT * FROM events WHERE id <= {rows} LIMIT {rows}"
                last = database.sql(f"SELECT md5('{rows}')")
                for form, flags in (("table", []), ("JSON", ["--json"])) if rows <= 1000 else ():
                    command = ["query", sql, "--limit", rows, *flags]
                    compare(f"{rows:,} rows, {form}", command, [deepsql, *command], env, last)
                compare(f"{rows:,} rows, table", ["query", sql], [*psql, "-c", sql], env, last)
                compare(f"{rows:,} rows, CSV", ["query", "--csv", sql], [*psql, "--csv", "-c", sql], env, last)
                local = ["query", "--csv", "--db", f"shop={database.url()}", sql]
                compare(f"{rows:,} rows, CSV, local mode", local, [*psql, "--csv", "-c", sql], env, last)
            compare("schema of 1,000 tables, JSON", ["schema", "--json"], [deepsql, "schema", "--json"], env, "t999")


if __name__ == "__main__":
    main()
