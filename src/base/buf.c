/* The one growing buffer. Its memory has a byte past `capacity`, for the NUL. */
#include "sqlbridge/base/buf.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 255 };

void sb_buf_fini(sb_buf *buf) {
    free(buf->data);
    *buf = (sb_buf){.limit = buf->limit};
}

char *sb_buf_reserve(sb_buf *buf, size_t count) {
    if (buf->overflowed)
        return nullptr;
    if (buf->data && count <= buf->capacity - buf->len)
        return buf->data + buf->len;
    size_t limit = buf->limit ? buf->limit : SB_BUF_DEFAULT_LIMIT;
    if (buf->len > limit || count > limit - buf->len) {
        buf->overflowed = true;
        return nullptr;
    }
    size_t doubled = SB_MAX(buf->capacity * 2 + 1, FIRST_CAPACITY);
    buf->capacity = SB_MIN(SB_MAX(doubled, buf->len + count), limit);
    buf->data = sb_realloc(buf->data, buf->capacity + 1, 1);
    return buf->data + buf->len;
}

void sb_buf_add(sb_buf *buf, sb_str text) {
    char *room = text.len ? sb_buf_reserve(buf, text.len) : nullptr;
    if (room) {
        memcpy(room, text.ptr, text.len);
        buf->len += text.len;
    }
}

void sb_buf_puts(sb_buf *buf, const char *text) {
    sb_buf_add(buf, sb_str_from(text));
}

void sb_buf_int(sb_buf *buf, int64_t value) {
    char digits[20];
    char *end = digits + sizeof digits;
    char *at = end;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--at = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    if (value < 0)
        *--at = '-';
    sb_buf_add(buf, (sb_str){at, (size_t)(end - at)});
}

void sb_buf_printf(sb_buf *buf, const char *format, ...) {
    va_list args;
    va_start(args, format);
    sb_buf_vprintf(buf, format, args);
    va_end(args);
}

void sb_buf_vprintf(sb_buf *buf, const char *format, va_list args) {
    char *room = sb_buf_reserve(buf, 0);
    if (!room)
        return;
    va_list again;
    va_copy(again, args);
    size_t available = buf->capacity - buf->len;
    size_t needed = (size_t)vsnprintf(room, available + 1, format, args);
    if (needed > available && (room = sb_buf_reserve(buf, needed)))
        vsnprintf(room, needed + 1, format, again);
    va_end(again);
    if (room)
        buf->len += needed;
}

void sb_buf_truncate(sb_buf *buf, size_t len) {
    assert(len <= buf->len);
    buf->len = len;
    buf->overflowed = false;
}

void sb_buf_consume(sb_buf *buf, size_t count) {
    assert(count <= buf->len);
    buf->len -= count;
    if (count && buf->len)
        memmove(buf->data, buf->data + count, buf->len);
}

const char *sb_buf_cstr(sb_buf *buf) {
    if (!buf->data)
        return "";
    buf->data[buf->len] = '\0';
    return buf->data;
}

char *sb_buf_take(sb_buf *buf) {
    char *text = buf->data ? buf->data : sb_alloc(1, 1);
    text[buf->len] = '\0';
    *buf = (sb_buf){.limit = buf->limit};
    return text;
}
