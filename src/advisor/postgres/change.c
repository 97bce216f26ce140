/* Builds or drops an index on PostgreSQL.
 *
 * A concurrent change that gives up half-way leaves an invalid index, and whatever held it up
 * holds up the removal too. So we first wait for the transactions that are in the way, while
 * giving up still costs nothing. */
#include "ddl.h"
#include "postgres.h"
#include "sqlbridge/base/clock.h"

#include <uv.h>

/* Removing an invalid index blocks nobody, so it may outwait a long transaction. */
#define CLEAN_UP_MS 120000
#define POLL_MS 100

static const char *drop_ddl(sb_tuning *tuning, const sb_relation *table, const char *name,
                            bool concurrent) {
    return sb_arena_format(&tuning->arena, "DROP INDEX %s%s;", concurrent ? "CONCURRENTLY " : "",
                           sb_ddl_name(tuning, table->schema, name));
}

const char *sb_pg_drop_ddl(sb_tuning *tuning, const sb_live_index *index, bool concurrent) {
    return drop_ddl(tuning, index->table, index->name, concurrent);
}

static bool run_ddl(sb_tuning *tuning, const char *ddl, int64_t lock_timeout_ms) {
    sb_statement statement = {
        .sql = sb_str_from(sb_arena_format(&tuning->arena, SB_OWN_SQL "%s", ddl)),
        .mode = SB_RUN_WRITE,
        .lock_timeout_ms = lock_timeout_ms};
    return sb_session_run(tuning->session, &statement, NULL, tuning->job, tuning->error);
}

/* A drop waits for all who use the table; a build for its writers and for older snapshots. With a
 * list in $3, only for those on it. Autovacuum has no user, and gives way by itself. */
static const char obstacles_sql[] =
    "SELECT array_agg(DISTINCT l.virtualtransaction)::text,"
    " string_agg(DISTINCT l.pid::text, ', ')"
    " FROM pg_locks l JOIN pg_stat_activity a USING (pid) WHERE datname = current_database()"
    " AND pid <> pg_backend_pid() AND usesysid IS NOT NULL"
    " AND (l.relation = to_regclass($1) AND ($2 OR mode NOT IN ('AccessShareLock', 'RowShareLock'))"
    "  OR NOT $2 AND backend_xmin IS NOT NULL AND query !~* '^vacuum')"
    " AND ($3::text[] = '{}' OR l.virtualtransaction = ANY ($3))";

static bool wait_for_obstacles(sb_tuning *tuning, const sb_index_change *change) {
    const char *table = sb_ddl_name(tuning, change->table->schema, change->table->name);
    int64_t deadline = sb_clock_ms() + change->lock_timeout_ms;
    for (const char *awaited = "{}";; uv_sleep(POLL_MS)) {
        sb_rows rows;
        if (!sb_tuning_fetch(tuning, obstacles_sql,
                             SB_PARAMS(table, change->drops ? "true" : "false", awaited), &rows))
            return false;
        if (!(awaited = sb_rows_text(&rows, 0, 0)))
            return true;
        if (sb_clock_ms() >= deadline)
            return SB_FAIL(tuning->error, SB_ERR_SQL,
                           "Lock timeout: an open transaction (pid %s) would hold up the change to "
                           "%s, so it was not begun. Try again when that has ended.",
                           sb_rows_text(&rows, 0, 1), table);
    }
}

/* Not one that someone is still building. */
static const char leftover_sql[] =
    "SELECT 1 FROM pg_index WHERE indexrelid = to_regclass($1) AND indrelid = to_regclass($2)"
    " AND NOT indisvalid"
    " AND NOT EXISTS (SELECT FROM pg_stat_progress_create_index WHERE index_relid = indexrelid)";

static bool remove_leftover(sb_tuning *tuning, const sb_index_change *change, bool *found) {
    const sb_relation *table = change->table;
    sb_rows rows;
    if (!sb_tuning_fetch(tuning, leftover_sql,
                         SB_PARAMS(sb_ddl_name(tuning, table->schema, change->index_name),
                                   sb_ddl_name(tuning, table->schema, table->name)),
                         &rows))
        return false;
    *found = rows.row_count > 0;
    return !*found ||
           run_ddl(tuning, drop_ddl(tuning, table, change->index_name, true), CLEAN_UP_MS);
}

/* It has time of its own and a new connection, since the caller may have cancelled. True if that
 * finished a drop. */
static bool clean_up(sb_tuning *tuning, const sb_index_change *change) {
    const sb_job *job = tuning->job;
    sb_error cause = *tuning->error;
    sb_job cleaning = {0};
    sb_job_limit(&cleaning, CLEAN_UP_MS);
    tuning->job = &cleaning;
    sb_session_release(tuning->session);
    tuning->session = sb_source_acquire(tuning->source, SB_WRITE_LOGIN, &cleaning, tuning->error);
    bool found = false;
    bool clean = tuning->session && remove_leftover(tuning, change, &found);
    tuning->job = job;
    if (clean)
        *tuning->error = cause;
    else
        sb_error_set(tuning->error, cause.code,
                     "%s. An invalid index may be left, and could not be removed (%s). Run: %s",
                     cause.message, tuning->error->message,
                     drop_ddl(tuning, change->table, change->index_name, true));
    return clean && found && change->drops;
}

static bool run_change(sb_tuning *tuning, const sb_index_change *change) {
    bool found;
    if ((change->concurrent && !wait_for_obstacles(tuning, change)) ||
        (!change->drops && !remove_leftover(tuning, change, &found)))
        return false;
    return run_ddl(tuning, change->ddl, change->lock_timeout_ms) ||
           (change->concurrent && clean_up(tuning, change));
}

bool sb_pg_change_index(sb_tuning *tuning, const sb_index_change *change) {
    if (change->concurrent && change->table->partitioned)
        return SB_FAIL(tuning->error, SB_ERR_UNSUPPORTED,
                       "PostgreSQL cannot change an index of the partitioned table %s "
                       "concurrently. Repeat with concurrent=false, which blocks writes to it "
                       "meanwhile.",
                       change->table->label);
    return sb_tuning_write(tuning, change, run_change);
}
