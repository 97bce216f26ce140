/* Counts of what the server has done, for Prometheus. Any thread may use them. */
#pragma once

#include "sqlbridge/base/buf.h"

typedef struct sb_metrics sb_metrics;

typedef enum {
    SB_COUNT_REQUESTS,
    SB_COUNT_DENIED,
    SB_COUNT_THROTTLED,
    SB_COUNT_AUDIT_FAILURES,
    SB_COUNT_RELOAD_FAILURES,
    SB_COUNTERS,
} sb_counter;

sb_metrics *sb_metrics_new(void);
void sb_metrics_free(sb_metrics *metrics);

/* Around each HTTP request. */
void sb_metrics_enter(sb_metrics *metrics);
void sb_metrics_leave(sb_metrics *metrics);

void sb_metrics_count(sb_metrics *metrics, sb_counter counter);
/* One finished operation. Both texts are constants of ours. */
void sb_metrics_observe(sb_metrics *metrics, const char *channel, const char *action,
                        bool succeeded, int64_t duration_us);

/* Appends them all in the text exposition format. */
void sb_metrics_write(sb_metrics *metrics, sb_buf *out);
