"""What a running program holds, as Linux reports it."""

from __future__ import annotations

import re
from pathlib import Path

MIB = 1 << 20


def _mib(pid: int, field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def resident_mib(pid: int) -> float:
    return _mib(pid, "VmRSS")


def peak_mib(pid: int) -> float:
    return _mib(pid, "VmHWM")


def descriptors(pid: int) -> int:
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


def children(pid: int) -> list[int]:
    """Those that its main thread started."""
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
