/* Counters and duration histograms, and their text for Prometheus. */
#include "metrics.h"

#include "sqlbridge/base/clock.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <uv.h>

/* More than there are routes and tools together. */
constexpr int MAX_SERIES = 128;

static const int64_t bucket_us[] = {1000, 5000, 25000, 100000, 250000, 1000000, 5000000, 30000000};

static const struct {
    const char *name;
    const char *help;
} counters[SB_COUNTERS] = {
    [SB_COUNT_REQUESTS] = {"http_requests", "HTTP requests received."},
    [SB_COUNT_DENIED] = {"denied", "Requests refused for their token, Origin or Host."},
    [SB_COUNT_THROTTLED] = {"throttled", "Requests refused by the rate limit."},
    [SB_COUNT_AUDIT_FAILURES] = {"audit_failures", "Audit lines that could not be written."},
    [SB_COUNT_RELOAD_FAILURES] = {"reload_failures", "Edits of the connection file refused."},
};

typedef struct {
    const char *channel;
    const char *action;
    int64_t successes;
    int64_t failures;
    int64_t total_us;
    int64_t within[SB_COUNT(bucket_us)];
} series;

struct sb_metrics {
    int64_t started_s;
    _Atomic int64_t counts[SB_COUNTERS];
    _Atomic int64_t in_flight;
    uv_mutex_t lock; /* for the series */
    series series[MAX_SERIES];
    size_t series_count;
};

sb_metrics *sb_metrics_new(void) {
    sb_metrics *metrics = SB_NEW(sb_metrics);
    metrics->started_s = sb_clock_unix_ms() / 1000;
    uv_mutex_init(&metrics->lock);
    return metrics;
}

void sb_metrics_free(sb_metrics *metrics) {
    uv_mutex_destroy(&metrics->lock);
    free(metrics);
}

void sb_metrics_count(sb_metrics *metrics, sb_counter counter) {
    metrics->counts[counter]++;
}

void sb_metrics_enter(sb_metrics *metrics) {
    sb_metrics_count(metrics, SB_COUNT_REQUESTS);
    metrics->in_flight++;
}

void sb_metrics_leave(sb_metrics *metrics) {
    metrics->in_flight--;
}

static series *series_of(sb_metrics *metrics, const char *channel, const char *action) {
    for (size_t i = 0; i < metrics->series_count; i++) {
        series *one = &metrics->series[i];
        if (strcmp(one->action, action) == 0 && strcmp(one->channel, channel) == 0)
            return one;
    }
    if (metrics->series_count == MAX_SERIES)
        return nullptr;
    metrics->series[metrics->series_count] = (series){channel, action};
    return &metrics->series[metrics->series_count++];
}

void sb_metrics_observe(sb_metrics *metrics, const char *channel, const char *action,
                        bool succeeded, int64_t duration_us) {
    uv_mutex_lock(&metrics->lock);
    series *one = series_of(metrics, channel, action);
    if (one) {
        one->successes += succeeded;
        one->failures += !succeeded;
        one->total_us += duration_us;
        for (size_t i = 0; i < SB_COUNT(bucket_us); i++)
            one->within[i] += duration_us <= bucket_us[i];
    }
    uv_mutex_unlock(&metrics->lock);
}

static void declare(sb_buf *out, const char *name, const char *suffix, const char *type,
                    const char *help) {
    sb_buf_printf(out, "# HELP sqlbridge_%s%s %s\n# TYPE sqlbridge_%s%s %s\n", name, suffix, help,
                  name, suffix, type);
}

/* Leaves the labels open. */
static void open_sample(sb_buf *out, const char *name, const series *one) {
    sb_buf_printf(out, "sqlbridge_%s{channel=\"%s\",action=\"%s\"", name, one->channel,
                  one->action);
}

static void write_outcomes(sb_buf *out, const series *one) {
    open_sample(out, "operations_total", one);
    sb_buf_printf(out, ",outcome=\"success\"} %" PRId64 "\n", one->successes);
    open_sample(out, "operations_total", one);
    sb_buf_printf(out, ",outcome=\"failure\"} %" PRId64 "\n", one->failures);
}

static void write_durations(sb_buf *out, const series *one) {
    int64_t count = one->successes + one->failures;
    for (size_t i = 0; i < SB_COUNT(bucket_us); i++) {
        open_sample(out, "operation_seconds_bucket", one);
        sb_buf_printf(out, ",le=\"%g\"} %" PRId64 "\n", (double)bucket_us[i] / 1e6, one->within[i]);
    }
    open_sample(out, "operation_seconds_bucket", one);
    sb_buf_printf(out, ",le=\"+Inf\"} %" PRId64 "\n", count);
    open_sample(out, "operation_seconds_sum", one);
    sb_buf_printf(out, "} %.6f\n", (double)one->total_us / 1e6);
    open_sample(out, "operation_seconds_count", one);
    sb_buf_printf(out, "} %" PRId64 "\n", count);
}

static void write_gauge(sb_buf *out, const char *name, const char *help, int64_t value) {
    declare(out, name, "", "gauge", help);
    sb_buf_printf(out, "sqlbridge_%s %" PRId64 "\n", name, value);
}

void sb_metrics_write(sb_metrics *metrics, sb_buf *out) {
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    write_gauge(out, "start_time_seconds", "When the server started.", metrics->started_s);
    write_gauge(out, "resident_memory_bytes", "Memory in use.", (int64_t)resident);
    write_gauge(out, "http_requests_in_flight", "HTTP requests being handled, this one included.",
                metrics->in_flight);
    for (size_t i = 0; i < SB_COUNTERS; i++) {
        declare(out, counters[i].name, "_total", "counter", counters[i].help);
        sb_buf_printf(out, "sqlbridge_%s_total %" PRId64 "\n", counters[i].name,
                      atomic_load(&metrics->counts[i]));
    }
    uv_mutex_lock(&metrics->lock);
    declare(out, "operations", "_total", "counter", "REST requests and MCP tool calls finished.");
    for (size_t i = 0; i < metrics->series_count; i++)
        write_outcomes(out, &metrics->series[i]);
    declare(out, "operation_seconds", "", "histogram", "How long they took.");
    for (size_t i = 0; i < metrics->series_count; i++)
        write_durations(out, &metrics->series[i]);
    uv_mutex_unlock(&metrics->lock);
}
