/* What the files of the PostgreSQL driver share. */
#pragma once

#include "builder.h"
#include "burst.h"
#include "plans.h"

#include <libpq-fe.h>

typedef struct {
    sb_link link;
    PGconn *conn;
    int64_t own_timeout_ms; /* the login's statement_timeout, which we never raise; or 0 */
    bool rounds_floats;     /* its extra_float_digits loses digits */
    bool bloated;           /* libpq has grown its buffer for a very large row */
    bool direct;            /* no pooler stands between, so the session is ours alone */
    sb_pg_burst burst;      /* of plain reads */
    sb_pg_plans plans;
} sb_pg_link;

/* connect.c. NULL on failure. */
PGconn *sb_pg_connect(const sb_target *target, const sb_job *job, sb_error *error);

/* login.c: refuses a read login that can do more than read tables, and notes its settings. */
[[nodiscard]] bool sb_pg_check_login(sb_pg_link *link, sb_access access, const sb_job *job,
                                     sb_error *error);

/* run.c: the driver's `run` and `reset`. */
bool sb_pg_run(sb_link *link, const sb_statement *statement, sb_row_sink *sink, const sb_job *job,
               sb_error *error);
bool sb_pg_reset(sb_link *link);

/* schema.c */
extern const char sb_pg_schema_version_sql[];
bool sb_pg_read_schema(sb_builder *builder, sb_error *error);
