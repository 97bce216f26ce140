/* The server's own state: one SQLite file in the data folder, which several processes may share.
 * Any thread may use it. A change is on disk before its function returns. */
#pragma once

#include "sqlbridge/base/error.h"

typedef struct sb_store sb_store;

/* Opens nothing: the folder and file are made, or migrated, on first use. */
sb_store *sb_store_new(const char *data_dir);
void sb_store_free(sb_store *store);

/* Opens it now, so that a server can refuse to start without it. */
[[nodiscard]] bool sb_store_open(sb_store *store, sb_error *error);
