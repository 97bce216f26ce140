/* Tries or makes the change that a recommendation asks for. The stored row only says which index it
 * is about: the DDL is written anew from the catalogue, if the advice still holds there. */
#include "advise/hygiene.h"
#include "ddl.h"
#include "report/advice.h"
#include "samples.h"
#include "sqlbridge/base/clock.h"

#include <math.h>

static const char *const mode_names[] = {
    [SB_DRY_RUN] = "DRY_RUN", [SB_APPLY] = "APPLY", [SB_APPLY_AND_MEASURE] = "APPLY_AND_MEASURE"};

bool sb_apply_mode_named(sb_str name, sb_apply_mode *mode) {
    for (*mode = SB_DRY_RUN; *mode < SB_COUNT(mode_names); ++*mode)
        if (sb_str_is_nocase(name, mode_names[*mode]))
            return true;
    return false;
}

typedef struct {
    const sb_advisor *advisor;
    const sb_apply_request *request;
    sb_tuning tuning;
    sb_advice advice;
    sb_index_change change;
    sb_samples samples;
    const char *status;
    const char *message;
} attempt;

/* Gives true, since any status is an answer. */
static bool conclude(attempt *a, const char *status, const char *message) {
    a->status = status;
    a->message = message;
    return true;
}

static bool prepare_create(attempt *a, sb_json subject) {
    sb_tuning *tuning = &a->tuning;
    sb_design design;
    if (!sb_subject_design(tuning, subject, &design))
        return false;
    const sb_live_index *existing = sb_design_served_by(&design);
    if (existing)
        return SB_FAIL(tuning->error, SB_ERR_INVALID, "Nothing to build: %s already does its work.",
                       existing->name);
    a->change.table = design.table;
    a->change.design = design;
    a->change.index_name = sb_design_name(tuning, &design);
    a->change.ddl = sb_ddl_create(tuning, &design, a->change.index_name, a->change.concurrent);
    return true;
}

static bool prepare_drop(attempt *a, sb_json subject) {
    sb_tuning *tuning = &a->tuning;
    sb_relation *table;
    if (!sb_subject_table(tuning, subject, &table))
        return false;
    const sb_live_index *index = sb_relation_index(table, a->advice.index_name);
    if (!index || strcmp(sb_drop_subject(tuning, index), a->advice.subject) != 0)
        return SB_FAIL(tuning->error, SB_ERR_INVALID,
                       "Nothing was dropped: %s is gone, or is now another index.",
                       a->advice.index_name);
    if (!sb_index_is_droppable(index))
        return SB_FAIL(tuning->error, SB_ERR_INVALID,
                       "Nothing was dropped: %s is now in use, or needed by a key or a constraint.",
                       index->name);
    a->change.table = table;
    a->change.index_name = index->name;
    a->change.ddl = tuning->engine->drop_ddl(tuning, index, a->change.concurrent);
    return true;
}

static bool prepare(attempt *a) {
    sb_json subject = sb_json_or_missing(a->advice.subject);
    return sb_tuning_open(&a->tuning) && sb_catalog_read(&a->tuning) &&
           (a->change.drops ? prepare_drop(a, subject) : prepare_create(a, subject));
}

static const char *summary(attempt *a, const char *deed) {
    sb_totals cost = sb_samples_total(&a->samples, false), ms = sb_samples_total(&a->samples, true);
    sb_buf out = {};
    sb_buf_puts(&out, deed);
    if (!isnan(cost.after))
        sb_buf_printf(&out, " Cost by generic plans: %.0f to %.0f (%+.1f%%).", cost.before,
                      cost.after, -sb_reduction_percent(cost.before, cost.after));
    if (!isnan(ms.after))
        sb_buf_printf(&out,
                      " Time, with typical values from pg_stats bound to the placeholders: %.2f ms "
                      "to %.2f ms (%+.1f%%).",
                      ms.before, ms.after, -sb_reduction_percent(ms.before, ms.after));
    if (isnan(cost.after))
        sb_buf_puts(&out, " No statement was measured.");
    return sb_tuning_keep(&a->tuning, &out);
}

static bool is_plain(const sb_design *design) {
    SB_EACH (const sb_index_key, key, design->keys, design->key_count)
        if (key->function)
            return false;
    return design->subset.kind == SB_ROWS_ALL;
}

static bool dry_run(attempt *a) {
    sb_tuning *tuning = &a->tuning;
    if (!tuning->engine->suppose)
        return SB_FAIL(tuning->error, SB_ERR_UNSUPPORTED,
                       "A dry run needs PostgreSQL with HypoPG: this engine cannot try an index "
                       "without building it. Use APPLY.");
    if (isnan(sb_samples_total(&a->samples, false).before))
        return conclude(a, "NO_USABLE_SAMPLES",
                        "The recommendation still holds, but has no statement to try it on. "
                        "APPLY does not need one.");
    a->samples.supposed = &a->change;
    if (!sb_samples_measure(tuning, &a->samples, SB_AFTER, false))
        return false;
    sb_totals cost = sb_samples_total(&a->samples, false);
    bool overlooked = cost.after >= cost.before && !is_plain(&a->change.design);
    return conclude(
        a, "OK",
        summary(a, overlooked
                       ? "Dry run; nothing was changed. HypoPG can overlook a partial or "
                         "expression index in a join or a view, so only APPLY shows its gain."
                       : "Dry run; nothing was changed."));
}

/* Once the index is changed, nothing that goes wrong makes that a failure. */
static bool record_success(attempt *a, bool timed) {
    sb_tuning *tuning = &a->tuning;
    const char *deed = sb_arena_format(&tuning->arena, "%s %s.",
                                       a->change.drops ? "Dropped" : "Built", a->change.index_name);
    if (a->samples.count && tuning->engine->measures &&
        !(sb_tuning_open(tuning) && sb_samples_measure(tuning, &a->samples, SB_AFTER, timed)))
        deed = sb_arena_format(&tuning->arena, "%s Measuring afterwards failed: %s", deed,
                               tuning->error->message);
    sb_totals cost = sb_samples_total(&a->samples, false);
    if (!isnan(cost.after)) {
        a->advice.cost_before = cost.before;
        a->advice.cost_after = cost.after;
    }
    a->advice.status = SB_ADVICE_APPLIED;
    a->advice.index_name = a->change.index_name;
    if (!sb_ledger_update(a->advisor->store, &a->advice, tuning->error))
        deed = sb_arena_format(&tuning->arena, "%s The ledger does not show it yet: %s", deed,
                               tuning->error->message);
    return conclude(a, "OK", summary(a, deed));
}

static bool carry_out(attempt *a) {
    sb_tuning *tuning = &a->tuning;
    sb_apply_mode mode = a->request->mode;
    bool timed = mode == SB_APPLY_AND_MEASURE;
    if (mode != SB_DRY_RUN && !a->request->confirmed)
        return conclude(a, "BLOCKED_NEEDS_CONFIRMATION",
                        "This mode changes the database. Repeat it with confirm=true.");
    if (!prepare(a))
        return false;
    a->samples = sb_samples_read(tuning, a->advice.evidence, a->change.table);
    if (!sb_samples_measure(tuning, &a->samples, SB_BEFORE, timed))
        return false;
    if (mode == SB_DRY_RUN)
        return dry_run(a);
    if (timed && a->samples.count && isnan(sb_samples_total(&a->samples, true).before))
        return conclude(a, "NO_USABLE_SAMPLES",
                        "None of its statements can be timed, so nothing was changed. Use APPLY.");
    if (timed && !prepare(a)) /* again, since timing may have taken minutes */
        return false;
    sb_tuning_close(tuning);
    return tuning->engine->change(tuning, &a->change) && record_success(a, timed);
}

static void write_answer(const attempt *a) {
    sb_buf *out = a->advisor->out;
    sb_totals cost = sb_samples_total(&a->samples, false), ms = sb_samples_total(&a->samples, true);
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "recommendationId", a->request->id);
    sb_json_put_text(out, "mode", mode_names[a->request->mode]);
    sb_json_put_text(out, "status", a->status);
    sb_json_put_text(out, "message", a->message);
    sb_json_put_text(out, "executedDdl", a->change.ddl ? a->change.ddl : a->advice.statement);
    sb_json_put_double(out, "beforeCost", cost.before, 2);
    sb_json_put_double(out, "afterCost", cost.after, 2);
    sb_json_put_double(out, "costReductionPct", sb_reduction_percent(cost.before, cost.after), 1);
    sb_json_put_double(out, "beforeWallTimeMs", ms.before, 3);
    sb_json_put_double(out, "afterWallTimeMs", ms.after, 3);
    sb_json_put_double(out, "wallTimeImprovementPct", sb_reduction_percent(ms.before, ms.after), 1);
    sb_samples_write(&a->samples, out);
    sb_put_time(out, "executedAt", sb_clock_unix_ms());
    sb_json_close_object(out);
}

bool sb_advisor_apply(const sb_advisor *advisor, const sb_apply_request *request, sb_error *error) {
    attempt a = {advisor, request};
    bool ok = sb_tuning_init(&a.tuning, advisor->source, advisor->job, error);
    if (ok && sb_ledger_find(advisor->store, request->id, &a.tuning.arena, &a.advice, error)) {
        a.change =
            (sb_index_change){.drops = a.advice.kind == SB_ADVICE_DROP,
                              .concurrent = request->concurrent && request->mode != SB_DRY_RUN,
                              .lock_timeout_ms = request->lock_timeout_ms};
        if (!carry_out(&a))
            conclude(&a, "FAILED", error->message);
    } else {
        ok = error->code == SB_ERR_NOT_FOUND && conclude(&a, "NOT_FOUND", error->message);
    }
    if (ok)
        write_answer(&a);
    sb_tuning_fini(&a.tuning);
    return ok;
}
