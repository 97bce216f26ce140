/* The links of one login: a bounded number, opened when needed. Any thread may use it. */
#pragma once

#include "driver.h"
#include "turns.h"

constexpr int SB_WRITE_POOL_SIZE = 4;

typedef struct {
    sb_link *link;
    int64_t since_ms;
} sb_idle_link;

typedef struct {
    sb_source *owner; /* a reference to it keeps the pool */
    const sb_driver *driver;
    sb_target target; /* without the login, which is worked out at each connect */
    size_t size;
    sb_turns turns;
    size_t opening;
    atomic_size_t attempts; /* threads that are connecting, for a caller or no longer */
    size_t lent;
    sb_idle_link *idle; /* the latest last */
    size_t idle_count;
    size_t failures;  /* to open a first link */
    sb_error failure; /* the last of them */
} sb_pool;

void sb_pool_init(sb_pool *pool, sb_source *owner, const sb_driver *driver, sb_target target);
void sb_pool_fini(sb_pool *pool);

/* NULL on failure. */
sb_link *sb_pool_take(sb_pool *pool, const sb_job *job, sb_error *error);
/* Keeps the link for the next caller if it is SB_LINK_READY, and closes it otherwise. */
void sb_pool_give(sb_pool *pool, sb_link *link);

/* Closes the links that have been idle for at least `age_ms`. */
void sb_pool_close_idle(sb_pool *pool, int64_t age_ms);
