"""`setup`, and the example configs: each entry is run as its client would run it."""

import importlib
import json
import sys
from pathlib import Path
from typing import Any

import pytest
from support.deepsql import TOKEN
from support.postgres import PASSWORD
from support.programs import ROOT, SHIM, environment
from support.shim import Shim

tomllib = importlib.import_module("tomllib" if sys.version_info >= (3, 11) else "tomli")

DESKTOP = "Library/Application Support" if sys.platform == "darwin" else ".config"
CLIENTS = {
    "claude-desktop": (f"{DESKTOP}/Claude/claude_desktop_config.json", "mcpServers"),
    "claude-code": (".claude.json", "mcpServers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "gemini": (".gemini/settings.json", "mcpServers"),
    "opencode": (".config/opencode/opencode.json", "mcp"),
    "vscode": (f"{DESKTOP}/Code/User/mcp.json", "servers"),
}


def load(path: Path) -> dict[str, Any]:
    return (tomllib.loads if path.suffix == ".toml" else json.loads)(path.read_text())


def argv_of(entry: dict[str, Any]) -> list[str]:
    return [entry["command"], *entry["args"]] if "args" in entry else entry["command"]


def ask(argv: list[str], env: dict[str, str], sql: str) -> str:
    with Shim(argv, env) as client:
        client.initialize()
        return client.text("execute_sql", query=sql)


def prepare(home: Path, client: str, content: str) -> Path:
    path = home / CLIENTS[client][0]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    return path


@pytest.fixture
def make_sqlite(sqlite):
    return sqlite("CREATE TABLE t (a); INSERT INTO t VALUES ('from the file')").path.rename


@pytest.fixture(scope="module")
def shop(postgres):
    return postgres.new_database()


@pytest.mark.parametrize("client", CLIENTS)
def test_the_entry_works_and_holds_no_password(sqlbridge, home, shop, client):
    file, section = CLIENTS[client]
    done = sqlbridge("setup", client, "--db", f"shop={shop.url()}")
    assert done.returncode == 0, done.stderr
    written = (home / file).read_text()
    assert PASSWORD not in written + done.stdout + done.stderr
    argv = argv_of(load(home / file)[section]["sqlbridge"])
    assert argv[:2] == [str(SHIM), "--db-file"] and Path(argv[2]).stat().st_mode & 0o777 == 0o600
    assert shop.name in ask(argv, environment(home), "SELECT current_database()")

    assert "already" in sqlbridge("setup", client, "--db", f"shop={shop.url()}").stdout
    assert (home / file).read_text() == written and not list(home.rglob("*.bak"))


@pytest.mark.parametrize("form", ["{}", "data=./{}", "sqlite:{}", "file://{}"])
def test_paths_become_absolute(sqlbridge, home, tmp_path, make_sqlite, form):
    folder = tmp_path / 'my "data" \\ 100%?é'
    folder.mkdir()
    make_sqlite(folder / "a.db")
    printed = sqlbridge("setup", "codex", "--print", "--db", form.format("a.db"), cwd=folder).stdout
    assert list(home.iterdir()) == []
    argv = argv_of(tomllib.loads(printed)["mcp_servers"]["sqlbridge"])
    assert "from the file" in ask(argv, environment(home), "SELECT a FROM t")


def test_a_token_stays_out_of_the_config(sqlbridge, home, deepsql, tmp_path):
    sqlbridge("setup", "cursor", "--tools", "all", env={**deepsql.env, "SQLBRIDGE_ALLOW_WRITES": "1"})
    elsewhere = {"XDG_CONFIG_HOME": str(tmp_path / "elsewhere")}
    sqlbridge("login", "--url", deepsql.url, input="saved", env=elsewhere)
    sqlbridge("setup", "cursor", "--name", "second", env=elsewhere)
    servers = load(home / CLIENTS["cursor"][0])["mcpServers"]
    assert servers["sqlbridge"]["args"][-2:] == ["--tools", "all"] and "--allow-writes" not in json.dumps(servers)
    for name, token in (("sqlbridge", TOKEN), ("second", "saved")):
        ask(argv_of(servers[name]), environment(home), "SELECT 1")
        assert deepsql.requests[-1].headers["Authorization"] == f"Bearer {token}"
        assert token not in servers[name]["args"]


def test_every_other_byte_stays(sqlbridge, home, tmp_path):
    head = '// mine\r\n{\r\n\t"big": 9007199254740993, "s": "\\u0000 //",\r\n\t"servers": {\r\n\t\t"a": {"x": [1.50,]}'
    tail = "\r\n\t}, /* } */\r\n}"
    before = f"{head} // about a{tail}"
    link = prepare(home, "vscode", before)
    target = link.rename(tmp_path / "dotfiles.json")
    link.symlink_to(target)
    target.chmod(0o640)
    assert sqlbridge("setup", "vscode", "--demo", umask=0o077).returncode == 0
    entry = json.dumps({"type": "stdio", "command": str(SHIM), "args": ["--demo"]}, indent="\t")
    added = f'\n"sqlbridge": {entry}'.replace("\n", "\r\n\t\t")
    assert target.read_bytes().decode() == f"{head}, // about a{added}{tail}"
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o640

    assert sqlbridge("setup", "vscode", "--demo", "--allow-writes").returncode == 0
    assert Path(f"{link}.bak").read_bytes().decode() == before and Path(f"{link}.2.bak").exists()


def test_a_users_additions_to_our_entry_stay(sqlbridge, home):
    path = prepare(home, "gemini", json.dumps({"mcpServers": {"sqlbridge": {"command": "old", "trust": True}}}))
    sqlbridge("setup", "gemini", "--demo")
    assert load(path)["mcpServers"]["sqlbridge"] == {"command": str(SHIM), "trust": True, "args": ["--demo"]}


def test_toml_is_added_to_and_then_changed_in_place(sqlbridge, home):
    before = 'note = """\n[mcp_servers.sqlbridge]\ncommand = "x"\n""" # [\n[mcp_servers.other]\nargs = [\n  "]", # "\n]'
    path = prepare(home, "codex", before)
    assert sqlbridge("setup", "codex", "--demo").returncode == 0
    ours = f'\n\n[mcp_servers.sqlbridge]\ncommand = "{SHIM}"\nargs = %s'
    assert path.read_text() == before + ours % '["--demo"]\n'
    path.write_text(before + ours % '[\n "--demo",\n] # mine\nrequired = true\n')
    assert sqlbridge("setup", "codex", "--demo", "--tools", "all").returncode == 0
    assert path.read_text() == before + ours % '["--demo", "--tools", "all"] # mine\nrequired = true\n'


@pytest.mark.parametrize("rest", ["", "\n[projects.\"/a = b\"]\n'a b' . c = 1\n"])
def test_a_toml_entry_without_arguments_gains_them(sqlbridge, home, rest):
    path = prepare(home, "codex", f'[mcp_servers.sqlbridge]\ncommand = "old" # mine{rest}')
    assert sqlbridge("setup", "codex", "--demo").returncode == 0
    assert path.read_text() == f'[mcp_servers.sqlbridge]\ncommand = "{SHIM}" # mine\nargs = ["--demo"]\n{rest[1:]}'


@pytest.mark.parametrize(
    ("client", "content"),
    [
        ("cursor", '{"mcpServers": {"a": '),
        ("cursor", '{"mcpServers": []}'),
        ("cursor", "[]"),
        ("cursor", '{"mcpServers": {"sqlbridge": {"url": "https://x.example/mcp"}}}'),
        ("codex", 'mcp_servers = { other = { command = "x" } }'),
        ("codex", '[mcp_servers]\n"sqlbridge" = { command = "x" }'),
        ("codex", 'mcp_servers.sqlbridge.command = "x"'),
        ("codex", '[mcp_servers.sqlbridge]\nurl = "https://x.example/mcp"'),
        ("codex", 'model = "never closed\n'),
        ("codex", '```toml\nmodel = "x"\n```\n'),
        ("codex", 'model = "x"\r[mcp_servers.sqlbridge]\r'),
    ],
)
def test_a_file_in_doubt_is_left_and_the_entry_printed(sqlbridge, home, client, content):
    path = prepare(home, client, content)
    done = sqlbridge("setup", client, "--demo")
    assert (done.returncode, path.read_bytes().decode()) == (1, content)
    assert str(SHIM) in done.stdout and "by hand" in done.stderr


def test_what_could_not_work_is_refused(sqlbridge, home, tmp_path, make_sqlite):
    make_sqlite(tmp_path / "pa$word.db")
    assert "for a variable" in sqlbridge("setup", "gemini", "--db", tmp_path / "pa$word.db").stderr
    assert "file that exists" in sqlbridge("setup", "cursor", "--db", "nowhere.db").stderr
    assert "--name" in sqlbridge("setup", "codex", "--demo", "--name", "a]\n[b").stderr
    assert "Did you mean 'cursor'" in sqlbridge("setup", "cursr", "--demo").stderr
    assert list(home.iterdir()) == []


def test_a_link_on_the_path_is_preferred(sqlbridge, tmp_path):
    (tmp_path / "sqlbridge").symlink_to(SHIM)
    printed = sqlbridge("setup", "cursor", "--demo", "--print", env={"PATH": f"/usr/bin:{tmp_path}"}).stdout
    assert json.loads(printed)["mcpServers"]["sqlbridge"]["command"] == str(tmp_path / "sqlbridge")


def example(name: str, section: str) -> dict[str, Any]:
    return load(ROOT / "examples" / "clients" / name)[section]["sqlbridge"]


def test_the_claude_desktop_example(home, shop):
    flag, url = example("claude_desktop_config.json", "mcpServers")["args"]
    (home / ".pgpass").write_text(f"*:*:*:reader:{PASSWORD}\n")
    (home / ".pgpass").chmod(0o600)
    url = url.replace("localhost/shop", f"localhost:{shop.server.port}/{shop.name}")
    assert "reader" in ask([SHIM, flag, url], environment(home), "SELECT current_user")


def test_the_codex_example(home, make_sqlite):
    make_sqlite(home / "shop.sqlite")
    args = example("config.toml", "mcp_servers")["args"]
    assert "from the file" in ask([SHIM, *args], environment(home), "SELECT a FROM t")


def test_the_cursor_example(home, deepsql):
    entry = example("mcp.json", "mcpServers")
    (home / ".config" / "sqlbridge").mkdir(parents=True)
    (home / ".config" / "sqlbridge" / "token").write_text(f"{TOKEN}\n")
    env = {name: value.replace("https://deepsql.example", deepsql.origin) for name, value in entry["env"].items()}
    ask([SHIM, *entry["args"]], environment(home, env), "SELECT 1")
    assert deepsql.requests[-1].headers["Authorization"] == f"Bearer {TOKEN}"
