/* Reads the catalogue. SQLite's names ignore case, so tables are keyed by their lower-case name. */
#include "ddl.h"
#include "sqlite.h"

#include "sqlbridge/sql/quote.h"

#define USER_OBJECT " m.name NOT LIKE 'sqlite\\_%' ESCAPE '\\'"
/* Views and virtual tables have no pages of their own. */
#define STORED_TABLE " m.type = 'table' AND m.rootpage > 0 AND" USER_OBJECT
#define COLUMN_FIELDS "c.name, c.type, c.\"notnull\", c.dflt_value, c.pk"

/* Leaves out the tables in which full-text and R-tree indexes keep their data. */
static const char tables_sql[] =
    "SELECT lower(m.name), m.name, m.type = 'view', m.rootpage > 0, m.sql FROM sqlite_master m"
    " WHERE m.type IN ('table', 'view') AND" USER_OBJECT " AND m.name NOT IN"
    " (SELECT v.name || '_' || column1 FROM sqlite_master v, (VALUES ('data'), ('idx'),"
    "  ('content'), ('docsize'), ('config'), ('segments'), ('segdir'), ('stat'), ('node'),"
    "  ('parent'), ('rowid')) WHERE v.type = 'table' AND v.rootpage = 0)";

typedef struct {
    const char **keys; /* of the views and virtual tables */
    size_t count;
    sb_arena arena;
} unstored_tables;

static void take_table(sb_builder *builder, const sb_value *row) {
    enum { KEY, NAME, IS_VIEW, IS_STORED, SQL };
    sb_table *table = sb_builder_add_table(builder, row[KEY].text);
    table->name = sb_builder_text(builder, row[NAME]);
    if (sb_value_is_true(row[IS_VIEW])) {
        table->kind = SB_VIEW;
        table->definition = sb_builder_text(builder, row[SQL]);
    }
    unstored_tables *unstored = builder->context;
    if (!sb_value_is_true(row[IS_STORED]))
        *SB_ARENA_PUSH(&unstored->arena, unstored->keys, unstored->count) =
            sb_arena_dup(&unstored->arena, row[KEY].text);
}

static const char columns_sql[] = "SELECT lower(m.name), " COLUMN_FIELDS " FROM sqlite_master m,"
                                  " pragma_table_xinfo(m.name) c WHERE" STORED_TABLE;

static void take_column(sb_builder *builder, const sb_value *row) {
    enum { TABLE, NAME, TYPE, NOT_NULL, DEFAULT, KEY_POSITION };
    sb_table *table = sb_builder_table(builder, row[TABLE].text);
    if (!table)
        return;
    sb_column *column = sb_builder_add_column(builder, table);
    column->name = sb_builder_text(builder, row[NAME]);
    column->type = sb_builder_text(builder, row[TYPE]);
    column->default_value = sb_builder_text(builder, row[DEFAULT]);
    column->primary_key = sb_value_is_true(row[KEY_POSITION]);
    bool is_rowid = column->primary_key && sb_str_is_nocase(row[TYPE].text, "integer");
    column->nullable = !sb_value_is_true(row[NOT_NULL]) && !is_rowid;
}

/* One at a time: a view on a table that is gone, or a virtual table whose module we lack, has no
 * columns to give, and must not hide the others'. */
static bool read_unstored_columns(sb_builder *builder, sb_error *error) {
    const unstored_tables *unstored = builder->context;
    sb_buf sql = {};
    bool ok = true;
    for (size_t i = 0; ok && i < unstored->count; i++) {
        sb_buf_truncate(&sql, 0);
        sb_buf_puts(&sql, "SELECT c.arg, " COLUMN_FIELDS " FROM pragma_table_info(");
        sb_sql_quote_text(&sql, sb_str_from(unstored->keys[i]), SB_DIALECT_SQLITE);
        sb_buf_puts(&sql, ") c");
        ok = sb_builder_read(builder, sb_buf_cstr(&sql), take_column, error) ||
             error->code == SB_ERR_SQL;
    }
    sb_buf_fini(&sql);
    return ok;
}

static const char annotations_sql[] =
    "SELECT lower(m.name), m.sql FROM sqlite_master m WHERE" STORED_TABLE
    " AND (m.sql LIKE '%--%' OR m.sql LIKE '%/*%' OR m.sql LIKE '%check%')";

static void take_annotations(sb_builder *builder, const sb_value *row) {
    sb_table *table = sb_builder_table(builder, row[0].text);
    if (table)
        sb_sqlite_annotate(builder, table, row[1].text);
}

static const char indexes_sql[] =
    "SELECT lower(m.name), i.name, k.name, k.seqno, i.\"unique\", i.origin = 'pk', i.partial, s.sql"
    " FROM sqlite_master m, pragma_index_list(m.name) i, pragma_index_info(i.name) k"
    " LEFT JOIN sqlite_master s ON s.name = i.name AND s.type = 'index' WHERE" STORED_TABLE
    " ORDER BY m.name, i.origin <> 'pk', i.name, k.seqno";

static const char *kept(sb_builder *builder, sb_str text) {
    return sb_builder_text(builder, (sb_value){SB_VALUE_TEXT, text});
}

static void take_index_column(sb_builder *builder, const sb_value *row) {
    enum { TABLE, NAME, COLUMN, POSITION, UNIQUE, PRIMARY, PARTIAL, SQL };
    sb_table *table = sb_builder_table(builder, row[TABLE].text);
    if (!table)
        return;
    sb_str key = row[COLUMN].kind != SB_VALUE_NULL
                     ? row[COLUMN].text
                     : sb_sqlite_index_key(row[SQL].text, sb_value_int_or(row[POSITION], 0));
    sb_index *index = sb_builder_add_index_column(builder, table, kept(builder, row[NAME].text),
                                                  kept(builder, key));
    index->method = "btree";
    index->unique = sb_value_is_true(row[UNIQUE]);
    index->primary = sb_value_is_true(row[PRIMARY]);
    if (sb_value_is_true(row[PARTIAL]))
        index->predicate = kept(builder, sb_sqlite_index_predicate(row[SQL].text));
}

/* A key has no name, and may give its target's columns in any case or leave them to the primary
 * key. The pragma lists keys last first. */
static const char keys_sql[] =
    "SELECT lower(m.name), m.name || '_fk' || (max(f.id) OVER (PARTITION BY m.name) - f.id + 1),"
    " lower(f.\"table\"), f.\"from\", (SELECT t.name FROM pragma_table_info(f.\"table\") t WHERE"
    "  CASE WHEN f.\"to\" IS NULL THEN t.pk = f.seq + 1 ELSE t.name = f.\"to\" COLLATE NOCASE END)"
    " FROM sqlite_master m, pragma_foreign_key_list(m.name) f WHERE" STORED_TABLE
    " ORDER BY m.name, f.id DESC, f.seq";

/* The table is there only after ANALYZE. */
static const char estimates_sql[] =
    "SELECT lower(tbl), max(CAST(stat AS INTEGER)) FROM sqlite_stat1 GROUP BY tbl";

static void take_estimate(sb_builder *builder, const sb_value *row) {
    sb_table *table = sb_builder_table(builder, row[0].text);
    if (table)
        table->row_estimate = sb_value_int_or(row[1], -1);
}

static void take_file_name(sb_builder *builder, const sb_value *row) {
    sb_str rest = row[2].text, name = rest;
    while (sb_str_split(&rest, '/', &name))
        continue;
    if (sb_str_is(row[1].text, "main"))
        builder->schema->database = kept(builder, name);
}

bool sb_sqlite_read_schema(sb_builder *builder, sb_error *error) {
    unstored_tables unstored = {};
    builder->context = &unstored;
    bool ok = sb_builder_read(builder, "BEGIN", nullptr, error) &&
              sb_builder_read(builder, "PRAGMA database_list", take_file_name, error) &&
              sb_builder_read(builder, tables_sql, take_table, error) &&
              sb_builder_read(builder, columns_sql, take_column, error) &&
              read_unstored_columns(builder, error) &&
              sb_builder_read(builder, annotations_sql, take_annotations, error) &&
              sb_builder_read(builder, indexes_sql, take_index_column, error) &&
              sb_builder_read(builder, keys_sql, sb_builder_take_key_column, error) &&
              (sb_builder_read(builder, estimates_sql, take_estimate, error) ||
               error->code == SB_ERR_SQL) &&
              sb_builder_read(builder, "COMMIT", nullptr, error);
    sb_arena_fini(&unstored.arena);
    return ok;
}
