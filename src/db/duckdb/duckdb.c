/* DuckDB's entry in the driver table. */
#include "link.h"
#include "socket.h"
#include "version.h"

/* Each worker has its own memory and threads, so this bounds both. */
constexpr int POOL_SIZE = 4;
/* An idle worker lets go of the file by itself long before this. */
constexpr int IDLE_MS = 60000;

/* The signature follows an 8-byte checksum. */
static bool recognises(sb_str head) {
    return head.len >= 8 && sb_str_starts(sb_str_skip(head, 8), "DUCK");
}

static bool is_usable(sb_link *base) {
    return sb_socket_quiet(((sb_duckdb_link *)base)->socket);
}

static bool reset(sb_link *) {
    return true;
}

static bool schema_version(sb_link *base, uint64_t *version, const sb_job *, sb_error *error) {
    return sb_duckdb_file_version(((sb_duckdb_link *)base)->path, version, error);
}

const sb_driver sb_duckdb_driver = {
    .name = "duckdb",
    .dialect = SB_DIALECT_DUCKDB,
    .capabilities = SB_IS_FILE,
    .pool_size = POOL_SIZE,
    .idle_ms = IDLE_MS,
    .recognises = recognises,
    .open = sb_duckdb_open,
    .close = sb_duckdb_close,
    .usable = is_usable,
    .run = sb_duckdb_run,
    .reset = reset,
    .schema_version = schema_version,
    .read_schema = sb_duckdb_read_schema,
    .server_version_sql = SB_OWN_SQL "SELECT version()",
};
