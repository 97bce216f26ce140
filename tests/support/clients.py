"""The real Codex, Gemini CLI and OpenCode."""

from __future__ import annotations

import os
from pathlib import Path

from support.deps import npm_install
from support.programs import environment

PACKAGES = ("@openai/codex@0.182.0", "@google/gemini-cli@0.72.0", "opencode-ai@1.19.6")


def client_environment(home: Path) -> dict[str, str]:
    """Installs them once, and puts them on the PATH."""
    programs = npm_install("clients", *PACKAGES) / ".bin"
    return environment(home, {"PATH": f"{programs}:{os.environ['PATH']}"})
