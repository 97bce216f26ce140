"""Keeps other people's programs off the network while a benchmark runs them. Linux only."""

from __future__ import annotations

import os
import sys


def keep_to_loopback() -> None:
    """Starts this script again in a network namespace that has only loopback, unless it is in one."""
    if os.environ.get("SQLBRIDGE_ISOLATED"):
        return
    as_user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    enter = ["unshare", "--net", *as_user, "sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', "sh"]
    os.execvpe("unshare", [*enter, sys.executable, *sys.argv], {**os.environ, "SQLBRIDGE_ISOLATED": "1"})
