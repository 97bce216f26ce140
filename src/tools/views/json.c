/* Shows any data in the backend's own shape, a page at a time.
 *
 * The entries are the members of an object and the elements of an array. A large member is opened,
 * and its own members, elements or pieces of text are the entries; so pages merge into the whole.
 */
#include "views.h"

#include "sqlbridge/json/write.h"

/* Fixed, so that an offset means the same on every page. */
enum { OPENED_FROM_BYTES = 256, PIECE_BYTES = 64 };

static void open_like(sb_page *page, sb_json container) {
    sb_json_put_raw(&page->body, nullptr, (sb_str){container.at, 1});
}

static void close_like(sb_page *page, sb_json container) {
    char opener = *container.at;
    sb_buf_putc(&page->body, opener == '[' ? ']' : opener == '{' ? '}' : '"');
}

void sb_page_json_key(sb_page *page, sb_json key) {
    if (key.at)
        sb_json_put_key(&page->body, sb_json_view(key, &page->scratch));
}

static void write_shortened(sb_page *page, sb_str start, size_t count, const char *unit) {
    sb_json_put_raw(&page->body, nullptr, SB_STR("\""));
    sb_json_escape(&page->body, start);
    sb_page_mark_shortened(page, count, unit);
    sb_buf_putc(&page->body, '"');
}

void sb_page_json_text(sb_page *page, sb_str text, size_t full_len) {
    sb_str shown = sb_page_prefix(page, text, full_len);
    if (full_len || shown.len < text.len)
        write_shortened(page, shown, full_len ? full_len : text.len, "bytes");
    else
        sb_json_put_str(&page->body, nullptr, text);
}

static void shorten_container(sb_page *page, sb_json container) {
    size_t count = 0;
    open_like(page, container);
    for (sb_json_iter item = sb_json_iterate(container); sb_json_next(&item); count++) {
        if (!item.in_object && count == sb_page_item_max(page)) {
            write_shortened(page, SB_STR(""), sb_json_count(container), "items");
            break;
        }
        sb_page_json_key(page, item.key);
        sb_page_json(page, item.value);
    }
    close_like(page, container);
}

void sb_page_json(sb_page *page, sb_json value) {
    if (!sb_page_is_shortening(page) || sb_json_span(value).len <= page->value_max)
        sb_json_put_value(&page->body, nullptr, value);
    else if (sb_is_container(value))
        shorten_container(page, value);
    else
        sb_page_json_text(page, sb_json_view(value, &page->scratch), 0);
}

void sb_page_json_scalars(sb_page *page, sb_json object, const char *except) {
    for (sb_json_iter member = sb_json_iterate(object);
         member.in_object && sb_json_next(&member);) {
        if (sb_is_container(member.value) || sb_list_names(except, member.key, member.value))
            continue;
        sb_page_json_key(page, member.key);
        if (sb_json_type_of(member.value) == SB_JSON_STRING) {
            sb_str text = sb_json_view(member.value, &page->scratch);
            sb_page_json_text(page, text,
                              text.len > page->room / SB_SHORTENED_SHARE ? text.len : 0);
        } else {
            sb_json_put_value(&page->body, nullptr, member.value);
        }
    }
}

static void write_item(sb_page *page, void *entry) {
    const sb_json_iter *item = entry;
    sb_page_json_key(page, item->key);
    sb_page_json(page, item->value);
}

static void write_piece(sb_page *page, void *entry) {
    sb_json_escape(&page->body, *(const sb_str *)entry);
}

static void add_pieces(sb_page *page, sb_json string) {
    sb_buf text = {};
    sb_utf8_repair(&text, sb_json_view(string, &page->scratch));
    for (sb_str rest = sb_buf_str(&text), piece; rest.len; rest = sb_str_skip(rest, piece.len)) {
        piece = sb_utf8_prefix(rest, PIECE_BYTES);
        sb_page_add(page, write_piece, &piece);
    }
    sb_buf_fini(&text);
}

static void add_items(sb_page *page, sb_json container) {
    for (sb_json_iter item = sb_json_iterate(container); sb_json_next(&item);) {
        bool text = sb_json_type_of(item.value) == SB_JSON_STRING;
        if (!item.in_object || !(text || sb_is_container(item.value)) ||
            sb_json_span(item.value).len < OPENED_FROM_BYTES) {
            sb_page_add(page, write_item, &item);
            continue;
        }
        sb_page_mark mark = sb_page_here(page);
        sb_page_json_key(page, item.key);
        open_like(page, item.value);
        (text ? add_pieces : add_items)(page, item.value);
        if (sb_page_settle(page, mark))
            close_like(page, item.value);
    }
}

void sb_show_json(sb_call *call, sb_json data, sb_page *page) {
    bool list = sb_json_type_of(data) == SB_JSON_ARRAY;
    if (list)
        sb_json_open_array(&page->body, "items");
    add_items(page, data);
    if (list)
        sb_json_close_array(&page->body);
    sb_answer_parts(call, page, list);
}
