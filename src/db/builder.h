/* Builds a schema from catalogue rows, which may come in any order of tables. */
#pragma once

#include "driver.h"

#include "sqlbridge/base/map.h"

struct sb_builder {
    sb_schema *schema; /* the driver sets `database` and `default_schema`, and may use the arena */
    sb_session *session;
    const sb_job *job;
    void *context; /* the driver's */
    /* Private. */
    sb_map tables;
    sb_map texts;
    sb_arena scratch;
};

typedef void sb_builder_row(sb_builder *builder, const sb_value *row);

/* Runs one catalogue statement and hands each row, uncut, to `on_row` if there is one. */
[[nodiscard]] bool sb_builder_read(sb_builder *builder, const char *sql, sb_builder_row *on_row,
                                   sb_error *error);

/* A copy that lasts as long as the schema; NULL for NULL. Equal texts share one copy. */
const char *sb_builder_text(sb_builder *builder, sb_value value);

/* `key` is whatever the engine's other rows know the table by. Its numbers start as unknown. */
sb_table *sb_builder_add_table(sb_builder *builder, sb_str key);
/* NULL if no table was added under `key`: skip the row. */
sb_table *sb_builder_table(sb_builder *builder, sb_str key);

/* What these four give is good until the next of its kind is added. */
sb_column *sb_builder_add_column(sb_builder *builder, sb_table *table);
sb_routine *sb_builder_add_routine(sb_builder *builder);
/* Each adds a column to the table's last index or key if `name` is its name, or else to a new one.
 * Names come from sb_builder_text. A primary index marks its columns when the schema is done. */
sb_index *sb_builder_add_index_column(sb_builder *builder, sb_table *table, const char *name,
                                      const char *column);
sb_foreign_key *sb_builder_add_key_column(sb_builder *builder, sb_table *table, const char *name,
                                          const char *column, const char *target_column);

/* Does that for a row of five: the table's key, the name, the target's key and the two columns. */
sb_builder_row sb_builder_take_key_column;

/* Has the driver read the catalogue, then orders and labels the tables. Foreign keys that name a
 * table or column which is not in the schema are dropped. NULL on failure. */
sb_schema *sb_schema_build(const sb_driver *driver, sb_session *session, const sb_job *job,
                           sb_error *error);

/* The order of a schema's tables, for qsort and bsearch. */
int sb_table_order(const void *left, const void *right);
