/* What the files of the SQLite driver share. */
#pragma once

#include "builder.h"
#include "file.h"
#include "watch.h"

typedef struct {
    sb_link link;
    sqlite3 *db;
    sb_sqlite_watch *watch;
    const char *path;
    uint64_t stamp; /* as it was opened */
    bool unlocked;  /* opened without locks, so good only while the file stays as it was */
    /* Of the statement that is running. */
    sb_run_mode mode;
    sb_sqlite_watched running;
    bool blocked;        /* it gave up while waiting for a lock */
    const char *refusal; /* what the authorizer last turned down, or NULL */
} sb_sqlite_link;

/* open.c: the driver's `open`, `close` and `usable`. */
sb_link *sb_sqlite_open(const sb_target *target, const sb_job *job, sb_error *error);
void sb_sqlite_close(sb_link *link);
bool sb_sqlite_usable(sb_link *link);

/* guard.c: shuts the ways out of a read-only database file, and waits for locks. */
void sb_sqlite_guard(sb_sqlite_link *link);

/* run.c: the driver's `run` and `reset`. */
bool sb_sqlite_run(sb_link *link, const sb_statement *statement, sb_row_sink *sink,
                   const sb_job *job, sb_error *error);
bool sb_sqlite_reset(sb_link *link);

/* schema.c */
bool sb_sqlite_read_schema(sb_builder *builder, sb_error *error);
