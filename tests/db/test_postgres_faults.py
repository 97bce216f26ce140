"""A real PostgreSQL behind a relay that goes wrong when a statement says 'a fault'."""

import struct

from support.database_relay import relay


def test_a_row_larger_than_memory_allows_is_refused(probe, pg_shop):
    def flood(client):
        client.sendall(b"D" + struct.pack("!i", 1 << 30))
        for _ in range(1023):
            client.sendall(bytes(1 << 20))

    with relay(pg_shop, flood) as url:
        reader = probe(url)
        assert reader.run("SELECT 'a fault'").code == "too large"
        assert reader.rows("SELECT 1") == [[1]]


def test_a_server_that_falls_silent_is_given_up(probe, pg_shop):
    with relay(pg_shop, lambda client: client.recv(1)) as url:
        reader = probe(url)
        assert reader.run("SELECT 'a fault'", timeout_ms=300).code == "timeout"
        assert reader.rows("SELECT 1") == [[1]]


def test_a_read_is_sent_again_once_and_a_write_never(probe, pg_shop):
    dropped = []
    with relay(pg_shop, dropped.append) as url:
        client = probe(url)
        assert (client.run("SELECT 'a fault'").code, len(dropped)) == ("unavailable", 2)
        assert (client.run("SELECT 'a fault'", write=True).code, len(dropped)) == ("unavailable", 3)
