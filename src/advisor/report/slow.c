/* The statements whose mean time passes a threshold, most total time first. */
#include "advice.h"
#include "flaws.h"
#include "sqlbridge/base/clock.h"
#include "tuning.h"

#include <math.h>

constexpr int ORDER_OF_MAGNITUDE = 10;
constexpr int MEDIUM_MEAN_MS = 100;
constexpr int HEAVY_PERCENT = 10;

typedef struct {
    const sb_advisor *advisor;
    sb_tuning *tuning;
    double threshold_ms;
    bool with_heavy; /* a statement that takes much of all the time counts, however quick */
    sb_tracked **slow;
    size_t slow_count;
    double slow_ms;
    size_t by_severity[SB_SEVERITY_CRITICAL + 1];
} report;

static double mean_ms(const sb_tracked *statement) {
    return statement->total_ms / statement->calls;
}

static sb_severity severity_of(const sb_tracked *statement) {
    double orders = log(mean_ms(statement) / MEDIUM_MEAN_MS) / log(ORDER_OF_MAGNITUDE);
    return orders < 0 ? SB_SEVERITY_LOW
                      : (sb_severity)fmin(SB_SEVERITY_MEDIUM + orders, SB_SEVERITY_CRITICAL);
}

static double percent_of_all(const report *r, double ms) {
    return 100 * ms / r->tuning->workload.total_ms;
}

static bool is_slow(const report *r, const sb_tracked *statement) {
    return mean_ms(statement) >= r->threshold_ms ||
           (r->with_heavy && percent_of_all(r, statement->total_ms) >= HEAVY_PERCENT);
}

static void write_tables(sb_buf *out, const sb_shape *shape) {
    sb_json_open_array(out, "affectedTables");
    if (shape && shape->target)
        sb_json_put_text(out, nullptr, shape->target->label);
    for (size_t i = 0; shape && i < shape->reach_count; i++) {
        size_t first = 0;
        while (shape->reaches[first].table != shape->reaches[i].table)
            first++;
        if (first == i && shape->reaches[i].table != shape->target)
            sb_json_put_text(out, nullptr, shape->reaches[i].table->label);
    }
    sb_json_close_array(out);
}

static void write_suggestions(const report *r, const sb_tracked *statement) {
    sb_json_open_array(r->advisor->out, "suggestions");
    for (sb_flaw flaw = 0; flaw < SB_FLAW_KINDS; flaw++) {
        const char *subject = sb_flaw_subject(r->tuning, statement, flaw);
        if (subject)
            sb_json_put_format(r->advisor->out, nullptr, "%s %s. %s",
                               sb_flaw_texts[flaw].description, subject,
                               sb_flaw_texts[flaw].recommendation);
    }
    sb_json_close_array(r->advisor->out);
}

static void write_figures(const report *r, const sb_tracked *s) {
    int64_t since_ms = r->tuning->workload.since_ms;
    double seconds = since_ms ? (double)(sb_clock_unix_ms() - since_ms) / 1000 : NAN;
    const struct {
        const char *key;
        double value;
        int decimals;
    } figures[] = {
        {"callCount", s->calls, 0},
        {"avgExecutionTimeMs", mean_ms(s), 3},
        {"totalExecutionTimeMs", s->total_ms, 1},
        {"performanceImpact", percent_of_all(r, s->total_ms), 1},
        {"minExecutionTimeMs", s->min_ms, 3},
        {"maxExecutionTimeMs", s->max_ms, 3},
        {"stdDevExecutionTimeMs", s->deviation_ms, 3},
        {"callsPerSecond", s->calls / seconds, 3},
        {"rowsSent", s->rows, 0},
        {"avgRowsSent", s->rows / s->calls, 0},
        {"rowsExamined", s->rows_examined, 0},
        {"avgRowsExamined", s->rows_examined / s->calls, 0},
        {"efficiencyRatio", fmin(s->rows / s->rows_examined, 1), 6},
        {"avgPagesRead", sb_tracked_pages(s), 0},
        {"cacheHitRatio", s->pages_cached / (s->pages_cached + s->pages_read), 3},
    };
    for (size_t i = 0; i < SB_COUNT(figures); i++)
        sb_json_put_double(r->advisor->out, figures[i].key, figures[i].value, figures[i].decimals);
}

static void write_statement(const report *r, sb_tracked *statement) {
    sb_buf *out = r->advisor->out;
    sb_tracked_parse(r->tuning, statement);
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "queryId", statement->fingerprint);
    sb_json_put_text(out, "queryText", statement->sql);
    sb_json_put_text(out, "severity", sb_severity_name(severity_of(statement)));
    write_figures(r, statement);
    write_tables(out, statement->shape);
    write_suggestions(r, statement);
    sb_json_put_text(out, "database", r->tuning->workload.database);
    sb_json_put_text(out, "source", r->tuning->engine->workload_origin);
    sb_json_put_bool(out, "sourceTruncated", statement->cut);
    sb_json_put_bool(out, "expensive", severity_of(statement) >= SB_SEVERITY_HIGH);
    sb_json_put_format(out, "summary", "%.0f calls of %.2f ms: %.1f%% of all statement time",
                       statement->calls, mean_ms(statement),
                       percent_of_all(r, statement->total_ms));
    sb_put_time(out, "firstSeen", statement->first_seen_ms);
    sb_put_time(out, "lastSeen", statement->last_seen_ms);
    sb_json_put_raw(out, "suggestedIndexes", SB_STR("[]"));
    sb_json_put_nulls(out, "sampleQuery normalizedQuery queryTextRecoveredFromLogs explainAnalysis "
                           "aiOptimization hasIndex avgCpuTimeMs avgMemoryBytes ageHours");
    sb_json_close_object(out);
}

static const char *health_of(const report *r) {
    static const char *const names[] = {"EXCELLENT", "GOOD", "FAIR", "POOR", "CRITICAL"};
    sb_severity worst = SB_SEVERITY_CRITICAL;
    while (worst > SB_SEVERITY_INFO && !r->by_severity[worst])
        worst--;
    return names[worst];
}

/* Many quick calls can cost more than any slow one, and the threshold would hide them. */
static void write_recommendations(const report *r) {
    const sb_workload *workload = &r->tuning->workload;
    sb_buf *out = r->advisor->out;
    sb_json_open_array(out, "generalRecommendations");
    if (workload->gap)
        sb_json_put_text(out, nullptr, workload->gap);
    if (workload->count && !is_slow(r, &workload->items[0]))
        sb_json_put_format(out, nullptr,
                           "The statement with the most total time (%.0f%%) averages %.2f ms, "
                           "under the threshold. Lower the threshold to see it.",
                           percent_of_all(r, workload->items[0].total_ms),
                           mean_ms(&workload->items[0]));
    if (workload->count)
        sb_json_put_text(out, nullptr,
                         "get_index_recommendations weighs indexes against all these statements.");
    sb_json_close_array(out);
}

static void write_overview(const report *r, size_t limit) {
    const sb_workload *workload = &r->tuning->workload;
    sb_buf *out = r->advisor->out;
    sb_json_put_text(out, "connectionId", r->advisor->connection_id);
    sb_put_time(out, "analysisDate", sb_clock_unix_ms());
    sb_json_put_text(out, "timeRange", "SINCE_STATISTICS_RESET");
    sb_put_time(out, "periodStart", workload->since_ms);
    sb_json_put_format(out, "aiSummary", "%zu of %zu statements average %g ms or more%s. %s",
                       r->slow_count, workload->count, r->threshold_ms,
                       r->with_heavy ? ", or take a tenth of all the time" : "",
                       sb_workload_period(r->tuning));
    sb_json_put_text(out, "overallHealth", health_of(r));
    sb_json_put_format(out, "summaryStats", "%zu slow, %zu critical, %zu high, %.2f s in all",
                       r->slow_count, r->by_severity[SB_SEVERITY_CRITICAL],
                       r->by_severity[SB_SEVERITY_HIGH], r->slow_ms / 1000);
    sb_json_put_double(out, "slowQueryThresholdMs", r->threshold_ms, 3);
    sb_json_put_int(out, "totalQueriesAnalyzed", (int64_t)workload->count);
    sb_json_put_int(out, "totalSlowQueries", (int64_t)r->slow_count);
    sb_json_put_bool(out, "truncated", r->slow_count > limit);
    sb_json_put_double(out, "totalSlowQueryTimeSeconds", r->slow_ms / 1000, 3);
    sb_json_put_double(out, "totalDatabaseTimeMs", workload->total_ms, 1);
    sb_json_put_double(out, "percentageOfTotalTime", percent_of_all(r, r->slow_ms), 1);
    sb_json_put_nulls(out, "avgQueryTimeMs medianQueryTimeMs peakQueriesPerSecond");
    sb_json_put_raw(out, "suggestedIndexes", SB_STR("[]"));
    write_recommendations(r);
}

/* Finds the slow statements, and reads the tables of those that will be shown. */
static bool study(report *r, size_t limit) {
    sb_workload *workload = &r->tuning->workload;
    sb_buf shown = {};
    SB_EACH (sb_tracked, s, workload->items, workload->count)
        if (is_slow(r, s)) {
            *SB_ARENA_PUSH(&r->tuning->arena, r->slow, r->slow_count) = s;
            r->slow_ms += s->total_ms;
            r->by_severity[severity_of(s)]++;
            if (r->slow_count <= limit)
                sb_buf_puts(&shown, s->sql);
        }
    return sb_catalog_read_about(r->tuning, sb_str_from(sb_tuning_keep(r->tuning, &shown)));
}

static void write_report(const report *r, size_t limit) {
    sb_json_open_object(r->advisor->out, nullptr);
    write_overview(r, limit);
    sb_json_open_array(r->advisor->out, "topSlowQueries");
    for (size_t i = 0; i < SB_MIN(r->slow_count, limit); i++)
        write_statement(r, r->slow[i]);
    sb_json_close_array(r->advisor->out);
    sb_json_close_object(r->advisor->out);
}

/* A migration's lock may be the very cause, so the report does without the catalogue if it must. */
bool sb_advisor_slow_queries(const sb_advisor *advisor, double threshold_ms, size_t limit,
                             sb_error *error) {
    sb_tuning tuning;
    bool usual = threshold_ms == SB_USUAL_THRESHOLD;
    report r = {advisor, &tuning, usual ? MEDIUM_MEAN_MS : threshold_ms, usual};
    bool ok = sb_tuning_init(&tuning, advisor->source, advisor->job, error) &&
              sb_tuning_open(&tuning) && sb_workload_read(&tuning) &&
              (study(&r, limit) || sb_tuning_recover(&tuning));
    sb_tuning_close(&tuning);
    if (ok)
        write_report(&r, limit);
    sb_tuning_fini(&tuning);
    return ok;
}
