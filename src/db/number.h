/* Numbers as text, for engines that hand them over in binary. */
#pragma once

#include "sqlbridge/base/str.h"

typedef struct {
    char text[32];
} sb_number_text;

/* Each gives a view of `room` or of a constant. */
sb_str sb_number_from_int(sb_number_text *room, int64_t value);
/* The fewest digits that read back as the same value, in SB_VALUE_FLOAT's form. A whole number
 * keeps a ".0". */
sb_str sb_number_from_double(sb_number_text *room, double value);
sb_str sb_number_from_float(sb_number_text *room, float value);
