/* Turns the search's choices and the catalogue's faults into advice, each with its reason. */
#include "findings.h"

#include "ddl.h"
#include "hygiene.h"
#include "search.h"
#include "sqlbridge/base/clock.h"
#include "sqlbridge/json/write.h"

#include <math.h>
#include <stdlib.h>

constexpr double HIGH_SHARE = 0.05;
constexpr int MIN_CHILD_ROWS = 1000;
constexpr double SCAN_ROW_MS = 0.00005;
constexpr int DROP_IMPACT = 10;

const char *sb_bytes_text(sb_tuning *tuning, int64_t bytes) {
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    double amount = (double)bytes / 1024;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < SB_COUNT(units); unit++)
        amount /= 1024;
    return bytes < 0 ? nullptr : sb_arena_format(&tuning->arena, "%.1f %s", amount, units[unit]);
}

static const char *role_of(const sb_design *design, const sb_shape *shape) {
    const char *role = "GROUP_BY";
    SB_EACH (const sb_reach, reach, shape->reaches, shape->reach_count) {
        for (size_t i = 0; i < reach->condition_count; i++) {
            sb_test test = reach->conditions[i].test;
            if (test <= SB_TEST_JOIN && sb_key_same(reach->conditions[i].key, design->keys[0]))
                return test == SB_TEST_JOIN     ? "JOIN"
                       : sb_test_is_range(test) ? "WHERE_RANGE"
                                                : "WHERE_EQ";
        }
        role = sb_design_has(&reach->order, design->keys[0]) ? "ORDER_BY" : role;
    }
    return role;
}

typedef struct {
    const sb_tracked *statement;
    double saved_ms;
} witness;

static int by_saving(const void *a, const void *b) {
    double first = ((const witness *)a)->saved_ms, second = ((const witness *)b)->saved_ms;
    return (first < second) - (first > second);
}

static void add_evidence(sb_tuning *tuning, const sb_choice *choice, sb_advice *advice) {
    witness *all = nullptr;
    size_t count = 0;
    SB_EACH (const sb_saving, s, choice->savings, choice->saving_count)
        for (size_t i = 0; i < s->demand->statement_count; i++) {
            const sb_tracked *statement = s->demand->statements[i];
            *SB_ARENA_PUSH(&tuning->arena, all, count) =
                (witness){statement, s->saved_ms * statement->total_ms / s->demand->total_ms};
        }
    if (count)
        qsort(all, count, sizeof *all, by_saving);
    sb_buf out = {};
    sb_json_open_array(&out, nullptr);
    for (size_t i = 0; i < SB_MIN(count, SB_MAX_EVIDENCE); i++) {
        const sb_tracked *statement = all[i].statement;
        sb_json_open_object(&out, nullptr);
        sb_json_put_text(&out, "fingerprint", statement->fingerprint);
        sb_json_put_double(&out, "calls", statement->calls, 0);
        sb_json_put_double(&out, "meanExecTimeMs", statement->total_ms / statement->calls, 3);
        sb_json_put_double(&out, "totalExecTimeMs", statement->total_ms, 1);
        sb_json_put_double(&out, "rowsExamined", statement->rows_examined, 0);
        sb_json_put_double(&out, "rowsSent", statement->rows, 0);
        sb_json_put_text(&out, "role", role_of(&choice->candidate->design, statement->shape));
        sb_json_put_text(&out, "exampleSql", statement->sql);
        sb_json_close_object(&out);
    }
    sb_json_close_array(&out);
    advice->evidence = sb_tuning_keep(tuning, &out);
    advice->affected_statements = (int64_t)count;
}

static sb_advice *add_create(sb_tuning *tuning, sb_findings *findings, const sb_design *design) {
    const char *name = sb_design_name(tuning, design);
    sb_advice *advice =
        SB_ARENA_PUSH(&tuning->arena, findings->advice.items, findings->advice.count);
    *advice = (sb_advice){.subject = sb_design_subject(tuning, design),
                          .table = design->table->label,
                          .columns = sb_design_columns(tuning, design),
                          .index_name = name,
                          .statement = sb_ddl_create(tuning, design, name, false),
                          .evidence = "[]",
                          .write_cost_ms = llround(sb_write_cost_ms(tuning, design))};
    return advice;
}

static const char *reason_for(sb_tuning *tuning, const sb_choice *choice, const sb_advice *advice) {
    sb_buf out = {};
    sb_buf_printf(&out, "Would have saved about %d%% of all statement time, in %d statement%s. ",
                  (int)advice->impact, (int)advice->affected_statements,
                  advice->affected_statements == 1 ? "" : "s");
    if (advice->cost_before > 0)
        sb_buf_printf(&out, "The planner would use it: cost %.0f to %.0f.", advice->cost_before,
                      advice->cost_after);
    else
        sb_buf_puts(&out, "Estimated from column statistics, not confirmed by the planner.");
    if (choice->candidate->design.subset.kind != SB_ROWS_ALL)
        sb_buf_printf(&out, " It is partial, since these statements want few of the rows by %s.",
                      choice->candidate->design.subset.column->name);
    if (choice->needs)
        sb_buf_printf(&out, " It serves an OR, so only together with the index on (%s).",
                      sb_design_columns(tuning, &choice->needs->design));
    if (tuning->workload.gap)
        sb_buf_printf(&out, " %s", tuning->workload.gap);
    return sb_tuning_keep(tuning, &out);
}

static void add_choice(sb_tuning *tuning, sb_findings *findings, const sb_choice *choice) {
    sb_advice *advice = add_create(tuning, findings, &choice->candidate->design);
    double share = choice->saved_ms / tuning->workload.total_ms;
    advice->priority = share >= HIGH_SHARE ? SB_PRIORITY_HIGH : SB_PRIORITY_MEDIUM;
    advice->impact = (int64_t)fmin(ceil(100 * share), 100);
    advice->benefit_ms = (int64_t)ceil(choice->saved_ms);
    SB_EACH (const sb_saving, s, choice->savings, choice->saving_count)
        if (s->demand->planned_sql) {
            advice->cost_before += s->cost_before;
            advice->cost_after += s->cost_after;
        }
    add_evidence(tuning, choice, advice);
    advice->reason = reason_for(tuning, choice, advice);
}

/* Each row deleted from the parent makes the database search the child. */
static void add_foreign_key(sb_tuning *tuning, sb_findings *findings, sb_relation *table,
                            const sb_reference *reference) {
    sb_design design = sb_reference_lacks(table, reference);
    if (!design.key_count || !reference->parent || table->rows < MIN_CHILD_ROWS)
        return;
    double deleted = sb_rows_deleted(tuning, reference->parent);
    double saved_ms = deleted * table->rows * SCAN_ROW_MS;
    if (saved_ms < sb_write_cost_ms(tuning, &design))
        return;
    double share = fmin(saved_ms / fmax(tuning->workload.total_ms, 1), 1);
    sb_advice *advice = add_create(tuning, findings, &design);
    advice->benefit_ms = (int64_t)ceil(saved_ms);
    advice->impact = (int64_t)ceil(100 * share);
    advice->priority = share >= HIGH_SHARE ? SB_PRIORITY_HIGH
                       : deleted > 0       ? SB_PRIORITY_MEDIUM
                                           : SB_PRIORITY_LOW;
    advice->reason = sb_arena_format(
        &tuning->arena,
        "The foreign key %s has no index, so deleting a row of %s reads all %.0f rows of %s. "
        "Deletes seen: %.0f.",
        reference->name, reference->parent->label, table->rows, table->label, deleted);
}

static const char *reason_to_drop(sb_tuning *tuning, const sb_live_index *index, bool recent) {
    const sb_live_index *superior = sb_index_superior(index);
    int64_t reset_ms = tuning->catalog.counters_reset_ms;
    sb_buf out = {};
    if (index->broken)
        sb_buf_puts(&out, "Invalid: a build that failed left it, and no query can use it.");
    else if (!sb_index_is_unused(index))
        sb_buf_printf(&out, "Redundant: %s (%s) starts with the same columns.", superior->name,
                      sb_index_columns(tuning, superior));
    else
        sb_buf_printf(&out,
                      "Never scanned since %s%s. Scans on a replica are not seen here: check "
                      "each replica first.",
                      reset_ms ? sb_timestamp_utc(reset_ms).text : "counting began",
                      recent ? ", which is too recent to be sure" : "");
    if (index->bytes >= 0)
        sb_buf_printf(&out, " It takes %s.", sb_bytes_text(tuning, index->bytes));
    return sb_tuning_keep(tuning, &out);
}

static void add_drop(sb_tuning *tuning, sb_findings *findings, const sb_live_index *index) {
    bool recent = sb_clock_unix_ms() - tuning->catalog.counters_reset_ms < SB_LEDGER_AGE_MS;
    sb_advice advice = {.subject = sb_drop_subject(tuning, index),
                        .kind = SB_ADVICE_DROP,
                        .table = index->table->label,
                        .columns = sb_index_columns(tuning, index),
                        .index_name = index->name,
                        .statement = tuning->engine->drop_ddl(tuning, index, false),
                        .reason = reason_to_drop(tuning, index, recent),
                        .evidence = "[]",
                        .priority = SB_PRIORITY_MEDIUM,
                        .demoted = recent && !index->broken,
                        .impact = DROP_IMPACT};
    *SB_ARENA_PUSH(&tuning->arena, findings->advice.items, findings->advice.count) = advice;
}

static bool any_leads(const sb_choice *choices, size_t count, const sb_reference *reference) {
    SB_EACH (const sb_choice, choice, choices, count) {
        const sb_design *design = &choice->candidate->design;
        sb_index_key first = design->keys[0];
        if (!first.function && sb_reference_led_by(reference, first.column) &&
            (!design->subset.column || design->subset.column == first.column))
            return true;
    }
    return false;
}

static bool read_statements(sb_tuning *tuning, sb_findings *findings) {
    if (sb_workload_read(tuning))
        return sb_workload_parse(tuning);
    sb_code code = tuning->error->code;
    findings->no_workload = sb_arena_dup(&tuning->arena, sb_str_from(tuning->error->message));
    return (code == SB_ERR_UNSUPPORTED || code == SB_ERR_DENIED) && sb_tuning_recover(tuning);
}

bool sb_findings_gather(sb_tuning *tuning, sb_findings *findings) {
    *findings = (sb_findings){};
    if (!sb_catalog_read(tuning) || !read_statements(tuning, findings))
        return false;
    sb_search search = {tuning};
    sb_search_gather(&search);
    if (search.failed)
        return false;
    sb_search_propose(&search);
    size_t count;
    const sb_choice *choices = sb_search_choose(&search, &count);
    for (size_t i = 0; i < count; i++)
        add_choice(tuning, findings, &choices[i]);
    for (size_t t = 0; t < tuning->catalog.table_count; t++) {
        sb_relation *table = &tuning->catalog.tables[t];
        for (size_t i = 0; i < table->reference_count; i++)
            if (!any_leads(choices, count, &table->references[i]))
                add_foreign_key(tuning, findings, table, &table->references[i]);
        for (size_t i = 0; i < table->index_count; i++)
            if (sb_index_is_droppable(&table->indexes[i]))
                add_drop(tuning, findings, &table->indexes[i]);
    }
    for (size_t i = 0; findings->no_workload && i < findings->advice.count; i++)
        findings->advice.items[i].reason =
            sb_arena_format(&tuning->arena, "%s No statement was analysed. %s",
                            findings->advice.items[i].reason, findings->no_workload);
    return !search.failed;
}
