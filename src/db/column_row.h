/* A column from a catalogue row, on engines that spell enum labels out in the type. */
#pragma once

#include "builder.h"

/* The row has the table's key, then the name, type, whether it is nullable, default, comment and
 * greatest length. NULL if there is no such table. */
sb_column *sb_builder_read_column(sb_builder *builder, const sb_value *row, sb_dialect dialect);
