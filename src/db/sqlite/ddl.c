/* What SQLite keeps only in the text of a CREATE statement. */
#include "ddl.h"

/* Walks the items of the first list in parentheses. */
typedef struct {
    sb_lexer lexer;
    bool ended;
    sb_str before; /* the space and comments before the item */
    sb_str item;
} list;

static sb_str between(const char *start, const char *end) {
    return (sb_str){start, (size_t)(end - start)};
}

static bool is_last(sb_token token) {
    return token.kind == SB_TOKEN_END || token.kind == SB_TOKEN_BROKEN;
}

static list list_start(sb_str sql) {
    list items = {sb_lexer_start(sql, SB_DIALECT_SQLITE)};
    sb_token token;
    do
        token = sb_lexer_next(&items.lexer);
    while (!is_last(token) && !sb_token_is_symbol(token, '('));
    items.ended = is_last(token);
    return items;
}

/* An item runs from its first token to the comma or parenthesis that ends it. */
static bool list_next(list *items) {
    if (items->ended)
        return false;
    const char *start = items->lexer.at;
    sb_token token = sb_lexer_next(&items->lexer);
    const char *first = token.text.ptr;
    for (int depth = 0; !is_last(token); token = sb_lexer_next(&items->lexer)) {
        depth += sb_token_is_symbol(token, '(') - sb_token_is_symbol(token, ')');
        if (depth < 0 || (depth == 0 && sb_token_is_symbol(token, ','))) {
            items->ended = depth < 0;
            items->before = between(start, first);
            items->item = between(first, token.text.ptr);
            return true;
        }
    }
    items->ended = true;
    return false;
}

sb_str sb_sqlite_index_key(sb_str create_index, int64_t position) {
    list keys = list_start(create_index);
    while (list_next(&keys))
        if (position-- == 0)
            return sb_str_trim(keys.item);
    return SB_STR("");
}

sb_str sb_sqlite_index_predicate(sb_str create_index) {
    list keys = list_start(create_index);
    while (list_next(&keys))
        continue;
    sb_lexer_next(&keys.lexer);
    return sb_str_trim(between(keys.lexer.at, keys.lexer.end));
}

/* Adds the words of the comments in `gap`, which holds no token, to `*comment`. */
static void add_comments(sb_builder *builder, const char **comment, sb_str gap) {
    sb_buf text = {};
    sb_buf_puts(&text, *comment ? *comment : "");
    while ((gap = sb_str_trim(gap)).len >= 2) {
        sb_str closer = gap.ptr[0] == '-' ? SB_STR("\n") : SB_STR("*/");
        gap = sb_str_skip(gap, 2);
        const char *end = sb_str_find(gap, closer);
        sb_str words = end ? between(gap.ptr, end) : gap;
        gap = sb_str_skip(gap, words.len + (end ? closer.len : 0));
        sb_buf_printf(&text, " %.*s", SB_STR_ARG(sb_str_trim(words)));
    }
    sb_str all = sb_str_trim(sb_buf_str(&text));
    if (all.len > 0)
        *comment = sb_builder_text(builder, (sb_value){SB_VALUE_TEXT, all});
    sb_buf_fini(&text);
}

/* The part of a gap that is on the line where it starts. */
static sb_str rest_of_line(sb_str gap) {
    const char *end = sb_str_find(gap, SB_STR("\n"));
    const char *block = sb_str_find(gap, SB_STR("/*"));
    if (block && (!end || block < end)) {
        const char *closer = sb_str_find(between(block, gap.ptr + gap.len), SB_STR("*/"));
        end = closer && end && closer > end ? closer + 2 : end;
    }
    return end ? between(gap.ptr, end) : gap;
}

static bool names(sb_token token, const char *name) {
    sb_buf written = {};
    if (token.kind == SB_TOKEN_WORD || token.kind == SB_TOKEN_NAME)
        sb_token_name(token, &written);
    bool same = sb_str_is_nocase(sb_buf_str(&written), name);
    sb_buf_fini(&written);
    return same;
}

static const char *string_content(sb_builder *builder, sb_token token) {
    sb_buf content = {};
    for (size_t i = 1; i + 1 < token.text.len; i += 1 + (token.text.ptr[i] == '\''))
        sb_buf_putc(&content, token.text.ptr[i]);
    const char *kept = sb_builder_text(builder, (sb_value){SB_VALUE_TEXT, sb_buf_str(&content)});
    sb_buf_fini(&content);
    return kept;
}

/* `lexer` stands after a CHECK. */
static void read_labels(sb_builder *builder, sb_column *column, sb_lexer lexer) {
    if (!sb_token_is_symbol(sb_lexer_next(&lexer), '(') ||
        !names(sb_lexer_next(&lexer), column->name) || !sb_token_is(sb_lexer_next(&lexer), "in") ||
        !sb_token_is_symbol(sb_lexer_next(&lexer), '('))
        return;
    const char **labels = nullptr;
    size_t count = 0;
    sb_token token;
    do {
        token = sb_lexer_next(&lexer);
        if (token.kind != SB_TOKEN_STRING || token.text.ptr[0] != '\'')
            return;
        *SB_ARENA_PUSH(&builder->schema->arena, labels, count) = string_content(builder, token);
        token = sb_lexer_next(&lexer);
    } while (sb_token_is_symbol(token, ','));
    if (sb_token_is_symbol(token, ')') && sb_token_is_symbol(sb_lexer_next(&lexer), ')')) {
        column->enum_labels = labels;
        column->enum_label_count = count;
    }
}

static void annotate_column(sb_builder *builder, sb_column *column, sb_str definition) {
    sb_lexer lexer = sb_lexer_start(definition, SB_DIALECT_SQLITE);
    const char *last_end = lexer.at;
    for (sb_token token; !is_last(token = sb_lexer_next(&lexer)); last_end = lexer.at)
        if (sb_token_is(token, "check"))
            read_labels(builder, column, lexer);
    add_comments(builder, &column->comment, between(last_end, lexer.end));
}

/* A comment belongs to what stands before it on its line, or else to the column below it. The one
 * after the opening parenthesis is the table's. Columns come first in the list, in order. */
void sb_sqlite_annotate(sb_builder *builder, sb_table *table, sb_str create_table) {
    const char **previous = &table->comment;
    list items = list_start(create_table);
    for (size_t i = 0; i <= table->column_count && list_next(&items); i++) {
        sb_str trailing = rest_of_line(items.before);
        add_comments(builder, previous, trailing);
        if (i == table->column_count)
            break;
        previous = &table->columns[i].comment;
        add_comments(builder, previous, sb_str_skip(items.before, trailing.len));
        annotate_column(builder, &table->columns[i], items.item);
    }
}
