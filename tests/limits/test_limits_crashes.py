"""kill -9 and a full disk while tokens, notes, the ledger and the audit log are all being written."""

from __future__ import annotations

import contextlib
import http.client
import itertools
import json
import os
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from limits_shop import untuned_shop
from support.programs import wait_for
from support.server import Reply, Server, entry


class Refused(Exception):
    pass


class Writers:
    """Writes of every kind, and what the server has acknowledged of them."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.numbers = itertools.count()
        self.actions: list[str] = []
        self.token_statuses: dict[str, int] = {}
        self.notes_kept: dict[str, str] = {}
        self.notes_deleted: set[str] = set()
        self.cycles = 0
        self.kinds = [self.write_tokens, self.write_notes, self.write_advice]

    def ask(self, action: str, method: str, path: str, body: Any = None) -> Any:
        reply = self.server.request(method, path, body)
        if reply.status != 200:
            raise Refused(reply)
        self.actions.append(action)
        return reply.json

    def write_tokens(self) -> None:
        self.token_statuses[self.ask("mint_token", "POST", "/auth/mcp-tokens", {"name": "kept"})["token"]] = 200
        dropped = self.ask("mint_token", "POST", "/auth/mcp-tokens", {"name": "dropped"})
        self.ask("revoke_token", "DELETE", f"/auth/mcp-tokens/{dropped['id']}")
        self.token_statuses[dropped["token"]] = 401

    def save_note(self) -> dict[str, str]:
        note = {"connectionId": "shop", "tableName": "orders", "noteText": f"{next(self.numbers)} {'é' * 1500}"}
        return self.ask("save_note", "POST", "/brain/notes", note)

    def write_notes(self) -> None:
        kept = self.save_note()
        self.notes_kept[kept["id"]] = kept["noteText"]
        dropped = self.save_note()["id"]
        self.ask("delete_note", "DELETE", f"/brain/notes/shop/{dropped}")
        self.notes_deleted.add(dropped)

    def write_advice(self) -> None:
        reply = self.ask("refresh_index_recommendations", "POST", "/index-recommendations/generate/shop")
        self.cycles = reply["recommendations"][0]["occurrenceCount"]

    def write_each(self) -> None:
        for write in self.kinds:
            write()

    def assert_none_is_lost(self, audit: Path) -> None:
        # Linux may end a write between two pages when it kills, so a line can be torn.
        events = [json.loads(line) for line in audit.read_text().splitlines() if line.endswith("}")]
        logged = Counter(
            event["action"] for event in events if event["route"] == "rest/execution" and "reason" not in event
        )
        assert Counter(self.actions) <= logged
        statuses = {token: self.server.get("/auth/me", token=token).status for token in self.token_statuses}
        assert statuses == self.token_statuses
        notes = {note["id"]: note["noteText"] for note in self.server.get("/brain/notes/shop").ok}
        assert self.notes_kept.items() <= notes.items() and not self.notes_deleted & notes.keys()
        # A refresh is one transaction, so every row has seen the same cycles.
        [cycles] = {row["occurrenceCount"] for row in self.server.get("/index-recommendations/shop").ok}
        assert cycles >= self.cycles


def until_killed(write: Callable[[], None]) -> None:
    with contextlib.suppress(OSError, http.client.HTTPException):
        while True:
            write()


def until_refused(write: Callable[[], None]) -> Reply:
    with pytest.raises(Refused) as refusal:
        for _ in range(100):
            write()
    return refusal.value.args[0]


class SmallDisk:
    """A tmpfs at `path` for commands that run `under` it. We reach it as `view`."""

    def __init__(self, path: Path, holder: int) -> None:
        self.path = path
        self.view = Path(f"/proc/{holder}/root{path}")
        as_user = ["--user", "--preserve-credentials"] if os.geteuid() else []
        self.under = ["nsenter", f"--target={holder}", "--mount", "--root", *as_user]

    def fill(self, leaving: int) -> None:
        (self.view / "ballast").write_bytes(bytes(shutil.disk_usage(self.view).free - leaving))

    def make_room(self) -> None:
        (self.view / "ballast").unlink()


@pytest.fixture
def disk(tmp_path: Path) -> Iterator[SmallDisk]:
    path = tmp_path / "disk"
    path.mkdir()
    as_user = ["--map-root-user"] if os.geteuid() else []
    argv = ["unshare", "--mount", *as_user, "sh", "-c", 'mount -t tmpfs -o size=8m disk "$0" && echo && exec cat', path]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"\n"
        yield SmallDisk(path, holder.pid)


@pytest.fixture
def running(server: Callable[..., Server], postgres: Any) -> Server:
    return server([entry("shop", untuned_shop(postgres).url())])


def test_kill_9_loses_nothing_acknowledged(running):
    writers = Writers(running)
    writers.write_each()
    for _ in range(int(os.environ.get("SQLBRIDGE_KILLS", "4"))):
        goal = writers.cycles + 2
        with ThreadPoolExecutor() as pool:
            working = [pool.submit(until_killed, write) for write in writers.kinds]
            try:
                wait_for(lambda goal=goal: writers.cycles >= goal, "some writes")
            finally:
                running.kill()
        for each in working:
            each.result()
        running.start()
    writers.assert_none_is_lost(running.audit_file)


@pytest.mark.parametrize("with_audit", [False, True], ids=["the store", "the store and the audit log"])
def test_a_full_disk_loses_nothing_acknowledged(running, disk, with_audit):
    running.stop()
    shutil.copytree(running.data, disk.view / "data")
    audit, audit_view = (disk.path / "audit", disk.view / "audit") if with_audit else [running.audit_file] * 2
    files = ["--data", disk.path / "data", "--audit", audit]
    running.start(*files, under=disk.under)
    writers = Writers(running)
    writers.write_each()
    for leaving, kill in [(0, False), (20_000, True), (90_000, True)]:
        disk.fill(leaving)
        with ThreadPoolExecutor() as pool:
            for refusal in pool.map(until_refused, writers.kinds):
                assert refusal.status == 500 and str(disk.path) not in refusal.json["message"]
        assert "disk is full" in running.log or "No space left" in running.log
        assert running.get("/health").status == 200
        assert with_audit or running.query("shop", "SELECT 1").status == 200
        if kill:
            running.kill()
            running.start(*files, under=disk.under)
        disk.make_room()
        writers.write_each()
        writers.assert_none_is_lost(audit_view)
