/* The workload from pg_stat_statements. */
#include "postgres.h"

#define THIS_DATABASE "dbid = (SELECT oid FROM pg_database WHERE datname = current_database())"
#define PRELOAD                                                                                    \
    "Add pg_stat_statements to shared_preload_libraries in postgresql.conf and restart PostgreSQL"

/* One statement has an entry for each login that ran it. Ours are told by their mark. */
#define STATEMENTS_SQL                                                                             \
    "SELECT to_hex(queryid), min(query), false, sum(calls), sum(total_exec_time),"                 \
    " min(min_exec_time), max(max_exec_time),"                                                     \
    " sqrt(greatest(sum(calls * (stddev_exec_time ^ 2 + mean_exec_time ^ 2)) / sum(calls)"         \
    "  - (sum(total_exec_time) / sum(calls)) ^ 2, 0)),"                                            \
    " sum(rows), NULL, sum(shared_blks_hit), sum(shared_blks_read), NULL, NULL"                    \
    " FROM %s.pg_stat_statements WHERE " THIS_DATABASE " AND queryid IS NOT NULL AND calls > 0"    \
    " AND strpos(query, rtrim($1)) = 0 GROUP BY queryid ORDER BY 5 DESC, 1"

#define STATE_SQL                                                                                  \
    "SELECT current_database(), quote_ident(current_user),"                                        \
    " count(*) FILTER (WHERE queryid IS NULL), current_setting('pg_stat_statements.track'),"       \
    " to_regclass($1 || '.pg_stat_statements_info') IS NOT NULL"                                   \
    " FROM %s.pg_stat_statements(false) WHERE " THIS_DATABASE

static bool fail_not_installed(sb_tuning *tuning) {
    sb_rows rows;
    if (!sb_tuning_fetch(tuning, "SELECT 1 FROM pg_settings WHERE name = 'pg_stat_statements.max'",
                         nullptr, &rows))
        return false;
    return SB_FAIL(tuning->error, SB_ERR_UNSUPPORTED,
                   "This database lacks pg_stat_statements, which counts its statements. %s in "
                   "this database, as a superuser: CREATE EXTENSION pg_stat_statements;",
                   rows.row_count ? "Run" : PRELOAD ". Then run");
}

static bool explain_refusal(sb_tuning *tuning) {
    sb_str state = sb_str_from(tuning->error->sqlstate);
    if (sb_str_is(state, "55000"))
        return SB_FAIL(tuning->error, SB_ERR_UNSUPPORTED,
                       "pg_stat_statements is installed but not loaded. " PRELOAD ".");
    if (sb_str_is(state, "42703"))
        return SB_FAIL(tuning->error, SB_ERR_UNSUPPORTED,
                       "pg_stat_statements is older than version 1.8 of PostgreSQL 13. Run: ALTER "
                       "EXTENSION pg_stat_statements UPDATE;");
    if (sb_str_is(state, "42501")) {
        const char *schema = ((sb_pg_tuning *)tuning->engine_state)->statements_schema;
        sb_rows login;
        if (sb_tuning_recover(tuning) &&
            sb_tuning_fetch(tuning, "SELECT quote_ident(current_user)", nullptr, &login))
            sb_error_set(tuning->error, SB_ERR_DENIED,
                         "The login may not read pg_stat_statements. Run: GRANT USAGE ON SCHEMA %s "
                         "TO %s; GRANT SELECT ON %s.pg_stat_statements TO %s;",
                         schema, sb_rows_text(&login, 0, 0), schema, sb_rows_text(&login, 0, 0));
    }
    return false;
}

static bool read_period(sb_tuning *tuning, const char *schema) {
    const char *sql = sb_arena_format(&tuning->arena,
                                      "SELECT (extract(epoch FROM stats_reset) * 1000)::int8,"
                                      " dealloc > 0 FROM %s.pg_stat_statements_info",
                                      schema);
    sb_rows rows;
    if (!sb_tuning_fetch(tuning, sql, nullptr, &rows))
        return sb_tuning_recover(tuning);
    tuning->workload.since_ms = sb_rows_int(&rows, 0, 0);
    if (sb_rows_bool(&rows, 0, 1) && !tuning->workload.gap)
        tuning->workload.gap = "pg_stat_statements has been full and forgot its rarest statements. "
                               "Raise pg_stat_statements.max to keep them.";
    return true;
}

bool sb_pg_read_workload(sb_tuning *tuning, sb_rows *rows) {
    enum { DATABASE, LOGIN, HIDDEN, TRACK, HAS_INFO };
    sb_arena *arena = &tuning->arena;
    sb_workload *workload = &tuning->workload;
    const char *schema = ((sb_pg_tuning *)tuning->engine_state)->statements_schema;
    if (!schema)
        return fail_not_installed(tuning);
    sb_rows state;
    if (!sb_tuning_fetch(tuning, sb_arena_format(arena, STATE_SQL, schema), SB_PARAMS(schema),
                         &state) ||
        !sb_tuning_fetch(tuning, sb_arena_format(arena, STATEMENTS_SQL, schema),
                         SB_PARAMS(SB_OWN_SQL), rows))
        return explain_refusal(tuning);

    workload->database = sb_rows_text(&state, 0, DATABASE);
    bool hidden = sb_rows_int(&state, 0, HIDDEN) > 0;
    if (hidden)
        workload->gap = sb_arena_format(
            arena,
            "%s statements of other logins are hidden from this one. Run: GRANT pg_read_all_stats "
            "TO %s;",
            sb_rows_text(&state, 0, HIDDEN), sb_rows_text(&state, 0, LOGIN));
    else if (sb_str_is(sb_str_from(sb_rows_text(&state, 0, TRACK)), "none"))
        workload->gap = "pg_stat_statements is switched off. Run: ALTER SYSTEM SET "
                        "pg_stat_statements.track = top; SELECT pg_reload_conf();";
    if (workload->gap && !rows->row_count)
        return SB_FAIL(tuning->error, hidden ? SB_ERR_DENIED : SB_ERR_UNSUPPORTED, "%s",
                       workload->gap);
    return !sb_rows_bool(&state, 0, HAS_INFO) || read_period(tuning, schema);
}
