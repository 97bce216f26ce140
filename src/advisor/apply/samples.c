#include "samples.h"

#include "sqlbridge/advisor/plan.h"
#include "sqlbridge/json/write.h"
#include "sqlbridge/sql/filter.h"

#include <math.h>

/* The first run may only warm the cache. */
constexpr int TIMED_RUNS = 2;

static sb_sample read_sample(sb_tuning *tuning, sb_json row, const sb_relation *table) {
    sb_sample sample = {sb_json_dup(sb_json_get(row, "fingerprint"), &tuning->arena),
                        .cost = {NAN, NAN}, .ms = {NAN, NAN}};
    sb_tracked statement = {.sql = sb_json_dup(sb_json_get(row, "exampleSql"), &tuning->arena),
                            .calls = sb_json_double_or(sb_json_get(row, "calls"), 1),
                            .rows = sb_json_double_or(sb_json_get(row, "rowsSent"), 1)};
    if (!tuning->engine->measures) {
        sample.error = "This engine has no generic plans, and keeps no values to run it with.";
    } else if (!(statement.shape = sb_shape_read(tuning, statement.sql, table->schema))) {
        sample.error = "The statement cannot be parsed.";
    } else {
        sb_guess_conditions(tuning, &statement);
        sample.shape = statement.shape;
        sample.stand_in = sb_stand_in_for(tuning, &statement);
    }
    return sample;
}

sb_samples sb_samples_read(sb_tuning *tuning, const char *evidence, const sb_relation *table) {
    sb_samples samples = {};
    for (sb_json_iter row = sb_json_iterate(sb_json_or_missing(evidence));
         samples.count < SB_MAX_SAMPLES && sb_json_next(&row);)
        samples.items[samples.count++] = read_sample(tuning, row.value, table);
    return samples;
}

static bool measure(sb_tuning *tuning, sb_sample *sample, sb_moment moment, bool timed) {
    sb_plan_request request = {sb_str_from(sample->stand_in.sql), tuning->dialect, SB_PLAN_ESTIMATE,
                               .in_transaction = true};
    sb_plan plan;
    if (!sb_plan_statement(tuning->session, &request, &tuning->arena, &plan, tuning->job,
                           tuning->error))
        return false;
    sample->cost[moment] = plan.root.total_cost;
    if (!timed)
        return true;
    sb_sql_verdict verdict = sb_sql_judge(request.sql, tuning->dialect);
    if (verdict.class != SB_SQL_READ)
        return SB_FAIL(tuning->error, SB_ERR_DENIED, "Not run, since it may write: found %s.",
                       verdict.reason);
    request.mode = SB_PLAN_MEASURE;
    request.values = sample->stand_in.values;
    request.value_count = sample->stand_in.value_count;
    for (size_t run = 0; run < TIMED_RUNS; run++) {
        if (!sb_plan_statement(tuning->session, &request, &tuning->arena, &plan, tuning->job,
                               tuning->error))
            return false;
        sample->ms[moment] = fmin(sample->ms[moment], plan.execution_ms);
    }
    return true;
}

bool sb_samples_measure(sb_tuning *tuning, sb_samples *samples, sb_moment moment, bool timed) {
    SB_EACH (sb_sample, sample, samples->items, samples->count) {
        bool runs = timed && (moment == SB_BEFORE || !isnan(sample->ms[SB_BEFORE]));
        const sb_index_change *supposed = sample->shape ? samples->supposed : nullptr;
        if (supposed && !tuning->engine->suppose(tuning, supposed->ddl,
                                                 sb_serves_alone(&supposed->design, sample->shape)))
            return false;
        if (!sample->stand_in.sql || measure(tuning, sample, moment, runs))
            continue;
        if (!sb_tuning_recover(tuning))
            return false;
        sample->error = sb_arena_dup(&tuning->arena, sb_str_from(tuning->error->message));
    }
    return true;
}

static double plus(double sum, double figure) {
    return isnan(sum) ? figure : sum + figure;
}

sb_totals sb_samples_total(const sb_samples *samples, bool timed) {
    sb_totals paired = {NAN, NAN}, unpaired = {NAN, NAN};
    for (size_t i = 0; i < samples->count; i++) {
        const double *figures = timed ? samples->items[i].ms : samples->items[i].cost;
        sb_totals *totals = isnan(figures[SB_AFTER]) ? &unpaired : &paired;
        if (!isnan(figures[SB_BEFORE]))
            *totals = (sb_totals){plus(totals->before, figures[SB_BEFORE]),
                                  plus(totals->after, figures[SB_AFTER])};
    }
    return isnan(paired.before) ? unpaired : paired;
}

void sb_samples_write(const sb_samples *samples, sb_buf *out) {
    sb_json_open_array(out, "samples");
    SB_EACH (const sb_sample, sample, samples->items, samples->count) {
        sb_json_open_object(out, nullptr);
        sb_json_put_text(out, "fingerprint", sample->fingerprint);
        sb_json_put_double(out, "beforeCost", sample->cost[SB_BEFORE], 2);
        sb_json_put_double(out, "afterCost", sample->cost[SB_AFTER], 2);
        sb_json_put_double(out, "beforeWallTimeMs", sample->ms[SB_BEFORE], 3);
        sb_json_put_double(out, "afterWallTimeMs", sample->ms[SB_AFTER], 3);
        sb_json_put_text(out, "error", sample->error);
        if (sample->stand_in.finds_rows)
            sb_json_put_text(out, "note",
                             "It writes, so only the finding of its rows is measured.");
        sb_json_close_object(out);
    }
    sb_json_close_array(out);
}
