"""The connection file: what it accepts, what it refuses, and reloading."""

from __future__ import annotations

import json
import shutil
import signal
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pytest
from support.postgres import PASSWORD, Postgres
from support.programs import ROOT, wait_for
from support.server import LocalServer, Server, entry

CLEAN = """\
version: "1"
defaults:
  environment: staging
connections:
  - id: shop
    name: Shop
    type: postgres
    host: 127.0.0.1
    port: 1
    database: shop
    user: reader
    password: hunter2
    roles: ["*"]
    mcp: true
"""


def load(home: Path, text: str | bytes) -> Any:
    """The connections that a file gives, or the message that refuses it."""
    path = home / "connections.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    with LocalServer(home, config=path) as local:
        return local.greeting.get("error") or local.get("/connections").ok


def ids(server: Server, token: str = "") -> list[str]:
    return [each["id"] for each in server.get("/connections", token=token).ok]


def reload(server: Server, connections: Any) -> None:
    before = server.log.count("Reloaded")
    server.write_config(connections)
    wait_for(lambda: server.log.count("Reloaded") > before, "the reload")


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("\ufeff" + CLEAN, id="bom"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="crlf"),
        pytest.param(CLEAN.encode("utf-16"), id="utf-16"),
        pytest.param(CLEAN.replace("\n", "  \n\n"), id="spaces"),
        pytest.param(CLEAN.replace("type: postgres", "Type: PostgreSQL").replace("true", "TRUE"), id="case"),
        pytest.param(CLEAN.replace("port: 1", 'port: "1"').replace("true", '"true"'), id="quoted"),
        pytest.param(CLEAN.replace('version: "1"\n', "---\n"), id="no-version"),
        pytest.param(CLEAN.replace('["*"]', "admin"), id="one-role"),
        pytest.param(CLEAN + "    managed: false\n    color: '#ff0000'\n    group: EU\n", id="editor-keys"),
    ],
)
def test_a_file_as_people_save_it(home, text):
    [shop] = load(home, text)
    assert [shop[key] for key in ("id", "connectionName", "dbType", "database", "environment")] == [
        "shop",
        "Shop",
        "postgres",
        "shop",
        "staging",
    ]


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("password:", "pasword:", 12, "Did you mean `password`?"),
        ("hunter2", "${vault:kv/data/db#hunter2}", 12, "passwordFile"),
        ("hunter2", "@hunter2", 12, "quote"),
        ("hunter2", "!hunter2", 12, "quotes"),
        ("hunter2", "*hunter2", 12, "quote"),
        ("hunter2", "hunter2\n    passwordFile: f", 13, "not both"),
        ("port: 1", "port: 70000", 9, "1 to 65535"),
        ("    port", "\tport", 9, "tab"),
        ("id: shop", "id: My Shop", 5, "lower-case"),
        ("name: Shop", "name: Shop\n    name: Other", 7, "twice"),
        ("mcp: true", "mcp: maybe", 14, "true or false"),
        ("mcp: true", "mcp: true\n  - {id: shop}", 15, "used twice"),
        ("mcp: true", "mcp: true\n    ssl: {caCert: ca.pem}", 15, "PEM text"),
        ("mcp: true", "mcp: true\n---\nconnections: []", 16, "second document"),
        ('["*"]', "[root]", 13, '"admin"'),
        ("environment: staging", "mcp: true", 3, "defaults.mcp"),
        ('"1"', "2", 1, "version"),
        ("Shop", "[" * 100000, 6, "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_line_and_no_password(home, old, new, line, says):
    message = load(home, CLEAN.replace(old, new))
    assert f"line {line}:" in message
    assert says in message
    assert "hunter2" not in message


def test_json_with_tabs_and_escapes(home):
    name = 'Café "1" \U0001f6d2 \\ud83d'
    [shop] = load(home, json.dumps({"connections": [entry("shop", "shop.db", name=name)]}, indent="\t"))
    assert shop["connectionName"] == name


def test_an_engine_that_we_lack_spoils_no_other_connection(server, shop_file):
    running = server([entry("shop", shop_file), entry("cache", "redis://127.0.0.1:1/0")])
    assert "this `type` is not postgres" in running.log
    assert [running.query(id, "SELECT 1").status for id in ("shop", "cache")] == [200, 501]


def test_a_bad_file_stops_the_start(shared, tmp_path):
    (tmp_path / "bad.yaml").write_text(CLEAN.replace('    roles: ["*"]\n', ""))
    done = shared.command("--config", tmp_path / "bad.yaml", "--listen", "127.0.0.1:0")
    assert done.returncode == 1
    assert "line 5: `roles` must say who" in done.stderr


def test_the_example_is_a_good_file(server):
    text = (ROOT / "examples" / "server" / "connections.yaml").read_text()
    running = server(text, env={"BILLING_URL": "mysql://reader@127.0.0.1:1/billing"})
    assert ids(running) == ["shop", "billing", "events"]
    assert ids(running, running.user) == ["shop", "events"]


def test_variables_fill_whole_values(server, shop_file):
    running = server(
        [entry("set", "${FILE}"), entry("unset", "${OTHER}"), entry("part", "x${FILE}")], env={"FILE": str(shop_file)}
    )
    assert {each["id"]: each["database"] for each in running.get("/connections").ok} == {
        "set": "shop.db",
        "part": "x${FILE}",
    }
    assert "`unset` is left out, as the variable OTHER is not set" in running.log


def test_a_relative_path_counts_from_the_file(server, shop_file):
    running = server([entry("shop", "beside.db")])
    shutil.copy(shop_file, running.folder / "beside.db")
    assert running.query("shop", "SELECT count(*) FROM items").ok["result"]["rows"] == [[2]]


def test_a_connection_goes_by_id_name_or_seed_id(server, shop_file):
    running = server([entry("a", shop_file, name="EU/West +1"), *(entry(id, shop_file, name="Twin") for id in "bc")])
    for name in ("a", "seed:a", "A", quote("EU/West +1", safe="")):
        assert running.query(name, "SELECT 1").status == 200
    assert "Several connections" in running.query("Twin", "SELECT 1").json["message"]
    assert "Use one of: a, b, c." in running.query("d", "SELECT 1").json["message"]


def test_a_bad_edit_keeps_the_last_good_file(server, shop_file):
    running = server([entry("a", shop_file)])
    running.write_config("connections:\n  - id: b\n    rols: [admin]\n")
    wait_for(lambda: "line 3: unknown key `rols`" in running.log, "the refusal")
    assert running.query("a", "SELECT 1").status == 200
    reload(running, [entry("b", shop_file)])
    assert ids(running) == ["b"]
    assert running.log.count("unknown key") == 1
    assert running.metrics()["sqlbridge_reload_failures_total"] == 1


def test_a_removed_file_means_no_connections(server, shop_file):
    running = server([entry("a", shop_file)])
    running.config.unlink()
    wait_for(lambda: ids(running) == [], "the connections to go")
    running.write_config([entry("a", shop_file)])
    wait_for(lambda: ids(running) == ["a"], "the connections to come back")


def test_sighup_reloads_at_once(server, shop_file):
    running = server([], "--reload-ms", 3600000)
    running.write_config([entry("a", shop_file)])
    running.process.send_signal(signal.SIGHUP)
    wait_for(lambda: ids(running) == ["a"], "the reload")


def test_a_reload_keeps_pools_and_calls_in_flight(server, postgres):
    database = postgres.new_database()
    running = server([entry("kept", database.url()), entry("gone", database.url())])
    backend = running.query("kept", "SELECT pg_backend_pid()").ok["result"]["rows"]
    call = running.send("POST", "/connections/gone/query", {"query": "SELECT 7 FROM pg_sleep(0.5)"})
    wait_for(lambda: database.running("pg_sleep"), "the statement")
    reload(running, [entry("kept", database.url(), name="Renamed")])
    assert running.query("gone", "SELECT 1").status == 404
    assert running.receive(call).ok["result"]["rows"] == [[7]]
    assert running.query("Renamed", "SELECT pg_backend_pid()").ok["result"]["rows"] == backend
    wait_for(lambda: database.sessions() == 1, "the removed connection's pool to close")


def test_the_password_file_is_read_at_each_connect(server, postgres):
    database = postgres.new_database()
    running = server([entry("a", database.url().replace(f":{PASSWORD}", ""), passwordFile="secret")])
    (running.folder / "secret").write_text("outdated\n")
    assert "password" in running.query("a", "SELECT 1").json["message"]
    (running.folder / "secret").write_bytes(f"\ufeff{PASSWORD}\r\n".encode())
    wait_for(lambda: running.query("a", "SELECT 1").status == 200, "the new password to be used")


def test_field_case_13_one_database_is_down(server, postgres, shop_file):
    with Postgres() as late:
        url = late.new_database().url()
        late.stop()
        running = server([entry("a", shop_file), entry("b", postgres.new_database().url()), entry("late", url)])
        failure = running.query("late", "SELECT 1")
        assert failure.status == 503
        assert '"late"' in failure.json["message"]
        assert "refused" in failure.json["message"]
        assert [running.query(id, "SELECT 1").status for id in "ab"] == [200, 200]
        assert running.get("/health").status == 200
        late.start()
        wait_for(lambda: running.query("late", "SELECT 1").status == 200, "the database to be used")


def test_field_case_17_punctuation_in_a_password(server, postgres):
    password = "p@ss/w#rd%41:?x"
    database = postgres.new_database()
    postgres.sql(f"CREATE ROLE punctual LOGIN PASSWORD '{password}'")
    url = database.url("punctual")
    running = server(
        f"""
        connections:
          - id: own
            type: postgres
            host: 127.0.0.1
            port: {postgres.port}
            database: {database.name}
            user: punctual
            password: {password}
            roles: admin
            mcp: true
          - {entry("encoded", url.replace(PASSWORD, quote(password, safe="")))}
          - {entry("raw", url.replace(PASSWORD, password))}
        """
    )
    own, encoded, raw = (running.query(id, "SELECT 1") for id in ("own", "encoded", "raw"))
    assert (own.status, encoded.status) == (200, 200)
    assert raw.status == 200 or "encod" in raw.json["message"]
    shown = raw.body.decode() + running.get("/connections").body.decode() + running.log + str(running.audit())
    for part in ("p@ss", "ss/w", "w#rd", "rd%41", ":?x"):
        assert part not in shown
