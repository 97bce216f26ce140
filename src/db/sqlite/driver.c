/* SQLite's entry in the driver table. */
#include "sqlite.h"

/* SQLite leaves a new database's file empty until its first table. */
static bool recognises(sb_str head) {
    return head.len == 0 || sb_str_starts(head, "SQLite format 3");
}

const sb_driver sb_sqlite_driver = {
    .name = "sqlite",
    .dialect = SB_DIALECT_SQLITE,
    .capabilities = SB_CAN_WRITE | SB_IS_FILE,
    .pool_size = 16,
    .idle_ms = 60 * 1000,
    .recognises = recognises,
    .shared_new = sb_sqlite_watch_new,
    .shared_free = sb_sqlite_watch_free,
    .open = sb_sqlite_open,
    .close = sb_sqlite_close,
    .usable = sb_sqlite_usable,
    .run = sb_sqlite_run,
    .reset = sb_sqlite_reset,
    /* PRAGMA schema_version can be the same in a file that took this one's place. */
    .schema_version_sql = "SELECT sql FROM sqlite_master",
    .read_schema = sb_sqlite_read_schema,
    .server_version_sql =
        "SELECT 'SQLite ' || sqlite_version() FROM (SELECT count(*) FROM sqlite_master)",
};
