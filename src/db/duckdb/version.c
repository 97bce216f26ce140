/* A DuckDB file's version, from what the file system knows of it. */
#include "version.h"

#include "file.h"

#include "sqlbridge/base/str.h"

#include <stdlib.h>

bool sb_duckdb_file_version(const char *path, uint64_t *version, sb_error *error) {
    if (!sb_file_stamp(path, version, error))
        return false;
    char *log = sb_format("%s.wal", path);
    uint64_t log_version;
    sb_error no_log;
    if (sb_file_stamp(log, &log_version, &no_log))
        *version ^= log_version;
    free(log);
    return true;
}
