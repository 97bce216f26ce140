/* A source's latest schema. One thread refreshes it while others wait for the result. */
#pragma once

#include "pool.h"

typedef struct {
    const sb_schema *schema; /* NULL until the first read */
    uint64_t activity;       /* hashes of what the driver's two checks gave */
    uint64_t version;
    int64_t read_us;
    int64_t checked_us; /* when the last check began */
} sb_schema_state;

typedef struct {
    sb_turns turns;
    bool refreshing;
    sb_schema_state state;
} sb_schema_cache;

void sb_schema_cache_init(sb_schema_cache *cache);
void sb_schema_cache_fini(sb_schema_cache *cache);

/* As sb_source_schema. */
const sb_schema *sb_schema_cache_get(sb_schema_cache *cache, sb_pool *pool, int64_t max_age_ms,
                                     const sb_job *job, sb_error *error);
