"""Local mode: the child server's life, and giving up on statements in real databases."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support.postgres import PASSWORD
from support.programs import ROOT, SHIM, environment, wait_for
from support.shim import Shim, text_of, unframe

SESSIONS = ROOT / "examples" / "sessions"
SLEEP = "SELECT pg_sleep(30)"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


def children(pid):
    return [int(word) for word in subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()]


def describe(pid, field):
    return subprocess.run(["ps", "-o", f"{field}=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()


def is_gone(pid):
    return describe(pid, "stat")[:1] in ("", "Z")


@pytest.fixture(scope="module")
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def tmpdir_env():
    """Short enough for a socket's path, which pytest's own folders are not."""
    with tempfile.TemporaryDirectory() as folder:
        yield {"TMPDIR": folder}


def sleep_in(client, database, **more):
    call = client.start_call("execute_sql", query=SLEEP, **more)
    wait_for(lambda: database.running("pg_sleep"), "the statement to start")
    return call


def assert_stops(database):
    wait_for(lambda: not database.running("pg_sleep"), "the statement to stop", 10)


@pytest.mark.parametrize("name, read", [("demo.jsonl", None), ("demo.frames", unframe)])
def test_the_demo_session(sqlbridge, name, read):
    with open(SESSIONS / name) as session:
        done = sqlbridge("--demo", stdin=session, encoding=None)
    assert done.returncode == 0 and not done.stderr
    replies = read(done.stdout) if read else map(json.loads, done.stdout.splitlines())
    results = {reply["id"]: reply["result"] for reply in replies}
    assert "demo" in text_of(results[2]) and "total_cents" in text_of(results[3]) and "revenue" in text_of(results[4])
    assert [number for number, result in results.items() if result.get("isError")] == [5]


def test_the_session_without_a_handshake(piped):
    found, rows = piped((SESSIONS / "no-handshake.jsonl").read_bytes().splitlines(), "--demo")
    assert found["result"]["supportedVersions"] and "total_cents" in text_of(rows["result"])


def test_the_child_starts_late_keeps_secrets_and_ends_with_us(shim, database, tmpdir_env):
    client = shim(env={"SQLBRIDGE_DB": database.url(), **tmpdir_env})
    assert client.request("tools/list")["result"]["tools"] and not children(client.process.pid)
    assert "42" in client.text("execute_sql", query="SELECT 6 * 7")
    [child], [folder] = children(client.process.pid), Path(tmpdir_env["TMPDIR"]).iterdir()
    assert PASSWORD not in describe(child, "args") and folder.stat().st_mode & 0o777 == 0o700
    assert client.rest() == [] and client.process.wait(10) == 0
    assert is_gone(child) and not folder.exists()


def test_a_child_that_dies_is_started_again(shim, tmpdir_env):
    client = shim("--demo", env=tmpdir_env)
    for _ in range(3):
        assert "42" in client.text("execute_sql", query="SELECT 6 * 7")
        [child] = children(client.process.pid)
        os.kill(child, signal.SIGKILL)
    wait_for(lambda: not os.listdir(tmpdir_env["TMPDIR"]), "the folders to be removed")
    assert "signal 9" in client.stderr


def test_a_child_that_hangs_is_killed_at_the_end(shim):
    client = shim("--demo")
    client.text("list_connections")
    [child] = children(client.process.pid)
    os.kill(child, signal.SIGSTOP)
    assert client.rest() == [] and client.process.wait(10) == 0 and is_gone(child)


def test_a_bad_file_is_a_tool_error_until_it_is_fixed(shim, tmp_path):
    config = tmp_path / "connections.yaml"
    client = shim("--config", config, env={"TMPDIR": str(tmp_path / ("long" * 30))})
    assert "connections.yaml" in client.error("list_connections")
    config.write_text("connections: []\n")
    assert client.text("list_connections")


def test_a_missing_server_is_named(home, tmp_path):
    with Shim([shutil.copy(SHIM, tmp_path), "--demo"], environment(home)) as client:
        assert f"{tmp_path}/sqlbridge-server" in client.error("list_connections")


@pytest.mark.parametrize("way", ["pipes", "SIGTERM", "SIGINT", "SIGKILL"])
def test_field_case_11_the_client_goes_away(shim, database, way):
    client = shim("--db", database.url())
    sleep_in(client, database)
    [child] = children(client.process.pid)
    if way == "pipes":
        client.process.stdin.close()
        client.process.stdout.close()
    else:
        client.process.send_signal(getattr(signal, way))
    client.process.wait(10)
    assert_stops(database)
    wait_for(lambda: is_gone(child), "the child to end", 10)


def test_field_case_11_the_parent_is_killed_while_the_pipes_stay_open(home, database):
    wrapper = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
    with Shim([*wrapper, SHIM, "--db", database.url()], environment(home)) as client:
        sleep_in(client, database)
        [orphan] = children(client.process.pid)
        client.process.kill()
        wait_for(lambda: is_gone(orphan), "the shim to end", 10)
        assert_stops(database)


def test_field_case_12_cancelling_or_timing_out_stops_postgres(shim, database):
    client = shim("--db", database.url())
    cancelled = sleep_in(client, database)
    assert client.request("ping")["result"] == {} and "42" in client.text("execute_sql", query="SELECT 6 * 7")
    client.cancel(cancelled)
    assert_stops(database)
    assert "time" in client.error("execute_sql", query=SLEEP, timeoutSeconds=1)
    assert_stops(database)
    assert client.rest() == []


def test_field_case_12_cancelling_or_timing_out_frees_sqlite(shim, tmp_path):
    path = tmp_path / "locked.db"
    writer = sqlite3.connect(path, timeout=0, isolation_level=None)
    writer.executescript("CREATE TABLE t (a); INSERT INTO t VALUES (1)")

    def is_locked():
        try:
            writer.executescript("BEGIN EXCLUSIVE; COMMIT")
        except sqlite3.OperationalError:
            return True
        return False

    client = shim("--db", path)
    client.text("execute_sql", query="SELECT * FROM t")
    cancelled = client.start_call("execute_sql", query=f"{ENDLESS}, t")
    wait_for(is_locked, "the statement to start")
    client.cancel(cancelled)
    wait_for(lambda: not is_locked(), "the lock to be freed", 10)
    assert "time" in client.error("execute_sql", query=f"{ENDLESS}, t", timeoutSeconds=1) and not is_locked()
    writer.close()
