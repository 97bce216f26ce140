/* Keeps the ledger in step with the database. */
#include "advise/findings.h"
#include "design.h"
#include "report/advice.h"
#include "sqlbridge/base/clock.h"

constexpr int64_t CYCLE_MS = (int64_t)6 * 60 * 60 * 1000;
/* Whoever asks is likely looking at a problem of the last few minutes. */
constexpr int64_t FRESH_MS = (int64_t)10 * 60 * 1000;

typedef enum { OPEN, DONE, GONE } standing;

static standing standing_of(sb_tuning *tuning, const sb_advice *advice) {
    sb_json subject = sb_json_or_missing(advice->subject);
    sb_design design;
    if (advice->kind == SB_ADVICE_CREATE)
        return !sb_subject_design(tuning, subject, &design) ? GONE
               : sb_design_served_by(&design)               ? DONE
                                                            : OPEN;
    if (!sb_subject_table(tuning, subject, &design.table))
        return GONE;
    return sb_relation_index(design.table, advice->index_name) ? OPEN : DONE;
}

/* Marks as applied what someone has done by hand. */
static bool settle(sb_tuning *tuning, sb_store *store, sb_advice_list ledger) {
    for (size_t i = 0; i < ledger.count; i++) {
        sb_advice *advice = &ledger.items[i];
        if (advice->status != SB_ADVICE_PENDING || standing_of(tuning, advice) != DONE)
            continue;
        advice->status = SB_ADVICE_APPLIED;
        if (!sb_ledger_update(store, advice, tuning->error))
            return false;
    }
    return true;
}

/* A row that was not found again may only age if its statements are missing too, as after a reset.
 * If they are there, it was weighed again and lost. */
static bool is_refuted(sb_tuning *tuning, const sb_advice *advice) {
    sb_json evidence = sb_json_or_missing(advice->evidence);
    for (sb_json_iter row = sb_json_iterate(evidence); sb_json_next(&row);) {
        sb_json fingerprint = sb_json_get(row.value, "fingerprint");
        for (size_t i = 0; i < tuning->workload.count; i++)
            if (sb_json_is(fingerprint, tuning->workload.items[i].fingerprint))
                return true;
    }
    return !sb_json_count(evidence) || standing_of(tuning, advice) == GONE;
}

/* An index that we have just built has had no time to be used. */
static void spare_new_indexes(sb_advice_list *found, sb_advice_list ledger, int64_t now_ms) {
    for (size_t l = 0; l < ledger.count; l++) {
        const sb_advice *built = &ledger.items[l];
        if (built->kind != SB_ADVICE_CREATE || now_ms - built->applied_ms > SB_LEDGER_AGE_MS)
            continue;
        for (size_t i = 0; i < found->count; i++)
            if (found->items[i].kind == SB_ADVICE_DROP &&
                strcmp(found->items[i].table, built->table) == 0 &&
                (strcmp(found->items[i].index_name, built->index_name) == 0 ||
                 strcmp(found->items[i].columns, built->columns) == 0))
                found->items[i--] = found->items[--found->count];
    }
}

static bool refresh(sb_tuning *tuning, sb_store *store, int64_t cycle_after_ms,
                    sb_findings *findings) {
    const char *key = sb_source_key(tuning->source);
    sb_advice_list ledger;
    bool gathered = sb_tuning_open(tuning) && sb_findings_gather(tuning, findings);
    sb_tuning_close(tuning);
    if (!gathered || !sb_ledger_list(store, key, &tuning->arena, &ledger, tuning->error) ||
        !settle(tuning, store, ledger) ||
        !sb_ledger_list(store, key, &tuning->arena, &ledger, tuning->error))
        return false;
    sb_ledger_refresh record = {key, sb_clock_unix_ms(), cycle_after_ms, findings->advice};
    spare_new_indexes(&record.found, ledger, record.now_ms);

    sb_map found = {};
    for (size_t i = 0; i < record.found.count; i++)
        sb_map_put(&found, sb_str_from(record.found.items[i].subject), &record.found.items[i]);
    const char **withdrawn = nullptr;
    for (size_t i = 0; i < ledger.count; i++) {
        const sb_advice *old = &ledger.items[i];
        if (old->status == SB_ADVICE_PENDING && !sb_map_get(&found, sb_str_from(old->subject)) &&
            is_refuted(tuning, old))
            *SB_ARENA_PUSH(&tuning->arena, withdrawn, record.withdrawn_count) = old->id;
    }
    sb_map_fini(&found);
    record.withdrawn = withdrawn;
    return sb_ledger_record(store, &record, tuning->error);
}

bool sb_advisor_refresh_if_due(sb_source *source, sb_store *store, const sb_job *job,
                               sb_error *error) {
    sb_ledger_times times;
    if (!sb_tuning_engine_of(source))
        return true;
    if (!sb_ledger_read_times(store, sb_source_key(source), &times, error))
        return false;
    if (sb_clock_unix_ms() - times.cycle_ms < CYCLE_MS)
        return true;
    sb_tuning tuning;
    bool ok = sb_tuning_init(&tuning, source, job, error) &&
              refresh(&tuning, store, CYCLE_MS, &(sb_findings){});
    sb_tuning_fini(&tuning);
    return ok;
}

static bool write_top(const sb_advisor *advisor, sb_tuning *tuning, size_t limit) {
    sb_error *error = tuning->error;
    sb_ledger_times times;
    sb_advice_list pending;
    if (!sb_ledger_read_times(advisor->store, sb_source_key(advisor->source), &times, error) ||
        !sb_advice_read_pending(advisor, &tuning->arena, &pending, error))
        return false;
    sb_findings findings = {};
    bool fresh = pending.count && sb_clock_unix_ms() - times.refreshed_ms < FRESH_MS;
    bool current = fresh ? sb_tuning_open(tuning) && sb_catalog_read(tuning) &&
                               settle(tuning, advisor->store, pending)
                         : refresh(tuning, advisor->store, CYCLE_MS, &findings);
    if (!current || !sb_advice_read_pending(advisor, &tuning->arena, &pending, error))
        return false;
    if (!pending.count && findings.no_workload) /* an empty list would say that all is well */
        return SB_FAIL(error, SB_ERR_UNSUPPORTED, "%s", findings.no_workload);
    sb_advice_write_list(advisor, nullptr, pending, limit);
    return true;
}

bool sb_advisor_top(const sb_advisor *advisor, size_t limit, sb_error *error) {
    sb_tuning tuning;
    bool ok = sb_tuning_init(&tuning, advisor->source, advisor->job, error) &&
              write_top(advisor, &tuning, limit);
    sb_tuning_fini(&tuning);
    return ok;
}

bool sb_advisor_list(const sb_advisor *advisor, bool pending_only, sb_error *error) {
    sb_tuning tuning;
    sb_advice_list list;
    bool ok = sb_tuning_init(&tuning, advisor->source, advisor->job, error) &&
              (pending_only ? sb_advice_read_pending(advisor, &tuning.arena, &list, error)
                            : sb_ledger_list(advisor->store, sb_source_key(advisor->source),
                                             &tuning.arena, &list, error));
    if (ok)
        sb_advice_write_list(advisor, nullptr, list, SIZE_MAX);
    sb_tuning_fini(&tuning);
    return ok;
}

static const char *account_of(sb_tuning *tuning, const sb_findings *findings) {
    const sb_workload *workload = &tuning->workload;
    if (findings->no_workload)
        return sb_arena_format(&tuning->arena, "No statement was analysed. %s",
                               findings->no_workload);
    size_t understood = 0;
    for (size_t i = 0; i < workload->count; i++)
        understood += workload->items[i].shape != nullptr;
    return sb_arena_format(&tuning->arena, "Analysed %zu of %zu statements. %s%s%s", understood,
                           workload->count, sb_workload_period(tuning), workload->gap ? " " : "",
                           workload->gap ? workload->gap : "");
}

bool sb_advisor_refresh(const sb_advisor *advisor, sb_error *error) {
    sb_tuning tuning;
    sb_findings findings;
    sb_advice_list pending;
    bool ok = sb_tuning_init(&tuning, advisor->source, advisor->job, error) &&
              refresh(&tuning, advisor->store, 0, &findings) &&
              sb_advice_read_pending(advisor, &tuning.arena, &pending, error);
    if (ok) {
        sb_json_open_object(advisor->out, nullptr);
        sb_json_put_bool(advisor->out, "success", true);
        sb_json_put_text(advisor->out, "message", account_of(&tuning, &findings));
        sb_json_put_int(advisor->out, "count", (int64_t)pending.count);
        sb_advice_write_list(advisor, "recommendations", pending, SIZE_MAX);
        sb_json_close_object(advisor->out);
    }
    sb_tuning_fini(&tuning);
    return ok;
}
