/* A lock with a queue. */
#include "turns.h"

#include <stdlib.h>

constexpr int NS_PER_MS = 1000000;

typedef struct sb_waiter {
    struct sb_waiter *next;
    uv_cond_t woken;
} waiter;

void sb_turns_init(sb_turns *turns) {
    *turns = (sb_turns){};
    if (uv_mutex_init(&turns->mutex) != 0)
        abort();
}

void sb_turns_fini(sb_turns *turns) {
    uv_mutex_destroy(&turns->mutex);
}

void sb_turns_lock(sb_turns *turns) {
    uv_mutex_lock(&turns->mutex);
}

void sb_turns_unlock(sb_turns *turns) {
    if (turns->first)
        uv_cond_signal(&turns->first->woken);
    uv_mutex_unlock(&turns->mutex);
}

/* The link that points at `wanted`; for NULL, the end of the queue. */
static waiter **place_of(sb_turns *turns, const waiter *wanted) {
    waiter **place = &turns->first;
    while (*place != wanted)
        place = &(*place)->next;
    return place;
}

bool sb_turns_wait(sb_turns *turns, bool (*ready)(void *context), void *context, const sb_job *job,
                   sb_error *error) {
    if (!turns->first && ready(context))
        return true;
    if (turns->waiting == SB_TURNS_MAX_WAITING)
        return SB_FAIL(error, SB_ERR_UNAVAILABLE,
                       "%d requests are already waiting for this database. Try again shortly.",
                       SB_TURNS_MAX_WAITING);
    waiter self = {};
    if (uv_cond_init(&self.woken) != 0)
        abort();
    *place_of(turns, nullptr) = &self;
    turns->waiting++;
    bool alive = true;
    while (alive && !(turns->first == &self && ready(context))) {
        (void)uv_cond_timedwait(&self.woken, &turns->mutex, SB_JOB_POLL_MS * NS_PER_MS);
        alive = sb_job_alive(job, error);
    }
    *place_of(turns, &self) = self.next;
    turns->waiting--;
    uv_cond_destroy(&self.woken);
    return alive;
}
