/* One task of the advisor on one database: its session, and what it has read so far. */
#pragma once

#include "engine.h"
#include "sqlbridge/db/source.h"
#include "sqlbridge/json/read.h"
#include "workload.h"

struct sb_tuning {
    sb_source *source;
    sb_dialect dialect;
    const sb_tuning_engine *engine;
    const sb_job *job;
    sb_error *error;
    sb_arena arena;
    sb_session *session; /* on the read login; NULL while closed */
    void *engine_state;  /* set by `begin` */
    sb_catalog catalog;
    sb_workload workload;
};

/* NULL if the advisor does not know the source's engine. */
const sb_tuning_engine *sb_tuning_engine_of(const sb_source *source);

/* Opens nothing. sb_tuning_fini is due whatever it gives. */
[[nodiscard]] bool sb_tuning_init(sb_tuning *tuning, sb_source *source, const sb_job *job,
                                  sb_error *error);
void sb_tuning_fini(sb_tuning *tuning);

/* What was read outlasts the session. Opening twice, or closing twice, does nothing. */
[[nodiscard]] bool sb_tuning_open(sb_tuning *tuning);
void sb_tuning_close(sb_tuning *tuning);

#define SB_PARAMS(...) ((const char *const[]){__VA_ARGS__, nullptr})

/* Runs our own SQL, marked as such. `params` ends in NULL; it and `rows` may be NULL. */
[[nodiscard]] bool sb_tuning_fetch(sb_tuning *tuning, const char *sql, const char *const *params,
                                   sb_rows *rows);
/* After a failure, whether the database only refused the statement, so that the work can go on.
 * The error is kept. */
bool sb_tuning_recover(sb_tuning *tuning);

/* Moves a buffer's text into the arena, and releases the buffer. */
const char *sb_tuning_keep(sb_tuning *tuning, sb_buf *text);

/* Calls `work` with the tuning's session on the write login. The read session must be closed. */
[[nodiscard]] bool sb_tuning_write(sb_tuning *tuning, const sb_index_change *change,
                                   bool (*work)(sb_tuning *, const sb_index_change *));

/* For JSON from the ledger, the database or the parser: missing if it is NULL or unreadable. */
sb_json sb_json_or_missing(const char *text);
