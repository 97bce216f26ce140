"""200 clients query, cancel and disconnect while the database restarts, the connection file changes and tokens
are revoked.

It runs for SQLBRIDGE_STRESS_SECONDS, and at least until each of those has happened. For data races, point
SQLBRIDGE_BUILD at a build made with -DSQLBRIDGE_SANITIZE=thread.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import random
import threading
import time
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.endpoint import LEGACY, Endpoint
from support.postgres import Postgres
from support.programs import wait_for
from support.server import Reply, Server, entry
from support.shim import text_of
from support.sqlite import ENDLESS_QUERY

CLIENTS = 200
SECONDS = float(os.environ.get("SQLBRIDGE_STRESS_SECONDS", "2"))
ENDLESS = {"pg": "SELECT pg_sleep(600)", "file": ENDLESS_QUERY}
ENDLESS_ROWS = f"WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c) SELECT i, '{'x' * 200}' FROM c"
EXPECTED = {"answered", "tool answered", "schema", "cancelled", "left", "revoked", "restart", "edit"}


class Storm:
    """What the clients and the disturbances share."""

    def __init__(self, server: Server, cluster: Postgres, url: str, file: Path) -> None:
        self.server, self.cluster, self.url, self.file = server, cluster, url, file
        self.tokens = [self.mint() for _ in range(8)]
        self.revoked: set[str] = set()
        self.seen: list[str] = []
        self.ready = threading.Barrier(CLIENTS)
        self.over = threading.Event()

    def mint(self) -> str:
        return self.server.post("/auth/mcp-tokens", {"name": "storm"}).ok["token"]

    def restart_database(self, _: random.Random) -> str:
        self.cluster.stop()
        self.cluster.start()
        return "restart"

    def edit_file(self, dice: random.Random) -> str:
        moved = f"{self.url}?application_name=n{dice.randrange(3)}"
        both = [entry("pg", moved), entry("file", self.file)]
        self.server.write_config(dice.choice([both, both, both, both[:1], both[1:], "connections: ["]))
        return "edit"

    def revoke_token(self, dice: random.Random) -> str:
        slot = dice.randrange(len(self.tokens))
        assert self.server.command("token", "revoke", self.tokens[slot]).returncode == 0
        self.revoked.add(self.tokens[slot])
        fresh = self.mint()
        self.over.wait(0.3)
        self.tokens[slot] = fresh
        return "revocation"

    def disturb(self, name: str, pause: float) -> None:
        dice = random.Random(name)
        while not self.over.wait(pause):
            self.seen.append(getattr(self, name)(dice))


class Client:
    """It keeps its HTTP connection, so a second answer to one request would be taken for the next one's."""

    def __init__(self, storm: Storm, number: int) -> None:
        self.storm = storm
        self.dice = random.Random(number)
        self.marks = (f"mark-{number}-{count}" for count in itertools.count())
        self.http = storm.server.connect()
        # Every window counts its request ids from 1.
        self.window = Endpoint(storm.server, LEGACY).initialize()

    def send(self, path: str, body: object, more: Mapping[str, str | None] | None = None) -> None:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json", **(more or {})}
        self.http.request("POST", f"/api{path}", json.dumps(body), headers)

    def start_tool(self, sql: str) -> object:
        call = self.window.tool_call("run_read_query", connection_id=self.database, sql=sql, timeout_ms=30000)
        self.send("/mcp", call, self.window.headers(call))
        return call["id"]

    def start(self, sql: str) -> None:
        self.send(f"/connections/{self.database}/query", {"query": sql, "executionId": self.mark, "timeoutSeconds": 50})

    def receive(self) -> Reply:
        response = self.http.getresponse()
        return Reply(response.status, response.headers, response.read())

    def was_cut_off(self, reply: Reply) -> bool:
        """A call that nobody cancelled may end that way only through its token's revocation."""
        if b"QUERY_CANCELLED" not in reply.body:
            return False
        wait_for(lambda: self.token in self.storm.revoked, "the revocation that cancelled a call")
        return True

    def excuse(self, reply: Reply) -> str:
        """Why a request may fail through no fault of its own."""
        if self.was_cut_off(reply):
            return "revoked"
        excuses = {401: "revoked", 404: "removed", 503: "database down"}
        assert reply.status in excuses, reply.body
        assert reply.status != 503 or self.database == "pg", reply.body
        return excuses[reply.status]

    def query(self) -> str:
        was_revoked = self.token in self.storm.revoked
        self.start(f"SELECT '{self.mark}'")
        reply = self.receive()
        assert reply.status == 401 or not was_revoked
        if reply.status != 200:
            return self.excuse(reply)
        assert reply.json["result"]["rows"] == [[self.mark]]
        return "answered"

    def call_tool(self) -> str:
        request_id = self.start_tool(f"SELECT '{self.mark}' AS mark")
        reply = self.receive()
        if reply.status != 200 or self.was_cut_off(reply):
            return self.excuse(reply)
        assert reply.json["id"] == request_id
        result = reply.json["result"]
        if result.get("isError"):
            removed = "Connection not found" in text_of(result)
            assert removed or 'Connection "pg":' in text_of(result), result
            return "removed" if removed else "database down"
        assert result["structuredContent"]["rows"] == [{"mark": self.mark}]
        return "tool answered"

    def cancel_tool(self) -> str:
        notice = self.window.message("notifications/cancelled", {"requestId": self.start_tool(ENDLESS[self.database])})
        self.window.token = self.token
        assert self.window.post(notice).status in (202, 401)
        self.http.close()
        return "left"

    def read_schema(self) -> str:
        self.send(f"/training/context/{self.database}", {"question": "How many items?"})
        reply = self.receive()
        if reply.status != 200:
            return self.excuse(reply)
        assert reply.json["ragTableNames"] == [{"pg": "pg_items", "file": "items"}[self.database]]
        return "schema"

    def cancel(self) -> str:
        self.start(ENDLESS[self.database])
        time.sleep(self.dice.random() / 20)
        reply = self.storm.server.post(f"/connections/{self.database}/query/{self.mark}/cancel", token=self.token)
        if reply.status != 200 or not reply.json["cancelled"]:
            self.http.close()
            return "left"
        reply = self.receive()
        return "cancelled" if reply.json.get("errorCode") == "QUERY_CANCELLED" else self.excuse(reply)

    def leave(self) -> str:
        self.start(ENDLESS[self.database])
        time.sleep(self.dice.random() / 20)
        self.http.close()
        return "left"

    def leave_export(self) -> str:
        self.send(f"/connections/{self.database}/query", {"query": ENDLESS_ROWS}, {"Prefer": "parts"})
        time.sleep(self.dice.random() / 20)
        self.http.close()
        return "left"

    def run(self) -> None:
        moves = [self.query, self.call_tool] * 3 + [self.read_schema, self.cancel, self.cancel_tool]
        moves += [self.leave, self.leave_export]
        self.storm.ready.wait(60)
        with contextlib.closing(self.http):
            while not self.storm.over.wait(self.dice.random() / 5):
                self.token = self.dice.choice(self.storm.tokens)
                self.database = self.dice.choice(["pg", "pg", "pg", "file"])
                self.mark = next(self.marks)
                self.storm.seen.append(self.dice.choice(moves)())


def descriptors(server: Server) -> int:
    return len(os.listdir(f"/proc/{server.process.pid}/fd"))


def test_every_request_gets_its_own_answer_and_nothing_is_left(server, shop_file):
    with Postgres() as cluster:
        database = cluster.new_database("CREATE TABLE pg_items (id int)")
        running = server([], "--mcp", "--advice-check", 1, "--client-timeout", 600)
        storm = Storm(running, cluster, database.url(), shop_file)
        at_rest = descriptors(running)
        clients = [Client(storm, number) for number in range(CLIENTS)]
        running.write_config([entry("pg", database.url()), entry("file", shop_file)])

        with ThreadPoolExecutor(CLIENTS + 3) as pool:
            pauses = {"restart_database": 1.5, "edit_file": 0.3, "revoke_token": 0.3}
            work = [pool.submit(storm.disturb, *each) for each in pauses.items()]
            work += [pool.submit(client.run) for client in clients]
            end = time.monotonic() + SECONDS
            try:
                wait_for(
                    lambda: any(each.done() for each in work) or (time.monotonic() > end and EXPECTED <= {*storm.seen}),
                    "everything to have happened",
                    SECONDS + 120,
                )
            finally:
                storm.over.set()
        for each in work:
            each.result()
        print(dict(Counter(storm.seen)))

        wait_for(lambda: running.metrics()["sqlbridge_http_requests_in_flight"] == 1, "the calls to end")
        assert not database.running("pg_sleep")
        running.write_config([])
        wait_for(lambda: database.sessions() == 0, "the pools to close")
        wait_for(lambda: descriptors(running) <= at_rest, "the descriptors to close")

    steps = [(event["route"].partition("/")[2], event) for event in running.audit() if "connection" in event]
    allowed = [event["correlation_id"] for step, event in steps if step == "decision" and event["outcome"] == "success"]
    assert sorted(allowed) == sorted(event["correlation_id"] for step, event in steps if step == "execution")
    assert len(set(allowed)) == len(allowed)
