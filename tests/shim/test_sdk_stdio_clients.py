"""The official TypeScript SDKs drive the shim to a real PostgreSQL."""

import json
import subprocess
from pathlib import Path

import pytest
from support.deps import node_script
from support.programs import SHIM, environment
from support.shim import text_of

CLIENTS = [("1", "legacy"), ("2", "legacy"), ("2", "auto")]


@pytest.fixture(scope="module")
def sessions(postgres, tmp_path_factory):
    """Each waits for a progress notification, so they run together."""
    database = postgres.new_database("CREATE TABLE people AS SELECT 'Zoë' AS name")
    script = node_script(Path(__file__).with_name("sdk_stdio_client.mjs"))
    shim = [SHIM, "--db", f"shop={database.url()}", "--tools", "core,run_read_query"]
    env = environment(tmp_path_factory.mktemp("home"))
    started = [subprocess.Popen(["node", script, *each, *shim], env=env, stdout=subprocess.PIPE) for each in CLIENTS]
    outputs = [process.communicate(timeout=60)[0] for process in started]
    assert not database.running("pg_sleep")
    return dict(zip(CLIENTS, outputs, strict=True))


@pytest.mark.parametrize("major, mode", CLIENTS)
def test_a_whole_session(sessions, major, mode):
    seen = json.loads(sessions[major, mode])
    assert seen["errors"] == [] and seen["modern"] == (mode == "auto")
    assert seen["instructions"] and len(seen["tools"]) == 13
    assert "Zoë" in text_of(seen["rows"]) and "Zoë" in str(seen["structured"]["structuredContent"]["rows"])
    assert seen["refusal"]["isError"] and "--allow-writes" in text_of(seen["refusal"])
    assert seen["abandoned"] is True and len(seen["progress"]) == 1 and "42" in text_of(seen["afterwards"])
