/* What a table's declarations and names say of its keys. */
#pragma once

#include "index.h"

size_t sb_primary_key_size(const sb_table *table);
/* Whether the primary key or a unique index lies within these columns. */
bool sb_columns_are_unique(const sb_table *table, const char *const *names, size_t count);

/* Whether values of the two could be compared as keys. */
bool sb_key_types_agree(const sb_column *a, const sb_column *b);
/* Dates, fractions, flags and documents are not keys. */
bool sb_type_can_be_key(const sb_column *column);

/* Extends a link from one column of a composite primary key to all of them, if its source has the
 * others under the same names. Says whether it did. */
bool sb_link_complete(sb_table_link *link, sb_arena *arena);

/* Words as one, in a form that is the same for order_items, OrderItem and orderitems. */
sb_str sb_name_key(sb_words words, size_t from, size_t to, sb_arena *arena);

/* A column's name, taken apart: `fk_billing_address_id` is about a billing address. */
typedef struct {
    sb_words subject; /* empty for a bare `id` */
    sb_str marker;    /* the id, code or the like that makes it a key; or empty */
} sb_column_name;

sb_column_name sb_column_name_read(const sb_node *node, const sb_table *table, size_t column,
                                   sb_arena *arena);
