/* Which tables a `table` and `schema` filter keeps, alike in the shim and in the server.
 *
 * Grade every table, then keep those of the best grade that any has. So "orders" is that table
 * alone if it exists, and otherwise every table with "orders" in its name. */
#pragma once

#include "sqlbridge/base/str.h"

/* Letter case is ignored, and an empty part keeps all. */
typedef struct {
    sb_str schema; /* a whole name */
    sb_str table;  /* comma-separated NAME or SCHEMA.NAME, in which * stands for any text */
} sb_table_filter;

typedef enum { SB_MATCH_NONE, SB_MATCH_PART, SB_MATCH_WHOLE } sb_match;

sb_match sb_table_match(const sb_table_filter *filter, sb_str schema, sb_str name);
