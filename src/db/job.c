/* The reasons to give up on a piece of work. */
#include "sqlbridge/db/job.h"

#include "sqlbridge/base/clock.h"

void sb_job_limit(sb_job *job, int64_t limit_ms) {
    job->limit_ms = limit_ms;
    job->deadline_ms = sb_clock_ms() + limit_ms;
}

int64_t sb_job_remaining_ms(const sb_job *job) {
    int64_t remaining = job->deadline_ms - sb_clock_ms();
    return SB_MAX(remaining, 0);
}

bool sb_job_alive(const sb_job *job, sb_error *error) {
    if (job->cancelled && atomic_load(job->cancelled))
        return SB_FAIL(error, SB_ERR_CANCELLED, "The request was cancelled.");
    if (sb_job_remaining_ms(job) == 0)
        return SB_FAIL(error, SB_ERR_TIMEOUT, "Timed out: stopped at the time limit of %g s.",
                       (double)job->limit_ms / 1000);
    if (job->abandoned && job->abandoned(job->context))
        return SB_FAIL(error, SB_ERR_CANCELLED,
                       "The request was cancelled: its caller left or lost access, "
                       "or the server is stopping.");
    return true;
}

int64_t sb_job_backstop_ms(const sb_job *job, int64_t step_ms) {
    return (SB_MAX(sb_job_remaining_ms(job), 0) + 2 * step_ms - 1) / step_ms * step_ms;
}
