/* What SQLite keeps only in the text of a CREATE statement. */
#pragma once

#include "builder.h"

/* Sets the comments of a table and its columns from the SQL comments in its CREATE TABLE, and a
 * column's enum labels from its CHECK (column IN ('a', 'b')). */
void sb_sqlite_annotate(sb_builder *builder, sb_table *table, sb_str create_table);

/* The text of a CREATE INDEX's key, from 0. */
sb_str sb_sqlite_index_key(sb_str create_index, int64_t position);
/* What follows its WHERE. */
sb_str sb_sqlite_index_predicate(sb_str create_index);
