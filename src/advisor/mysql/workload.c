/* The workload and the state of the counters, from performance_schema. */
#include "mysql.h"
#include "sqlbridge/base/clock.h"

#define DIGESTS "performance_schema.events_statements_summary_by_digest"

static const char state_sql[] = "SELECT @@performance_schema, DATABASE(), "
                                "CONCAT(QUOTE(SUBSTRING_INDEX(CURRENT_USER(), '@', 1)),"
                                " '@', QUOTE(SUBSTRING_INDEX(CURRENT_USER(), '@', -1)))";

/* Timers are in picoseconds. A digest that was cut ends in "...". */
static const char statements_sql[] =
    "SELECT LEFT(digest, 16), TRIM(digest_text), TRIM(digest_text) LIKE '%...'"
    "  AND LENGTH(digest_text) > @@performance_schema_max_digest_length / 2,"
    " count_star, sum_timer_wait / 1e9, min_timer_wait / 1e9, max_timer_wait / 1e9, NULL,"
    " sum_rows_sent + sum_rows_affected, sum_rows_examined, NULL, NULL,"
    " FLOOR(UNIX_TIMESTAMP(first_seen) * 1000), FLOOR(UNIX_TIMESTAMP(last_seen) * 1000)"
    " FROM " DIGESTS " WHERE schema_name = DATABASE() AND count_star > sum_errors"
    " AND LOWER(digest_text) NOT REGEXP '^(set|show|explain|use) "
    "|@@|(information|performance)_schema"
    "|innodb_index_stats|" SB_MYSQL_OWN_ALIAS "' ORDER BY sum_timer_wait DESC, digest";

static const char instruments_sql[] =
    "SELECT (SELECT MIN(enabled = 'YES') FROM performance_schema.setup_consumers"
    "  WHERE name IN ('global_instrumentation', 'statements_digest')),"
    " (SELECT enabled = 'YES' FROM performance_schema.setup_instruments"
    "  WHERE name = 'wait/io/table/sql/handler'),"
    " EXISTS (SELECT 1 FROM " DIGESTS " WHERE digest IS NULL),"
    " EXISTS (SELECT 1 FROM performance_schema.table_io_waits_summary_by_index_usage)";

enum { DIGESTS_ON, TABLES_ON, DIGESTS_FULL };

/* Sets `gap` if performance_schema is off or closed to the login. */
static bool read_instruments(sb_tuning *tuning, sb_rows *instruments, const char **gap) {
    enum { ENABLED, DATABASE, LOGIN };
    sb_rows state;
    if (!sb_tuning_fetch(tuning, state_sql, nullptr, &state))
        return false;
    if (!(tuning->workload.database = sb_rows_text(&state, 0, DATABASE)))
        return SB_FAIL(tuning->error, SB_ERR_INVALID,
                       "The connection names no database. Add one to its URL.");
    if (!sb_rows_bool(&state, 0, ENABLED)) {
        *gap = "performance_schema is off, so the server counts neither statements nor the use of "
               "indexes. Put performance_schema=ON under [mysqld] in its configuration and "
               "restart it.";
        return true;
    }
    if (sb_tuning_fetch(tuning, instruments_sql, nullptr, instruments))
        return true;
    *gap = sb_arena_format(&tuning->arena,
                           "The login may not read performance_schema. Run: GRANT SELECT ON "
                           "performance_schema.* TO %s;",
                           sb_rows_text(&state, 0, LOGIN));
    return sb_tuning_recover(tuning);
}

/* The counters start again with the server. */
bool sb_mysql_check_counters(sb_tuning *tuning) {
    sb_catalog *catalog = &tuning->catalog;
    sb_rows instruments, uptime;
    if (!read_instruments(tuning, &instruments, &catalog->counters_gap) ||
        !sb_tuning_fetch(tuning, "SHOW GLOBAL STATUS LIKE 'Uptime'", nullptr, &uptime))
        return false;
    catalog->counters_reset_ms = sb_clock_unix_ms() - 1000 * sb_rows_int(&uptime, 0, 1);
    if (!catalog->counters_gap && !sb_rows_bool(&instruments, 0, TABLES_ON))
        catalog->counters_gap = "The server is not counting the use of indexes. Run: UPDATE "
                                "performance_schema.setup_instruments SET enabled = 'YES' WHERE "
                                "name = 'wait/io/table/sql/handler';";
    return true;
}

bool sb_mysql_read_workload(sb_tuning *tuning, sb_rows *rows) {
    enum { FIRST_SEEN = 12 };
    sb_workload *workload = &tuning->workload;
    sb_rows instruments;
    const char *gap = nullptr;
    if (!read_instruments(tuning, &instruments, &gap))
        return false;
    if (!gap && !sb_rows_bool(&instruments, 0, DIGESTS_ON))
        gap = "The server is not counting statements. Run: UPDATE performance_schema."
              "setup_consumers SET enabled = 'YES' WHERE name IN ('global_instrumentation', "
              "'statements_digest');";
    if (gap)
        return SB_FAIL(tuning->error, SB_ERR_UNSUPPORTED, "%s", gap);
    if (sb_rows_bool(&instruments, 0, DIGESTS_FULL))
        workload->gap = "performance_schema is full and counts no new kind of statement. Raise "
                        "performance_schema_digests_size, or run: TRUNCATE " DIGESTS ";";
    if (!sb_tuning_fetch(tuning, statements_sql, nullptr, rows))
        return false;
    for (size_t row = 0; row < rows->row_count; row++) {
        int64_t seen_ms = sb_rows_int(rows, row, FIRST_SEEN);
        workload->since_ms = row ? SB_MIN(workload->since_ms, seen_ms) : seen_ms;
    }
    return true;
}
