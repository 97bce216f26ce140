"""Throwaway certificate authorities, made with the openssl program."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Pair:
    cert: Path
    key: Path


def make_pair(folder: Path, name: str, *options: object) -> Pair:
    pair = Pair(folder / f"{name}.pem", folder / f"{name}.key")
    request = ["openssl", "req", "-x509", "-nodes", "-days", "2", "-subj", f"/CN={name}"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-keyout", pair.key]
    subprocess.run([*request, *key, "-out", pair.cert, *map(str, options)], check=True, capture_output=True)
    return pair


class Authority:
    """`cert` is the file that a client trusts."""

    def __init__(self, folder: Path, name: str = "authority") -> None:
        self.folder = folder
        self._own = make_pair(folder, name, "-addext", "keyUsage=critical,keyCertSign")
        self.cert = self._own.cert

    def issue(self, name: str, hosts: str = "DNS:localhost") -> Pair:
        """A server's or a client's certificate. `hosts` is like "DNS:localhost,IP:127.0.0.1"."""
        signer = ["-CA", self.cert, "-CAkey", self._own.key]
        extensions = ["-addext", f"subjectAltName={hosts}", "-addext", "basicConstraints=critical,CA:FALSE"]
        return make_pair(self.folder, name, *signer, *extensions)
