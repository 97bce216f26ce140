"""MariaDB's C client with nothing around it: the least time that any program can take over a read."""

from __future__ import annotations

from ctypes import CDLL, c_ulong, c_void_p

from support.mysql import MySqlDatabase
from support.postgres import PASSWORD


class BareClient:
    def __init__(self, database: MySqlDatabase, max_rows: int) -> None:
        self.library = CDLL("libmariadb.so.3")
        for name in ("mysql_init", "mysql_real_connect", "mysql_store_result"):
            getattr(self.library, name).restype = c_void_p
        self.handle = c_void_p(self.library.mysql_init(None))
        login = [text.encode() for text in ("127.0.0.1", "writer", PASSWORD, database.name)]
        assert self.library.mysql_real_connect(self.handle, *login, database.server.port, None, c_ulong(0))
        assert self.library.mysql_query(self.handle, b"SET sql_select_limit = %d" % max_rows) == 0

    def read(self, sql: bytes) -> int:
        """The number of rows."""
        assert self.library.mysql_query(self.handle, sql) == 0
        result = c_void_p(self.library.mysql_store_result(self.handle))
        count = self.library.mysql_num_rows(result)
        self.library.mysql_free_result(result)
        return count

    def close(self) -> None:
        self.library.mysql_close(self.handle)
