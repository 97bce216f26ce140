/* What `offset` means in a listing of tables.
 *
 * It counts tables, until a page ends inside a table that is too wide for any page. From there on
 * it is a larger number that holds the table and the item within it, so offsets only ever grow. */
#pragma once

#include "state.h"

constexpr int SB_BOOKMARK_MAX_ITEMS = 100000;

typedef struct {
    int64_t table;
    size_t item; /* how far into each of its lists: columns, keys and indexes */
} sb_bookmark;

/* Where the call's page begins. */
sb_bookmark sb_bookmark_asked(sb_call *call);
/* The offset that asks for a later page. */
int64_t sb_bookmark_offset(sb_call *call, sb_bookmark place);
