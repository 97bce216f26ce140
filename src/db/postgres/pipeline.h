/* Several statements in one round trip, of which one, the subject, is the caller's. */
#pragma once

#include "postgres.h"

constexpr int SB_PG_MAX_STEPS = 10;

typedef struct {
    const char *steps[SB_PG_MAX_STEPS];
    size_t step_count;
    size_t subject;
    const char *const *params; /* the subject's */
    size_t param_count;
    sb_row_sink *sink; /* or NULL */
    int64_t row_limit; /* the subject ends by itself after this many rows; or 0 */
    bool writes;       /* losing the connection leaves the outcome unknown */
    bool separate; /* each step is a transaction of its own, and runs even if one before failed */
    bool keeps_plans;          /* the steps stay prepared, as far as the link has room */
    bool plans_subject_afresh; /* even with `keeps_plans` */
    bool complete;             /* set if every step ran */
    bool outdated; /* set if the subject's kept plan could not start, where a new one may */
} sb_pg_pipeline;

/* True if the subject succeeded or the sink stopped it. Afterwards nothing is running and no cancel
 * is on its way, or else the link is marked as broken. */
[[nodiscard]] bool sb_pg_pipeline_run(sb_pg_link *link, sb_pg_pipeline *pipeline, const sb_job *job,
                                      sb_error *error);
