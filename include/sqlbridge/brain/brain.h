/* What is worked out once about a database so that questions are quick: its words, its key graph,
 * and where its notes and rules belong. A brain never changes, so any thread may read it. */
#pragma once

#include "sqlbridge/db/source.h"
#include "sqlbridge/store/notes.h"

/* An inferred link with less confidence is shown only on request, and never as a join. */
constexpr int SB_LINK_TRUSTED = 60;

/* Rows of `source` refer to rows of `target`. */
typedef struct {
    const sb_table *source;
    const sb_table *target;
    const char *const *columns;
    const char *const *target_columns;
    size_t column_count;
    int confidence; /* 0 to 100 */
    bool declared;
    const char *reason;
} sb_table_link;

typedef struct {
    const sb_note *note;
    const sb_table *table;
} sb_placed_note;

typedef struct {
    const sb_schema *schema;
    sb_dialect dialect;
    const sb_table_link *links; /* most confident first */
    size_t link_count;
    const sb_placed_note *notes; /* oldest first; only those on what the login may read */
    size_t note_count;
    const char *const *rules;
    size_t rule_count;
    const struct sb_brain_index *index; /* private */
} sb_brain;

typedef struct {
    const sb_schema *schema;
    sb_dialect dialect;
    sb_notes notes;
    const char *const *rules;
    size_t rule_count;
} sb_brain_input;

/* Refers to the schema and copies the rest. NULL if SQLite was built without FTS5. */
const sb_brain *sb_brain_new(const sb_brain_input *input, sb_error *error);
const sb_brain *sb_brain_ref(const sb_brain *brain);
void sb_brain_unref(const sb_brain *brain);

/* Whether no two rows of the link's source refer to the same row. */
bool sb_link_is_one_to_one(const sb_table_link *link);
/* Appends what follows ON when its tables are joined. A table joined to itself is `parent`. */
void sb_link_write_condition(const sb_table_link *link, sb_dialect dialect, sb_buf *out);
