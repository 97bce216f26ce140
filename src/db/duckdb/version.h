/* Tells whether a DuckDB file has changed, without opening it and so without locking it. */
#pragma once

#include "sqlbridge/base/error.h"

/* Changes whenever the database at `path`, or its log, is written or replaced. */
[[nodiscard]] bool sb_duckdb_file_version(const char *path, uint64_t *version, sb_error *error);
