/* The links of one login. */
#include "pool.h"

#include "opening.h"

#include "sqlbridge/base/clock.h"

#include <stdlib.h>

void sb_pool_init(sb_pool *pool, sb_source *owner, const sb_driver *driver, sb_target target) {
    size_t size = target.access == SB_WRITE_LOGIN ? SB_WRITE_POOL_SIZE : driver->pool_size;
    *pool = (sb_pool){owner, driver, target, size, .idle = sb_alloc(size, sizeof(sb_idle_link))};
    sb_turns_init(&pool->turns);
}

void sb_pool_fini(sb_pool *pool) {
    sb_pool_close_idle(pool, 0);
    sb_turns_fini(&pool->turns);
    free(pool->idle);
}

typedef struct {
    sb_pool *pool;
    size_t failures; /* the pool's, when the request came */
    bool refused;    /* the database would not take one more connection */
} request;

/* The first link is opened alone: a database that limits the login may refuse all of a crowd. */
static bool can_serve(void *context) {
    const request *wanted = context;
    const sb_pool *pool = wanted->pool;
    if (pool->idle_count > 0)
        return true;
    if (pool->lent == 0)
        return pool->opening == 0 || pool->failures != wanted->failures;
    return !wanted->refused && pool->lent + pool->opening < pool->size;
}

/* With the lock held, which it drops while it connects. Those who waited for the first link share
 * its failure, so that they do not each wait out a silent host in turn. */
static sb_link *grow(const request *wanted, const sb_job *job, sb_error *error) {
    sb_pool *pool = wanted->pool;
    bool first = pool->lent == 0;
    if (first && pool->failures != wanted->failures) {
        *error = pool->failure;
        return nullptr;
    }
    pool->opening++;
    sb_turns_unlock(&pool->turns);
    sb_link *link = sb_pool_open_link(pool, job, error);
    sb_turns_lock(&pool->turns);
    pool->opening--;
    if (!link && first && error->code == SB_ERR_UNAVAILABLE && sb_job_remaining_ms(job) > 0) {
        pool->failure = *error;
        pool->failures++;
    }
    return link;
}

/* A database that is full, or that limits this login, can still be served by the links we have. */
static bool worth_waiting(const sb_pool *pool, const sb_error *error) {
    return error->code == SB_ERR_UNAVAILABLE && pool->lent + pool->idle_count > 0;
}

static sb_link *take_any(sb_pool *pool, bool *was_idle, const sb_job *job, sb_error *error) {
    sb_link *link = nullptr;
    sb_turns_lock(&pool->turns);
    request wanted = {pool, pool->failures};
    while (!link) {
        if (!sb_turns_wait(&pool->turns, can_serve, &wanted, job, error)) {
            if (error->code == SB_ERR_TIMEOUT)
                sb_error_set_hint(error,
                                  "Nothing ran: %zu connections were busy and %zu still opening.",
                                  pool->lent, pool->opening);
            break;
        }
        *was_idle = pool->idle_count > 0;
        link = *was_idle ? pool->idle[--pool->idle_count].link : grow(&wanted, job, error);
        if (link)
            pool->lent++;
        else if (worth_waiting(pool, error))
            wanted.refused = true;
        else
            break;
    }
    sb_turns_unlock(&pool->turns);
    return link;
}

sb_link *sb_pool_take(sb_pool *pool, const sb_job *job, sb_error *error) {
    for (;;) {
        bool was_idle = false;
        sb_link *link = take_any(pool, &was_idle, job, error);
        if (!link || !was_idle || !pool->driver->usable || pool->driver->usable(link))
            return link;
        link->state = SB_LINK_BROKEN;
        sb_pool_give(pool, link);
    }
}

void sb_pool_give(sb_pool *pool, sb_link *link) {
    bool keep = link->state == SB_LINK_READY;
    if (!keep)
        pool->driver->close(link);
    sb_turns_lock(&pool->turns);
    pool->lent--;
    if (keep)
        pool->idle[pool->idle_count++] = (sb_idle_link){link, sb_clock_ms()};
    sb_turns_unlock(&pool->turns);
}

static sb_link *take_oldest(sb_pool *pool, int64_t age_ms) {
    sb_link *link = nullptr;
    sb_turns_lock(&pool->turns);
    if (pool->idle_count > 0 && sb_clock_ms() - pool->idle[0].since_ms >= age_ms) {
        link = pool->idle[0].link;
        memmove(pool->idle, pool->idle + 1, --pool->idle_count * sizeof *pool->idle);
    }
    sb_turns_unlock(&pool->turns);
    return link;
}

void sb_pool_close_idle(sb_pool *pool, int64_t age_ms) {
    for (sb_link *link; (link = take_oldest(pool, age_ms));)
        pool->driver->close(link);
}
