"""The configs of examples/http, read by the real Codex, Gemini CLI and OpenCode.

They are a large download, so pytest runs this file only when it is named. Run it in a network namespace
that has only loopback, once they are installed.
"""

import json
import subprocess

import pytest
from support.clients import client_environment
from support.programs import ROOT
from support.shim import Shim


@pytest.fixture
def configured(mcp_server, home):
    """Puts an example where its client looks, and gives that client's environment."""

    def configure(example, place):
        text = (ROOT / "examples" / "http" / example).read_text()
        (home / place).parent.mkdir(parents=True)
        (home / place).write_text(text.replace("https://sql.example.com", mcp_server.url))
        return {**client_environment(home), "LIBREDB_MCP_TOKEN": mcp_server.user}

    return configure


def listing(program, env):
    done = subprocess.run(
        [program, "mcp", "list"], env=env, cwd=env["HOME"], input="", capture_output=True, text=True, timeout=120
    )
    return done.stdout + done.stderr


def test_codex(configured, home, monkeypatch):
    monkeypatch.chdir(home)
    with Shim(["codex", "app-server"], configured("codex.toml", ".codex/config.toml")) as codex:
        codex.request("initialize", {"clientInfo": {"name": "tests", "version": "1"}})
        [server] = codex.request("mcpServerStatus/list")["result"]["data"]
    assert set(server["tools"]) == {"list_connections", "inspect_schema", "run_read_query"}


def test_gemini_cli(configured, home):
    env = configured("gemini.json", ".gemini/settings.json")
    (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(home): "TRUST_FOLDER"}))
    assert "- Connected" in listing("gemini", env)


def test_opencode(configured):
    assert "✓ sqlbridge" in listing("opencode", configured("opencode.json", ".config/opencode/opencode.json"))
