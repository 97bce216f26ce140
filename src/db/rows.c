/* Cells as numbers, flags and JSON. */
#include "sqlbridge/db/rows.h"

#include "sqlbridge/base/encoding.h"
#include "sqlbridge/json/write.h"

#define MAX_SAFE_INTEGER "9007199254740991"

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

static bool survives_a_double(sb_str integer) {
    sb_str digits = sb_str_skip(integer, sb_str_starts(integer, "-"));
    size_t safe_len = sizeof MAX_SAFE_INTEGER - 1;
    return digits.len < safe_len ||
           (digits.len == safe_len && memcmp(digits.ptr, MAX_SAFE_INTEGER, safe_len) <= 0);
}

static void put_bytes(sb_buf *out, sb_str bytes) {
    sb_json_put_raw(out, nullptr, SB_STR("\""));
    sb_base64_encode(out, bytes, SB_BASE64_PADDED);
    sb_buf_putc(out, '"');
}

static void put_document(sb_buf *out, sb_str text) {
    sb_json document;
    sb_error ignored;
    if (sb_json_parse(text, &document, &ignored))
        sb_json_put_value(out, nullptr, document);
    else
        sb_json_put_str(out, nullptr, text);
}

void sb_value_put_json(sb_buf *out, sb_value value) {
    sb_str text = value.text;
    bool bare = value.kind == SB_VALUE_BOOL ||
                (value.kind == SB_VALUE_INTEGER && survives_a_double(text)) ||
                (value.kind == SB_VALUE_FLOAT && text.len && sb_is_digit(text.ptr[text.len - 1]));
    if (bare)
        sb_json_put_raw(out, nullptr, text);
    else if (value.kind == SB_VALUE_NULL)
        sb_json_put_null(out, nullptr);
    else if (value.kind == SB_VALUE_BYTES)
        put_bytes(out, text);
    else if (value.kind == SB_VALUE_JSON)
        put_document(out, text);
    else
        sb_json_put_str(out, nullptr, text);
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
