"""Keeps other people's programs off the network while a test or benchmark runs them. Linux only."""

from __future__ import annotations

import os
import subprocess
import sys

from support.deps import missing

_AS_USER = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
# Goes before a command, to run it in a network namespace that has only loopback.
LOOPBACK_ONLY = ["unshare", "--net", *_AS_USER, "sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', "sh"]


def can_isolate() -> bool:
    """Not in most containers, and not off Linux."""
    return sys.platform == "linux" and subprocess.run([*LOOPBACK_ONLY, "true"], capture_output=True).returncode == 0


def need_isolation() -> None:
    if not can_isolate():
        missing("a network namespace")


def keep_to_loopback() -> None:
    """Starts this script again in a network namespace that has only loopback, unless it is in one."""
    if os.environ.get("SQLBRIDGE_ISOLATED"):
        return
    os.execvpe("unshare", [*LOOPBACK_ONLY, sys.executable, *sys.argv], {**os.environ, "SQLBRIDGE_ISOLATED": "1"})


if __name__ == "__main__":
    command = [*(LOOPBACK_ONLY if can_isolate() else []), *sys.argv[1:]]
    os.execvp(command[0], command)
