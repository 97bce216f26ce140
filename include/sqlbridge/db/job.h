/* The reasons to give up on a piece of work.
 *
 * A database call blocks its thread, and its job is looked at every SB_JOB_POLL_MS, perhaps from
 * another. The call keeps its connection until the statement has ended and no cancel is on its
 * way, so a cancel can never reach the next user. */
#pragma once

#include "sqlbridge/base/error.h"

#include <stdatomic.h>

constexpr int SB_JOB_POLL_MS = 20;

typedef struct {
    int64_t deadline_ms;    /* on sb_clock_ms */
    int64_t limit_ms;       /* what the deadline was made from, for messages */
    atomic_bool *cancelled; /* set from any thread; may be NULL */
    /* Whether the caller has left or the server is stopping; may be NULL. */
    bool (*abandoned)(void *context);
    void *context;
} sb_job;

/* Sets the deadline to `limit_ms` from now. */
void sb_job_limit(sb_job *job, int64_t limit_ms);
int64_t sb_job_remaining_ms(const sb_job *job);

/* False with SB_ERR_TIMEOUT or SB_ERR_CANCELLED once the work should stop. */
[[nodiscard]] bool sb_job_alive(const sb_job *job, sb_error *error);

/* A time limit for the database itself, which ends a step or two after the job's. It is in whole
 * steps, so that jobs of one length set it with the same statement. */
int64_t sb_job_backstop_ms(const sb_job *job, int64_t step_ms);
