/* Whether a database can be reached, and has what the tools need. */
#pragma once

#include "sqlbridge/db/source.h"

typedef struct {
    const char *name;
    const char *scope;
    const char *reason; /* what it is needed for */
    bool granted;
    const char *fix; /* unless granted: what to run or do */
} sb_privilege;

typedef struct {
    const char *version;
    sb_privilege *privileges;
    size_t privilege_count;
} sb_checkup;

/* False if the read login cannot connect or is refused. The findings live in `arena`. */
[[nodiscard]] bool sb_source_check(sb_source *source, sb_arena *arena, sb_checkup *checkup,
                                   const sb_job *job, sb_error *error);
