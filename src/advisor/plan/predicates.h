/* How conditions, in a plan or in a statement, use the columns of one table. */
#pragma once

#include "aliases.h"

typedef enum {
    SB_USE_EQUAL, /* to a value, to one of a list, or to NULL */
    SB_USE_RANGE,
    SB_USE_JOIN,    /* equal to a column of another table */
    SB_USE_WRAPPED, /* inside a function or a cast, where a plain index does not help */
    SB_USE_ORDER,
    SB_USE_COUNT,
} sb_column_use;

constexpr int SB_PREDICATES_MAX_COLUMNS = 8;

typedef struct {
    const sb_table *table;
    const char *alias;
    /* For each use, the columns in the order that they were met. */
    const char *columns[SB_USE_COUNT][SB_PREDICATES_MAX_COLUMNS];
    size_t counts[SB_USE_COUNT];
    bool others_pinned; /* a column of another table is equal to a value */
} sb_predicates;

/* Only what holds for every row counts, so nothing under an OR or a NOT does. */
void sb_predicates_add_condition(sb_predicates *predicates, const sb_tokens *condition);
/* Adds each WHERE and ON clause. */
void sb_predicates_add_clauses(sb_predicates *predicates, const sb_tokens *statement);
/* Adds the outer ORDER BY, if one index of the table could give that order. */
void sb_predicates_add_order(sb_predicates *predicates, const sb_tokens *statement);
