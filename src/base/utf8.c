/* Decoding, checking and repairing UTF-8. */
#include "sqlbridge/base/utf8.h"

static bool continues(char c) {
    return ((unsigned char)c & 0xC0) == 0x80;
}

size_t sb_utf8_decode(sb_str text, uint32_t *code_point) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (!text.len)
        return 0;
    uint32_t value = (unsigned char)text.ptr[0];
    if (value < 0x80) {
        *code_point = value;
        return 1;
    }
    size_t len = value >= 0xF0 ? 4 : value >= 0xE0 ? 3 : 2;
    if (value < 0xC0 || value > 0xF4 || text.len < len)
        return 0;
    value &= 0x7FU >> len;
    for (size_t i = 1; i < len; i++) {
        if (!continues(text.ptr[i]))
            return 0;
        value = value << 6 | ((unsigned char)text.ptr[i] & 0x3F);
    }
    if (value < smallest[len] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *code_point = value;
    return len;
}

void sb_utf8_encode(sb_buf *out, uint32_t code_point) {
    static const unsigned char lead[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    sb_buf_putc(out, (char)(lead[more] | code_point >> (6 * more)));
    while (more--)
        sb_buf_putc(out, (char)(0x80 | (code_point >> (6 * more) & 0x3F)));
}

/* How many bytes at the start of `text` are valid. */
static size_t valid_length(sb_str text) {
    size_t at = 0;
    while (at < text.len) {
        uint64_t word;
        uint32_t code_point;
        if (text.len - at >= sizeof word) {
            memcpy(&word, text.ptr + at, sizeof word);
            if (!(word & 0x8080808080808080U)) {
                at += sizeof word;
                continue;
            }
        }
        size_t len = sb_utf8_decode((sb_str){text.ptr + at, text.len - at}, &code_point);
        if (!len)
            break;
        at += len;
    }
    return at;
}

bool sb_utf8_valid(sb_str text) {
    return valid_length(text) == text.len;
}

size_t sb_utf8_count(sb_str text) {
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += !continues(text.ptr[i]);
    return count;
}

sb_str sb_utf8_prefix(sb_str text, size_t max_bytes) {
    if (text.len <= max_bytes)
        return text;
    size_t len = max_bytes;
    while (len && max_bytes - len < 3 && continues(text.ptr[len]))
        len--;
    return (sb_str){text.ptr, len};
}

void sb_utf8_repair(sb_buf *out, sb_str text) {
    while (text.len) {
        size_t valid = valid_length(text);
        sb_buf_add(out, (sb_str){text.ptr, valid});
        if (valid < text.len)
            sb_utf8_encode(out, SB_UTF8_REPLACEMENT);
        text = sb_str_skip(text, valid + 1);
    }
}

/* Line and paragraph separators, and the marks that reorder the text around them. */
static bool disturbs_layout(uint32_t c) {
    return (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

void sb_utf8_printable(sb_buf *out, sb_str text) {
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && text.ptr[plain] >= ' ' && text.ptr[plain] <= '~')
            plain++;
        sb_buf_add(out, (sb_str){text.ptr, plain});
        text = sb_str_skip(text, plain);
        if (!text.len)
            break;
        uint32_t c = SB_UTF8_REPLACEMENT;
        size_t len = sb_utf8_decode(text, &c);
        if (c == '\n' || c == '\r' || c == '\t')
            sb_buf_puts(out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
        else if (c < 0x20 || (c >= 0x7F && c < 0xA0))
            sb_buf_printf(out, "\\x%02x", (unsigned)c);
        else if (disturbs_layout(c))
            sb_buf_printf(out, "\\u%04x", (unsigned)c);
        else
            sb_utf8_encode(out, c);
        text = sb_str_skip(text, SB_MAX(len, 1));
    }
}

sb_place sb_utf8_place(sb_str text, size_t offset) {
    sb_place place = {1, 1};
    for (size_t i = 0; i < offset; i++) {
        if (text.ptr[i] == '\n')
            place = (sb_place){place.line + 1, 1};
        else
            place.column += !continues(text.ptr[i]);
    }
    return place;
}
