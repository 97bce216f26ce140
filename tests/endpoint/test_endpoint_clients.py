"""The official SDK clients and the official conformance suite, over HTTP."""

import json
import re
import subprocess
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support.deps import NODE_MODULES, node_script
from support.endpoint import LEGACY, MODERN
from support.engines import ENDLESS, is_locked
from support.programs import ROOT, environment, wait_for

SUITE = NODE_MODULES / "@modelcontextprotocol" / "conformance" / "dist" / "index.js"
# These need tools, prompts or resources that only the suite's own test server has.
NOT_APPLICABLE = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
    "sep-2549-prompts-list-caching-hints",
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
}


@pytest.mark.parametrize(
    ("major", "mode", "revision"), [(1, "legacy", LEGACY), (2, "legacy", LEGACY), (2, "auto", MODERN)]
)
def test_an_official_sdk_reads_pages_and_cancels(mcp_server, home, major, mode, revision):
    script = node_script(Path(__file__).with_name("sdk_client.mjs"))
    argv = ["node", script, str(major), mode, f"{mcp_server.url}/api/mcp", ENDLESS]
    env = environment(home, {"LIBREDB_MCP_TOKEN": mcp_server.admin})
    file, audited = mcp_server.folder / "shop.db", len(mcp_server.audit())
    with subprocess.Popen(argv, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
        wait_for(lambda: len(mcp_server.audit()) == audited + 7 and is_locked(file), "the slow call", timeout=60)
        print(file=client.stdin, flush=True)
        wait_for(lambda: not is_locked(file), "the statement to stop", timeout=5)
        seen = json.loads(client.communicate("\n", timeout=60)[0])
    assert (seen["revision"], seen["errors"]) == (revision, [])
    assert seen["tools"] == ["list_connections", "inspect_schema", "run_read_query"]
    assert seen["connections"]["structuredContent"]["connections"][0]["id"] == "seed:shop"
    assert seen["schema"]["structuredContent"]["tables"][0]["name"] == "numbers"
    assert seen["page"]["structuredContent"]["rows"] == [{"n": 5}, {"n": 6}]
    assert seen["refusal"]["isError"]
    assert seen["afterwards"]["structuredContent"]["rows"] == [{"n": 1}]


@pytest.fixture(scope="module")
def url_with_token(mcp_server):
    """The suite cannot send a token, so this adds one and changes nothing else."""

    class Forwarder(BaseHTTPRequestHandler):
        def forward(self):
            connection = mcp_server.connect()
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            connection.request(
                self.command, self.path, body, {**self.headers, "Authorization": f"Bearer {mcp_server.admin}"}
            )
            reply = mcp_server.receive(connection)
            self.send_response_only(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body)

        do_GET = do_POST = do_DELETE = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as forwarder:
        threading.Thread(target=forwarder.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{forwarder.server_port}/api/mcp"
        forwarder.shutdown()


@pytest.mark.parametrize(
    ("scenario", "revision", "passes"),
    [
        ("server-initialize", "2025-06-18", 3),
        ("server-initialize", LEGACY, 3),
        ("ping", "2025-06-18", 2),
        ("ping", LEGACY, 2),
        ("tools-list", "2025-06-18", 2),
        ("tools-list", LEGACY, 3),
        ("tools-list", MODERN, 4),
        ("dns-rebinding-protection", LEGACY, 2),
        ("dns-rebinding-protection", MODERN, 2),
        ("http-header-validation", MODERN, 14),
        ("server-sse-multiple-streams", MODERN, 1),
        ("input-required-result-unsupported-methods", MODERN, 2),
        ("server-stateless", MODERN, 21),
        ("caching", MODERN, 4),
    ],
)
def test_conformance(url_with_token, home, scenario, revision, passes):
    argv = ["node", SUITE, "server", "--url", url_with_token, "--spec-version", revision, "--scenario", scenario]
    done = subprocess.run(
        [*argv, "-o", home], env=environment(home), cwd=home, capture_output=True, text=True, timeout=120
    )
    checks = [check for report in home.rglob("checks.json") for check in json.loads(report.read_text())]
    statuses = Counter(check["status"] for check in checks if check["id"] not in NOT_APPLICABLE)
    assert (statuses["SUCCESS"], statuses["FAILURE"], statuses["WARNING"]) == (passes, 0, 0), done.stdout + done.stderr


@pytest.mark.parametrize("client", ["claude-code", "codex", "cursor", "gemini", "opencode", "vscode"])
def test_an_example_config_names_the_endpoint_and_holds_no_token(client):
    [path] = (ROOT / "examples" / "http").glob(f"{client}.*")
    text = path.read_text()
    assert path.suffix == ".toml" or json.loads(text)
    assert '"https://sql.example.com/api/mcp"' in text
    assert re.search(r"LIBREDB_MCP_TOKEN|\$\{input:", text)
