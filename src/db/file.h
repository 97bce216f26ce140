/* A database's file. */
#pragma once

#include "sqlbridge/base/error.h"

/* A number that changes when the file is written or replaced. SB_ERR_UNAVAILABLE unless `path`
 * names a regular file. */
[[nodiscard]] bool sb_file_stamp(const char *path, uint64_t *stamp, sb_error *error);
