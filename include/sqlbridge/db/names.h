/* A schema's tables and columns in SQL that people read: quoted only where they need it. */
#pragma once

#include "sqlbridge/db/schema.h"
#include "sqlbridge/sql/lexer.h"

/* With its schema, unless that is the default one. */
void sb_table_write_name(const sb_table *table, sb_dialect dialect, sb_buf *out);

/* "a, b", in `arena`. */
const char *sb_names_list(const char *const *names, size_t count, sb_dialect dialect,
                          sb_arena *arena);

/* A CREATE INDEX to suggest, which does not block writes where the engine allows that. */
const char *sb_table_index_sql(const sb_table *table, const char *const *columns, size_t count,
                               sb_dialect dialect, sb_arena *arena);

/* An index on all rows whose first `count` columns are these, in any order; or NULL. */
const sb_index *sb_table_index_on(const sb_table *table, const char *const *columns, size_t count);
