/* Reads a DuckDB file's catalogue. The file may be opened afresh between two statements, so tables
 * are known by name, not by oid. */
#include "column_row.h"
#include "link.h"

#define TABLE_KEY "schema_name || chr(0) || table_name"
#define IN_FILE " WHERE database_name = current_database() "

static void on_database(sb_builder *builder, const sb_value *row) {
    builder->schema->database = sb_builder_text(builder, row[0]);
    builder->schema->default_schema = sb_builder_text(builder, row[1]);
}

static void on_table(sb_builder *builder, const sb_value *row) {
    sb_table *table = sb_builder_add_table(builder, row[0].text);
    table->schema = sb_builder_text(builder, row[1]);
    table->name = sb_builder_text(builder, row[2]);
    table->comment = sb_builder_text(builder, row[3]);
    table->row_estimate = sb_value_int_or(row[4], -1);
    table->definition = sb_builder_text(builder, row[5]);
    table->kind = table->definition ? SB_VIEW : SB_TABLE;
}

static void on_column(sb_builder *builder, const sb_value *row) {
    sb_builder_read_column(builder, row, SB_DIALECT_DUCKDB);
}

static void on_constraint_column(sb_builder *builder, const sb_value *row) {
    sb_table *table = sb_builder_table(builder, row[0].text);
    if (!table)
        return;
    const char *name = sb_builder_text(builder, row[1]);
    const char *column = sb_builder_text(builder, row[3]);
    if (sb_str_is(row[2].text, "FOREIGN KEY")) {
        sb_foreign_key *key = sb_builder_add_key_column(builder, table, name, column,
                                                        sb_builder_text(builder, row[5]));
        key->target_schema = table->schema; /* DuckDB allows no other */
        key->target_table = sb_builder_text(builder, row[4]);
        return;
    }
    sb_index *index = sb_builder_add_index_column(builder, table, name, column);
    index->method = "art";
    index->unique = true;
    index->primary = sb_str_is(row[2].text, "PRIMARY KEY");
}

/* An index's parts come as SQL, in which a plain column may be quoted. */
static void on_index_part(sb_builder *builder, const sb_value *row) {
    sb_table *table = sb_builder_table(builder, row[0].text);
    if (!table)
        return;
    sb_lexer lexer = sb_lexer_start(row[3].text, SB_DIALECT_DUCKDB);
    sb_token token = sb_lexer_next(&lexer);
    sb_value part = row[3];
    sb_buf name = {};
    if (token.kind == SB_TOKEN_NAME && token.text.len == part.text.len) {
        sb_token_name(token, &name);
        part.text = sb_buf_str(&name);
    }
    sb_index *index = sb_builder_add_index_column(builder, table, sb_builder_text(builder, row[1]),
                                                  sb_builder_text(builder, part));
    index->method = "art";
    index->unique = sb_value_is_true(row[2]);
    sb_buf_fini(&name);
}

static void on_macro(sb_builder *builder, const sb_value *row) {
    sb_routine *routine = sb_builder_add_routine(builder);
    routine->schema = sb_builder_text(builder, row[0]);
    routine->name = sb_builder_text(builder, row[1]);
    routine->comment = sb_builder_text(builder, row[2]);
    routine->signature = sb_builder_text(builder, row[3]);
}

static const struct {
    const char *sql;
    sb_builder_row *on_row;
} parts[] = {
    {SB_OWN_SQL "SELECT current_database(), current_schema()", on_database},
    {SB_OWN_SQL "SELECT " TABLE_KEY ", schema_name, table_name, comment, estimated_size, NULL"
                " FROM duckdb_tables()" IN_FILE
                "UNION ALL SELECT schema_name || chr(0) || view_name, schema_name, view_name,"
                " comment, NULL, sql FROM duckdb_views()" IN_FILE "AND NOT internal",
     on_table},
    {SB_OWN_SQL "SELECT " TABLE_KEY ", column_name, data_type, is_nullable, column_default,"
                " comment, NULL FROM duckdb_columns()" IN_FILE "ORDER BY column_index",
     on_column},
    {SB_OWN_SQL "SELECT " TABLE_KEY ", constraint_name, constraint_type,"
                " unnest(constraint_column_names), referenced_table,"
                " unnest(referenced_column_names) FROM duckdb_constraints()" IN_FILE
                "AND constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY')",
     on_constraint_column},
    {SB_OWN_SQL "SELECT " TABLE_KEY ", index_name, is_unique,"
                " unnest(coalesce(TRY_CAST(expressions AS VARCHAR[]), [expressions]))"
                " FROM duckdb_indexes()" IN_FILE,
     on_index_part},
    {SB_OWN_SQL "SELECT schema_name, function_name, comment,"
                " function_name || '(' || array_to_string(parameters, ', ') || ')'"
                " FROM duckdb_functions()" IN_FILE "AND NOT internal ORDER BY 1, 2",
     on_macro},
};

bool sb_duckdb_read_schema(sb_builder *builder, sb_error *error) {
    for (size_t i = 0; i < SB_COUNT(parts); i++)
        if (!sb_builder_read(builder, parts[i].sql, parts[i].on_row, error))
            return false;
    return true;
}
