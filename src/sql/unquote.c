/* From a token as written to the name or text that it stands for. */
#include "sqlbridge/base/utf8.h"
#include "sqlbridge/sql/lexer.h"

/* Reads what follows the escape character in U&"…", and gives how many bytes that was. */
static size_t add_unicode_escape(sb_str rest, char escape, sb_buf *out) {
    if (rest.len && *rest.ptr == escape) {
        sb_buf_putc(out, escape);
        return 1;
    }
    size_t first = rest.len && *rest.ptr == '+', end = first ? 7 : 4;
    uint32_t code_point = 0;
    for (size_t i = first; i < end; i++) {
        int digit = i < rest.len ? sb_hex_value(rest.ptr[i]) : -1;
        if (digit < 0)
            return 0;
        code_point = code_point << 4 | (uint32_t)digit;
    }
    bool valid = code_point <= 0x10FFFF && (code_point < 0xD800 || code_point > 0xDFFF);
    sb_utf8_encode(out, valid ? code_point : SB_UTF8_REPLACEMENT);
    return end;
}

static void add_quoted(sb_str text, char escape, sb_buf *out) {
    char close = *text.ptr == '[' ? ']' : *text.ptr;
    for (size_t i = 1; i + 1 < text.len; i++) {
        if (text.ptr[i] == close && text.ptr[++i] != close)
            break;
        if (escape && text.ptr[i] == escape)
            i += add_unicode_escape(sb_str_skip(text, i + 1), escape, out);
        else
            sb_buf_putc(out, text.ptr[i]);
    }
}

void sb_token_name(sb_token token, sb_buf *out) {
    sb_str text = token.text;
    if (token.kind != SB_TOKEN_NAME && token.kind != SB_TOKEN_STRING) {
        sb_buf_add(out, text);
    } else if (*text.ptr == '$') {
        size_t tag = (size_t)(sb_str_find(sb_str_skip(text, 1), SB_STR("$")) - text.ptr) + 1;
        sb_buf_add(out, (sb_str){text.ptr + tag, text.len - 2 * tag});
    } else if (sb_lower(*text.ptr) == 'u') {
        char escape = sb_str_ends(text, "'") ? text.ptr[text.len - 2] : '\\';
        add_quoted(sb_str_skip(text, 2), escape, out);
    } else {
        add_quoted(sb_str_skip(text, sb_lower(*text.ptr) == 'e'), '\0', out);
    }
}
