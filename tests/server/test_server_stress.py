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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.postgres import Postgres
from support.programs import wait_for
from support.server import Reply, Server, entry

CLIENTS = 200
SECONDS = float(os.environ.get("SQLBRIDGE_STRESS_SECONDS", "2"))
ENDLESS = {
    "pg": "SELECT pg_sleep(600)",
    "file": "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
}
EXPECTED = {"answered", "cancelled", "left", "revoked", "restart", "edit"}


class Storm:
    """What the clients and the disturbances share."""

    def __init__(self, server: Server, cluster: Postgres, url: str, file: Path) -> None:
        self.server, self.cluster, self.url, self.file = server, cluster, url, file
        self.tokens = [self.mint() for _ in range(8)]
        self.revoked: set[str] = set()
        self.seen: list[str] = []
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

    def send(self, path: str, body: object) -> None:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        self.http.request("POST", f"/api{path}", json.dumps(body), headers)

    def start(self, sql: str) -> None:
        self.send(f"/connections/{self.database}/query", {"query": sql, "executionId": self.mark, "timeoutSeconds": 50})

    def receive(self) -> Reply:
        response = self.http.getresponse()
        return Reply(response.status, response.headers, response.read())

    def excuse(self, reply: Reply) -> str:
        """Why a request may fail through no fault of its own."""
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

    def run(self) -> None:
        with contextlib.closing(self.http):
            while not self.storm.over.wait(self.dice.random() / 5):
                self.token = self.dice.choice(self.storm.tokens)
                self.database = self.dice.choice(["pg", "pg", "pg", "file"])
                self.mark = next(self.marks)
                self.storm.seen.append(self.dice.choice([self.query] * 4 + [self.cancel, self.leave])())


def descriptors(server: Server) -> int:
    return len(os.listdir(f"/proc/{server.process.pid}/fd"))


def test_every_request_gets_its_own_answer_and_nothing_is_left(server, shop_file):
    with Postgres() as cluster:
        database = cluster.new_database()
        running = server([], "--client-timeout", 600)
        storm = Storm(running, cluster, database.url(), shop_file)
        at_rest = descriptors(running)
        running.write_config([entry("pg", database.url()), entry("file", shop_file)])

        with ThreadPoolExecutor(CLIENTS + 3) as pool:
            pauses = {"restart_database": 1.5, "edit_file": 0.3, "revoke_token": 0.3}
            work = [pool.submit(storm.disturb, *each) for each in pauses.items()]
            work += [pool.submit(Client(storm, number).run) for number in range(CLIENTS)]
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

    events = [event for event in running.audit() if event["action"] == "execute_sql"]
    allowed = [e["correlation_id"] for e in events if e["route"] == "rest/decision" and e["outcome"] == "success"]
    assert sorted(allowed) == sorted(e["correlation_id"] for e in events if e["route"] == "rest/execution")
    assert len(set(allowed)) == len(allowed)
