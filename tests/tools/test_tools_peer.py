"""We take what @deepsql/mcp 0.28.0 takes and send what it sends, but for its defects and our additions."""

import json
import os
import subprocess
import sys

import pytest
import tools_peer
from support import deps
from support.isolation import need_isolation
from support.programs import ROOT, SHIM
from tools_calls import CALLS

ADDED = {"executionId", "maxBytes", "maxCellBytes"}
CORRECTED = {
    "get_slow_query_insights": lambda sent: sent["query"].update(
        window={"LAST_7_DAYS": "7d", "LAST_24_HOURS": "24h"}[sent["query"]["window"]]
    ),
    "reinit_connection_brain": lambda sent: sent.update(query={"force": "true"}, body=None),
    "acknowledge_growth_anomaly": lambda sent: sent.update(body={}),
}


@pytest.fixture(scope="module")
def theirs() -> dict:
    program = deps.NODE_MODULES / "@deepsql" / "mcp" / "deepsql-phase1-server.js"
    if not program.exists():
        deps.missing("@deepsql/mcp")
    need_isolation()
    argv = [sys.executable, tools_peer.__file__, "node", program]
    env = {**os.environ, "PYTHONPATH": str(ROOT / "tests")}
    return json.loads(subprocess.run(argv, env=env, stdout=subprocess.PIPE, check=True, timeout=120).stdout)


@pytest.fixture(scope="module")
def ours() -> dict:
    return tools_peer.record([str(SHIM), "--tools", "all"])


def without_additions(sent: dict) -> dict:
    def kept(members: dict | None) -> dict | None:
        return members and {key: value for key, value in members.items() if key not in ADDED and value is not None}

    return {**sent, "query": kept(sent["query"]), "body": kept(sent["body"])}


def test_requests_differ_only_where_we_mean_them_to(ours, theirs):
    for call, our, their in zip(CALLS, ours["sent"], theirs["sent"], strict=True):
        CORRECTED.get(call.tool, lambda _: None)(their)
        assert without_additions(our) == without_additions(their), call.tool


def test_every_tool_and_argument_of_theirs_is_ours(ours, theirs):
    assert len(theirs["tools"]) == 44
    assert {call.tool for call in CALLS} == set(theirs["tools"])
    assert set(ours["tools"]) - set(theirs["tools"]) == {"inspect_schema", "run_read_query"}
    for name, their in theirs["tools"].items():
        our = ours["tools"][name]
        assert set(our.get("required", [])) <= set(their.get("required", [])), name
        for argument, schema in their["properties"].items():
            for keyword in ("type", "enum", "maximum"):
                if keyword in schema:
                    assert our["properties"][argument][keyword] == schema[keyword], (name, argument)
