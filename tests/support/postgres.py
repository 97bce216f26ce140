"""A throwaway PostgreSQL on loopback, with pg_stat_statements loaded."""

from __future__ import annotations

import itertools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.gateways import listening
from support.programs import free_port

PASSWORD = "s3cret-pw"  # of every login here
SETTINGS = """
listen_addresses = '127.0.0.1'
fsync = off
full_page_writes = off
autovacuum = off
max_connections = 300
max_prepared_transactions = 2
max_locks_per_transaction = 512
shared_preload_libraries = 'pg_stat_statements'
pg_stat_statements.max = 10000
password_encryption = md5
"""
OF_PLAIN_LOGINS = "FROM pg_stat_activity WHERE datname = current_database() AND usename <> 'postgres'"


def postgres_program(name: str) -> Path:
    """Debian keeps the server's programs off the PATH. SQLBRIDGE_POSTGRES_BIN names the folder of another version."""
    if folder := os.environ.get("SQLBRIDGE_POSTGRES_BIN"):
        return Path(folder) / name
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: int(path.parts[-3]))
    return found[-1] if found else Path(shutil.which(name) or name)


class Postgres:
    """A running cluster. `postgres` is its superuser; `reader` and `writer` are plain logins."""

    def __init__(self, settings: str = "") -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="sqlbridge-pg-"))
        self.data = self.folder / "data"
        self.log = self.folder / "log"
        self.port = free_port()
        self.owner = "postgres" if os.geteuid() == 0 else None  # PostgreSQL will not run as root
        self._numbers = itertools.count(1)
        if self.owner:
            shutil.chown(self.folder, self.owner)
        self._run("initdb", "-NU", "postgres", "-EUTF8", "--locale=C", "--auth-local=trust", "--auth-host=md5")
        with (self.data / "postgresql.conf").open("a") as file:
            file.write(f"port = {self.port}\nunix_socket_directories = '{self.folder}'{SETTINGS}{settings}\n")
        self.start()
        self.sql(f"""ALTER ROLE postgres PASSWORD '{PASSWORD}';
                     CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}'; CREATE ROLE writer LOGIN PASSWORD '{PASSWORD}'""")

    def __enter__(self) -> Postgres:
        return self

    def __exit__(self, *_: object) -> None:
        if (self.data / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    @property
    def version(self) -> int:
        return int((self.data / "PG_VERSION").read_text())

    def _run(self, program: str, *args: object) -> None:
        argv = [postgres_program(program), "-D", self.data, *map(str, args)]
        subprocess.run(argv, user=self.owner, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)

    def start(self) -> None:
        self._run("pg_ctl", "start", "-w", "-l", self.log)

    def stop(self) -> None:
        self._run("pg_ctl", "stop", "-w", "-m", "fast")

    def sql(self, script: str, database: str = "postgres", user: str = "postgres") -> str:
        """Runs a script in psql, and gives its rows as lines of cells joined by |."""
        argv = [postgres_program("psql"), "-XqAt", "-vON_ERROR_STOP=1", "-h", self.folder, "-p", str(self.port)]
        done = subprocess.run([*argv, "-U", user, database], input=script, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def new_database(self, script: str = "") -> Database:
        """A database that `writer` owns and fills with `script`. `reader` may read what `writer` makes."""
        database = Database(self, f"db{next(self._numbers)}")
        self.sql(f"CREATE DATABASE {database.name} OWNER writer")
        grants = """ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader;
                    ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO reader;"""
        database.sql(grants + script, user="writer")
        return database


@dataclass(frozen=True)
class Database:
    server: Postgres
    name: str

    def sql(self, script: str, user: str = "postgres") -> str:
        return self.server.sql(script, self.name, user)

    def url(self, user: str = "reader") -> str:
        return f"postgres://{user}:{PASSWORD}@127.0.0.1:{self.server.port}/{self.name}"

    def sessions(self) -> int:
        """How many connections the plain logins have to it."""
        return int(self.sql(f"SELECT count(*) {OF_PLAIN_LOGINS}"))

    def running(self, text: str) -> int:
        """How many of the plain logins' statements that hold `text` are running now."""
        return int(
            self.sql(f"SELECT count(*) {OF_PLAIN_LOGINS} AND state = 'active' AND strpos(query, $t${text}$t$) > 0")
        )


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    """The cluster that tests share. One that stops or reconfigures it makes its own Postgres()."""
    with Postgres() as server:
        yield server


@pytest.fixture
def pgbouncer(postgres: Postgres) -> Iterator[int]:
    """The port of a PgBouncer in transaction mode, with one server connection for each database and login."""
    port, users, settings = free_port(), postgres.folder / "users.txt", postgres.folder / "pgbouncer.ini"
    users.write_text(f'"writer" "{PASSWORD}"\n')
    settings.write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = md5\nauth_file = {users}\npool_mode = transaction\ndefault_pool_size = 1\n"
    )
    with listening(port, "pgbouncer", "-q", *(["-u", postgres.owner] if postgres.owner else []), settings):
        yield port
