/* What an index costs the writes to its table. */
#include "search.h"
#include "sqlbridge/base/clock.h"

/* Adding one entry, with its share of the log and of cleaning up later. */
constexpr double ENTRY_MS = 0.01;
constexpr double EXTRA_KEY_FACTOR = 0.1;
/* A delete leaves the entry for later, and a partial index is spared many rows. */
constexpr double DELETE_FACTOR = 0.3;
constexpr double PARTIAL_FACTOR = 0.5;

/* The tables' counters see triggers and statements that we cannot parse, but may have run for
 * longer than the workload's. They are left out if either start is unknown, as the workload's is on
 * PostgreSQL 13. */
static double counted_in_period(const sb_tuning *tuning, double count) {
    int64_t now_ms = sb_clock_unix_ms();
    int64_t counters_ms = tuning->catalog.counters_reset_ms,
            workload_ms = tuning->workload.since_ms;
    if (!tuning->workload.count || (workload_ms && counters_ms >= workload_ms))
        return count;
    return counters_ms && workload_ms
               ? count * (double)(now_ms - workload_ms) / (double)(now_ms - counters_ms)
               : 0;
}

double sb_rows_deleted(const sb_tuning *tuning, const sb_relation *table) {
    return SB_MAX(table->workload_deletes, counted_in_period(tuning, table->deleted));
}

double sb_write_cost_ms(const sb_tuning *tuning, const sb_design *design) {
    const sb_relation *table = design->table;
    /* Inserts that account for most of the table were its load, unless rows also left it. */
    double turnover = table->inserted < table->rows / 2 ? table->inserted
                                                        : SB_MIN(table->inserted, table->deleted);
    double inserts = SB_MAX(table->workload_inserts, counted_in_period(tuning, turnover));
    double updates = SB_MAX(table->workload_updates, counted_in_period(tuning, table->updated));
    double in_place = table->updated > 0 ? table->updated_in_place / table->updated : 1;
    double entries = inserts + updates * (1 - in_place);
    entries += sb_rows_deleted(tuning, table) * DELETE_FACTOR;
    entries *= design->subset.kind == SB_ROWS_ALL ? 1 : PARTIAL_FACTOR;

    /* Unless the table is clustered, an update of an indexed column goes to every index. */
    double rewrites = design->subset.column ? design->subset.column->rewrites : 0;
    for (size_t i = 0; i < design->key_count; i++)
        rewrites = SB_MAX(rewrites, design->keys[i].column->rewrites);
    double indexes_touched = tuning->engine->clustered ? 2 : 1 + (double)table->index_count;
    entries += rewrites * in_place * indexes_touched;
    return entries * ENTRY_MS * (1 + EXTRA_KEY_FACTOR * (double)(design->key_count - 1));
}
