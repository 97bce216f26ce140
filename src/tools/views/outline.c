/* Shows any data as indented text, without what is null, empty or omitted.
 *
 *     status=OK mode=DRY_RUN           an object's short values share a line
 *     message: Dry run done            other text has its own
 *     samples:                         a list of like, flat objects is a table
 *       fingerprint,beforeCost
 *       d0a4ef60,4823.0
 *     issues:                          any other list has a dash before each item
 *     - severity=HIGH
 *       message: orders is read in full
 *
 * An entry is a line, or a list's item with all that is inside it. */
#include "table.h"
#include "views.h"

enum {
    INDENT = 2,
    WORD_MAX_BYTES = 48,
    PHRASE_MAX_BYTES = 20,
    INLINE_LIST_BYTES = 512,
    TABLE_MAX_COLUMNS = 24
};

static const char always_omitted[] = "success=true";

typedef struct {
    sb_page *page;
    const char *omit;
    bool in_entry;
    bool dash; /* the next line is the first of a list's item */
} outline;

typedef struct {
    const char *names[TABLE_MAX_COLUMNS];
    size_t count;
    sb_arena arena;
} columns;

/* Something to write, as an entry or inside one. */
typedef struct part {
    outline *out;
    void (*write)(const struct part *part);
    int indent;
    sb_json key, value;
    sb_str line;
    const columns *table;
} part;

static void write_entry(sb_page *, void *entry) {
    const part *whole = entry;
    whole->out->in_entry = true;
    whole->write(whole);
    whole->out->in_entry = false;
}

static void emit(part item, void (*write)(const part *)) {
    item.write = write;
    if (item.out->in_entry)
        write(&item);
    else
        sb_page_add(item.out->page, write_entry, &item);
}

static sb_page *start_line(const part *at) {
    outline *out = at->out;
    for (int i = 0; i < at->indent; i++)
        sb_buf_putc(&out->page->body, out->dash && i == at->indent - INDENT ? '-' : ' ');
    out->dash = false;
    return out->page;
}

static void write_key(sb_page *page, sb_json key, char mark) {
    sb_table_text(page, sb_json_view(key, &page->scratch));
    sb_buf_putc(&page->body, mark);
}

static bool is_shown(const outline *out, const sb_json_iter *member) {
    if (!sb_json_is_set(member->value) || sb_json_is(member->value, ""))
        return false;
    sb_json_iter inside = sb_json_iterate(member->value);
    if (sb_is_container(member->value) && !sb_json_next(&inside))
        return false;
    return !sb_list_names(always_omitted, member->key, member->value) &&
           !sb_list_names(out->omit, member->key, member->value);
}

static bool is_word(sb_json value) {
    if (sb_json_type_of(value) != SB_JSON_STRING)
        return !sb_is_container(value);
    sb_str span = sb_json_span(value);
    return span.len <= WORD_MAX_BYTES && !memchr(span.ptr, '\\', span.len) &&
           (span.len <= PHRASE_MAX_BYTES || !memchr(span.ptr, ' ', span.len));
}

static bool has_lines(sb_json value) {
    return sb_json_type_of(value) == SB_JSON_STRING &&
           sb_str_find(sb_json_span(value), SB_STR("\\n"));
}

static bool next_word(const outline *out, sb_json_iter *member) {
    while (sb_json_next(member))
        if (is_word(member->value) && is_shown(out, member))
            return true;
    return false;
}

static void write_words(const part *object) {
    sb_page *page = start_line(object);
    size_t count = 0;
    for (sb_json_iter member = sb_json_iterate(object->value); next_word(object->out, &member);) {
        if (count++)
            sb_buf_putc(&page->body, ' ');
        write_key(page, member.key, '=');
        sb_str text = sb_json_view(member.value, &page->scratch);
        (memchr(text.ptr, ' ', text.len) ? sb_table_quoted : sb_table_phrase)(page, text);
    }
    sb_buf_putc(&page->body, '\n');
}

static void write_phrase(const part *item) {
    sb_page *page = start_line(item);
    if (item->key.at) {
        write_key(page, item->key, ':');
        sb_buf_putc(&page->body, ' ');
    }
    if (sb_is_container(item->value)) {
        char before = '[';
        for (sb_json_iter element = sb_json_iterate(item->value); sb_json_next(&element);
             before = ',') {
            sb_buf_putc(&page->body, before);
            sb_table_cell(page, element.value);
        }
        sb_buf_putc(&page->body, ']');
    } else {
        sb_table_phrase(page, sb_json_view(item->value, &page->scratch));
    }
    sb_buf_putc(&page->body, '\n');
}

static void write_line(const part *item) {
    sb_page *page = start_line(item);
    sb_table_phrase(page, item->line);
    sb_buf_putc(&page->body, '\n');
}

/* Whether a list inside an entry that is being shortened ends here, which it then says. */
static bool ends_early(const part *list, size_t written, size_t (*count)(sb_json)) {
    if (written < sb_page_item_max(list->out->page))
        return false;
    sb_page *page = start_line(list);
    sb_page_mark_shortened(page, count(list->value),
                           sb_is_container(list->value) ? "items" : "bytes");
    sb_buf_putc(&page->body, '\n');
    return true;
}

static size_t text_length(sb_json string) {
    sb_buf scratch = {};
    size_t length = sb_json_view(string, &scratch).len;
    sb_buf_fini(&scratch);
    return length;
}

static void add_lines(part text) {
    sb_buf scratch = {};
    size_t count = 0;
    for (sb_str rest = sb_json_view(text.value, &scratch); sb_str_split(&rest, '\n', &text.line);) {
        while (text.line.len && sb_is_space(text.line.ptr[text.line.len - 1]))
            text.line.len--;
        if (text.line.len == 0)
            continue;
        if (ends_early(&text, count++, text_length))
            break;
        emit(text, write_line);
    }
    sb_buf_fini(&scratch);
}

static bool add_column(columns *table, sb_json key) {
    for (size_t i = 0; i < table->count; i++)
        if (sb_json_is(key, table->names[i]))
            return true;
    if (table->count == TABLE_MAX_COLUMNS)
        return false;
    table->names[table->count++] = sb_json_dup(key, &table->arena);
    return true;
}

/* False if the list is better not shown as a table. */
static bool find_columns(const part *list, columns *table) {
    size_t rows = 0;
    for (sb_json_iter row = sb_json_iterate(list->value); sb_json_next(&row); rows++) {
        sb_json_iter member = sb_json_iterate(row.value);
        if (!member.in_object)
            return false;
        while (sb_json_next(&member)) {
            sb_str value = sb_json_take(&member);
            bool flat = !sb_is_container(member.value) &&
                        (!memchr(value.ptr, '\\', value.len) || !has_lines(member.value));
            if (is_shown(list->out, &member) && (!flat || !add_column(table, member.key)))
                return false;
        }
        sb_json_resume(&row, &member);
    }
    return rows > 1 && table->count > 1;
}

static void write_header(const part *list) {
    sb_page *page = start_line(list);
    for (size_t i = 0; i < list->table->count; i++) {
        sb_table_text(page, sb_str_from(list->table->names[i]));
        sb_buf_putc(&page->body, i + 1 < list->table->count ? ',' : '\n');
    }
}

static void write_row(const part *row) {
    sb_page *page = start_line(row);
    sb_json cells[TABLE_MAX_COLUMNS];
    sb_json_pick(row->value, row->table->names, row->table->count, cells);
    for (size_t i = 0; i < row->table->count; i++) {
        sb_table_cell(page, cells[i]);
        sb_buf_putc(&page->body, i + 1 < row->table->count ? ',' : '\n');
    }
}

static void add_value(part item);

static void write_item(const part *item) {
    part inside = {item->out, .indent = item->indent + INDENT, .value = item->value};
    item->out->dash = true;
    if (sb_is_container(item->value) || has_lines(item->value))
        add_value(inside);
    else
        write_phrase(&inside);
    item->out->dash = false;
}

static void add_list(part list) {
    sb_page *page = list.out->page;
    columns table = {};
    part item = {list.out, .indent = list.indent, .table = &table};
    bool tabular = find_columns(&list, &table);
    sb_page_mark mark = sb_page_here(page);
    if (tabular)
        write_header(&item);
    else if (list.key.at)
        item.indent -= INDENT; /* the dash is indentation enough */
    size_t count = 0;
    for (sb_json_iter element = sb_json_iterate(list.value);
         sb_json_next(&element) && !ends_early(&list, count++, sb_json_count);) {
        item.value = element.value;
        emit(item, tabular ? write_row : write_item);
    }
    if (!list.out->in_entry)
        sb_page_settle(page, mark);
    sb_arena_fini(&table.arena);
}

static bool fits_one_line(sb_json value) {
    if (!sb_is_container(value))
        return !has_lines(value);
    if (*value.at == '{' || sb_json_span(value).len > INLINE_LIST_BYTES)
        return false;
    for (sb_json_iter element = sb_json_iterate(value); sb_json_next(&element);)
        if (!is_word(element.value))
            return false;
    return true;
}

/* A heading stays only if something comes under it. */
static void add_section(part section) {
    outline *out = section.out;
    bool dash = out->dash;
    sb_page_mark mark = sb_page_here(out->page);
    write_key(start_line(&section), section.key, ':');
    sb_buf_putc(&out->page->body, '\n');
    size_t heading_end = out->page->body.len;
    section.indent += INDENT;
    add_value(section);
    if (!out->in_entry) {
        sb_page_settle(out->page, mark);
    } else if (out->page->body.len == heading_end) {
        sb_buf_truncate(&out->page->body, mark.len);
        out->dash = dash;
    }
}

static void add_object(part object) {
    sb_json_iter member = sb_json_iterate(object.value);
    if (next_word(object.out, &member))
        emit(object, write_words);
    for (member = sb_json_iterate(object.value); sb_json_next(&member);) {
        if (is_word(member.value) || !is_shown(object.out, &member))
            continue;
        part item = {object.out, .indent = object.indent, .key = member.key, .value = member.value};
        if (fits_one_line(member.value))
            emit(item, write_phrase);
        else
            add_section(item);
    }
}

static void add_value(part item) {
    if (*item.value.at == '{')
        add_object(item);
    else if (*item.value.at == '[')
        add_list(item);
    else
        add_lines(item);
}

void sb_outline_add(sb_page *page, sb_json data, const char *omit) {
    add_value((part){&(outline){page, omit}, .value = data});
}

void sb_show_outline(sb_call *call, sb_json data, sb_page *page) {
    sb_outline_add(page, data, call->tool->omit);
    sb_answer_parts(call, page, sb_json_type_of(data) == SB_JSON_ARRAY);
}

void sb_show_rewritten(sb_call *call, sb_buf *json, sb_page *page) {
    sb_json data;
    sb_error unused;
    if (sb_json_parse(sb_buf_str(json), &data, &unused))
        sb_show_outline(call, data, page);
    else
        sb_call_fail_shape(call);
    sb_buf_fini(json);
}
