#include "advice.h"

#include "sqlbridge/base/clock.h"
#include "tuning.h"

#include <math.h>

const char *sb_priority_name(sb_priority priority) {
    return priority == SB_PRIORITY_HIGH ? "HIGH" : priority == SB_PRIORITY_LOW ? "LOW" : "MEDIUM";
}

void sb_put_time(sb_buf *out, const char *key, int64_t unix_ms) {
    sb_json_put_text(out, key, unix_ms ? sb_timestamp_zoneless(unix_ms).text : nullptr);
}

double sb_reduction_percent(double before, double after) {
    return before > 0 && after >= 0 ? fmax(100 * (before - after) / before, -100) : NAN;
}

static void write_evidence(sb_buf *out, const sb_advice *advice) {
    sb_json evidence = sb_json_or_missing(advice->evidence);
    sb_json_put_int(out, "evidenceCount", (int64_t)sb_json_count(evidence));
    sb_json_put_value(out, "topEvidence", evidence);
}

/* One shape with the members of both of DeepSQL's. */
static void write_advice(const sb_advisor *advisor, const sb_advice *advice) {
    sb_buf *out = advisor->out;
    bool planned = advice->cost_before > 0;
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "id", advice->id);
    sb_json_put_text(out, "connectionId", advisor->connection_id);
    sb_json_put_text(out, "kind", advice->kind == SB_ADVICE_DROP ? "DROP_INDEX" : "CREATE_INDEX");
    sb_json_put_text(out, "tableName", advice->table);
    sb_json_put_text(out, "columnNames", advice->columns);
    sb_json_put_text(out, "indexName", advice->index_name);
    sb_json_put_text(out, "createStatement", advice->statement);
    sb_json_put_text(out, "priority", sb_priority_name(advice->priority));
    sb_json_put_text(out, "status",
                     advice->status == SB_ADVICE_PENDING   ? "PENDING"
                     : advice->status == SB_ADVICE_APPLIED ? "APPLIED"
                                                           : "DISMISSED");
    sb_json_put_text(out, "reason", advice->reason);
    sb_json_put_int(out, "estimatedImpact", advice->impact);
    sb_json_put_int(out, "affectedQueries", advice->affected_statements);
    sb_json_put_int(out, "workloadScoreMs", advice->benefit_ms);
    sb_json_put_int(out, "writeCostScore", advice->write_cost_ms);
    sb_json_put_int(out, "netBenefitMs", SB_MAX(advice->benefit_ms - advice->write_cost_ms, 0));
    sb_json_put_int(out, "occurrenceCount", advice->occurrences);
    sb_json_put_null(out, "avgPerformanceGain");
    sb_json_put_double(out, "hypopgBeforeCost", planned ? advice->cost_before : NAN, 2);
    sb_json_put_double(out, "hypopgAfterCost", planned ? advice->cost_after : NAN, 2);
    sb_json_put_double(out, "hypopgReductionPct",
                       sb_reduction_percent(advice->cost_before, advice->cost_after), 1);
    sb_put_time(out, "hypopgEvaluatedAt", planned ? advice->updated_ms : 0);
    sb_put_time(out, "firstSeenAt", advice->first_seen_ms);
    sb_put_time(out, "lastSeenAt", advice->last_seen_ms);
    sb_put_time(out, "createdAt", advice->first_seen_ms);
    sb_put_time(out, "updatedAt", advice->updated_ms);
    sb_put_time(out, "appliedAt", advice->applied_ms);
    write_evidence(out, advice);
    sb_json_close_object(out);
}

size_t sb_advice_write_list(const sb_advisor *advisor, const char *key, sb_advice_list list,
                            size_t limit) {
    size_t count = SB_MIN(list.count, limit);
    sb_json_open_array(advisor->out, key);
    for (size_t i = 0; i < count; i++)
        write_advice(advisor, &list.items[i]);
    sb_json_close_array(advisor->out);
    return count;
}

bool sb_advice_read_pending(const sb_advisor *advisor, sb_arena *arena, sb_advice_list *list,
                            sb_error *error) {
    bool ok = sb_ledger_list(advisor->store, sb_source_key(advisor->source), arena, list, error);
    while (list->count && list->items[list->count - 1].status != SB_ADVICE_PENDING)
        list->count--;
    return ok;
}

bool sb_advisor_mark(const sb_advisor *advisor, const char *id, sb_advice_status status,
                     sb_error *error) {
    sb_arena arena = {};
    sb_advice advice;
    bool ok = sb_ledger_find(advisor->store, id, &arena, &advice, error);
    advice.status = status;
    ok = ok && sb_ledger_update(advisor->store, &advice, error) &&
         sb_ledger_find(advisor->store, id, &arena, &advice, error);
    if (ok)
        write_advice(advisor, &advice);
    sb_arena_fini(&arena);
    return ok;
}
