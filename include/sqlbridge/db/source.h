/* One configured database: its pools and its latest schema. Any thread may use a source; a session
 * belongs to the thread that acquired it. Every call that takes a job blocks. */
#pragma once

#include "sqlbridge/db/config.h"
#include "sqlbridge/db/job.h"
#include "sqlbridge/db/rows.h"
#include "sqlbridge/db/schema.h"
#include "sqlbridge/sql/lexer.h"

typedef struct sb_source sb_source;
typedef struct sb_session sb_session;

/* Copies the config and opens nothing. A source whose engine we lack says so when it is used. */
sb_source *sb_source_new(const sb_db_config *config);
sb_source *sb_source_ref(sb_source *source);
void sb_source_unref(sb_source *source);

const sb_db_config *sb_source_config(const sb_source *source);
/* The `dbType`: postgres, mysql, sqlite or duckdb; as typed for an engine that we lack. */
const char *sb_source_engine(const sb_source *source);
sb_dialect sb_source_dialect(const sb_source *source);
/* What the store files this database under: engine, host, port and database, with the login if
 * there are `many_users`; or the real path. */
const char *sb_source_key(const sb_source *source);

typedef enum {
    SB_CAN_WRITE = 1 << 0, /* a write login is of use */
    SB_IS_FILE = 1 << 1,   /* `database` is a path */
} sb_capability;

bool sb_source_can(const sb_source *source, sb_capability capability);

/* Closes connections that have been idle too long. Call it about once a second. */
void sb_source_sweep(sb_source *source);

typedef enum { SB_READ_LOGIN, SB_WRITE_LOGIN } sb_access;

/* Waits for a free connection, or opens one and checks its login. NULL on failure. */
sb_session *sb_source_acquire(sb_source *source, sb_access access, const sb_job *job,
                              sb_error *error);
/* Rolls back and resets whatever SB_RUN_OWN left, or else closes the connection. */
void sb_session_release(sb_session *session);

/* When it returns the statement is no longer running. `sink` may be NULL. */
[[nodiscard]] bool sb_session_run(sb_session *session, const sb_statement *statement,
                                  sb_row_sink *sink, const sb_job *job, sb_error *error);

/* Runs a statement and keeps its rows, uncut, in `arena`. `rows` may be NULL. */
[[nodiscard]] bool sb_session_fetch(sb_session *session, const sb_statement *statement,
                                    sb_arena *arena, sb_rows *rows, const sb_job *job,
                                    sb_error *error);

/* The schema as it was at most `max_age_ms` ago, to be released with sb_schema_unref. An older
 * snapshot is kept if a cheap check shows that the catalogue has not changed. NULL on failure. */
const sb_schema *sb_source_schema(sb_source *source, int64_t max_age_ms, const sb_job *job,
                                  sb_error *error);
