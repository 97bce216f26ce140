/* Adds what the schema knows to a database's error. */
#pragma once

#include "sqlbridge/db/source.h"

/* For a refusal by column grants, the columns that may be read. For a table, a column or an enum's
 * label that does not exist, those that do. Any other error is left alone. */
void sb_hint_from_schema(sb_source *source, sb_str sql, const sb_job *job, sb_error *error);
