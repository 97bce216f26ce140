/* Query anti-patterns, from the workload. */
#include "flaws.h"

#include "advice.h"
#include "sqlbridge/base/clock.h"
#include "tuning.h"

#include <math.h>

/* For each row returned. A look-up by index needs a handful of either. */
constexpr int MANY_ROWS = 1000;
constexpr int MANY_PAGES = 100;
constexpr int SLOW_MEAN_MS = 1000;

const sb_flaw_text sb_flaw_texts[SB_FLAW_KINDS] = {
    [SB_FLAW_SELECT_STAR] = {"SELECT_STAR", "Every column is fetched", "It selects * from",
                             "Name the columns that are needed.", SB_SEVERITY_LOW},
    [SB_FLAW_FUNCTION_ON_FILTER] = {"FUNCTION_ON_FILTER", "A filter wraps a column",
                                    "A function or cast keeps a plain index from being used on",
                                    "Compare the bare column, with a range if need be, or index "
                                    "the expression.",
                                    SB_SEVERITY_MEDIUM},
    [SB_FLAW_JOIN_WITHOUT_PREDICATE] = {"JOIN_WITHOUT_PREDICATE", "A join has no condition",
                                        "Every row is paired with every other in",
                                        "Add the condition that relates the two tables.",
                                        SB_SEVERITY_HIGH},
    [SB_FLAW_SUBQUERY_IN_SELECT] = {"SUBQUERY_IN_SELECT", "A subquery runs for each row",
                                    "For each row of the result, the select list queries",
                                    "Join to it and group, or index the column that links them.",
                                    SB_SEVERITY_MEDIUM},
    [SB_FLAW_DISTINCT_ABUSE] = {"DISTINCT_ABUSE", "DISTINCT removes avoidable duplicates",
                                "DISTINCT is applied to rows that hold the key of",
                                "Leave DISTINCT out, and replace a join that only filters with "
                                "EXISTS.",
                                SB_SEVERITY_MEDIUM},
    [SB_FLAW_HIGH_EXAMINATION_RATIO] = {"HIGH_EXAMINATION_RATIO", "Much is read for few rows",
                                        "For each row that it returns or changes it reads",
                                        "See get_index_recommendations for an index on its filter.",
                                        SB_SEVERITY_HIGH},
};

/* A call that finds nothing counts as one row. */
static double per_row(const sb_tracked *statement, double amount) {
    return amount / fmax(statement->rows, statement->calls);
}

const char *sb_flaw_subject(sb_tuning *tuning, const sb_tracked *statement, sb_flaw flaw) {
    const sb_shape *shape = statement->shape;
    if (!shape || flaw != SB_FLAW_HIGH_EXAMINATION_RATIO)
        return shape ? shape->flaws[flaw] : nullptr;
    if (shape->summarises || !shape->reach_count)
        return nullptr;
    double rows = per_row(statement, statement->rows_examined);
    double pages = per_row(statement, statement->pages_cached + statement->pages_read);
    if (rows >= MANY_ROWS)
        return sb_arena_format(&tuning->arena, "%.0f rows", rows);
    return pages >= MANY_PAGES ? sb_arena_format(&tuning->arena, "%.0f pages", pages) : nullptr;
}

static void write_flaw(const sb_advisor *advisor, const sb_tracked *statement,
                       const sb_flaw_text *text, const char *subject) {
    sb_buf *out = advisor->out;
    double mean_ms = statement->total_ms / statement->calls;
    int64_t now_ms = sb_clock_unix_ms();
    sb_json_open_object(out, nullptr);
    sb_json_put_format(out, "id", "%s-%s", statement->fingerprint, text->type);
    sb_json_put_text(out, "connectionId", advisor->connection_id);
    sb_json_put_text(out, "patternType", text->type);
    sb_json_put_text(out, "severity", sb_severity_name(text->severity + (mean_ms >= SLOW_MEAN_MS)));
    sb_json_put_text(out, "title", text->title);
    sb_json_put_format(out, "description", "%s %s.", text->description, subject);
    sb_json_put_text(out, "recommendation", text->recommendation);
    sb_json_put_text(out, "queryFingerprint", statement->fingerprint);
    sb_json_put_text(out, "queryText", statement->sql);
    sb_json_put_double(out, "occurrences", statement->calls, 0);
    sb_json_put_double(out, "avgExecutionTimeMs", mean_ms, 0);
    sb_json_put_double(out, "totalExecutionTimeMs", statement->total_ms, 0);
    sb_json_put_double(out, "rowsExamined", statement->rows_examined, 0);
    sb_json_put_double(out, "rowsReturned", statement->rows, 0);
    sb_json_put_double(out, "examinationRatio", per_row(statement, statement->rows_examined), 1);
    sb_json_put_null(out, "exampleQuery");
    sb_put_time(out, "firstDetectedAt",
                statement->first_seen_ms ? statement->first_seen_ms : now_ms);
    sb_put_time(out, "lastDetectedAt", statement->last_seen_ms ? statement->last_seen_ms : now_ms);
    sb_put_time(out, "createdAt", now_ms);
    sb_json_close_object(out);
}

bool sb_advisor_anti_patterns(const sb_advisor *advisor, size_t limit, sb_error *error) {
    sb_tuning tuning;
    bool ok = sb_tuning_init(&tuning, advisor->source, advisor->job, error) &&
              sb_tuning_open(&tuning) && sb_workload_read(&tuning) && sb_catalog_read(&tuning);
    sb_tuning_close(&tuning);
    sb_json_open_array(advisor->out, nullptr);
    for (size_t i = 0; ok && limit > 0 && i < tuning.workload.count; i++) {
        sb_tracked *statement = &tuning.workload.items[i];
        sb_tracked_parse(&tuning, statement);
        for (sb_flaw flaw = 0; flaw < SB_FLAW_KINDS && limit > 0; flaw++) {
            const char *subject = sb_flaw_subject(&tuning, statement, flaw);
            if (subject)
                write_flaw(advisor, statement, &sb_flaw_texts[flaw], subject);
            limit -= subject != nullptr;
        }
        ok = sb_job_alive(advisor->job, error);
    }
    sb_json_close_array(advisor->out);
    sb_tuning_fini(&tuning);
    return ok;
}
