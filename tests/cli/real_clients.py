"""`setup`, checked by the real Codex, Gemini CLI and OpenCode.

They are a large download, so pytest runs this file only when it is named. Each client gets a scratch
home and a network namespace with only loopback, which needs Linux and iproute2.
"""

import json
import subprocess
from pathlib import Path

import pytest
from support.clients import client_environment
from support.isolation import LOOPBACK_ONLY
from support.shim import Shim


@pytest.fixture
def env(home: Path, monkeypatch: pytest.MonkeyPatch) -> dict[str, str]:
    monkeypatch.chdir(home)
    return client_environment(home)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def run(env: dict[str, str], *argv: str) -> str:
    done = subprocess.run([*LOOPBACK_ONLY, *argv], env=env, input="", capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_codex(sqlbridge, home, env):
    write(home / ".codex/config.toml", '# mine\n[mcp_servers.other]\ncommand = "true"\nenabled = false')
    assert sqlbridge("setup", "codex", "--demo").returncode == 0
    with Shim([*LOOPBACK_ONLY, "codex", "app-server"], env) as codex:
        codex.request("initialize", {"clientInfo": {"name": "tests", "version": "1"}})
        servers = {each["name"]: each for each in codex.request("mcpServerStatus/list")["result"]["data"]}
    assert "execute_sql" in servers["sqlbridge"]["tools"]
    assert '"other"' in run(env, "codex", "mcp", "list", "--json")


def test_an_entry_that_codex_wrote_is_changed_in_place(sqlbridge, env):
    run(env, "codex", "mcp", "add", "sqlbridge", "--env", "MINE=kept", "--", "old", "--flag")
    assert sqlbridge("setup", "codex", "--demo").returncode == 0
    listed = run(env, "codex", "mcp", "list", "--json")
    assert '"--demo"' in listed and '"kept"' in listed and "--flag" not in listed


def test_gemini_cli(sqlbridge, home, env):
    write(home / ".gemini/trustedFolders.json", json.dumps({str(home): "TRUST_FOLDER"}))
    write(home / ".gemini/settings.json", '{\n  // mine\n  "general": {"vimMode": true}\n}\n')
    assert sqlbridge("setup", "gemini", "--demo").returncode == 0
    assert "--demo (stdio) - Connected" in run(env, "gemini", "mcp", "list")


def test_opencode(sqlbridge, home, env):
    write(home / ".config/opencode/opencode.jsonc", '{\n  "autoupdate": false, // mine\n}\n')
    assert sqlbridge("setup", "opencode", "--demo").returncode == 0
    assert "✓ sqlbridge" in run(env, "opencode", "mcp", "list")
