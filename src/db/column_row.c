/* Reads a column's catalogue row, and the labels in a type such as ENUM('a', 'it''s'). */
#include "column_row.h"

/* MySQL's catalogue writes a backslash and the two line ends with escapes. */
static void unquote(sb_str quoted, bool escapes, sb_buf *out) {
    for (size_t i = 1; i + 1 < quoted.len; i++) {
        char c = quoted.ptr[i];
        if (c == '\'') {
            i++;
        } else if (c == '\\' && escapes) {
            c = quoted.ptr[++i];
            c = c == 'n' ? '\n' : c == 'r' ? '\r' : c;
        }
        sb_buf_putc(out, c);
    }
}

static void read_enum_labels(sb_column *column, sb_dialect dialect, sb_arena *arena) {
    sb_str type = sb_str_from(column->type);
    if (!sb_str_starts_nocase(type, "enum("))
        return;
    sb_lexer lexer = sb_lexer_start(type, dialect);
    sb_buf label = {};
    for (sb_token token; (token = sb_lexer_next(&lexer)).kind != SB_TOKEN_END;) {
        if (token.kind != SB_TOKEN_STRING)
            continue;
        sb_buf_truncate(&label, 0);
        unquote(token.text, dialect == SB_DIALECT_MYSQL, &label);
        *SB_ARENA_PUSH(arena, column->enum_labels, column->enum_label_count) =
            sb_arena_dup(arena, sb_buf_str(&label));
    }
    sb_buf_fini(&label);
}

sb_column *sb_builder_read_column(sb_builder *builder, const sb_value *row, sb_dialect dialect) {
    sb_table *table = sb_builder_table(builder, row[0].text);
    if (!table)
        return nullptr;
    sb_column *column = sb_builder_add_column(builder, table);
    column->name = sb_builder_text(builder, row[1]);
    column->type = sb_builder_text(builder, row[2]);
    column->nullable = sb_value_is_true(row[3]);
    column->default_value = sb_builder_text(builder, row[4]);
    column->comment = row[5].text.len ? sb_builder_text(builder, row[5]) : nullptr;
    column->max_length = sb_value_int_or(row[6], -1);
    read_enum_labels(column, dialect, &builder->schema->arena);
    return column;
}
