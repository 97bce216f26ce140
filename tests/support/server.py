"""Runs sqlbridge-server, shared or as the shim's child, and calls its REST API."""

from __future__ import annotations

import http.client
import json
import socket
import ssl
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from support.programs import SERVER, environment, free_port, wait_for

Entry = Mapping[str, Any]


def entry(id: str, url_or_file: object, **more: Any) -> dict[str, Any]:
    """A connection file's entry that is opted in for everyone. A path means SQLite, unless `type` is given."""
    scheme, is_url, _ = str(url_or_file).partition("://")
    where = {"type": scheme, "connectionString": url_or_file} if is_url else {"type": "sqlite", "database": scheme}
    return {"id": id, "name": id, **where, "roles": ["*"], "mcp": True, **more}


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def ok(self) -> Any:
        """The JSON of a reply that must be a 200."""
        assert self.status == 200, self.body
        return self.json


class Rest:
    """Calls under /api, each on a new connection, so threads may share one."""

    base_path = ""
    admin: str | None = None

    def connect(self) -> http.client.HTTPConnection:
        raise NotImplementedError

    def send(
        self,
        method: str,
        path: str,
        body: Any = None,
        token: str | None = "",
        headers: Mapping[str, str] | None = None,
    ) -> http.client.HTTPConnection:
        """Sends without waiting; closing the result gives the request up. The token is the admin's, unless None."""
        token = self.admin if token == "" else token
        usual = {"Content-Type": "application/json", **({"Authorization": f"Bearer {token}"} if token else {})}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection = self.connect()
        connection.request(method, f"{self.base_path}/api{path}", data, {**usual, **(headers or {})})
        return connection

    @staticmethod
    def receive(connection: http.client.HTTPConnection) -> Reply:
        try:
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def request(self, method: str, path: str, body: Any = None, **options: Any) -> Reply:
        return self.receive(self.send(method, path, body, **options))

    def get(self, path: str, **options: Any) -> Reply:
        return self.request("GET", path, **options)

    def post(self, path: str, body: Any = None, **options: Any) -> Reply:
        return self.request("POST", path, body, **options)

    def query(self, connection: str, sql: str, token: str | None = "", **fields: Any) -> Reply:
        return self.post(f"/connections/{connection}/query", {"query": sql, **fields}, token=token)


class Server(Rest):
    """A shared server with its files in `folder`, with no rate limit unless `env` or `args` set one.

    `connections` is a list of entries, or the file's text. `admin` and `user` are tokens.
    """

    def __init__(
        self,
        folder: Path,
        connections: Sequence[Entry] | str = (),
        *args: object,
        env: Mapping[str, str] | None = None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.config = folder / "connections.yaml"
        self.data = folder / "data"
        self.audit_file = folder / "audit.jsonl"
        self.port = free_port()
        self.tls = tls
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.write_config(connections)
        self.admin = self.token("admin-1", "admin")
        self.user = self.token("user-1", "user")
        self.start(*args, env=env)

    def write_config(self, connections: Sequence[Entry] | str) -> None:
        text = connections if isinstance(connections, str) else json.dumps({"connections": connections}, indent=1)
        draft = self.config.with_suffix(".new")
        draft.write_bytes(text.encode())
        draft.replace(self.config)

    def start(
        self, *args: object, env: Mapping[str, str] | None = None, under: Sequence[str] = (), **options: Any
    ) -> None:
        """Starts it, or starts it again on the same port and files. `under` is a command that then becomes the server.
        Other keywords go to Popen."""
        usual = {
            "SEED_CONFIG_PATH": str(self.config),
            "SEED_CACHE_TTL_MS": "50",
            "SQLBRIDGE_DATA": str(self.data),
            "SQLBRIDGE_AUDIT": str(self.audit_file),
            "SQLBRIDGE_LISTEN": f"127.0.0.1:{self.port}",
            "SQLBRIDGE_STOP_TIMEOUT": "0",
            "RATE_LIMIT_QUERY_MAX": "0",
        }
        with open(self.folder / "server.log", "w") as log:
            self.process = subprocess.Popen(
                [*under, SERVER, *map(str, args)],
                env=environment(self.folder, {**usual, **(env or {})}),
                stderr=log,
                **options,
            )
        wait_for(lambda: "Listening on" in self.log or self.process.poll() is not None, "the server to listen")
        assert self.process.poll() is None, self.log

    def stop(self) -> None:
        if self.process.poll() is None:
            self.process.terminate()
            assert self.process.wait(20) == 0, self.log

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def log(self) -> str:
        return (self.folder / "server.log").read_text()

    @property
    def env(self) -> dict[str, str]:
        """What points a shim at this server, as the admin."""
        return {"DEEPSQL_API_BASE_URL": f"{self.url}{self.base_path}/api", "DEEPSQL_AUTH_TOKEN": str(self.admin)}

    def audit(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.audit_file.read_text().splitlines()]

    def metrics(self) -> dict[str, float]:
        lines = self.get("/metrics").body.decode().splitlines()
        return {name: float(value) for name, value in (line.split(" ") for line in lines if not line.startswith("#"))}

    def command(self, *args: object) -> subprocess.CompletedProcess[str]:
        """Runs `sqlbridge-server ARGS` on this server's data."""
        line = [SERVER, *map(str, args), "--data", self.data]
        return subprocess.run(line, env=environment(self.folder), capture_output=True, text=True, timeout=60)

    def token(self, user: str, role: str = "user", *args: object) -> str:
        made = self.command("token", "create", "--user", user, "--role", role, *args)
        assert made.returncode == 0, made.stderr
        return made.stdout.strip()

    def connect(self) -> http.client.HTTPConnection:
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)


class LocalServer(Rest):
    """The server as the shim starts it. `order` may set config, demo, writes and audit."""

    def __init__(self, home: Path, *databases: object, env: Mapping[str, str] | None = None, **order: Any) -> None:
        self.socket = Path(tempfile.mkdtemp(prefix="sqlbridge-")) / "socket"
        self.process = subprocess.Popen(
            [SERVER, "local"], env=environment(home, env), stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        line = json.dumps({"socket": self.socket, "databases": databases, **order}, default=str)
        self.process.stdin.write(f"{line}\n".encode())
        self.greeting = json.loads(self.process.stdout.readline())

    def stop(self) -> None:
        self.process.stdin.close()
        self.process.stdout.close()
        self.process.wait(20)

    def __enter__(self) -> LocalServer:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def connect(self) -> http.client.HTTPConnection:
        assert self.greeting == {"ready": True}, self.greeting
        connection = http.client.HTTPConnection("localhost")
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.settimeout(60)
        connection.sock.connect(str(self.socket))
        return connection


@pytest.fixture
def server(tmp_path: Path) -> Iterator[Callable[..., Server]]:
    """Starts shared servers: `server([entry("shop", url)], "--mcp", env={...})`."""
    started: list[Server] = []

    def start(*args: Any, **options: Any) -> Server:
        started.append(Server(tmp_path / f"server-{len(started)}", *args, **options))
        return started[-1]

    yield start
    for each in started:
        each.stop()


@pytest.fixture
def local_server(home: Path) -> Iterator[Callable[..., LocalServer]]:
    """Starts local-mode servers: `local_server(f"shop={url}", writes=True)`."""
    started: list[LocalServer] = []

    def start(*args: Any, **options: Any) -> LocalServer:
        started.append(LocalServer(home, *args, **options))
        return started[-1]

    yield start
    for each in started:
        each.stop()
