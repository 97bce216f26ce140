"""A million calls through stdio and local mode, and a million at /api/mcp: memory must stay flat.

Each round of calls mixes tools, engines and failures, and cancels a statement that runs meanwhile. Every answer is
checked. An argument sets another number of calls.
"""

from __future__ import annotations

import json
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from support.endpoint import LEGACY
from support.engines import ENDLESS, numbers_script
from support.memory import children, descriptors, resident_mib
from support.postgres import Postgres
from support.programs import SHIM, environment
from support.server import Server, entry
from support.shim import Shim, rpc
from support.sqlite import SqliteFile

STAGES = 10
# A leak of the smallest allocation, once in every few calls, passes this.
MOST_GROWTH_MIB = 4
MOST_MORE_DESCRIPTORS = 32
PAIRS = "CREATE TABLE pairs (id INTEGER PRIMARY KEY, number_n INTEGER REFERENCES numbers, label TEXT);"


class Call(NamedTuple):
    tool: str
    arguments: dict[str, object]
    expected: bytes  # in the answer

    def encode(self, request_id: int) -> bytes:
        return json.dumps(rpc(request_id, "tools/call", name=self.tool, arguments=self.arguments)).encode()


def sql(connection: str, query: str, expected: bytes, tool: str = "execute_sql") -> Call:
    return Call(tool, {"connectionId": connection, "query": query}, expected)


def on_each_engine(name: str) -> list[Call]:
    on = {"connectionId": name}
    return [
        sql(name, "SELECT n, n * 2 FROM numbers ORDER BY n", b"offset=100"),
        sql(name, "SELECT n FROM numbrs", b"numbers"),
        sql(name, "SELECT * FROM pairs WHERE label = 'a'", b"pairs", "analyze_query_plan"),
        Call("get_schema", on, b"table numbers"),
        Call("get_database_objects", on, b"pairs"),
        Call("get_relationships", on, b"number_n"),
        Call("get_brain_context", {**on, "question": "labels of pairs"}, b"label"),
        Call("run_read_query", {"connection_id": name, "sql": "SELECT 6 * 7 AS n"}, b'{"n":42}'),
    ]


ROUND = [
    *(sql("lite", f"SELECT n * 1001 FROM numbers WHERE n = {n}", b"%d" % (n * 1001)) for n in range(1, 141)),
    *(sql("pg", f"SELECT n * 1001 FROM numbers WHERE n = {n}", b"%d" % (n * 1001)) for n in range(1, 5)),
    *on_each_engine("lite"),
    *on_each_engine("pg"),
    *[
        Call("list_connections", {}, b"lite"),
        sql("lite", "DELETE FROM numbers", b"--allow-writes"),
        sql("lite", "SELECT nothing_here", b"nothing_here"),
        sql("elsewhere", "SELECT 1", b"Connection not found"),
        Call("execute_sql", {"connectionId": "lite"}, b"query"),
        Call("analyze_slow_queries", {"connectionId": "lite"}, b"no statistics"),
        Call("get_current_user", {}, b"ADMIN"),
        Call("no_such_tool", {}, b"-32602"),
    ]
    * 5,
]
MESSAGES = [call.encode(number) for number, call in enumerate(ROUND)]
# The statement that a round cancels. SQLite's takes a whole core, so few rounds have it.
SLOW = [sql("lite", ENDLESS, b""), *[sql("pg", "SELECT pg_sleep(60)", b"")] * 7]
TO_CANCEL = [call.encode(len(ROUND)) for call in SLOW]


class Subject(NamedTuple):
    play: Callable[[bytes], list[bytes]]  # one round and its call to cancel; gives the answers
    processes: dict[str, int]


def check(answers: list[bytes]) -> None:
    unanswered = dict(enumerate(ROUND))
    for answer in answers:
        call = unanswered.pop(int(answer.partition(b'"id":')[2].partition(b",")[0]))
        assert call.expected in answer, (call, answer)
    assert not unanswered


@contextmanager
def over_stdio(folder: Path, databases: dict[str, str]) -> Iterator[Subject]:
    options = [f"--db={name}={url}" for name, url in databases.items()]
    lines = b"\n".join([*MESSAGES, b""])
    with Shim([SHIM, *options, "--tools", "all"], environment(folder)) as shim:

        def play(to_cancel: bytes) -> list[bytes]:
            shim.write(to_cancel + b"\n" + lines)
            answers = [shim.read_line() for _ in ROUND]
            shim.cancel(len(ROUND))
            return answers

        shim.initialize()
        shim.text("list_connections")
        [child] = children(shim.process.pid)
        yield Subject(play, {"sqlbridge": shim.process.pid, "its local server": child})


def read_body(stream: BinaryIO) -> bytes:
    length = 0
    while (line := stream.readline().lower()).strip():
        if line.startswith(b"content-length:"):
            length = int(line.partition(b":")[2])
    return stream.read(length)


@contextmanager
def over_http(folder: Path, databases: dict[str, str]) -> Iterator[Subject]:
    entries = [entry(name, url) for name, url in databases.items()]
    with Server(folder, entries, "--mcp", "--tools", "all", "--audit", "/dev/null") as server:
        head = (
            f"POST /api/mcp HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {server.admin}\r\n"
            f"Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
            f"MCP-Protocol-Version: {LEGACY}\r\nContent-Length: %d\r\n\r\n%s"
        ).encode()
        requests = b"".join(head % (len(message), message) for message in MESSAGES)

        def play(to_cancel: bytes) -> list[bytes]:
            address = ("127.0.0.1", server.port)
            with socket.create_connection(address) as given_up, socket.create_connection(address, 60) as client:
                given_up.sendall(head % (len(to_cancel), to_cancel))
                client.sendall(requests)
                with client.makefile("rb") as stream:
                    return [read_body(stream) for _ in ROUND]

        yield Subject(play, {"sqlbridge-server, at /api/mcp": server.process.pid})


def soak(subject: Subject, calls: int) -> bool:
    """Prints a row for each process, and says whether all stayed flat."""
    rounds = -(-calls // (len(ROUND) * STAGES))
    samples: dict[str, list[tuple[float, int]]] = {name: [] for name in subject.processes}
    started = time.monotonic()
    for _ in range(STAGES):
        for number in range(rounds):
            check(subject.play(TO_CANCEL[number % len(TO_CANCEL)]))
        for name, pid in subject.processes.items():
            samples[name].append((resident_mib(pid), descriptors(pid)))
    seconds = time.monotonic() - started
    flat = True
    for name, taken in samples.items():
        (early_mib, early_open), (late_mib, late_open) = (map(max, *part) for part in (taken[:3], taken[-3:]))
        flat &= late_mib <= early_mib + MOST_GROWTH_MIB and late_open <= early_open + MOST_MORE_DESCRIPTORS
        counts = f"{rounds * STAGES * len(ROUND):,} | {rounds * STAGES:,} | {seconds:.0f}"
        print(f"| {name} | {counts} | {early_mib:.1f} | {late_mib:.1f} | {early_open} | {late_open} |", flush=True)
    return flat


def main(calls: int) -> None:
    print("Early and late are the most that was held in the first and last three tenths of the run.\n")
    print("| Process | Calls | Cancelled | Seconds | MiB early | MiB late | Descriptors early | Descriptors late |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    flat = True
    with Postgres() as cluster, tempfile.TemporaryDirectory() as name:
        folder, script = Path(name), numbers_script() + PAIRS
        SqliteFile(folder / "lite.db").script(script)
        databases = {"lite": str(folder / "lite.db"), "pg": cluster.new_database(script).url()}
        for way in (over_stdio, over_http):
            with way(folder, databases) as subject:
                flat &= soak(subject, calls)
    if not flat:
        sys.exit("Memory or descriptors grew.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
