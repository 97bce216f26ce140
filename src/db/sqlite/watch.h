/* Interrupts statements whose job has ended.
 *
 * SQLite's progress handler is not enough: it is not called inside one long step, such as counting
 * a large table. So a thread, one for each source, looks at the jobs while their own threads are
 * inside SQLite. */
#pragma once

#include "sqlbridge/db/job.h"

#include <sqlite3.h>
#include <sys/queue.h>

typedef struct sb_sqlite_watched {
    sqlite3 *db;
    const sb_job *job;
    atomic_bool gave_up;
    sb_error reason; /* written before `gave_up` is set */
    LIST_ENTRY(sb_sqlite_watched) entry;
} sb_sqlite_watched;

typedef struct sb_sqlite_watch sb_sqlite_watch;

/* The driver's `shared_new` and `shared_free`. */
void *sb_sqlite_watch_new(void);
void sb_sqlite_watch_free(void *watch);

/* In between, only the watch looks at the job. After the end it interrupts nothing more. */
[[nodiscard]] bool sb_sqlite_watch_begin(sb_sqlite_watch *watch, sb_sqlite_watched *statement,
                                         sb_error *error);
void sb_sqlite_watch_end(sb_sqlite_watch *watch, sb_sqlite_watched *statement);
