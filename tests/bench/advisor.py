"""The advisor's top five against no indexes and against the best set, then the time that a refresh takes.

Arguments narrow it down: an engine, a workload's name, or "refresh". With -v it lists the indexes.
"""

from __future__ import annotations

import itertools
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support.mysql import MySql, MySqlDatabase
from support.postgres import Database, Postgres
from support.server import LocalServer
from support.tuning import Cost, build, load, run, with_statistics
from support.workloads import WORKLOADS, Workload

ENGINES = {"postgres": Postgres, "postgres-without-hypopg": Postgres, "mariadb": MySql}


@contextmanager
def serving(database: Database | MySqlDatabase) -> Iterator[LocalServer]:
    url = with_statistics(database)
    with tempfile.TemporaryDirectory() as home, LocalServer(Path(home), f"db={url}", writes=True) as rest:
        yield rest


def compare(server: Postgres | MySql, engine: str, workload: Workload) -> str:
    def fresh() -> Database | MySqlDatabase:
        return load(server, workload.schema, hypopg=engine == "postgres")

    observed, advised, best = fresh(), fresh(), fresh()
    bare = run(observed, workload)
    with serving(observed) as rest:
        top = rest.get("/index-recommendations/db/top").ok
        for row in top:
            done = rest.post(f"/index-recommendations/{row['id']}/apply?mode=APPLY&confirm=true").ok
            assert done["status"] == "OK", done
            if "-v" in sys.argv:
                print(row["createStatement"], row["workloadScoreMs"], row["writeCostScore"], file=sys.stderr)
    # The run has changed the observed database, so each set is measured on a copy as it was before.
    advised.sql("".join(row["createStatement"].replace(f"{observed.name}.", "") for row in top))
    build(best, workload.best)
    runs = [(run(advised, workload), run(best, workload)) for _ in range(3)]
    ours, theirs = (Cost(costs[0].pages, min(cost.ms for cost in costs)) for costs in zip(*runs, strict=True))

    def cells(field: str) -> str:
        none, top_five, chosen = (getattr(cost, field) for cost in (bare, ours, theirs))
        return f"{none:,.0f} | {top_five:,.0f} | {chosen:,.0f} | {top_five / chosen:.2f}"

    return f"| {engine} | {workload.name} | {len(top)} | " + " | ".join(map(cells, Cost._fields)) + " |"


def time_refresh(server: Postgres, count: int) -> str:
    """Every statement is another combination of a table's columns, so that hardly any two are costed as one."""
    columns = [f"c{n}" for n in range(12)]
    values = ", ".join(f"seq * {7919 + n} % {10 + n * 150} AS {column}" for n, column in enumerate(columns))
    database = load(server, "".join(f"CREATE TABLE t{n} AS SELECT {values} FROM ROWS(2000);" for n in range(20)))
    shapes = itertools.product(itertools.permutations(columns, 3), range(20))
    statements = (f"SELECT * FROM t{n} WHERE {a} = 1 AND {b} > 5 ORDER BY {c} LIMIT 5;" for (a, b, c), n in shapes)
    database.sql("\n".join(itertools.islice(statements, 0, count * 5, 5)), user="writer")
    with serving(database) as rest:
        started = time.perf_counter()
        reply = rest.post("/index-recommendations/generate/db").ok
        seconds = time.perf_counter() - started
    assert int(reply["message"].split()[1]) >= count, reply["message"]
    return f"| {count:,} | {seconds:.2f} | {reply['count']} |"


def main() -> None:
    words = [word for word in sys.argv[1:] if word != "-v"]
    engines = [name for name in ENGINES if name in words] or list(ENGINES)
    workloads = [workload for workload in WORKLOADS if workload.name in words] or WORKLOADS
    if "refresh" not in words:
        print("| Engine | Workload | Indexes | Pages: none | ours | best | ratio | ms: none | ours | best | ratio |")
        print("|---|---|" + "--:|" * 9)
        for engine in engines:
            with ENGINES[engine]() as server:
                for workload in workloads:
                    print(compare(server, engine, workload), flush=True)
    if not words or "refresh" in words:
        print("\n| Statements | Refresh with HypoPG, s | Recommendations |\n|--:|--:|--:|")
        with Postgres() as server:
            for count in (500, 5000):
                print(time_refresh(server, count), flush=True)


if __name__ == "__main__":
    main()
