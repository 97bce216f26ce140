/* Counts events by key, in a window that opens at the key's first event. Any thread may use it. */
#pragma once

#include "options.h"

/* Past this many open windows, further keys share one. */
constexpr int SB_LIMITER_MAX_KEYS = 4096;

typedef struct sb_limiter sb_limiter;

sb_limiter *sb_limiter_new(sb_rate rate);
void sb_limiter_free(sb_limiter *limiter);

typedef struct {
    bool allowed;
    bool first_refusal; /* of this window */
    int64_t retry_after_s;
} sb_allowance;

sb_allowance sb_limiter_spend(sb_limiter *limiter, const char *key, int64_t now_ms);
/* Forgets the windows that have closed. */
void sb_limiter_sweep(sb_limiter *limiter, int64_t now_ms);
