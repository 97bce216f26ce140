/* Fits entries into an answer's byte budget, as measured after JSON escaping. */
#include "page.h"

#include "sqlbridge/base/utf8.h"
#include "sqlbridge/json/write.h"

void sb_page_fini(sb_page *page) {
    sb_buf_fini(&page->body);
    sb_buf_fini(&page->notes);
    sb_buf_fini(&page->scratch);
}

/* Of what was written from `start` on. */
static size_t cost(const sb_page *page, size_t start) {
    sb_str text = sb_str_skip(sb_buf_str(&page->body), start);
    if (page->body.overflowed)
        return SIZE_MAX / 2;
    return sb_json_escaped_size(text) + (page->json ? text.len : 0);
}

static size_t count_lines(sb_str text) {
    size_t count = 0;
    for (const char *end; (end = memchr(text.ptr, '\n', text.len)); count++)
        text = sb_str_skip(text, (size_t)(end - text.ptr) + 1);
    return count;
}

static bool keep(sb_page *page) {
    size_t size = cost(page, page->measured);
    size_t lines = count_lines(sb_str_skip(sb_buf_str(&page->body), page->measured));
    if (page->used + size > page->room)
        return false;
    page->out_of_lines = page->lines + lines > page->max_lines;
    if (page->out_of_lines)
        return false;
    page->used += size;
    page->lines += lines;
    page->measured = page->body.len;
    page->shown++;
    return true;
}

/* The length to shorten values to at the next try, or 0 to leave the entry for the next page. */
static size_t next_value_max(const sb_page *page, size_t start) {
    bool first_try = !sb_page_is_shortening(page);
    if (page->keep_whole || (page->shown && !(first_try && cost(page, start) > page->room)))
        return 0;
    size_t next = page->value_max / (first_try ? SB_SHORTENED_SHARE : 2);
    return next >= SB_SHORTEST_VALUE ? next : 0;
}

void sb_page_add(sb_page *page, sb_entry_writer write, void *entry) {
    if (page->seen++ < page->skip || page->full)
        return;
    size_t start = page->body.len;
    bool shortened = page->shortened;
    for (size_t most = page->room; most;) {
        page->value_max = most;
        write(page, entry);
        if (keep(page)) {
            page->value_max = page->room;
            return;
        }
        most = next_value_max(page, start);
        sb_buf_truncate(&page->body, start);
        page->shortened = shortened;
    }
    page->value_max = page->room;
    page->full = true;
}

/* What the backend cut cannot be had whole, so it gets no more room than any shortened value. */
sb_str sb_page_prefix(const sb_page *page, sb_str text, size_t full_len) {
    size_t share = full_len ? page->room / SB_SHORTENED_SHARE : SIZE_MAX;
    return sb_utf8_prefix(text, SB_MIN(page->value_max, share));
}

void sb_page_mark_shortened(sb_page *page, size_t count, const char *unit) {
    page->shortened = true;
    sb_buf_printf(&page->body, "...(%zu %s)", count, unit);
}

bool sb_page_settle(sb_page *page, sb_page_mark mark) {
    if (page->shown == mark.shown)
        sb_buf_truncate(&page->body, mark.len);
    return page->shown > mark.shown;
}

void sb_page_note(sb_page *page, const char *format, ...) {
    va_list args;
    va_start(args, format);
    sb_buf_vprintf(&page->notes, format, args);
    va_end(args);
    sb_buf_putc(&page->notes, '\n');
}
