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
constexpr int CLEAN_UP_MS = 120000;
constexpr int POLL_MS = 100;

static const char *drop_ddl(sb_tuning *tuning, const char *schema, const char *name,
                            bool concurrent) {
    return sb_arena_format(&tuning->arena, "DROP INDEX %s%s;", concurrent ? "CONCURRENTLY " : "",
                           sb_ddl_name(tuning, schema, name));
}

const char *sb_pg_drop_ddl(sb_tuning *tuning, const sb_live_index *index, bool concurrent) {
    return drop_ddl(tuning, index->table->schema, index->name, concurrent);
}

static bool run_ddl(sb_tuning *tuning, const char *ddl, int64_t lock_timeout_ms) {
    sb_statement statement = {
        .sql = sb_str_from(sb_arena_format(&tuning->arena, SB_OWN_SQL "%s", ddl)),
        .mode = SB_RUN_WRITE,
        .lock_timeout_ms = lock_timeout_ms};
    return sb_session_run(tuning->session, &statement, nullptr, tuning->job, tuning->error);
}

/* A drop waits for all who use the table; a build for its writers and for older snapshots. With a
 * list in $3, only for those on it. Autovacuum has no user, and gives way by itself. */
static const char obstacles_sql[] =
    "SELECT array_agg(DISTINCT l.virtualtransaction)::text,"
    " string_agg(DISTINCT l.pid::text, ', ')"
    " FROM pg_locks l JOIN pg_stat_activity a USING (pid) WHERE datname = current_database()"
    " AND pid <> pg_backend_pid() AND usesysid IS NOT NULL"
    " AND (l.relation IN (SELECT to_regclass($1) UNION SELECT relid FROM "
    "pg_partition_tree(to_regclass($1)))"
    "  AND ($2 OR mode NOT IN ('AccessShareLock', 'RowShareLock'))"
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

/* A partition's index is named after the whole index, $1, and the partition's oid. */
#define PARTITIONS                                                                                 \
    " FROM pg_partition_tree(to_regclass($2)) JOIN pg_class c ON c.oid = relid AND relkind = 'r'"  \
    " JOIN pg_namespace n ON n.oid = relnamespace,"                                                \
    " concat('idx_', left(md5($1), 8), '_', c.oid) AS own(name) WHERE level > 0"

static const char partitions_sql[] = "SELECT nspname, own.name, relname" PARTITIONS;

/* The index if it is invalid, and those of partitions that it has not adopted. Not one that
 * someone is still building. */
static const char leftovers_sql[] =
    "SELECT nspname, relname FROM pg_index JOIN pg_class i ON i.oid = indexrelid"
    " JOIN pg_namespace s ON s.oid = relnamespace WHERE NOT relispartition"
    " AND (relname = $1::text AND indrelid = to_regclass($2) AND NOT indisvalid"
    "  OR (indrelid, relname::text) IN (SELECT c.oid, own.name" PARTITIONS "))"
    " AND NOT EXISTS (SELECT FROM pg_stat_progress_create_index WHERE index_relid = indexrelid)";

static bool fetch_about(sb_tuning *tuning, const sb_index_change *change, const char *sql,
                        sb_rows *rows) {
    const char *table = sb_ddl_name(tuning, change->table->schema, change->table->name);
    return sb_tuning_fetch(tuning, sql, SB_PARAMS(change->index_name, table), rows);
}

/* `last` is the last DROP that it tried, or stays as it was. */
static bool remove_leftovers(sb_tuning *tuning, const sb_index_change *change, const char **last) {
    enum { SCHEMA, NAME };
    sb_rows rows;
    bool ok = fetch_about(tuning, change, leftovers_sql, &rows);
    for (size_t i = 0; ok && i < rows.row_count; i++) {
        *last =
            drop_ddl(tuning, sb_rows_text(&rows, i, SCHEMA), sb_rows_text(&rows, i, NAME), true);
        ok = run_ddl(tuning, *last, CLEAN_UP_MS);
    }
    return ok;
}

/* A partitioned table cannot be indexed concurrently, but its partitions can. Its own CREATE INDEX
 * then only adopts theirs. */
static bool build_partitions(sb_tuning *tuning, const sb_index_change *change) {
    enum { SCHEMA, INDEX, TABLE };
    sb_rows rows;
    bool ok = fetch_about(tuning, change, partitions_sql, &rows);
    for (size_t i = 0; ok && i < rows.row_count; i++) {
        sb_relation partition = {sb_rows_text(&rows, i, SCHEMA), sb_rows_text(&rows, i, TABLE)};
        sb_design design = change->design;
        design.table = &partition;
        ok = run_ddl(tuning, sb_ddl_create(tuning, &design, sb_rows_text(&rows, i, INDEX), true),
                     change->lock_timeout_ms);
    }
    return ok;
}

/* It has time of its own and a new connection, since the caller may have cancelled. True if that
 * finished a drop. */
static bool clean_up(sb_tuning *tuning, const sb_index_change *change) {
    const sb_job *job = tuning->job;
    sb_error cause = *tuning->error;
    sb_job cleaning = {};
    sb_job_limit(&cleaning, CLEAN_UP_MS);
    tuning->job = &cleaning;
    sb_session_release(tuning->session);
    tuning->session = sb_source_acquire(tuning->source, SB_WRITE_LOGIN, &cleaning, tuning->error);
    const char *tried = nullptr;
    bool clean = tuning->session && remove_leftovers(tuning, change, &tried);
    tuning->job = job;
    if (clean)
        *tuning->error = cause;
    else
        sb_error_set(tuning->error, cause.code,
                     "%s. An invalid index may be left, and could not be removed (%s). Run: %s",
                     cause.message, tuning->error->message,
                     tried ? tried
                           : drop_ddl(tuning, change->table->schema, change->index_name, true));
    return clean && tried && change->drops;
}

static bool run_change(sb_tuning *tuning, const sb_index_change *change) {
    const char *tried;
    if ((change->concurrent && !wait_for_obstacles(tuning, change)) ||
        (!change->drops && !remove_leftovers(tuning, change, &tried)))
        return false;
    bool in_parts = change->concurrent && change->table->partitioned;
    if ((in_parts && !build_partitions(tuning, change)) ||
        !run_ddl(tuning, change->ddl, change->lock_timeout_ms))
        return change->concurrent && clean_up(tuning, change);
    if (in_parts) /* a partition that had such an index already now has two; the spare is harmless
                   */
        (void)remove_leftovers(tuning, change, &tried);
    return true;
}

bool sb_pg_change_index(sb_tuning *tuning, const sb_index_change *change) {
    if (change->concurrent && change->table->partitioned && change->drops)
        return SB_FAIL(tuning->error, SB_ERR_UNSUPPORTED,
                       "PostgreSQL cannot drop an index of the partitioned table %s "
                       "concurrently. Repeat with concurrent=false, which locks it for a moment.",
                       change->table->label);
    return sb_tuning_write(tuning, change, run_change);
}
