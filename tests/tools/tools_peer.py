"""Prints, as JSON, the requests that the stdio server in argv sends for each of the calls."""

from __future__ import annotations

import json
import sys
import tempfile

from support.deepsql import DeepSql
from support.isolation import keep_to_loopback
from support.programs import environment
from support.shim import Json, Shim
from tools_calls import CALLS

LOOK_UPS = ("/connections", "/auth/me")


def record(argv: list[str]) -> Json:
    with (
        DeepSql() as backend,
        tempfile.TemporaryDirectory() as home,
        Shim(argv, environment(home, backend.env)) as client,
    ):
        client.initialize()
        tools = {tool["name"]: tool["inputSchema"] for tool in client.request("tools/list")["result"]["tools"]}
        sent = []
        for call in CALLS:
            backend.reset()
            client.text(call.tool, **call.arguments)
            own = [request for request in backend.requests if request.path not in LOOK_UPS]
            if call.tool == "get_current_user":
                own = [request for request in backend.requests if request.path == "/auth/me"]
            [request] = own or backend.requests[-1:]
            sent.append({"method": request.method, "path": request.path, "query": request.query, "body": request.json})
    return {"tools": tools, "sent": sent}


if __name__ == "__main__":
    keep_to_loopback()
    print(json.dumps(record(sys.argv[1:])))
