/* Writes compact JSON into a buffer, always as valid UTF-8.
 *
 * There is no writer state: a comma goes in unless the buffer is empty or ends in `{`, `[`, `:` or
 * a newline. So JSON may be built in pieces, and sb_buf_truncate takes back what did not fit.
 * `key` names the member; it is NULL in an array, at the top, and after sb_json_put_key. */
#pragma once

#include "sqlbridge/json/read.h"

void sb_json_open_object(sb_buf *out, const char *key);
void sb_json_close_object(sb_buf *out);
void sb_json_open_array(sb_buf *out, const char *key);
void sb_json_close_array(sb_buf *out);

/* A key that is not ours and so needs escaping. */
void sb_json_put_key(sb_buf *out, sb_str key);

void sb_json_put_str(sb_buf *out, const char *key, sb_str text);
void sb_json_put_text(sb_buf *out, const char *key, const char *text); /* NULL writes null */
SB_PRINTF(3, 4) void sb_json_put_format(sb_buf *out, const char *key, const char *format, ...);
void sb_json_put_int(sb_buf *out, const char *key, int64_t value);
/* Rounded to `decimals`; null if not finite. For statistics, never for a database's values. */
void sb_json_put_double(sb_buf *out, const char *key, double value, int decimals);
void sb_json_put_bool(sb_buf *out, const char *key, bool value);
void sb_json_put_null(sb_buf *out, const char *key);
/* A null under each of the keys, which have a space between them. */
void sb_json_put_nulls(sb_buf *out, const char *keys);
void sb_json_put_texts(sb_buf *out, const char *key, const char *const *texts, size_t count);

/* Text that is already compact JSON in valid UTF-8. */
void sb_json_put_raw(sb_buf *out, const char *key, sb_str json);
/* A value that was read, made compact and repaired; null if it is missing. */
void sb_json_put_value(sb_buf *out, const char *key, sb_json value);

/* The inside of a string, without quotes, and the size that it would have. */
void sb_json_escape(sb_buf *out, sb_str text);
size_t sb_json_escaped_size(sb_str text);

/* A value that was read, indented by two spaces a level, for people. */
void sb_json_pretty(sb_buf *out, sb_json value);
