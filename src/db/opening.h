/* Opens a link for a pool, and gives up when the job does. */
#pragma once

#include "pool.h"

/* Call it without the pool's lock. NULL on failure. */
sb_link *sb_pool_open_link(sb_pool *pool, const sb_job *job, sb_error *error);
