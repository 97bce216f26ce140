"""Every kind of stdin and stdout, and a reader that falls behind."""

import contextlib
import json
import os
import pty
import select
import signal
import socket
import subprocess

import pytest
from support.deepsql import Reply
from support.faults import QUERY_PATH, QUICK, SLOW, is_cancel, is_slow
from support.programs import SHIM, environment, wait_for
from support.shim import rpc

CALL = json.dumps(rpc(1, "tools/call", name="execute_sql", arguments=QUICK)).encode() + b"\n"


@pytest.fixture
def start(home, deepsql):
    started = []

    def run(**streams):
        started.append(subprocess.Popen([SHIM, "mcp"], env=environment(home, deepsql.env), **streams))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()


def assert_answered(line):
    reply = json.loads(line)
    assert reply["id"] == 1 and not reply["result"].get("isError")


def test_files(start, tmp_path):
    (tmp_path / "in").write_bytes(b"\n" * 200_000 + CALL)
    with open(tmp_path / "in") as source, open(tmp_path / "out", "w") as sink:
        assert start(stdin=source, stdout=sink).wait(20) == 0
    assert_answered((tmp_path / "out").read_text())


def test_an_input_that_cannot_be_read_is_a_failure(start, tmp_path):
    with open(tmp_path / "in", "w") as write_only:
        process = start(stdin=write_only, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert b"cannot read stdin" in process.communicate(timeout=20)[1] and process.returncode == 1


@pytest.mark.parametrize("closed", [[], [0], [1], [0, 1, 2]])
def test_nothing_at_all(start, closed):
    process = start(stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, preexec_fn=lambda: list(map(os.close, closed)))
    assert process.wait(20) == 0


def test_one_socket_for_both_is_left_as_it_was_found(start):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        process = start(stdin=theirs, stdout=theirs)
        ours.sendall(CALL)
        ours.shutdown(socket.SHUT_WR)
        assert_answered(ours.makefile().readline())
        assert process.wait(20) == 0 and os.get_blocking(theirs.fileno())


def test_a_terminal(start):
    master, terminal = pty.openpty()
    process = start(stdin=terminal, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    os.write(master, CALL)
    assert_answered(process.stdout.readline())
    os.write(master, b"\x04")
    assert process.wait(20) == 0 and os.get_blocking(terminal)
    os.close(master)
    os.close(terminal)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")
def test_a_full_disk_is_a_failure(start):
    with open("/dev/full", "w") as full:
        process = start(stdin=subprocess.PIPE, stdout=full, stderr=subprocess.PIPE)
    assert b"cannot write" in process.communicate(CALL, 20)[1] and process.returncode == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_cancels_at_a_remote_backend(shim, deepsql, held, number):
    client = shim(env=deepsql.env)
    client.start_call("execute_sql", **SLOW)
    deepsql.wait_for(is_slow)
    client.process.send_signal(number)
    assert client.process.wait(10) == 0 and any(map(is_cancel, deepsql.requests))


def test_a_backend_that_ignores_the_cancel_does_not_keep_us(shim, deepsql, held):
    client = shim(env=deepsql.env)
    client.start_call("execute_sql", **SLOW)
    execution = deepsql.wait_for(is_slow).json["executionId"]
    deepsql.handle("POST", f"{QUERY_PATH}/{execution}/cancel", lambda _: Reply(held.wait(60)))
    client.process.terminate()
    assert client.process.wait(10) == 0


@pytest.mark.parametrize("method", ["tools/list", "tools/call"])
def test_a_reader_that_stops_holds_up_the_input(shim, deepsql, method):
    """64 MB are on offer, and the answers to them would be larger still."""
    rows = {"columns": ["text"], "rows": [["x" * 300]] * 90, "rowCount": 90}
    deepsql.reply("POST", QUERY_PATH, {"success": True, "result": rows})
    line = json.dumps(rpc(1, method, name="execute_sql", arguments=QUICK)).encode().ljust(499) + b"\n"
    client = shim(env=deepsql.env)
    stdin, taken = client.process.stdin, 0
    os.set_blocking(stdin.fileno(), False)
    while taken < 128_000 and select.select([], [stdin], [], 0.5)[1]:
        with contextlib.suppress(BlockingIOError):
            taken += os.write(stdin.fileno(), line) // len(line)
    assert taken < 8000 and len(deepsql.requests) < 700

    for _ in range(min(taken, 700)):
        assert_answered(client.read_line())
    wait_for(lambda: select.select([], [stdin], [], 0)[1], "the input to be read again")
