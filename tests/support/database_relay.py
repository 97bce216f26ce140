"""A relay before a real database, which goes wrong when a statement says 'a fault'."""

from __future__ import annotations

import select
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from socketserver import ThreadingTCPServer
from threading import Thread

from support.mysql import MySqlDatabase
from support.postgres import Database

Fault = Callable[[socket.socket], object]


@contextmanager
def relay(database: Database | MySqlDatabase, fault: Fault, alter: Callable[[bytes], bytes] = bytes) -> Iterator[str]:
    """Gives the database's URL by way of the relay, which passes all bytes through `alter`."""

    def carry(client: socket.socket, *_: object) -> None:
        with socket.create_connection(("127.0.0.1", database.server.port)) as server, suppress(ConnectionError):
            while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                if b"'a fault'" in data:
                    fault(client)
                    return
                (server if source is client else client).sendall(alter(data))

    with ThreadingTCPServer(("127.0.0.1", 0), carry) as listener:
        listener.daemon_threads = True
        Thread(target=listener.serve_forever, args=[0.01]).start()
        try:
            yield database.url().replace(f":{database.server.port}/", f":{listener.server_address[1]}/")
        finally:
            listener.shutdown()
