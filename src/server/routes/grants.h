/* Explains a refusal by the database's grants. */
#pragma once

#include "sqlbridge/db/source.h"

/* If the error names a table of which the login may read some columns, lists them in its hint. */
void sb_hint_readable_columns(sb_source *source, const sb_job *job, sb_error *error);
