/* Numbers as text. */
#include "number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int QUICK_MAX_DECIMALS = 6;
constexpr double QUICK_MAX_SCALED = 1e15;

/* Writes scaled / 10^decimals, backwards from the end of the room. */
static sb_str write_scaled(sb_number_text *room, uint64_t scaled, int decimals, bool negative) {
    char *end = room->text + sizeof room->text, *at = end;
    for (int digit = 0; scaled > 0 || digit <= decimals; digit++, scaled /= 10) {
        if (digit == decimals && decimals > 0)
            *--at = '.';
        *--at = (char)('0' + scaled % 10);
    }
    if (negative)
        *--at = '-';
    return (sb_str){at, (size_t)(end - at)};
}

sb_str sb_number_from_int(sb_number_text *room, int64_t value) {
    return write_scaled(room, value < 0 ? -(uint64_t)value : (uint64_t)value, 0, value < 0);
}

sb_str sb_number_from_double(sb_number_text *room, double value) {
    if (isnan(value))
        return SB_STR("NaN");
    if (isinf(value))
        return value < 0 ? SB_STR("-Infinity") : SB_STR("Infinity");
    /* Most stored values have few decimals. Dividing two exact doubles rounds as reading the text
     * does, so those are proved without printf and strtod. */
    double size = fabs(value), scale = 10;
    for (int decimals = 1; decimals <= QUICK_MAX_DECIMALS; decimals++, scale *= 10) {
        double scaled = rint(size * scale);
        if (scaled < QUICK_MAX_SCALED && scaled / scale == size)
            return write_scaled(room, (uint64_t)scaled, decimals, signbit(value));
    }
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(room->text, sizeof room->text, "%.*g", digits, value);
        if (strtod(room->text, nullptr) == value)
            break;
    }
    if (!strpbrk(room->text, ".e"))
        (void)snprintf(room->text, sizeof room->text, "%.1f", value);
    return sb_str_from(room->text);
}

sb_str sb_number_from_float(sb_number_text *room, float value) {
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        (void)snprintf(room->text, sizeof room->text, "%.*g", digits, (double)value);
        if (strtof(room->text, nullptr) == value)
            break;
    }
    return sb_number_from_double(room, strtod(room->text, nullptr));
}
