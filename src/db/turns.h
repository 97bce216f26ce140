/* A lock with a queue: threads wait in order of arrival, and give up when their job does. */
#pragma once

#include "sqlbridge/db/job.h"

#include <uv.h>

constexpr int SB_TURNS_MAX_WAITING = 1024;

typedef struct {
    uv_mutex_t mutex;
    struct sb_waiter *first;
    size_t waiting;
} sb_turns;

void sb_turns_init(sb_turns *turns);
void sb_turns_fini(sb_turns *turns);

void sb_turns_lock(sb_turns *turns);
/* Also lets the first in the queue look again. */
void sb_turns_unlock(sb_turns *turns);

/* With the lock held: waits until nobody is ahead and `ready` holds. */
[[nodiscard]] bool sb_turns_wait(sb_turns *turns, bool (*ready)(void *context), void *context,
                                 const sb_job *job, sb_error *error);
