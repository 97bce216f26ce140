/* Adds what the schema knows to a database's error. */
#pragma once

#include "sqlbridge/db/source.h"

/* For a refusal by column grants, the columns that may be read. For a table that does not exist,
 * those that may have been meant. Any other error is left alone. */
void sb_hint_from_schema(sb_source *source, const sb_job *job, sb_error *error);
