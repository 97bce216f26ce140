/* Writes values as the fields of a table. */
#include "table.h"

#include "sqlbridge/base/utf8.h"
#include "sqlbridge/json/write.h"
#include "sqlbridge/tools/cell.h"

enum { DELETE_CHARACTER = 0x7F };

/* Beyond what JSON escapes: characters that end a line, drive a terminal or reorder text. */
static bool is_hidden(uint32_t c) {
    return (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

static bool needs_quotes(sb_str text, bool field) {
    for (size_t at = 0; at < text.len;) {
        unsigned char c = (unsigned char)text.ptr[at];
        if (c > ',' && c < 0x7F) {
            at++;
            continue;
        }
        uint32_t code_point = c;
        size_t len = c < 0x80 ? 1 : sb_utf8_decode(sb_str_skip(text, at), &code_point);
        if (len == 0 || c < ' ' || is_hidden(code_point) || (field && (c == ',' || c == '"')))
            return true;
        at += len;
    }
    return false;
}

static bool could_mislead(sb_str text) {
    return text.len == 0 || *text.ptr == '[' || *text.ptr == ' ' || text.ptr[text.len - 1] == ' ' ||
           (text.len == strlen("NULL") && sb_str_is_nocase(text, "NULL"));
}

static void escape(sb_buf *out, sb_str text) {
    size_t start = 0;
    for (size_t at = 0; at < text.len; at++) {
        uint32_t c;
        size_t len =
            (unsigned char)text.ptr[at] < 0x7F ? 0 : sb_utf8_decode(sb_str_skip(text, at), &c);
        if (len && is_hidden(c)) {
            sb_json_escape(out, (sb_str){text.ptr + start, at - start});
            sb_buf_printf(out, "\\u%04x", (unsigned)c);
            start = at + len;
        }
    }
    sb_json_escape(out, sb_str_skip(text, start));
}

static void write_quoted(sb_page *page, sb_str text, size_t full_len) {
    sb_str shown = sb_page_prefix(page, text, full_len);
    page->has_quotes = true;
    sb_buf_putc(&page->body, '"');
    escape(&page->body, shown);
    sb_buf_putc(&page->body, '"');
    if (full_len || shown.len < text.len)
        sb_page_mark_shortened(page, full_len ? full_len : text.len, "bytes");
}

void sb_table_quoted(sb_page *page, sb_str text) {
    write_quoted(page, text, 0);
}

bool sb_table_is_plain(const sb_page *page, sb_str text) {
    return text.len <= page->value_max && !needs_quotes(text, false);
}

void sb_table_phrase(sb_page *page, sb_str text) {
    if (sb_table_is_plain(page, text))
        sb_buf_add(&page->body, text);
    else
        write_quoted(page, text, 0);
}

void sb_table_text(sb_page *page, sb_str text) {
    if (text.len > page->value_max || could_mislead(text) || needs_quotes(text, true))
        write_quoted(page, text, 0);
    else
        sb_buf_add(&page->body, text);
}

void sb_table_cell(sb_page *page, sb_json value) {
    sb_cell cell = sb_cell_read(value, &page->scratch);
    bool scalar = cell.kind == SB_CELL_NUMBER || cell.kind == SB_CELL_BOOL;
    if (cell.kind == SB_CELL_NULL)
        page->has_null = true;
    else if (scalar && cell.text.len <= page->value_max)
        sb_buf_add(&page->body, cell.text);
    else if (cell.kind == SB_CELL_BYTES && cell.text.len > page->value_max)
        write_quoted(page, cell.text, cell.byte_count);
    else if (cell.full_len)
        write_quoted(page, cell.text, cell.full_len);
    else
        sb_table_text(page, cell.text);
}

/* Whether a JSON string needs its quotes, and is escaped just as write_quoted would do it. */
static bool is_quoted_alike(sb_str json) {
    bool needed = false;
    for (size_t at = 0; at < json.len; at++) {
        if ((unsigned char)json.ptr[at] >= DELETE_CHARACTER)
            return false;
        if (json.ptr[at] != '\\')
            continue;
        char escaped = json.ptr[++at];
        if (!strchr("\"\\nrt", escaped))
            return false;
        needed |= escaped != '\\';
    }
    return needed;
}

static sb_str inside(sb_str string) {
    return (sb_str){string.ptr + 1, string.len - 2};
}

/* Most cells are their own JSON text, with or without its quotes. Gives nothing for the others. */
static sb_str take_verbatim(sb_page *page, sb_json_iter *cells) {
    char first = *cells->value.at;
    if (first == '{' || first == '[' || first == 'n')
        return SB_STR("");
    sb_str json = sb_json_take_plain(cells);
    if (first != '"')
        return json;
    bool plain;
    if (json.len) {
        plain = !memchr(json.ptr, ',', json.len) && !memchr(json.ptr, DELETE_CHARACTER, json.len);
    } else {
        json = sb_json_take(cells);
        if (is_quoted_alike(json)) {
            page->has_quotes = true;
            return json;
        }
        plain = !memchr(json.ptr, '\\', json.len) && !needs_quotes(inside(json), true);
    }
    return plain && !could_mislead(inside(json)) ? inside(json) : SB_STR("");
}

void sb_table_row(sb_page *page, sb_json_iter *cells) {
    size_t start = page->body.len, count = 0;
    while (sb_json_next(cells)) {
        if (count++)
            sb_buf_putc(&page->body, ',');
        sb_str text = take_verbatim(page, cells);
        if (text.len && text.len <= page->value_max)
            sb_buf_add(&page->body, text);
        else
            sb_table_cell(page, cells->value);
    }
    if (page->body.len == start) /* a blank line would not be seen as a row */
        sb_buf_puts(&page->body, count ? "NULL" : "(no columns)");
    sb_buf_putc(&page->body, '\n');
}
