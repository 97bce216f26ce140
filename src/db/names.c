/* A schema's tables and columns in SQL that people read. */
#include "sqlbridge/db/names.h"

#include "sqlbridge/base/utf8.h"
#include "sqlbridge/sql/quote.h"

/* PostgreSQL's limit, which is the lowest. */
constexpr int NAME_MAX_BYTES = 63;

void sb_table_write_name(const sb_table *table, sb_dialect dialect, sb_buf *out) {
    if (strcmp(table->label, table->name) != 0) {
        sb_sql_write_name(out, sb_str_from(table->schema), dialect);
        sb_buf_putc(out, '.');
    }
    sb_sql_write_name(out, sb_str_from(table->name), dialect);
}

static const char *keep(sb_buf *text, sb_arena *arena) {
    const char *kept = sb_arena_dup(arena, sb_buf_str(text));
    sb_buf_fini(text);
    return kept;
}

const char *sb_names_list(const char *const *names, size_t count, sb_dialect dialect,
                          sb_arena *arena) {
    sb_buf list = {};
    for (size_t i = 0; i < count; i++) {
        sb_buf_puts(&list, i ? ", " : "");
        sb_sql_write_name(&list, sb_str_from(names[i]), dialect);
    }
    return keep(&list, arena);
}

const char *sb_table_index_sql(const sb_table *table, const char *const *columns, size_t count,
                               sb_dialect dialect, sb_arena *arena) {
    const char *name = sb_arena_format(arena, "idx_%s", table->name);
    for (size_t i = 0; i < count; i++)
        name = sb_arena_format(arena, "%s_%s", name, columns[i]);
    bool concurrent = dialect == SB_DIALECT_POSTGRES && !table->partition_count;
    sb_buf sql = {};
    sb_buf_puts(&sql, concurrent ? "CREATE INDEX CONCURRENTLY " : "CREATE INDEX ");
    sb_sql_write_name(&sql, sb_utf8_prefix(sb_str_from(name), NAME_MAX_BYTES), dialect);
    sb_buf_puts(&sql, " ON ");
    sb_table_write_name(table, dialect, &sql);
    sb_buf_printf(&sql, " (%s)", sb_names_list(columns, count, dialect, arena));
    return keep(&sql, arena);
}

static bool leads_with(const sb_index *index, const char *const *columns, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < SB_MIN(index->column_count, count); i++)
        for (size_t c = 0; c < count; c++)
            found += strcmp(index->columns[i], columns[c]) == 0;
    return found == count;
}

const sb_index *sb_table_index_on(const sb_table *table, const char *const *columns, size_t count) {
    for (size_t i = 0; i < table->index_count; i++)
        if (!table->indexes[i].predicate && leads_with(&table->indexes[i], columns, count))
            return &table->indexes[i];
    return nullptr;
}
