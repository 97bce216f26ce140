"""What a question costs on large PostgreSQL schemas, and how well tables and keys are found."""

from __future__ import annotations

import itertools
import json
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from support.grounding import hit_rates, inference_scores, make_catalogues, read_questions
from support.memory import peak_mib
from support.postgres import Database, Postgres
from support.server import LocalServer

SIZES = (2_000, 20_000)
STARTS = 3
BATCH = 200
NOUNS = """account address agent asset batch bill branch budget campaign carrier claim client contract coupon course
    device driver event fee grant invoice item job lease license loan member note offer order parcel partner payment
    permit policy product project quote receipt refund region report request route sensor shift site stock supplier
    task ticket trip vendor visit""".split()


def table_name(number: int) -> str:
    count = len(NOUNS)
    return f"{NOUNS[number // count % count]}{number // count**2 or ''}_{NOUNS[number % count]}"


def add_tables(database: Database, start: int, end: int) -> None:
    """Eight columns each, with a comment and two references, one of them undeclared."""
    for first in range(start, end, BATCH):
        script = []
        for number in range(first, first + BATCH):
            dice = random.Random(number)
            a, b, c, d = dice.sample(NOUNS, 4)
            name, parent = table_name(number), table_name(max(0, number - dice.randint(1, 20)))
            script.append(f"""CREATE TABLE {name} (id int PRIMARY KEY, {parent}_id int REFERENCES {parent},
                {a}_id int, {b}_count int, {c}_total int, {d}_date date, status int, created_at timestamp);
                COMMENT ON TABLE {name} IS 'Each {b} of a {c}, kept for the {d}';""")
        database.sql(f"BEGIN;{''.join(script)}COMMIT", user="writer")


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@dataclass
class Costs:
    query: float
    schema: float
    first: float
    warm: float
    peak_mib: float


def measure(database: Database, home: Path) -> Costs:
    dice = random.Random(1)
    questions = itertools.cycle(
        "What is the total {} for each {} with a {} last month?".format(*dice.sample(NOUNS, 3)) for _ in range(100)
    )
    schema, first = [], []
    for _ in range(STARTS):
        with LocalServer(home, f"db={database.url()}") as server:
            server.query("db", "SELECT 1")
            schema.append(seconds(lambda server=server: server.get("/connections/db/schema")))
        with LocalServer(home, f"db={database.url()}") as server:
            server.query("db", "SELECT 1")
            connection = server.connect()

            def post(path: str, body: object, connection: HTTPConnection = connection) -> None:
                connection.request("POST", f"/api{path}", json.dumps(body).encode())
                response = connection.getresponse()
                assert response.read() and response.status == 200

            def ask() -> None:
                post("/training/context/db", {"question": next(questions)})

            first.append(seconds(ask))
            warm = statistics.median(seconds(ask) for _ in range(100))
            query = statistics.median(
                seconds(lambda: post("/connections/db/query", {"query": "SELECT 1"})) for _ in range(100)
            )
            peak = peak_mib(server.process.pid)
    return Costs(query, min(schema), min(first), warm, peak)


def report_speed(home: Path) -> None:
    with Postgres() as postgres:
        database, costs = postgres.new_database(), []
        for start, end in itertools.pairwise((0, *SIZES)):
            add_tables(database, start, end)
            database.sql("ANALYZE pg_class, pg_attribute, pg_index, pg_constraint, pg_description, pg_type")
            costs.append(measure(database, home))
    small, large = costs
    print(f"| | {SIZES[0]:,} tables | {SIZES[1]:,} tables | Growth |\n|---|--:|--:|--:|")
    rows: dict[str, Callable[[Costs], float]] = {
        "One-row query, ms": lambda cost: cost.query * 1000,
        "Warm question, ms": lambda cost: cost.warm * 1000,
        "Warm question / one-row query": lambda cost: cost.warm / cost.query,
        "Reading the schema, ms": lambda cost: cost.schema * 1000,
        "First question, ms": lambda cost: cost.first * 1000,
        "First question / reading the schema": lambda cost: cost.first / cost.schema,
        "Peak memory, MiB": lambda cost: cost.peak_mib,
    }
    for name, figure in rows.items():
        print(f"| {name} | {figure(small):.2f} | {figure(large):.2f} | {figure(large) / figure(small):.1f}x |")


def report_quality(data: Path, home: Path) -> None:
    with LocalServer(home, *make_catalogues(data, home)) as server:
        print("\n| Foreign keys | Top 5 | Top 10 |\n|---|--:|--:|")
        for keys in ("declared", "bare"):
            rates = hit_rates(server, keys, read_questions(data / "questions.jsonl"))
            print(f"| {keys} | {rates[5]:.1%} | {rates[10]:.1%} |")
        print("\n| Least confidence | Precision | Recall |\n|---|--:|--:|")
        for least in (30, 60, 85):
            print("| {} | {:.1%} | {:.1%} |".format(least, *inference_scores(server, f"minConfidence={least}")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        report_speed(Path(folder))
        if "SQLBRIDGE_OUTSIDE_DATA" in os.environ:
            report_quality(Path(os.environ["SQLBRIDGE_OUTSIDE_DATA"]) / "grounding", Path(folder))
