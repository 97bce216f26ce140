/* What an engine's planner knows and does, for those who judge a table's design. */
#pragma once

#include "sqlbridge/db/source.h"

/* Whether it joins and filters through indexes, as a column store does not. */
bool sb_engine_seeks(sb_dialect dialect);

/* For each table of `schema`, NULL or the share of NULLs in each of its columns, from the
 * statistics that the read login may see. NULL on failure. */
const double *const *sb_null_shares_read(sb_source *source, const sb_schema *schema,
                                         sb_arena *arena, const sb_job *job, sb_error *error);
