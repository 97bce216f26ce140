"""The server as the shim's child, and the demo shop."""

from __future__ import annotations

import json
import os
import shutil
import signal
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from support.programs import wait_for
from support.server import LocalServer, entry
from support.shim import Shim


@pytest.fixture(scope="module")
def demo(tmp_path_factory: pytest.TempPathFactory) -> Iterator[LocalServer]:
    with LocalServer(tmp_path_factory.mktemp("home"), demo=True) as local:
        yield local


def rows(local: LocalServer, sql: str, connection: str = "demo") -> list[list[Any]]:
    return local.query(connection, sql).ok["result"]["rows"]


def test_it_needs_no_token_has_no_rate_limit_and_leaves_nothing(local_server, home, shop_file):
    local = local_server(shop_file)
    assert {local.query("shop", "SELECT 1").status for _ in range(130)} == {200}
    assert local.get("/auth/mcp-tokens").status == 501
    local.stop()
    assert local.process.returncode == 0
    assert not local.socket.parent.exists()
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("how", ["end of input", "SIGTERM"])
def test_its_end_stops_its_statements(local_server, postgres, how):
    database = postgres.new_database()
    local = local_server(f"db={database.url()}")
    call = local.send("POST", "/connections/db/query", {"query": "SELECT pg_sleep(60)", "timeoutSeconds": 60})
    wait_for(lambda: database.running("pg_sleep"), "the statement")
    (local.process.terminate if how == "SIGTERM" else local.process.stdin.close)()
    assert local.process.wait(20) == 0
    assert not database.running("pg_sleep")
    assert not local.socket.parent.exists()
    call.close()


def test_databases_are_named_after_themselves_and_a_bad_one_spoils_no_other(local_server, shop_file):
    urls = ["postgres://u:a=b@127.0.0.1:1/shop", "mine=postgres://127.0.0.1:1/x", "postgres://u:secret@127.0.0.1:x/y"]
    local = local_server(shop_file, *urls, demo=True)
    assert [each["id"] for each in local.get("/connections").ok] == ["shop", "shop-2", "mine", "database", "demo"]
    bad = local.query("database", "SELECT 1")
    assert (bad.status, b"secret" in bad.body) == (400, False)
    assert rows(local, "SELECT count(*) FROM items", "shop") == [[2]]


def test_a_missing_connection_file_is_an_error(local_server, home):
    local = local_server(config=home / "absent.yaml")
    assert "absent.yaml" in local.greeting["error"]
    assert local.process.wait(20) == 1
    assert not local.socket.parent.exists()


@pytest.mark.parametrize("writes", [False, True])
def test_a_files_entries_write_only_with_the_flag_and_a_write_login(local_server, home, shop_file, writes):
    config = home / "connections.json"
    copy = shutil.copy(shop_file, home)
    config.write_text(
        json.dumps({"connections": [entry("plain", copy, roles=["user"]), entry("rw", copy, write=True)]})
    )
    local = local_server(f"db={copy}", config=config, writes=writes)
    wrote = [local.query(id, "DELETE FROM items WHERE id = 1", mutationConfirmed=True) for id in ("plain", "rw", "db")]
    assert [reply.status == 200 for reply in wrote] == [False, writes, writes]
    assert rows(local, "SELECT count(*) FROM items", "plain") == [[2 - writes]]


def test_it_audits_if_asked(local_server, home, shop_file):
    local_server(shop_file, audit=home / "audit").query("shop", "SELECT 1")
    assert [json.loads(line)["actor"] for line in (home / "audit").read_text().splitlines()] == ["local", "local"]


def test_shims_share_a_state_folder_from_its_first_use_and_through_a_kill(shim):
    clients = [shim("--demo", "--tools", "all") for _ in range(6)]
    saved: list[str] = []

    def save(client: Shim) -> None:
        for number in range(8):
            note = f"note {client.process.pid}-{number}."
            result = client.call("save_brain_note", tableName="orders", noteText=note)
            assert client is clients[0] or not result.get("isError"), result
            if not result.get("isError"):
                saved.append(note)

    with ThreadPoolExecutor(len(clients)) as pool:
        work = [pool.submit(save, client) for client in clients]
        victim = clients[0].process.pid
        wait_for(lambda: any(f" {victim}-" in note for note in saved), "its first note")
        os.kill(int(Path(f"/proc/{victim}/task/{victim}/children").read_text()), signal.SIGKILL)
    for each in work:
        each.result()
    listed = shim("--demo", "--tools", "all").text("list_brain_notes")
    assert len(saved) > 40
    assert [note for note in saved if listed.count(note) != 1] == []


def test_the_demo_works_without_a_home(local_server):
    local = local_server(demo=True, env={"HOME": "/dev/null"})
    assert rows(local, "SELECT count(*) FROM customers") == [[300]]
    local.stop()
    assert not local.socket.parent.exists()


def test_the_demos_figures_agree_with_each_other(demo):
    items = "SELECT sum(quantity * unit_price_cents) FROM order_items"
    assert rows(demo, items) == rows(demo, "SELECT sum(total_cents) FROM orders")
    assert rows(demo, "SELECT count(*) FROM orders JOIN customers ON customers.id = customer_id") == [[2000]]
    assert rows(demo, "SELECT min(month), max(month), count(*) FROM monthly_sales") == [["2025-01", "2025-12", 12]]


def test_the_demo_has_something_to_find(demo):
    worst = "SELECT name FROM reviews JOIN products ON products.id = product_id GROUP BY 1 ORDER BY avg(stars) LIMIT 1"
    assert rows(demo, worst) == [["Tent, large"]]
    assert rows(demo, "SELECT reason FROM rma GROUP BY 1 ORDER BY sum(amt) DESC LIMIT 1") == [["leaks"]]
