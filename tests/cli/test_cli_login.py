"""Saved logins, tokens and `doctor`."""

import json
import re
import ssl
import subprocess
from pathlib import Path

import pytest
from support.certificates import Authority
from support.deepsql import TOKEN, Reply
from support.isolation import LOOPBACK_ONLY, need_isolation
from support.programs import SHIM, environment, free_port
from support.sdk_server import sdk_server
from support.server import Server, entry


@pytest.fixture(scope="module")
def shared(tmp_path_factory, postgres):
    with Server(tmp_path_factory.mktemp("server"), [entry("shop", postgres.new_database().url())], "--mcp") as server:
        yield server


@pytest.fixture
def auth(home: Path) -> Path:
    return home / ".config" / "deepsql" / "auth.json"


def save(auth: Path, content: object) -> None:
    auth.parent.mkdir(parents=True, exist_ok=True)
    auth.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    auth.chmod(0o600)


def test_a_pasted_token_serves_commands_and_the_shim(terminal, sqlbridge, shim, shared, auth):
    session = terminal("login", "--url", f"{shared.url}/api/")
    session.expect("Paste a token")
    session.type(f" {shared.user}\n")
    assert shared.user not in session.finish()
    saved = json.loads(auth.read_text())
    assert (saved["default"], saved["profiles"][shared.url]["username"]) == (shared.url, "user-1")
    assert (auth.stat().st_mode & 0o777, auth.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert "user-1" in sqlbridge("whoami").stdout
    assert "42" in shim().text("execute_sql", query="SELECT 6 * 7")

    assert "not revoked" in sqlbridge("logout").stdout
    assert json.loads(auth.read_text()) == {"default": None, "profiles": {}}
    assert shared.get("/auth/me", token=shared.user).status == 200


def test_ctrl_c_at_the_prompt_leaves_the_echo_on(terminal, deepsql):
    session = terminal("login", "--url", deepsql.url)
    session.expect("Paste a token")
    assert not session.echoes
    session.type("\x03")
    assert session.process.wait(10) != 0 and session.echoes


def test_a_refused_token_is_not_saved(sqlbridge, shared, auth):
    done = sqlbridge("login", "--url", shared.url, input="wrong\n", env={"DEEPSQL_AUTH_TOKEN": shared.admin})
    assert done.returncode == 1 and "401" in done.stderr and not auth.exists()


def test_a_login_to_an_mcp_endpoint_is_relayed_to(sqlbridge, shim, shared):
    assert sqlbridge("login", "--url", f"{shared.url}/api/mcp", input=shared.user).returncode == 0
    assert "run_read_query" in json.dumps(shim().request("tools/list"))
    assert sqlbridge("query", "--csv", "SELECT 1 AS one").stdout == "one\n1\n"


def test_deepsqls_own_file_works_and_keeps_what_it_had(sqlbridge, deepsql, auth):
    other = {"token": "other", "tokenId": 9007199254740993}
    own = {"token": TOKEN, "tokenId": 7, "defaultConnection": "gone", "later": [1]}
    content = {"default": deepsql.origin, "profiles": {deepsql.origin: own, "https://other.example": other}}
    save(auth, b"\xef\xbb\xbf" + json.dumps(content, indent=2).replace("\n", "\r\n").encode())
    assert '"gone" was not found' in sqlbridge("indexes").stderr
    assert deepsql.requests[-1].headers["Authorization"] == f"Bearer {TOKEN}"
    assert sqlbridge("connections", "use", "nothing").returncode == 1
    assert sqlbridge("connections", "use", "shop").returncode == 0
    assert sqlbridge("indexes").returncode == 0
    assert json.loads(auth.read_text())["profiles"][deepsql.origin] == {**own, "defaultConnection": "shop"}

    assert "is revoked" in sqlbridge("logout", env={"DEEPSQL_AUTH_TOKEN": "another"}).stdout
    last = deepsql.requests[-1]
    assert (last.method, last.path, last.headers["Authorization"]) == (
        "DELETE",
        "/auth/mcp-tokens/7",
        f"Bearer {TOKEN}",
    )
    assert json.loads(auth.read_text()) == {
        "default": "https://other.example",
        "profiles": {"https://other.example": other},
    }


def test_a_saved_token_goes_only_to_its_own_server(sqlbridge, deepsql, auth):
    save(auth, {"default": "https://other.example", "profiles": {"https://other.example": {"token": "other"}}})
    sqlbridge("whoami", "--url", deepsql.url)
    assert deepsql.requests[-1].headers["Authorization"] is None


def test_logout_forgets_a_token_that_cannot_be_revoked(sqlbridge, auth):
    url = f"http://127.0.0.1:{free_port()}"
    save(auth, {"default": url, "profiles": {url: {"token": "t", "tokenId": 7}}})
    done = sqlbridge("logout")
    assert done.returncode == 0 and "could not be revoked" in done.stderr
    assert json.loads(auth.read_text())["profiles"] == {}


def test_an_exposed_or_broken_file_is_refused_and_kept(sqlbridge, deepsql, auth):
    save(auth, {"default": deepsql.origin, "profiles": {deepsql.origin: {"token": TOKEN}}})
    auth.chmod(0o640)
    assert "chmod 600" in sqlbridge("whoami").stderr
    assert sqlbridge("whoami", env={"DEEPSQL_INSECURE_AUTH": "1"}).returncode == 0
    save(auth, b'{"profiles": {')
    assert "auth.json cannot be read" in sqlbridge("login", "--url", deepsql.url, input=TOKEN).stderr
    assert auth.read_bytes() == b'{"profiles": {'


def offer_device_login(deepsql, *replies: Reply) -> None:
    code = {"device_code": "d1", "user_code": "WXYZ-1234", "verification_uri": "https://x.example/go", "interval": 1}
    waiting = list(replies)
    deepsql.reply("POST", "/auth/cli/device/code", code)
    deepsql.handle("POST", "/auth/cli/device/token", lambda _: waiting.pop(0))


def test_the_device_flow(sqlbridge, deepsql, auth):
    issued = {"token": TOKEN, "token_id": 7, "username": "alice", "expires_at": None}
    offer_device_login(deepsql, Reply({"error": "authorization_pending"}, 428), Reply(issued))
    done = sqlbridge("login", "--device", "--label", "laptop", env=deepsql.env)
    assert "WXYZ-1234" in done.stderr and "as alice" in done.stdout
    assert (deepsql.requests[0].json["clientLabel"], deepsql.requests[-1].json) == ("laptop", {"deviceCode": "d1"})
    assert not any(request.headers["Authorization"] for request in deepsql.requests)
    profile = json.loads(auth.read_text())["profiles"][deepsql.origin]
    assert (profile["token"], profile["tokenId"]) == (TOKEN, 7)


def test_a_device_login_that_is_denied_or_not_offered(sqlbridge, deepsql, shared, auth):
    offer_device_login(deepsql, Reply({"error": "access_denied"}, 403))
    assert "denied" in sqlbridge("login", "--device", "--url", deepsql.url).stderr
    assert "paste a token" in sqlbridge("login", "--device", "--url", shared.url).stderr
    assert not auth.exists()


def test_a_token_from_creation_to_revocation(sqlbridge, shared):
    token = sqlbridge("tokens", "create", 'the "ci" job', "--expires", 7, env=shared.env).stdout.strip()
    caller = json.loads(sqlbridge("whoami", "--json", "--url", shared.url, "--token", token).stdout)
    listed = sqlbridge("tokens", env=shared.env).stdout
    assert re.search(rf'{caller["tokenId"]} +the "ci" job +ACTIVE', listed) and token not in listed
    assert sqlbridge("tokens", "revoke", caller["tokenId"], env=shared.env).returncode == 0
    assert shared.get("/auth/me", token=token).status == 401


@pytest.mark.parametrize("args", [["create", " "], ["create", "a", "--expires", "2001-01-01"], ["revoke", "../x"]])
def test_bad_token_arguments_are_not_sent(sqlbridge, deepsql, args):
    assert sqlbridge("tokens", *args, env=deepsql.env).returncode == 1
    assert deepsql.requests == []


def broken_link(done) -> str:
    """The line of the one link that failed, and its advice."""
    assert done.returncode == 1 and done.stdout.count("FAIL") == 1, done.stdout
    return " ".join(done.stdout.split("FAIL")[1].split())


def test_doctor_on_a_sound_chain(sqlbridge, shared):
    done = sqlbridge("doctor", "--url", f"{shared.url}/api/mcp", "--token", shared.user)
    assert done.returncode == 0, done.stdout
    links = re.findall(r"^(?:ok|note) +(\w+)", done.stdout, re.M)
    assert links[:7] == ["Settings", "Name", "TLS", "Server", "Token", "Connections", "Database"]
    assert "Privilege" in links and "CREATE EXTENSION" in done.stdout


def test_doctor_finds_the_first_broken_link(sqlbridge, shared, postgres):
    def doctor(*args: object) -> str:
        return broken_link(sqlbridge("doctor", *args))

    assert doctor().startswith("Settings no backend")
    assert doctor("--url", shared.url, "--token-file", "nowhere").startswith("Settings --token-file")
    assert doctor("--url", f"http://127.0.0.1:{free_port()}").startswith("Server cannot connect")
    assert doctor("--url", shared.url.replace("http", "https")).startswith("TLS")
    assert re.match("Token .*sqlbridge login", doctor("--url", shared.url, "--token", "wrong"))
    assert doctor("--url", shared.url, "--token", "two words").startswith("Token")
    assert re.match("Database .*superuser.*CREATE ROLE", doctor("--db", postgres.new_database().url("postgres")))


def test_doctor_and_a_private_authority(sqlbridge, server, tmp_path):
    authority = Authority(tmp_path)
    pair = authority.issue("server", "IP:127.0.0.1")
    trust = ssl.create_default_context(cafile=authority.cert)
    secure = server([], "--demo", "--tls-cert", pair.cert, "--tls-key", pair.key, tls=trust)
    assert re.match("TLS .*--ca-file", broken_link(sqlbridge("doctor", env=secure.env)))
    assert sqlbridge("doctor", "--ca-file", authority.cert, env=secure.env).returncode == 0


def test_doctor_reads_from_a_connection_that_it_may_not_test(sqlbridge, deepsql):
    deepsql.reply("POST", "/connections/test", {"message": "Only the owner may."}, status=403)
    assert sqlbridge("doctor", env=deepsql.env).returncode == 0
    assert deepsql.requests[-1].json["query"] == "SELECT 1"


def test_a_server_with_only_an_mcp_endpoint(sqlbridge):
    with sdk_server("both") as other:
        done = sqlbridge("doctor", env=other.env)
        assert done.returncode == 0 and "only the MCP endpoint" in done.stdout
        assert broken_link(sqlbridge("doctor", "--token", "wrong", env=other.env)).startswith("Token")
        assert "is for AI clients" in sqlbridge("query", "SELECT 1", env=other.env).stderr


def test_doctor_names_a_host_that_is_not_found(home):
    need_isolation()
    argv = [*LOOPBACK_ONLY, SHIM, "doctor", "--url", "https://nowhere.invalid"]
    done = subprocess.run(argv, env=environment(home), capture_output=True, text=True, timeout=60)
    assert broken_link(done).startswith("Name cannot find the host")
