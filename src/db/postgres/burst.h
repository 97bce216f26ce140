/* A burst is plain reads that follow each other on one link so fast that planning each one shows.
 * Only then are plans kept, so a link in ordinary use holds nothing between calls. */
#pragma once

#include "sqlbridge/base/str.h"

/* Zeroing it ends the burst. */
typedef struct {
    int64_t since_ms;
    int64_t reads;
} sb_pg_burst;

/* Counts one more plain read, and tells whether it is part of a burst. */
bool sb_pg_burst_count(sb_pg_burst *burst);

/* Whether a SELECT can run among kept plans: its text gives it no way to see or replace them. */
bool sb_pg_is_plain_read(sb_str sql);
