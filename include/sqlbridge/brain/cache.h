/* The latest brain of each source, for any thread. */
#pragma once

#include "sqlbridge/brain/brain.h"

typedef struct sb_brain_cache sb_brain_cache;

sb_brain_cache *sb_brain_cache_new(void);
void sb_brain_cache_free(sb_brain_cache *cache);

typedef struct {
    sb_source *source;
    sb_store *store;
    const char *const *rules;
    size_t rule_count;
    int64_t max_age_ms; /* of the schema */
} sb_brain_origin;

/* Builds anew if the schema, the notes or the rules have changed. Release it with sb_brain_unref.
 * NULL on failure. */
const sb_brain *sb_brain_cache_get(sb_brain_cache *cache, const sb_brain_origin *origin,
                                   const sb_job *job, sb_error *error);
