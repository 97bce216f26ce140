/* Fills in errors. */
#include "sqlbridge/base/error.h"

#include "sqlbridge/base/utf8.h"

SB_PRINTF(3, 0)
static void format_into(char *field, size_t size, const char *format, va_list args) {
    sb_buf text = {};
    sb_buf_vprintf(&text, format, args);
    sb_str kept = sb_utf8_prefix(sb_buf_str(&text), size - 1);
    memcpy(field, kept.ptr, kept.len);
    field[kept.len] = '\0';
    sb_buf_fini(&text);
}

void sb_error_set(sb_error *error, sb_code code, const char *format, ...) {
    va_list args;
    va_start(args, format);
    format_into(error->message, sizeof error->message, format, args);
    va_end(args);
    error->code = code;
    error->hint[0] = '\0';
    error->sqlstate[0] = '\0';
    error->position = 0;
}

void sb_error_set_hint(sb_error *error, const char *format, ...) {
    va_list args;
    va_start(args, format);
    format_into(error->hint, sizeof error->hint, format, args);
    va_end(args);
}
