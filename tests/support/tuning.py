"""Databases that count their statements, and what a workload costs in them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pytest

from support.mysql import MySql, MySqlDatabase
from support.postgres import Database, Postgres
from support.server import Reply, Rest
from support.shim import Json
from support.workloads import Workload, spelt

DIGESTS = "performance_schema.events_statements_summary_by_digest"


class Cost(NamedTuple):
    pages: float
    ms: float


def engine_of(database: Database | MySqlDatabase) -> str:
    return "postgres" if isinstance(database, Database) else "mariadb"


def forget_statements(database: Database | MySqlDatabase) -> None:
    if isinstance(database, MySqlDatabase):
        database.sql(f"TRUNCATE {DIGESTS}")
    else:
        database.sql("SELECT pg_stat_statements_reset()")


def analyse(database: Database | MySqlDatabase) -> None:
    if isinstance(database, MySqlDatabase):
        database.sql("".join(f"ANALYZE TABLE `{name}`;" for name in database.sql("SHOW TABLES").splitlines()))
    else:
        database.sql("VACUUM ANALYZE", user="writer")


def load(server: Postgres | MySql, schema: str, hypopg: bool = True) -> Database | MySqlDatabase:
    """A database with statistics, in which no statement has been counted yet."""
    database = server.new_database(spelt(schema, "postgres" if isinstance(server, Postgres) else "mariadb"))
    if isinstance(database, Database):
        database.sql("CREATE EXTENSION pg_stat_statements;" + "CREATE EXTENSION hypopg;" * hypopg)
    analyse(database)
    forget_statements(database)
    return database


def build(database: Database | MySqlDatabase, indexes: Sequence[str]) -> None:
    script = "".join(f"CREATE INDEX best_{n} ON {index};" for n, index in enumerate(indexes))
    database.sql(spelt(script, engine_of(database)))


def run(database: Database | MySqlDatabase, workload: Workload) -> Cost:
    """Runs it as `writer`. Pages are those asked of the buffer cache, found there or not."""
    script = spelt(workload.script(), engine_of(database))
    analyse(database)
    forget_statements(database)
    if isinstance(database, Database):
        database.sql(script, user="writer")
        totals = """SELECT sum(shared_blks_hit + shared_blks_read), sum(total_exec_time) FROM pg_stat_statements
                    WHERE userid = 'writer'::regrole"""
        return Cost(*map(float, database.sql(totals).split("|")))
    requests = "SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_read_requests'"
    before = int(database.sql(requests).split("|")[1])
    database.sql(script, user="writer")
    pages = int(database.sql(requests).split("|")[1]) - before
    return Cost(pages, float(database.sql(f"SELECT SUM(sum_timer_wait) / 1e9 FROM {DIGESTS}")))


class Advisor:
    """The advisor's routes for one connection."""

    def __init__(self, rest: Rest, connection: str = "db") -> None:
        self.rest = rest
        self.connection = connection

    def top(self, limit: int = 50) -> list[Json]:
        return self.rest.get(f"/index-recommendations/{self.connection}/top?limit={limit}").ok

    def refresh(self) -> list[Json]:
        return self.rest.post(f"/index-recommendations/generate/{self.connection}").ok["recommendations"]

    def ledger(self) -> list[Json]:
        return self.rest.get(f"/index-recommendations/{self.connection}").ok

    def slow(self, query: str = "threshold=0&limit=500") -> Reply:
        return self.rest.get(f"/slow-queries/analyze/{self.connection}?{query}")

    def probe(self, name: str) -> Any:
        return self.rest.get(f"/index-advisor/{self.connection}/{name}").ok

    def apply(self, row: Json, mode: str = "APPLY", more: str = "") -> Json:
        return self.rest.post(f"/index-recommendations/{row['id']}/apply?mode={mode}&confirm=true{more}").ok


def named(rows: Sequence[Json], kind: str) -> dict[str, Json]:
    """The rows that CREATE or that DROP, by their index's name."""
    return {row["indexName"]: row for row in rows if row["kind"] == f"{kind}_INDEX"}


def created(rows: Sequence[Json]) -> set[str]:
    """What follows the schema's name in each CREATE INDEX."""
    return {row["createStatement"].split(".", 1)[1].rstrip(";") for row in named(rows, "CREATE").values()}


@pytest.fixture
def advisor(local_server: Callable[..., Rest]) -> Callable[[Database | MySqlDatabase], Advisor]:
    """Serves a database in local mode, as `writer` with leave to write and to see the statistics."""

    def start(database: Database | MySqlDatabase) -> Advisor:
        return Advisor(local_server(f"db={with_statistics(database)}", writes=True))

    return start


def with_statistics(database: Database | MySqlDatabase) -> str:
    """The URL of `writer`."""
    if isinstance(database, MySqlDatabase):
        database.sql("GRANT SELECT ON performance_schema.* TO writer")
    else:
        database.sql("GRANT pg_read_all_stats TO writer")
    return database.url("writer")
