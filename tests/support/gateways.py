"""Real nginx and tinyproxy on loopback."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from support.deps import missing
from support.programs import free_port, is_listening, wait_for


@contextlib.contextmanager
def listening(port: int, program: str, *args: object, env: dict[str, str] | None = None) -> Iterator[None]:
    path = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin") or missing(program)
    with subprocess.Popen([path, *map(str, args)], env=env) as process:
        try:
            wait_for(lambda: is_listening(port) or process.poll() is not None, program)
            assert process.poll() is None, f"{program} did not start"
            yield
        finally:
            process.kill()


def nginx(folder: Path, port: int, sites: str) -> contextlib.AbstractContextManager[None]:
    """Runs the inside of an `http` block. `port` is the last that it listens on."""
    scratch = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    config = folder / "nginx.conf"
    config.write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch}\n{sites}}}"
    )
    return listening(port, "nginx", "-e", "stderr", "-p", folder, "-c", config)


@contextlib.contextmanager
def tinyproxy(log: Path, settings: str = "") -> Iterator[str]:
    """Gives its host and port."""
    port, config = free_port(), log.with_suffix(".conf")
    config.write_text(f'Port {port}\nListen 127.0.0.1\nTimeout 60\nLogFile "{log}"\nLogLevel Connect\n{settings}\n')
    with listening(port, "tinyproxy", "-d", "-c", config):
        yield f"127.0.0.1:{port}"
