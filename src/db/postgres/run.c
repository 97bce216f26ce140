/* Runs a statement, inside the guard if it is a caller's read.
 *
 * The guard is a read-only transaction that is always rolled back, then DISCARD ALL for what a
 * rollback keeps, such as advisory locks and prepared statements. The extended protocol takes one
 * statement only. All settings are local and all goes in one pipeline, so behind PgBouncer it
 * stays on one server connection and leaves nothing there.
 *
 * Parsing and planning are half of what a small read costs the server. So in a burst of plain reads
 * on a direct connection the steps stay prepared, and DISCARD ALL waits for the burst's end. */
#include "pipeline.h"

#include "sqlbridge/sql/filter.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SYNTAX_ERROR "42601"
constexpr int BACKSTOP_STEP_MS = 1000;
constexpr int SETTING_BYTES = 80;
#define PLAIN_STRINGS "standard_conforming_strings = on"

static void add_step(sb_pg_pipeline *pipeline, const char *sql) {
    assert(pipeline->step_count < SB_PG_MAX_STEPS);
    pipeline->steps[pipeline->step_count++] = sql;
}

static void add_tidying(sb_pg_pipeline *pipeline) {
    /* Even a plain read can take a lock, through a view. */
    if (pipeline->keeps_plans)
        add_step(pipeline, SB_OWN_SQL "SELECT pg_catalog.pg_advisory_unlock_all()");
    add_step(pipeline, SB_OWN_SQL "ROLLBACK");
    if (!pipeline->keeps_plans)
        add_step(pipeline, SB_OWN_SQL "DISCARD ALL");
}

/* For steps that change the session, which is in an unknown state if one fails. */
static bool run_or_give_up(sb_pg_link *link, sb_pg_pipeline *pipeline, const sb_job *job,
                           sb_error *error) {
    bool ok = sb_pg_pipeline_run(link, pipeline, job, error);
    if (!pipeline->complete && link->link.state == SB_LINK_READY)
        link->link.state = SB_LINK_BROKEN;
    return ok && sb_job_alive(job, error);
}

static bool discard_all(sb_pg_link *link, const sb_job *job, sb_error *error) {
    sb_pg_pipeline pipeline = {};
    /* Outside a transaction, ROLLBACK would put a warning in the server's log. */
    if (PQtransactionStatus(link->conn) == PQTRANS_IDLE)
        add_step(&pipeline, SB_OWN_SQL "DISCARD ALL");
    else
        add_tidying(&pipeline);
    sb_pg_plans_forget(&link->plans);
    return run_or_give_up(link, &pipeline, job, error);
}

bool sb_pg_reset(sb_link *base) {
    sb_pg_link *link = (sb_pg_link *)base;
    sb_job job = {};
    sb_job_limit(&job, SB_STOP_TIMEOUT_MS);
    sb_error ignored;
    return discard_all(link, &job, &ignored) && base->state == SB_LINK_READY && !link->bloated;
}

static bool reports(const sb_pg_link *link, const char *setting, const char *start) {
    return sb_str_starts(sb_str_from(PQparameterStatus(link->conn, setting)), start);
}

/* The server's own limit only matters if we die. */
static int64_t backstop_ms(const sb_pg_link *link, const sb_job *job) {
    int64_t limit = SB_MIN(sb_job_backstop_ms(job, BACKSTOP_STEP_MS), INT32_MAX);
    return link->own_timeout_ms ? SB_MIN(limit, link->own_timeout_ms) : limit;
}

static const char *write_timeout(char out[static SETTING_BYTES], const char *scope, int64_t ms) {
    (void)snprintf(out, SETTING_BYTES, SB_OWN_SQL "SET %s statement_timeout = %" PRId64, scope, ms);
    return out;
}

typedef struct {
    sb_row_sink sink;
    sb_pg_plans *plans;
} path_sink;

static bool note_path(sb_row_sink *sink, const sb_value *row, size_t) {
    ((path_sink *)sink)->plans->shadowable = sb_value_int_or(row[0], 0) > 1;
    return true;
}

/* The reads of a burst mostly have the same limit, which the session can then hold for them. */
static bool begin_burst(sb_pg_link *link, int64_t limit_ms, const sb_job *job, sb_error *error) {
    char timeout[SETTING_BYTES];
    path_sink path = {{.row = note_path}, &link->plans};
    sb_pg_pipeline pipeline = {.subject = 1, .sink = &path.sink, .keeps_plans = true};
    add_step(&pipeline, write_timeout(timeout, "SESSION", limit_ms));
    add_step(&pipeline,
             SB_OWN_SQL "SELECT pg_catalog.cardinality(pg_catalog.current_schemas(false))");
    link->plans.backstop_ms = limit_ms;
    return run_or_give_up(link, &pipeline, job, error);
}

/* The server renews a plan when its tables change, but not when another table hides one of them.
 * Nor does it read a string again, such as 'now' or an enum's label. */
static bool plan_could_go_stale(const sb_pg_link *link, const char *sql) {
    return link->plans.shadowable || strpbrk(sql, "'$");
}

static void add_text_settings(sb_pg_pipeline *pipeline, const sb_pg_link *link) {
    if (!reports(link, "standard_conforming_strings", "on"))
        add_step(pipeline, SB_OWN_SQL "SET LOCAL " PLAIN_STRINGS);
    if (!reports(link, "DateStyle", "ISO"))
        add_step(pipeline, SB_OWN_SQL "SET LOCAL DateStyle = ISO");
    if (link->rounds_floats)
        add_step(pipeline, SB_OWN_SQL "SET LOCAL extra_float_digits = 3");
    /* Such a database may hold any bytes, and would fail a query rather than send them as UTF-8. */
    if (reports(link, "server_encoding", "SQL_ASCII"))
        add_step(pipeline, SB_OWN_SQL "SET LOCAL client_encoding = SQL_ASCII");
    /* Behind PgBouncer, DISCARD ALL takes the encoding back to the database's own. */
    else if (!reports(link, "client_encoding", "UTF8"))
        add_step(pipeline, SB_OWN_SQL "SET LOCAL client_encoding = UTF8");
}

/* `pipeline` is given its steps here. */
static bool try_guarded(sb_pg_link *link, const char *sql, sb_pg_pipeline *pipeline,
                        const sb_job *job, sb_error *error) {
    int64_t limit_ms = backstop_ms(link, job);
    if (pipeline->keeps_plans && link->plans.count == 0 && !begin_burst(link, limit_ms, job, error))
        return false;
    pipeline->plans_subject_afresh = plan_could_go_stale(link, sql);
    char timeout[SETTING_BYTES];
    add_step(pipeline, SB_OWN_SQL "BEGIN READ ONLY");
    if (limit_ms != link->plans.backstop_ms)
        add_step(pipeline, write_timeout(timeout, "LOCAL", limit_ms));
    add_text_settings(pipeline, link);
    pipeline->subject = pipeline->step_count;
    add_step(pipeline, sql);
    add_tidying(pipeline);

    bool ok = sb_pg_pipeline_run(link, pipeline, job, error);
    pipeline->step_count = 0;
    if (link->link.state == SB_LINK_READY &&
        (link->bloated || (!pipeline->complete && !sb_pg_reset(&link->link))))
        link->link.state = SB_LINK_BROKEN;
    return ok;
}

/* A failure resets the link, so a second try has new plans. */
static bool run_guarded(sb_pg_link *link, const char *sql, sb_pg_pipeline pipeline,
                        const sb_job *job, sb_error *error) {
    return try_guarded(link, sql, &pipeline, job, error) ||
           (pipeline.outdated && link->link.state == SB_LINK_READY &&
            try_guarded(link, sql, &pipeline, job, error));
}

static bool is_select(const sb_statement *statement) {
    const sb_sql_verdict *verdict = statement->verdict;
    return verdict && verdict->class == SB_SQL_READ && strcmp(verdict->verb, "SELECT") == 0;
}

/* A LIMIT lets the server plan for few rows and end by itself, and costs no cancel. An OFFSET
 * keeps the rows of earlier pages off the wire. */
static bool takes_limit(const sb_statement *statement) {
    return statement->max_rows > 0 && is_select(statement) && !statement->verdict->own_limit;
}

/* A prepared transaction has left the session, so no rollback or DISCARD would end it. */
static bool prepares_transaction(sb_str sql) {
    sb_lexer lexer = sb_lexer_start(sql, SB_DIALECT_POSTGRES);
    sb_token first = sb_lexer_next(&lexer);
    while (sb_token_is_symbol(first, ';'))
        first = sb_lexer_next(&lexer);
    return sb_token_is(first, "prepare") && sb_token_is(sb_lexer_next(&lexer), "transaction");
}

static bool run_read(sb_pg_link *link, const sb_statement *statement, const char *sql,
                     sb_row_sink *sink, bool in_burst, const sb_job *job, sb_error *error) {
    sb_pg_pipeline pipeline = {.sink = sink, .keeps_plans = in_burst};
    if (prepares_transaction(statement->sql))
        return SB_FAIL(error, SB_ERR_DENIED, "A read may not prepare a transaction.");
    if (takes_limit(statement)) {
        int64_t skipped = statement->unwanted_rows, rows = statement->max_rows - skipped;
        char *limited = skipped
                            ? sb_format("%s\nLIMIT %" PRId64 " OFFSET %" PRId64, sql, rows, skipped)
                            : sb_format("%s\nLIMIT %" PRId64, sql, rows);
        sink->skipped = skipped;
        pipeline.row_limit = rows;
        bool ok = run_guarded(link, limited, pipeline, job, error);
        free(limited);
        /* A syntax error must be about the caller's own text. One with a position comes before
         * anything has run. */
        if (ok || link->link.state != SB_LINK_READY || !error->position ||
            strcmp(error->sqlstate, SYNTAX_ERROR) != 0)
            return ok;
        sink->skipped = pipeline.row_limit = 0;
    }
    return run_guarded(link, sql, pipeline, job, error);
}

static bool run_bare(sb_pg_link *link, const sb_statement *statement, const char *sql,
                     sb_row_sink *sink, const sb_job *job, sb_error *error) {
    sb_pg_pipeline setting = {{SB_OWN_SQL "SET " PLAIN_STRINGS}, 1};
    if (!reports(link, "standard_conforming_strings", "on") &&
        !sb_pg_pipeline_run(link, &setting, job, error))
        return false;
    sb_pg_pipeline pipeline = {.steps = {sql},
                               .step_count = 1,
                               .params = statement->params,
                               .param_count = statement->param_count,
                               .sink = sink,
                               .writes = statement->mode == SB_RUN_WRITE};
    /* CONCURRENTLY cannot be in a transaction, so the setting is the session's. Sent together, the
     * three stay on one server connection behind PgBouncer. */
    char timeout[SETTING_BYTES];
    if (statement->lock_timeout_ms) {
        (void)snprintf(timeout, sizeof timeout, SB_OWN_SQL "SET lock_timeout = %" PRId64,
                       statement->lock_timeout_ms);
        pipeline.steps[0] = timeout;
        pipeline.subject = pipeline.step_count;
        add_step(&pipeline, sql);
        add_step(&pipeline, SB_OWN_SQL "RESET lock_timeout");
        pipeline.separate = true;
    }
    return sb_pg_pipeline_run(link, &pipeline, job, error);
}

static bool joins_burst(sb_pg_link *link, const sb_statement *statement) {
    if (link->direct && statement->mode == SB_RUN_GUARDED && is_select(statement) &&
        sb_pg_is_plain_read(statement->sql))
        return sb_pg_burst_count(&link->burst);
    link->burst = (sb_pg_burst){};
    return false;
}

bool sb_pg_run(sb_link *base, const sb_statement *statement, sb_row_sink *sink, const sb_job *job,
               sb_error *error) {
    sb_pg_link *link = (sb_pg_link *)base;
    bool in_burst = joins_burst(link, statement);
    if (!in_burst && link->plans.count > 0 && !discard_all(link, job, error))
        return false;
    char *sql = sb_str_dup(statement->sql);
    bool ok = statement->mode == SB_RUN_GUARDED
                  ? run_read(link, statement, sql, sink, in_burst, job, error)
                  : run_bare(link, statement, sql, sink, job, error);
    free(sql);
    return ok;
}
