/* What the catalogue alone shows: indexes to drop, and foreign keys without one. */
#pragma once

#include "design.h"

/* An index that does all that this one does, and that stays; or NULL. */
const sb_live_index *sb_index_superior(const sb_live_index *index);
/* Never scanned, and there for no key, constraint, replica identity or foreign key. */
bool sb_index_is_unused(const sb_live_index *index);
bool sb_index_is_droppable(const sb_live_index *index);

/* The index that a foreign key lacks; it has no keys if there is one, or can be none. */
sb_design sb_reference_lacks(sb_relation *table, const sb_reference *reference);
bool sb_reference_led_by(const sb_reference *reference, const sb_attribute *first_key);
