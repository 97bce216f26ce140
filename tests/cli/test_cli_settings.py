"""Flags, variables, help, and what the tables yield."""

import json
import os
import shutil
import subprocess

import pytest
from support.deepsql import TOKEN
from support.deps import missing
from support.programs import BUILD, ROOT, SHIM, environment
from support.terminal import Terminal


def test_version_and_help(sqlbridge):
    assert sqlbridge("--version").stdout.startswith("sqlbridge 0.")
    text = sqlbridge("--help").stdout
    for word in ("--allow-writes", "--ca-file", "DEEPSQL_MCP_TIMEOUT_MS", "LIBREDB_MCP_TOKEN", "indexes usage TABLE"):
        assert word in text
    assert max(map(len, text.splitlines())) <= 80
    assert "--no-concurrent" in sqlbridge("indexes", "apply", "-h").stdout
    assert "--no-concurrent" not in sqlbridge("help", "indexes", "top").stdout


def test_the_docs_name_every_flag_and_variable(sqlbridge):
    manual = sqlbridge("manual").stdout.replace("\\-", "-")
    docs = (ROOT / "docs" / "cli.md").read_text()
    names = {piece.split("\\f")[0] for piece in manual.split("\\fB")[1:]}
    assert len(names) > 80
    assert [name for name in names if name not in docs] == []


@pytest.mark.parametrize(
    ("args", "env", "status", "said"),
    [
        (["qeury"], {}, 2, "Did you mean 'query'?"),
        (["--db", "a.db", "b.db"], {}, 2, "a --db of its own"),
        (["indexes", "helth"], {}, 1, "Did you mean 'health'?"),
        (["query", "--cvs"], {}, 1, "--csv"),
        (["whoami", "--csv"], {}, 1, "whoami does not take --csv"),
        (["query", "select", "1"], {}, 1, "quote one that has spaces"),
        (["indexes", "show"], {}, 1, "an argument is missing"),
        (["connections"], {}, 1, "no backend is set"),
        (["--demo", "--url", "http://127.0.0.1:1"], {}, 1, "--url and --demo each name a backend"),
        ([], {"SQLBRIDGE_DB": "a.db", "DEEPSQL_API_BASE_URL": "http://127.0.0.1:1"}, 1, "each name a backend"),
        (["--demo"], {"SQLBRIDGE_MAX_BYTES": "lots"}, 1, "SQLBRIDGE_MAX_BYTES must be a whole number"),
        (["--demo"], {"SQLBRIDGE_ALLOW_WRITES": "maybe"}, 1, "SQLBRIDGE_ALLOW_WRITES must be true or false"),
        (["--demo", "--format", "jsno"], {}, 1, "--format must be one of text|json"),
        (["--demo", "--tools", "corr"], {}, 1, "--tools"),
        ([], {"LIBREDB_MCP_URL": "http://127.0.0.1:1/api"}, 1, "LIBREDB_MCP_URL must end in /mcp"),
        ([], {"DEEPSQL_API_BASE_URL": "ftp://127.0.0.1"}, 1, "DEEPSQL_API_BASE_URL"),
        (["--db", " "], {}, 1, "--db is empty"),
        (["call", "--demo", "execute_sql", "{"], {}, 1, "not JSON"),
    ],
)
def test_a_mistake_is_named(sqlbridge, args, env, status, said):
    done = sqlbridge(*args, env=env)
    assert (done.returncode, done.stdout) == (status, "")
    assert done.stderr.startswith("Error: ") and said in done.stderr


def test_a_password_in_the_wrong_place_is_not_repeated(sqlbridge):
    paths = (["connections", flag] for flag in ("--config", "--db-file", "--token-file", "--ca-file", "--login-dir"))
    for args in (["doctor", "--url"], ["whoami", "--url"], ["setup", "cursor", "--url"], ["--url"], [], *paths):
        done = sqlbridge(*args, "postgres://reader:hunter2@127.0.0.1/shop")
        assert done.returncode != 0
        assert "hunter2" not in done.stdout + done.stderr


def test_a_token_given_for_its_file_is_not_repeated(sqlbridge):
    done = sqlbridge("--url", "127.0.0.1:1", env={"DEEPSQL_TOKEN_FILE": "dsql_mcp_hunter2"})
    assert done.stderr == "Error: DEEPSQL_TOKEN_FILE takes a path, not a URL or a token.\n"


def test_every_command_takes_a_clients_options(sqlbridge):
    options = ["--demo", "--tools", "studio", "--allow-index-changes", "--format", "json", "--max-bytes", 1024]
    assert sqlbridge("doctor", *options).returncode == 0
    assert json.loads(sqlbridge("connections", *options).stdout)[0]["id"] == "demo"
    assert (
        len(json.loads(sqlbridge("query", "SELECT * FROM orders LIMIT 200", *options).stdout)["result"]["rows"]) == 200
    )
    assert "not enabled" in sqlbridge("call", "get_schema", *options).stderr


@pytest.mark.parametrize(
    ("database", "said"), [("nowhere.db", "No such file"), ("postgres://u:a/b@h/d", "USER:PASSWORD@")]
)
def test_a_database_that_cannot_be_opened_is_no_fault_of_the_sql(sqlbridge, database, said):
    text = sqlbridge("call", "execute_sql", '{"query": "SELECT 1"}', "--db", database).stderr.splitlines()[-1]
    assert said in text and "settings are corrected" in text and "Correct the SQL" not in text


def test_a_flag_beats_a_variable(sqlbridge, deepsql):
    assert "Demo" in sqlbridge("connections", "--demo", env=deepsql.env).stdout
    assert deepsql.requests == []
    sqlbridge("whoami", "--token", "typed", "--caller-agent", "cron", env={**deepsql.env, "DEEPSQL_CALLER_AGENT": "x"})
    headers = deepsql.requests[-1].headers
    assert (headers["Authorization"], headers["X-DeepSQL-Client-Agent"]) == ("Bearer typed", "cron")
    assert headers["X-DeepSQL-Client-Type"] == "cli"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_db_file_as_people_save_it(sqlbridge, sqlite, home, line_end):
    path = sqlite("CREATE TABLE t (a)").path
    (home / "databases").write_bytes(line_end.join(["\ufeff# mine", f" one={path} ", "", f"two={path}"]).encode())
    listed = json.loads(sqlbridge("connections", "--json", "--db-file", "~/databases").stdout)
    assert [(each["id"], each["dbType"]) for each in listed] == [("one", "sqlite"), ("two", "sqlite")]


def test_deepsqls_token_does_not_go_to_the_relays_server(sqlbridge, deepsql):
    sqlbridge("whoami", env={"LIBREDB_MCP_URL": f"{deepsql.url}mcp", "DEEPSQL_AUTH_TOKEN": TOKEN})
    assert [request.headers["Authorization"] for request in deepsql.requests] == [None]


def test_call_shows_what_a_model_sees(sqlbridge):
    arguments = json.dumps({"query": "SELECT 6 * 7 AS answer"})
    assert sqlbridge("call", "--demo", "execute_sql", "-", input=arguments).stdout.endswith("answer\n42\n")
    as_json = sqlbridge("call", "--demo", "--format", "json", "execute_sql", arguments).stdout
    assert json.loads(as_json)["result"]["rows"] == [[42]]
    refused = sqlbridge("call", "--demo", "execute_sql", '{"query": "DELETE FROM orders"}')
    assert (refused.returncode, refused.stdout) == (1, "") and "--allow-writes" in refused.stderr


def test_run_by_hand_it_says_how_to_begin(terminal):
    assert "sqlbridge setup claude-desktop" in terminal().finish()
    waiting = terminal("--demo")
    waiting.expect("Ctrl-D ends")
    waiting.type('{"jsonrpc":"2.0","id":1,"method":"ping"}\n\x04')
    assert '"result":{}' in waiting.finish()


def test_the_manual_is_sound_roff(sqlbridge):
    shutil.which("groff") or missing("groff")
    page = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbou"], input=sqlbridge("manual").stdout, capture_output=True, text=True
    )
    assert page.stderr == ""
    assert "indexes apply ID" in page.stdout and "--demo 'SELECT * FROM products" in page.stdout


SHELLS = {
    "bash": (["--norc"], "source <(sqlbridge completions bash)"),
    "zsh": (["-f"], "autoload compinit; compinit -u -D; source <(sqlbridge completions zsh)"),
    "fish": (["--no-config"], "sqlbridge completions fish | source"),
}
COMPLETED = {
    "ind\tapp\tx --no-con\t": "indexes apply x --no-concurrent",
    "--db 'my shop.db' setup cur\t": "--db my shop.db setup cursor",
    "call --format=j\t": "call --format=json",
    "query --config ./conn\t": "query --config ./connections.yaml",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in_a_real_shell(shell, home):
    """The completed line is run behind a printf, which shows its words."""
    program = shutil.which(shell) or missing(shell)
    (home / "connections.yaml").touch()
    (home / ".local/share/fish/generated_completions").mkdir(parents=True)
    options, load = SHELLS[shell]
    env = environment(home, {"PATH": f"{BUILD}:{os.environ['PATH']}", "TERM": "xterm", "LANG": "C.UTF-8"})
    with Terminal([program, *options], env, columns=200) as session:
        session.type(f"cd; {load}; echo ready$SHLVL | tr -d 0-9 | tr a-z A-Z\n")
        session.expect("READY")
        for keys, words in COMPLETED.items():
            session.type(f"sqlbridge {keys}\x01printf '%s_' \n")
            session.expect("_".join(["sqlbridge", *words.split()]).replace("my_shop", "my shop") + "_")


@pytest.mark.parametrize(("closed", "status", "output"), [(0, 0, "a\n1\n"), (1, 1, ""), (2, 0, "a\n1\n")])
def test_a_closed_stream_is_no_crash(sqlbridge, closed, status, output):
    done = sqlbridge("query", "--demo", "--csv", "SELECT 1 AS a", preexec_fn=lambda: os.close(closed))
    assert (done.returncode, done.stdout) == (status, output)


def test_output_that_cannot_be_written_is_a_failure(home):
    if not os.path.exists("/dev/full"):
        pytest.skip("this system has no /dev/full")
    with open("/dev/full", "w") as full:
        done = subprocess.run([SHIM, "manual"], stdout=full, stderr=subprocess.PIPE, env=environment(home), text=True)
    assert done.returncode == 1 and "cannot write the output" in done.stderr
