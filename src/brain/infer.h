/* Foreign keys that nobody declared, inferred from names and types. */
#pragma once

#include "keys.h"

typedef struct {
    sb_table_link *items;
    size_t count;
} sb_links;

/* Adds at most one link for each column that no declared key covers. */
void sb_links_infer(sb_brain_index *index, sb_links *links);
