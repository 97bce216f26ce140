/* All reading happens in one read-only transaction. Behind PgBouncer that keeps it on one server
 * connection, and what a rollback would leave there is removed before the transaction ends. */
#include "postgres.h"

#define SAVEPOINT "sqlbridge_advisor"
constexpr int TIDY_MS = 2000;
#define REAL_SHARE_OF_SIZE "0.55"

/* We wait only briefly behind a migration, and a time limit holds even if this process dies: the
 * login's own, if it has one. */
static const char settings_sql[] =
    "SELECT (SELECT extnamespace::regnamespace FROM pg_extension"
    "  WHERE extname = 'pg_stat_statements'),"
    " (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'hypopg'),"
    " set_config('lock_timeout', '2s', true), set_config('jit', 'off', true),"
    " set_config('statement_timeout',"
    "  coalesce(nullif(current_setting('statement_timeout'), '0'), $1), true)";

bool sb_pg_tuning_begin(sb_tuning *tuning) {
    sb_pg_tuning *state = tuning->engine_state = SB_ARENA_NEW(&tuning->arena, sb_pg_tuning, 1);
    const char *limit =
        sb_arena_format(&tuning->arena, "%ds", (int)(sb_job_remaining_ms(tuning->job) / 1000) + 2);
    sb_rows rows;
    if (!sb_tuning_fetch(tuning, "BEGIN READ ONLY", nullptr, nullptr) ||
        !sb_tuning_fetch(tuning, settings_sql, SB_PARAMS(limit), &rows))
        return false;
    state->statements_schema = sb_rows_text(&rows, 0, 0);
    state->hypopg_schema = sb_rows_text(&rows, 0, 1);
    return sb_tuning_fetch(tuning, "SAVEPOINT " SAVEPOINT, nullptr, nullptr);
}

bool sb_pg_tuning_recover(sb_tuning *tuning) {
    return sb_tuning_fetch(tuning, "ROLLBACK TO " SAVEPOINT, nullptr, nullptr);
}

static bool reset_hypotheses(sb_tuning *tuning) {
    const sb_pg_tuning *state = tuning->engine_state;
    const char *sql =
        sb_arena_format(&tuning->arena, "SELECT %s.hypopg_reset()", state->hypopg_schema);
    return !state->supposed || sb_tuning_fetch(tuning, sql, nullptr, nullptr);
}

/* A plan that was interrupted could not drop its prepared statement. */
void sb_pg_tuning_end(sb_tuning *tuning) {
    const sb_job *job = tuning->job;
    sb_error *error = tuning->error;
    sb_error ignored;
    bool interrupted = !sb_job_alive(job, &ignored);
    sb_job tidying = {};
    sb_job_limit(&tidying, TIDY_MS);
    tuning->job = &tidying;
    tuning->error = &ignored;
    /* If any of it fails, releasing the session closes the connection or discards all. */
    (void)(sb_pg_tuning_recover(tuning) && reset_hypotheses(tuning) &&
           (!interrupted || sb_tuning_fetch(tuning, "DEALLOCATE ALL", nullptr, nullptr)) &&
           sb_tuning_fetch(tuning, "ROLLBACK", nullptr, nullptr));
    tuning->job = job;
    tuning->error = error;
}

/* HypoPG counts an entry's header once for each key, so an index of several seems nearly twice its
 * size. Where its pages are a plan's only random ones, we make those cheaper by as much. */
static bool discount_pages(sb_tuning *tuning, bool wanted) {
    static const char sql[] =
        "SELECT set_config(name, (reset_val::float8 * $1::float8)::text, true)"
        " FROM pg_settings WHERE name = 'random_page_cost'";
    sb_pg_tuning *state = tuning->engine_state;
    bool needless = !wanted && !state->pages_discounted;
    state->pages_discounted = wanted;
    return needless ||
           sb_tuning_fetch(tuning, sql, SB_PARAMS(wanted ? REAL_SHARE_OF_SIZE : "1"), nullptr);
}

bool sb_pg_suppose(sb_tuning *tuning, const char *script, bool alone) {
    sb_pg_tuning *state = tuning->engine_state;
    if (!state->hypopg_schema)
        return SB_FAIL(tuning->error, SB_ERR_UNSUPPORTED,
                       "Trying an index without building it needs HypoPG. Install it on the "
                       "database server, then run in this database: CREATE EXTENSION hypopg;");
    if (!reset_hypotheses(tuning) || !discount_pages(tuning, alone))
        return false;
    state->supposed = *script;
    const char *sql =
        sb_arena_format(&tuning->arena, "SELECT %s.hypopg_create_index($1)", state->hypopg_schema);
    return !*script || sb_tuning_fetch(tuning, sql, SB_PARAMS(script), nullptr);
}
