"""Times MariaDB, MySQL and DuckDB through the shim and /api/mcp, beside DBHub, which lacks DuckDB.

Name engines as arguments to choose among those three, postgres and sqlite. Both sides are read-only and stop at
1,000 rows, and every timed answer is checked. Of the schema, DBHub is asked for 500 tables; our page has over 600.
On MariaDB and MySQL, each read is also timed with a bare client.
"""

from __future__ import annotations

import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from bare_mysql import BareClient
from support import memory
from support.deps import npm_install
from support.duckdb import DuckDbFile
from support.endpoint import LEGACY
from support.engines import FILE_ENGINES, EngineDatabase, numbers_script
from support.isolation import keep_to_loopback
from support.mysql import MySql
from support.postgres import Postgres
from support.programs import SHIM, environment, free_port, is_listening, wait_for
from support.server import Server, entry
from support.shim import Json, Shim
from support.sqlite import SqliteFile

ROUNDS, SECONDS_EACH = 9, 0.2
WARM_UP_ROUNDS = 10  # Node compiles as it goes
TABLE_COUNT = 2000
MAX_ROWS = 1000
MYSQL_ENGINES = ("mariadb", "mysql")
ROOMY = ("--max-bytes", "4000000")  # so that we cut nothing that DBHub returns
LAST_EMAIL = b"user1000@example.com"


@dataclass(frozen=True)
class Work:
    name: str
    sql: str | None  # None for the schema
    expected: bytes
    rows: int = MAX_ROWS
    once: bool = False


WORKS = [
    Work("one row", "SELECT * FROM orders WHERE id = 1000", LAST_EMAIL, rows=1),
    Work("1,000 rows", "SELECT * FROM orders", LAST_EMAIL),
    Work("10,000,000 rows, unbounded", "SELECT * FROM visits", b"click"),
    Work("2,000 tables, first time", None, b"column_of_t0490", once=True),
    Work("2,000 tables, again", None, b"column_of_t0490"),
]


def script(engine: str) -> str:
    """The large table sorts last, and so is not among those that DBHub is asked to describe."""
    email = "CONCAT('user', n, '@example.com')" if engine in MYSQL_ENGINES else "'user' || n || '@example.com'"
    tables = "".join(
        f"CREATE TABLE t{n:04} (id INTEGER PRIMARY KEY, column_of_t{n:04} VARCHAR(40), total DECIMAL(10,2), day DATE);"
        for n in range(TABLE_COUNT - 3)
    )
    return f"""{numbers_script()}
        CREATE TABLE orders (id INTEGER PRIMARY KEY, email VARCHAR(60), status VARCHAR(10), total DECIMAL(10,2),
                             ratio DOUBLE PRECISION, day DATE, quantity BIGINT, note VARCHAR(40));
        INSERT INTO orders SELECT n, {email}, 'shipped', n * 1.25, n / 8.0, '2026-03-01', n * 7, NULL FROM numbers;
        CREATE TABLE visits (id INTEGER, kind CHAR(5));
        INSERT INTO visits SELECT a.n * 1000 + b.n, 'click' FROM numbers a, numbers b, numbers c WHERE c.n <= 10;
        BEGIN; {tables} COMMIT;"""


@contextmanager
def filled(engine: str, folder: Path) -> Iterator[EngineDatabase]:
    if engine in FILE_ENGINES:
        file = (SqliteFile if engine == "sqlite" else DuckDbFile)(folder / f"shop.{engine}")
        (file.script if engine == "sqlite" else file.sql)(script(engine))
        yield EngineDatabase(engine, file)
    else:
        with Postgres() if engine == "postgres" else MySql(engine) as server:
            database = server.new_database(script(engine))
            if engine != "postgres":  # or whoever asks first would pay for the server's first opening of each table
                database.sql("SELECT SUM(table_rows) FROM information_schema.tables WHERE table_schema = DATABASE()")
            yield EngineDatabase(engine, database)


def url_of(database: EngineDatabase) -> str:
    """Left alone, only we would use TLS."""
    return database.url if database.is_file else f"{database.url}?sslmode=disable"


def our_call(work: Work) -> Json:
    if work.sql:
        return {"name": "execute_sql", "arguments": {"connectionId": "shop", "query": work.sql, "limit": MAX_ROWS}}
    return {"name": "get_schema", "arguments": {"connectionId": "shop"}}


def dbhub_call(work: Work) -> Json:
    if work.sql:
        return {"name": "execute_sql", "arguments": {"sql": work.sql}}
    return {"name": "search_objects", "arguments": {"object_type": "table", "detail_level": "full", "limit": 500}}


def median_ms(work: Work, call: Callable[[], Any], check: Callable[[Any], bool]) -> float:
    times, deadline = [], time.monotonic() + (0 if work.once else SECONDS_EACH)
    while not times or time.monotonic() < deadline:
        started = time.perf_counter()
        reply = call()
        times.append(time.perf_counter() - started)
        assert check(reply), str(reply)[:500]
    return statistics.median(times) * 1000


def bare_ms(client: BareClient, work: Work) -> float:
    return median_ms(work, partial(client.read, work.sql.encode()), lambda rows: rows == work.rows)


@dataclass(frozen=True)
class Contender:
    pid: int
    call_for: Callable[[Work], Json]
    exchange: Callable[[bytes], bytes]

    def milliseconds(self, work: Work) -> float:
        request = json.dumps(
            {"jsonrpc": "2.0", "id": 9, "method": "tools/call", "params": self.call_for(work)}
        ).encode()
        return median_ms(
            work,
            partial(self.exchange, request),
            lambda reply: work.expected in reply and b'"isError":true' not in reply,
        )


def peak_mib(pid: int) -> float:
    """Of the process and all that it started."""
    own = memory.peak_mib(pid)
    children = [child for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()]
    return own + sum(peak_mib(int(child)) for child in children)


def over_stdio(stack: ExitStack, argv: list[object], home: Path, call_for: Callable[[Work], Json]) -> Contender:
    client = stack.enter_context(Shim(argv, environment(home)))
    stack.callback(client.process.terminate)
    client.initialize()

    def exchange(request: bytes) -> bytes:
        client.write(request + b"\n")
        return client.read_line(timeout=120)

    return Contender(client.process.pid, call_for, exchange)


def poster(stack: ExitStack, port: int, path: str, token: str | None = None) -> Callable[[bytes], bytes]:
    connection = stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", port)))
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    headers |= {"MCP-Protocol-Version": LEGACY, **({"Authorization": f"Bearer {token}"} if token else {})}

    def exchange(request: bytes) -> bytes:
        connection.request("POST", path, request, headers)
        return connection.getresponse().read()

    return exchange


def start_ours(stack: ExitStack, transport: str, database: EngineDatabase, home: Path) -> Contender:
    if transport == "stdio":
        return over_stdio(stack, [SHIM, "--db", f"shop={url_of(database)}", *ROOMY], home, our_call)
    connections = [entry("shop", url_of(database), type=database.engine)]
    server = stack.enter_context(Server(home, connections, "--mcp", "--tools", "core", *ROOMY))
    return Contender(server.process.pid, our_call, poster(stack, server.port, "/api/mcp", server.admin))


def dbhub() -> Path:
    return npm_install("dbhub", "@bytebase/dbhub@2.1") / "@bytebase/dbhub/dist/index.js"


def start_dbhub(stack: ExitStack, transport: str, database: EngineDatabase, home: Path) -> Contender:
    dsn = f"sqlite://{database.url}" if database.is_file else url_of(database)
    config = home / "dbhub.toml"
    config.write_text(f"""[[sources]]\nid = "shop"\ndsn = "{dsn}"\n
        [[tools]]\nname = "execute_sql"\nsource = "shop"\nreadonly = true\nmax_rows = {MAX_ROWS}\n
        [[tools]]\nname = "search_objects"\nsource = "shop"\n""")
    argv = ["node", dbhub(), "--config", config, "--transport", transport]
    if transport == "stdio":
        return over_stdio(stack, argv, home, dbhub_call)
    port = free_port()
    argv += ["--host", "127.0.0.1", "--port", str(port)]
    process = stack.enter_context(subprocess.Popen(argv, env=environment(home), cwd=home, stderr=subprocess.DEVNULL))
    stack.callback(process.terminate)
    wait_for(lambda: is_listening(port), "DBHub", timeout=60)
    return Contender(process.pid, dbhub_call, poster(stack, port, "/mcp"))


def measure(timers: list[Callable[[Work], float]], work: Work) -> list[float]:
    """They take turns, so that a slow moment hits all."""
    warm_up, counted = (WARM_UP_ROUNDS, ROUNDS) if work.sql else (0, 1 if work.once else 3)
    rounds = [[timer(work) for timer in timers] for _ in range(warm_up + counted)]
    return [statistics.median(times) for times in zip(*rounds[warm_up:], strict=True)]


def compare(transport: str, database: EngineDatabase, home: Path) -> None:
    with ExitStack() as stack:
        starts = [start_ours] if database.engine == "duckdb" else [start_ours, start_dbhub]
        contenders = []
        for start in starts:
            contenders.append(start(stack, transport, database, home))
            # Ours logs in first, since DBHub cannot make MySQL's first login without TLS.
            contenders[-1].milliseconds(WORKS[0])
        timers, floor = [each.milliseconds for each in contenders], []
        if database.engine in MYSQL_ENGINES:
            floor = [partial(bare_ms, stack.enter_context(closing(BareClient(database.native, MAX_ROWS))))]
        for work in WORKS:
            ms, *others = measure(timers + floor if work.sql else timers, work)
            times = [f"{each:.2f}" for each in others] + ["-"] * (2 - len(others))
            ratio = f"{others[0] / ms:.1f}x" if others else "-"
            peaks = " and ".join(f"{peak_mib(each.pid):.0f}" for each in contenders)
            cells = [database.engine, transport, work.name, f"{ms:.2f}", *times, ratio, peaks]
            print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    dbhub()
    keep_to_loopback()
    print("| Engine | Through | Call | sqlbridge, ms | DBHub, ms | Bare client, ms | Ratio to DBHub | Peak MiB |")
    print("|---|---|---|--:|--:|--:|--:|--:|")
    for engine in sys.argv[1:] or ["mariadb", "mysql", "duckdb"]:
        with tempfile.TemporaryDirectory() as folder, filled(engine, Path(folder)) as database:
            for transport in ("stdio", "http"):
                compare(transport, database, Path(folder))


if __name__ == "__main__":
    main()
