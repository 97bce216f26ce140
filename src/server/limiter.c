/* Fixed-window rate limits. */
#include "limiter.h"

#include "sqlbridge/base/map.h"

#include <stdlib.h>
#include <uv.h>

typedef struct {
    int64_t closes_ms;
    int64_t count;
} window;

struct sb_limiter {
    sb_rate rate;
    uv_mutex_t lock;
    sb_map windows; /* it owns the keys too */
    window overflow;
};

sb_limiter *sb_limiter_new(sb_rate rate) {
    sb_limiter *limiter = SB_NEW(sb_limiter);
    limiter->rate = rate;
    uv_mutex_init(&limiter->lock);
    return limiter;
}

void sb_limiter_free(sb_limiter *limiter) {
    sb_limiter_sweep(limiter, INT64_MAX);
    uv_mutex_destroy(&limiter->lock);
    free(limiter);
}

static window *window_of(sb_limiter *limiter, const char *key) {
    window *found = sb_map_get(&limiter->windows, sb_str_from(key));
    if (found)
        return found;
    if (limiter->windows.count >= SB_LIMITER_MAX_KEYS)
        return &limiter->overflow;
    found = SB_NEW(window);
    sb_map_put(&limiter->windows, sb_str_from(sb_strdup(key)), found);
    return found;
}

sb_allowance sb_limiter_spend(sb_limiter *limiter, const char *key, int64_t now_ms) {
    if (limiter->rate.max == 0)
        return (sb_allowance){.allowed = true};
    uv_mutex_lock(&limiter->lock);
    window *current = window_of(limiter, key);
    if (now_ms >= current->closes_ms)
        *current = (window){.closes_ms = now_ms + limiter->rate.window_s * 1000};
    current->count++;
    sb_allowance allowance = {.allowed = current->count <= limiter->rate.max,
                              .first_refusal = current->count == limiter->rate.max + 1,
                              .retry_after_s = (current->closes_ms - now_ms + 999) / 1000};
    uv_mutex_unlock(&limiter->lock);
    return allowance;
}

void sb_limiter_sweep(sb_limiter *limiter, int64_t now_ms) {
    sb_map open = {};
    uv_mutex_lock(&limiter->lock);
    for (size_t i = 0; i < limiter->windows.capacity; i++) {
        sb_map_slot slot = limiter->windows.slots[i];
        window *current = slot.value;
        if (current && now_ms < current->closes_ms) {
            sb_map_put(&open, slot.key, current);
        } else if (current) {
            free((char *)slot.key.ptr);
            free(current);
        }
    }
    sb_map_fini(&limiter->windows);
    limiter->windows = open;
    uv_mutex_unlock(&limiter->lock);
}
