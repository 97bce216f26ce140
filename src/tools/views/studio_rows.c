/* Shows a query's result in Studio's shape: each row an object, and no value shortened. */
#include "result.h"

#include "sqlbridge/base/map.h"
#include "sqlbridge/json/write.h"
#include "sqlbridge/tools/cell.h"

#include <float.h>
#include <stdio.h>

constexpr int64_t MAX_SAFE_INTEGER = 9007199254740991;

typedef struct {
    sb_str key;   /* as JSON, with its colon and any comma before it */
    bool as_text; /* a 64-bit integer, which Studio sends as a string whatever its size */
} column;

typedef struct {
    sb_result result;
    column *columns;
    size_t count;
    sb_arena arena;
} table;

/* The digits before any exponent, less leading zeros. */
static size_t significant_digits(sb_str number, char *digits, size_t room) {
    size_t count = 0;
    for (size_t i = 0; i < number.len && sb_lower(number.ptr[i]) != 'e'; i++)
        if (sb_is_digit(number.ptr[i]) && (count || number.ptr[i] != '0') && count++ < room)
            digits[count - 1] = number.ptr[i];
    return count;
}

static bool has_exponent(sb_str number) {
    bool found = false;
    for (size_t i = 0; i < number.len; i++)
        found |= number.ptr[i] > '9';
    return found;
}

/* Whether a client that reads it as a double keeps every digit. */
static bool survives_double(sb_str number) {
    if (number.len <= DBL_DIG && !has_exponent(number))
        return true;
    int64_t whole;
    if (sb_str_to_int(number, &whole))
        return whole >= -MAX_SAFE_INTEGER && whole <= MAX_SAFE_INTEGER;
    char digits[DBL_DECIMAL_DIG], again[DBL_DECIMAL_DIG], printed[32];
    size_t count = significant_digits(number, digits, sizeof digits);
    double value;
    if (count == 0 || count > sizeof digits || !sb_str_to_double(number, &value))
        return count == 0;
    snprintf(printed, sizeof printed, "%.*e", (int)count - 1, value);
    return significant_digits(sb_str_from(printed), again, sizeof again) == count &&
           memcmp(digits, again, count) == 0;
}

static void write_number(sb_buf *out, sb_str number, bool as_text) {
    if (as_text || !survives_double(number))
        sb_json_put_str(out, nullptr, number);
    else
        sb_json_put_raw(out, nullptr, number);
}

static void write_nested(sb_buf *out, sb_json value) {
    sb_json_type type = sb_json_type_of(value);
    if (type == SB_JSON_NUMBER) {
        write_number(out, sb_json_span(value), false);
    } else if (sb_is_container(value)) {
        sb_json_put_raw(out, nullptr, (sb_str){value.at, 1});
        for (sb_json_iter item = sb_json_iterate(value); sb_json_next(&item);) {
            if (item.in_object) {
                sb_json_put_value(out, nullptr, item.key);
                sb_buf_putc(out, ':');
            }
            write_nested(out, item.value);
        }
        sb_buf_putc(out, type == SB_JSON_ARRAY ? ']' : '}');
    } else {
        sb_json_put_value(out, nullptr, value);
    }
}

/* A cell that is not plain. */
static void write_decoded(sb_page *page, sb_json value) {
    sb_buf *out = &page->body;
    sb_cell cell = sb_cell_read(value, &page->scratch);
    sb_json document;
    sb_error unused;
    if (cell.kind == SB_CELL_BYTES)
        sb_json_put_format(out, nullptr, "[Blob: %zu bytes]", cell.byte_count);
    else if (cell.full_len)
        out->overflowed = true; /* it cannot be had whole, so it fits no page */
    else if (cell.kind == SB_CELL_JSON && sb_json_parse(cell.text, &document, &unused))
        write_nested(out, document);
    else
        sb_json_put_str(out, nullptr, cell.text);
}

static void write_row(sb_page *page, void *entry) {
    table *rows = entry;
    sb_json_iter cells = sb_json_iterate(rows->result.row.value);
    sb_json_open_object(&page->body, nullptr);
    for (size_t i = 0; sb_json_next(&cells) && i < rows->count; i++) {
        sb_str plain = sb_json_take_plain(&cells);
        sb_buf_add(&page->body, rows->columns[i].key);
        if (!plain.len)
            write_decoded(page, cells.value);
        else if (sb_is_digit(*plain.ptr) || *plain.ptr == '-')
            write_number(&page->body, plain, rows->columns[i].as_text);
        else
            sb_buf_add(&page->body, plain);
    }
    sb_json_close_object(&page->body);
    sb_json_resume(&rows->result.row, &cells);
}

/* `taken` has each name that the result declares, with the last number that it was given. */
static const char *unique_name(sb_map *taken, const char *name, sb_arena *arena) {
    size_t *last = sb_map_get(taken, sb_str_from(name));
    if (++*last == 1)
        return name;
    for (;; ++*last) {
        const char *numbered = sb_arena_format(arena, "%s (%zu)", name, *last);
        if (!sb_map_get(taken, sb_str_from(numbered)))
            return numbered;
    }
}

static bool is_wide_integer(sb_json type) {
    sb_str name = sb_json_span(type);
    return sb_str_find_nocase(name, SB_STR("bigint")) ||
           sb_str_find_nocase(name, SB_STR("hugeint"));
}

static void write_columns(sb_page *page, sb_json data, table *rows) {
    sb_arena *arena = &rows->arena;
    sb_map taken = {};
    const char **names = SB_ARENA_NEW(arena, const char *, sb_json_count(rows->result.columns));
    for (sb_json_iter item = sb_json_iterate(rows->result.columns); sb_json_next(&item);) {
        const char *name = sb_json_dup(item.value, arena);
        name = name && *name ? name : "(No column name)";
        names[rows->count++] = name;
        sb_map_put(&taken, sb_str_from(name), SB_ARENA_NEW(arena, size_t, 1));
    }
    rows->columns = SB_ARENA_NEW(arena, column, rows->count);
    sb_json_iter type = sb_json_iterate(sb_member_before(data, "columnTypes", rows->result.rows));
    bool loosely_typed = sb_json_is(sb_member_before(data, "dbType", rows->result.rows), "sqlite");
    sb_json_open_array(&page->body, "columns");
    for (size_t i = 0; i < rows->count; i++) {
        const char *name = unique_name(&taken, names[i], arena);
        sb_json_open_object(&page->body, nullptr);
        sb_json_put_text(&page->body, "name", name);
        if (sb_json_next(&type) && sb_json_type_of(type.value) == SB_JSON_STRING)
            sb_json_put_value(&page->body, "type", type.value);
        sb_json_close_object(&page->body);
        sb_buf_truncate(&page->scratch, 0);
        sb_buf_puts(&page->scratch, i ? ",\"" : "\"");
        sb_json_escape(&page->scratch, sb_str_from(name));
        sb_buf_puts(&page->scratch, "\":");
        rows->columns[i] = (column){sb_str_from(sb_arena_dup(arena, sb_buf_str(&page->scratch))),
                                    !loosely_typed && is_wide_integer(type.value)};
    }
    sb_json_close_array(&page->body);
    sb_map_fini(&taken);
}

static void write_paging(sb_call *call, sb_page *page, const sb_extent *extent) {
    sb_buf *out = &page->body;
    int64_t next = extent->offset + page->shown;
    const char *cause = extent->limit ? "max_rows" : "result_bytes";
    sb_json_put_int(out, "row_count", page->shown);
    sb_json_put_bool(out, "truncated", extent->more);
    sb_json_put_text(out, "truncated_by", extent->more ? cause : nullptr);
    sb_json_open_object(out, "pagination");
    sb_json_put_int(out, "offset", extent->offset);
    sb_json_put_int(out, "limit", sb_arg_number(call, "max_rows"));
    sb_json_put_bool(out, "hasMore", extent->more);
    sb_studio_put_next(out, "nextOffset", extent->more, next);
    sb_json_put_bool(out, "wasLimited", extent->more || !call->verdict.own_limit);
    sb_json_close_object(out);
    if (extent->more)
        sb_json_put_format(out, "hint", "For more rows, call again with offset=%lld.%s%s",
                           (long long)next, extent->advice ? " " : "",
                           extent->advice ? extent->advice : "");
    else
        sb_json_put_null(out, "hint");
}

static void write_ending(sb_page *page, const sb_result *result, size_t size) {
    sb_json_put_int(&page->body, "byte_size", (int64_t)size);
    bool timed = sb_json_type_of(result->elapsed_ms) == SB_JSON_NUMBER;
    sb_json_put_raw(&page->body, "execution_time_ms",
                    timed ? sb_json_span(result->elapsed_ms) : SB_STR("0"));
}

/* The rows were measured as they were added. A brace at each end stands in both copies. */
static size_t answer_size(const sb_call *call, const sb_page *page) {
    sb_str rest = sb_str_skip(sb_buf_str(&page->body), page->measured);
    sb_answer answer = {.notice = call->answer.notice, .text = rest, .structured = rest};
    return sb_answer_size(&answer) + page->used + 2 * strlen("{}");
}

/* The size holds both copies of its own digits. */
static size_t own_size(size_t size_with_one_digit) {
    size_t size = size_with_one_digit;
    for (size_t bound = 10; size >= bound; bound *= 10)
        size += 2;
    return size;
}

void sb_show_studio_rows(sb_call *call, sb_json data, sb_page *page) {
    table rows = {};
    if (!sb_result_open(call, data, &rows.result))
        return;
    sb_studio_begin(call, page);
    write_columns(page, data, &rows);
    sb_json_open_array(&page->body, "rows");
    sb_result_add_rows(call, data, &rows.result, page, write_row, &rows);
    sb_json_close_array(&page->body);
    write_paging(call, page, &rows.result.extent);
    size_t ending = page->body.len;
    write_ending(page, &rows.result, 0);
    page->answer_size = own_size(answer_size(call, page));
    sb_buf_truncate(&page->body, ending);
    write_ending(page, &rows.result, page->answer_size);
    sb_studio_answer(call, page);
    sb_arena_fini(&rows.arena);
}
