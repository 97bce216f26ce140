/* Reading cells as numbers and flags. */
#include "sqlbridge/db/rows.h"

int64_t sb_value_int_or(sb_value value, int64_t fallback) {
    int64_t integer;
    double real;
    if (sb_str_to_int(value.text, &integer))
        return integer;
    if (sb_str_to_double(value.text, &real) && real > -0x1p63 && real < 0x1p63)
        return (int64_t)real;
    return fallback;
}

bool sb_value_is_true(sb_value value) {
    bool flag;
    return sb_str_to_bool(value.text, &flag) ? flag : sb_value_int_or(value, 0) != 0;
}

static sb_value cell(const sb_rows *rows, size_t row, size_t column) {
    return (sb_value){SB_VALUE_TEXT, sb_str_from(sb_rows_text(rows, row, column))};
}

int64_t sb_rows_int(const sb_rows *rows, size_t row, size_t column) {
    return sb_value_int_or(cell(rows, row, column), 0);
}

double sb_rows_double(const sb_rows *rows, size_t row, size_t column) {
    double value;
    return sb_str_to_double(cell(rows, row, column).text, &value) ? value : 0;
}

bool sb_rows_bool(const sb_rows *rows, size_t row, size_t column) {
    return sb_value_is_true(cell(rows, row, column));
}
