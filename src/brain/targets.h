/* The tables that a column might refer to, filed under each name that they might be called by. */
#pragma once

#include "keys.h"

typedef enum {
    SB_BY_NAME,       /* customer for customers */
    SB_BY_NAME_END,   /* customer for crm_customers */
    SB_BY_KEY,        /* cust for a table whose key is cust_no */
    SB_BY_SHORT_NAME, /* cust for customers */
    SB_BY_KEY_END,    /* line_no for a table whose key is order_id and line_no */
    SB_CALLING_COUNT,
} sb_calling;

typedef struct {
    size_t table;
    size_t words_before; /* in its name, before those that it is called by */
} sb_target_entry;

typedef struct {
    const sb_target_entry *items;
    size_t count;
} sb_target_entries;

/* The one column that identifies a table's rows. */
typedef struct {
    const sb_column *column; /* or NULL */
    sb_column_name name;
    bool declared;
    bool eponymous; /* named after its own table, or a bare `id` */
} sb_identity;

typedef struct {
    const sb_brain_index *index;
    sb_identity *identities;
    sb_map filed[SB_CALLING_COUNT];
    sb_arena arena;
} sb_targets;

void sb_targets_init(sb_targets *targets, const sb_brain_index *index);
void sb_targets_fini(sb_targets *targets);

/* Of the tables so called, the few that are nearest to `source` by schema and name. */
sb_target_entries sb_targets_find(const sb_targets *targets, sb_calling calling, sb_str key,
                                  size_t source);
