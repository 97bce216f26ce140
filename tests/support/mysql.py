"""Throwaway MariaDB and MySQL servers on loopback, with performance_schema on."""

from __future__ import annotations

import getpass
import itertools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.deps import CONDA, missing
from support.postgres import PASSWORD
from support.programs import free_port, wait_for

MYSQLD = os.environ.get("SQLBRIDGE_MYSQLD", CONDA / "bin" / "mysqld")


def mariadb_program(name: str) -> str:
    """Debian keeps the server off an ordinary user's PATH."""
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or missing(name)


class MySql:
    """A running "mariadb" or "mysql". `root` may do anything; `reader` and `writer` are plain logins."""

    def __init__(self, flavour: str = "mariadb", *settings: str) -> None:
        self.flavour = flavour
        self.program = mariadb_program("mariadbd") if flavour == "mariadb" else MYSQLD
        if not Path(self.program).exists():
            missing("MySQL")
        self.folder = Path(tempfile.mkdtemp(prefix="sqlbridge-my-"))
        self.socket = self.folder / "socket"
        self.log = self.folder / "log"
        self.port = free_port()
        # MariaDB 11 makes itself a certificate unless told not to.
        self.settings = settings if flavour != "mariadb" or "--ssl" in str(settings) else ("--skip-ssl", *settings)
        self._numbers = itertools.count(1)
        self._install()
        self.start()
        self.sql("".join(f"CREATE USER {user} IDENTIFIED BY '{PASSWORD}';" for user in ("reader", "writer")))
        self.sql("GRANT SELECT ON performance_schema.* TO reader")

    def __enter__(self) -> MySql:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)

    def _storage_options(self) -> list[str]:
        small_log = "--innodb-log-file-size=32M" if self.flavour == "mariadb" else "--innodb-redo-log-capacity=64M"
        return [
            "--no-defaults",
            f"--datadir={self.folder / 'data'}",
            f"--user={getpass.getuser()}",
            f"--tmpdir={self.folder}",  # a server that starts removes the temporary tables that it finds there
            "--innodb-flush-method=nosync",
            "--innodb-flush-log-at-trx-commit=0",
            "--innodb-doublewrite=OFF",
            "--innodb-file-per-table=OFF",
            "--skip-name-resolve",
            small_log,
        ]

    def _install(self) -> None:
        if self.flavour == "mariadb":
            argv = [mariadb_program("mariadb-install-db"), *self._storage_options(), "--skip-test-db"]
            argv.append("--auth-root-authentication-method=normal")
        else:
            argv = [self.program, *self._storage_options(), "--initialize-insecure"]
        done = subprocess.run(argv, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self) -> None:
        argv = [self.program, *self._storage_options(), f"--socket={self.socket}", f"--port={self.port}"]
        argv += ["--bind-address=127.0.0.1", "--performance-schema=ON", "--character-set-server=utf8mb4"]
        # From the usual 20 pages, ANALYZE takes a table of 20,000 rows for anything from 7,000 to 31,000.
        argv += ["--innodb-stats-persistent-sample-pages=1000"]
        argv += ["--skip-log-bin", "--loose-mysqlx=OFF", "--loose-sync-frm=OFF", *self.settings]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        wait_for(self._is_ready, self.flavour, timeout=120)

    def _is_ready(self) -> bool:
        assert self.process.poll() is None, self.log.read_text()
        return "ready for connections" in self.log.read_text()

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def sql(self, script: str, database: str = "mysql", user: str = "root") -> str:
        """Runs a script in the `mariadb` client, and gives its rows as lines of cells joined by |."""
        argv = [mariadb_program("mariadb"), "--no-defaults", "-BNr", "--default-character-set=utf8mb4", "--skip-ssl"]
        argv += ["-S", self.socket, "-u", user, *([] if user == "root" else [f"-p{PASSWORD}"]), database]
        done = subprocess.run(argv, input=script, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip().replace("\t", "|")

    def new_database(self, script: str = "") -> MySqlDatabase:
        """A database filled with `script`. `writer` may do anything in it, and `reader` may read it."""
        database = MySqlDatabase(self, f"db{next(self._numbers)}")
        self.sql(f"""CREATE DATABASE {database.name}; GRANT ALL ON {database.name}.* TO writer;
                     GRANT SELECT, SHOW VIEW ON {database.name}.* TO reader; USE {database.name};\n{script}""")
        return database


@dataclass(frozen=True)
class MySqlDatabase:
    server: MySql
    name: str

    def sql(self, script: str, user: str = "root") -> str:
        return self.server.sql(script, self.name, user)

    def url(self, user: str = "reader") -> str:
        return f"{self.server.flavour}://{user}:{PASSWORD}@127.0.0.1:{self.server.port}/{self.name}"

    def running(self, text: str) -> int:
        """How many of the plain logins' statements that hold `text` are running now."""
        statements = self.sql(
            "SELECT info FROM information_schema.processlist WHERE db = DATABASE() AND user <> 'root'"
        )
        return sum(text in statement for statement in statements.splitlines())


@pytest.fixture(scope="session")
def mariadb() -> Iterator[MySql]:
    """The MariaDB that tests share. One that stops or reconfigures it makes its own MySql()."""
    with MySql("mariadb") as server:
        yield server


@pytest.fixture(scope="session")
def mysql() -> Iterator[MySql]:
    with MySql("mysql") as server:
        yield server


@pytest.fixture(params=["mariadb", "mysql"], scope="session")
def any_mysql(request: pytest.FixtureRequest) -> MySql:
    """Runs the test on each of the two."""
    return request.getfixturevalue(request.param)
