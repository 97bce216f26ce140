/* Writes JSON. */
#include "sqlbridge/json/write.h"

#include "scan.h"
#include "sqlbridge/base/utf8.h"

#include <math.h>

enum { ESCAPE_BYTES = sizeof "\\u0000" - 1, PRETTY_INDENT = 2 };

/* Takes from `text` its next run of bytes that stand for themselves, or else one byte, and gives
 * what to write for that. `room` may hold it. */
static inline sb_str next_piece(sb_str *text, char room[ESCAPE_BYTES]) {
    const char *start = text->ptr;
    const char *end = start + text->len;
    const char *at = find_special(start, end, true);
    uint32_t code_point;
    for (size_t len; at < end && (unsigned char)*at >= 0x80 &&
                     (len = sb_utf8_decode((sb_str){at, (size_t)(end - at)}, &code_point));)
        at = find_special(at + len, end, true);
    size_t taken = at > start ? (size_t)(at - start) : 1;
    *text = (sb_str){start + taken, text->len - taken};
    if (at > start)
        return (sb_str){start, taken};
    unsigned char c = (unsigned char)*at;
    if (c >= 0x80)
        return SB_STR("\xEF\xBF\xBD");
    room[0] = '\\';
    room[1] = (char)(c == '\n' ? 'n' : c == '\t' ? 't' : c == '\r' ? 'r' : c < 0x20 ? 'u' : c);
    if (room[1] != 'u')
        return (sb_str){room, 2};
    room[2] = room[3] = '0';
    room[4] = (char)('0' + (c >> 4));
    room[5] = "0123456789abcdef"[c & 15];
    return (sb_str){room, ESCAPE_BYTES};
}

/* After one quote more are likely, as in JSON inside a string, and pieces would be a few bytes
 * each. So from there these two take whole words, for as long as those are printable ASCII. */
static void add_words(sb_buf *out, sb_str *text) {
    const char *at = text->ptr;
    const char *end = at + SB_MIN(text->len, (out->capacity - out->len) / 2);
    char *to = out->data + out->len;
    for (uint64_t marks; end - at >= 8 && mark_quotes(at, &marks); at += 8) {
        if (!marks) {
            memcpy(to, at, 8);
            to += 8;
            continue;
        }
        for (int i = 0; i < 8; i++) {
            *to = '\\';
            to += marks >> (8 * i) & 1;
            *to++ = at[i];
        }
    }
    out->len = (size_t)(to - out->data);
    *text = (sb_str){at, text->len - (size_t)(at - text->ptr)};
}

static size_t measure_words(sb_str *text) {
    size_t size = 0;
    for (uint64_t marks; text->len >= 8 && mark_quotes(text->ptr, &marks);
         text->ptr += 8, text->len -= 8)
        size += 8 + (size_t)(marks * EACH_BYTE >> 56);
    return size;
}

void sb_json_escape(sb_buf *out, sb_str text) {
    char room[ESCAPE_BYTES];
    while (text.len && !out->overflowed) {
        bool quote = *text.ptr == '"';
        sb_buf_add(out, next_piece(&text, room));
        if (quote && !out->overflowed)
            add_words(out, &text);
    }
}

size_t sb_json_escaped_size(sb_str text) {
    char room[ESCAPE_BYTES];
    size_t size = 0;
    while (text.len) {
        bool quote = *text.ptr == '"';
        size += next_piece(&text, room).len;
        if (quote)
            size += measure_words(&text);
    }
    return size;
}

static inline char *copy(char *to, sb_str text) {
    memcpy(to, text.ptr, text.len);
    return to + text.len;
}

/* Writes any comma and key, and gives the place of the `count` bytes after them; NULL if they would
 * pass the ceiling. */
static inline char *begin(sb_buf *out, const char *key, size_t count) {
    char last = out->len ? out->data[out->len - 1] : '\n';
    bool comma = last != '{' && last != '[' && last != ':' && last != '\n';
    sb_str name = {key, key ? strlen(key) : 0};
    size_t size = comma + (key ? name.len + strlen("\"\":") : 0) + count;
    bool has_room = size < out->capacity - out->len && !out->overflowed;
    char *to = has_room ? out->data + out->len : sb_buf_reserve(out, size);
    if (!to)
        return nullptr;
    out->len += size;
    if (comma)
        *to++ = ',';
    return key ? copy(copy(copy(to, SB_STR("\"")), name), SB_STR("\":")) : to;
}

void sb_json_open_object(sb_buf *out, const char *key) {
    begin(out, key, 0);
    sb_buf_putc(out, '{');
}

void sb_json_close_object(sb_buf *out) {
    sb_buf_putc(out, '}');
}

void sb_json_open_array(sb_buf *out, const char *key) {
    begin(out, key, 0);
    sb_buf_putc(out, '[');
}

void sb_json_close_array(sb_buf *out) {
    sb_buf_putc(out, ']');
}

void sb_json_put_key(sb_buf *out, sb_str key) {
    sb_json_put_str(out, nullptr, key);
    sb_buf_putc(out, ':');
}

void sb_json_put_str(sb_buf *out, const char *key, sb_str text) {
    if (text.len && find_special(text.ptr, text.ptr + text.len, true) == text.ptr + text.len) {
        char *to = begin(out, key, text.len + strlen("\"\""));
        if (to)
            copy(copy(copy(to, SB_STR("\"")), text), SB_STR("\""));
        return;
    }
    begin(out, key, 0);
    sb_buf_putc(out, '"');
    sb_json_escape(out, text);
    sb_buf_putc(out, '"');
}

void sb_json_put_text(sb_buf *out, const char *key, const char *text) {
    if (text)
        sb_json_put_str(out, key, sb_str_from(text));
    else
        sb_json_put_null(out, key);
}

void sb_json_put_format(sb_buf *out, const char *key, const char *format, ...) {
    sb_buf text = {};
    va_list args;
    va_start(args, format);
    sb_buf_vprintf(&text, format, args);
    va_end(args);
    sb_json_put_str(out, key, sb_buf_str(&text));
    sb_buf_fini(&text);
}

void sb_json_put_int(sb_buf *out, const char *key, int64_t value) {
    begin(out, key, 0);
    sb_buf_int(out, value);
}

void sb_json_put_double(sb_buf *out, const char *key, double value, int decimals) {
    if (!isfinite(value)) {
        sb_json_put_null(out, key);
        return;
    }
    begin(out, key, 0);
    sb_buf_printf(out, "%.*f", decimals, value);
    while (decimals-- > 1 && !out->overflowed && out->data[out->len - 1] == '0')
        out->len--;
}

void sb_json_put_bool(sb_buf *out, const char *key, bool value) {
    sb_json_put_raw(out, key, value ? SB_STR("true") : SB_STR("false"));
}

void sb_json_put_null(sb_buf *out, const char *key) {
    sb_json_put_raw(out, key, SB_STR("null"));
}

void sb_json_put_raw(sb_buf *out, const char *key, sb_str json) {
    char *to = begin(out, key, json.len);
    if (to && json.len)
        copy(to, json);
}

void sb_json_put_value(sb_buf *out, const char *key, sb_json value) {
    sb_str span = value.at ? sb_json_span(value) : SB_STR("null");
    const char *end = span.ptr + span.len;
    begin(out, key, 0);
    for (const char *at = span.ptr; at < end; at = skip_space(at, end)) {
        const char *start = at;
        while (at < end && !is_json_space(*at))
            at = *at == '"' ? skip_string(at, end) : at + 1;
        sb_utf8_repair(out, (sb_str){start, (size_t)(at - start)});
    }
}

static void pretty(sb_buf *out, sb_json value, int indent) {
    sb_json_type type = sb_json_type_of(value);
    if (type != SB_JSON_ARRAY && type != SB_JSON_OBJECT) {
        sb_utf8_repair(out, value.at ? sb_json_span(value) : SB_STR("null"));
        return;
    }
    bool empty = true;
    sb_buf_putc(out, *value.at);
    for (sb_json_iter item = sb_json_iterate(value); sb_json_next(&item); empty = false) {
        sb_buf_printf(out, "%s\n%*s", empty ? "" : ",", indent + PRETTY_INDENT, "");
        if (item.key.at) {
            pretty(out, item.key, 0);
            sb_buf_puts(out, ": ");
        }
        pretty(out, item.value, indent + PRETTY_INDENT);
    }
    if (!empty)
        sb_buf_printf(out, "\n%*s", indent, "");
    sb_buf_putc(out, type == SB_JSON_OBJECT ? '}' : ']');
}

void sb_json_pretty(sb_buf *out, sb_json value) {
    pretty(out, value, 0);
}

void sb_json_put_nulls(sb_buf *out, const char *keys) {
    sb_str rest = sb_str_from(keys);
    for (sb_str key; sb_str_split(&rest, ' ', &key);) {
        sb_json_put_key(out, key);
        sb_json_put_null(out, nullptr);
    }
}

void sb_json_put_texts(sb_buf *out, const char *key, const char *const *texts, size_t count) {
    sb_json_open_array(out, key);
    for (size_t i = 0; i < count; i++)
        sb_json_put_text(out, nullptr, texts[i]);
    sb_json_close_array(out);
}
