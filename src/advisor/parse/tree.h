/* libpg_query, made safe to call with any text from any thread. */
#pragma once

#include "sqlbridge/base/str.h"

constexpr size_t SB_TREE_MAX_SQL_BYTES = 32 * SB_KIB;

/* The parse tree of one SELECT, INSERT, UPDATE, DELETE or COPY as JSON, to be released with free().
 * NULL for any other text, and for one that is too large or that the grammar rejects. */
char *sb_tree_parse(sb_str sql);
