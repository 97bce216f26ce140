"""Runs `sqlbridge` on a pseudo-terminal, as a person would."""

from __future__ import annotations

import contextlib
import fcntl
import os
import select
import struct
import subprocess
import termios
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import pytest

from support.programs import SHIM, environment


class Terminal:
    """A program with a terminal of its own on stdin, stdout and stderr. A context manager."""

    def __init__(self, argv: Sequence[object], env: Mapping[str, str], columns: int = 80) -> None:
        self.device, program_side = os.openpty()
        termios_size = struct.pack("4H", 50, columns, 0, 0)
        fcntl.ioctl(program_side, termios.TIOCSWINSZ, termios_size)
        self.process = subprocess.Popen(
            [str(word) for word in argv],
            stdin=program_side,
            stdout=program_side,
            stderr=program_side,
            env=env,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(program_side)
        self._seen = bytearray()

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.device)

    @property
    def text(self) -> str:
        return self._seen.decode(errors="replace").replace("\r\n", "\n")

    @property
    def echoes(self) -> bool:
        return bool(termios.tcgetattr(self.device)[3] & termios.ECHO)

    def type(self, keys: str) -> None:
        os.write(self.device, keys.encode())

    def _read(self) -> bool:
        assert select.select([self.device], [], [], 30)[0], f"nothing more after: {self.text}"
        chunk = b""
        with contextlib.suppress(OSError):  # Linux reports the end this way
            chunk = os.read(self.device, 1 << 16)
        self._seen += chunk
        return bool(chunk)

    def expect(self, wanted: str) -> None:
        while wanted not in self.text:
            assert self._read(), f"no {wanted!r} in: {self.text}"

    def finish(self, status: int = 0) -> str:
        """All that it wrote, once it has ended with `status`."""
        while self._read():
            pass
        assert self.process.wait(30) == status, self.text
        return self.text


@pytest.fixture
def terminal(home: Path) -> Iterator[Callable[..., Terminal]]:
    """Starts `sqlbridge ARGS` on a terminal. There is no colour unless `env` is given without NO_COLOR."""
    with contextlib.ExitStack() as started:

        def start(*args: object, env: Mapping[str, str] | None = None, columns: int = 80) -> Terminal:
            variables = environment(home, {"NO_COLOR": "1"} if env is None else env)
            return started.enter_context(Terminal([SHIM, *args], variables, columns))

        yield start
