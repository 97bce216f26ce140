/* Growing text with a ceiling. A zeroed buffer is empty and has the default ceiling.
 *
 * An append that would pass the ceiling adds nothing and sets `overflowed`, as does every later
 * one, so writers check once at the end. */
#pragma once

#include "sqlbridge/base/str.h"

#include <stdarg.h>

constexpr size_t SB_BUF_DEFAULT_LIMIT = 256 * SB_MIB;

typedef struct {
    char *data;
    size_t len;
    size_t capacity;
    size_t limit; /* set before the first append; 0 means the default */
    bool overflowed;
} sb_buf;

void sb_buf_fini(sb_buf *buf); /* leaves it empty and usable, with its ceiling */

/* Room for `count` more bytes at data + len, or NULL past the ceiling. The caller advances len. */
char *sb_buf_reserve(sb_buf *buf, size_t count);

void sb_buf_add(sb_buf *buf, sb_str text);
void sb_buf_puts(sb_buf *buf, const char *text);
void sb_buf_int(sb_buf *buf, int64_t value);
SB_PRINTF(2, 3) void sb_buf_printf(sb_buf *buf, const char *format, ...);
SB_PRINTF(2, 0) void sb_buf_vprintf(sb_buf *buf, const char *format, va_list args);

static inline void sb_buf_putc(sb_buf *buf, char c) {
    if (buf->len < buf->capacity && !buf->overflowed)
        buf->data[buf->len++] = c;
    else
        sb_buf_add(buf, (sb_str){&c, 1});
}

/* Goes back to an earlier length and forgets an overflow. */
void sb_buf_truncate(sb_buf *buf, size_t len);
/* Drops the first `count` bytes. */
void sb_buf_consume(sb_buf *buf, size_t count);

/* Both views last until the next change. */
static inline sb_str sb_buf_str(const sb_buf *buf) {
    return buf->data ? (sb_str){buf->data, buf->len} : SB_STR("");
}
const char *sb_buf_cstr(sb_buf *buf);

/* Hands over the NUL-terminated text, to be released with free(), and leaves the buffer empty. */
char *sb_buf_take(sb_buf *buf);
