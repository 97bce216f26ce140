/* A schema's parts in DeepSQL's shapes. */
#include "shapes.h"

#include "sqlbridge/json/write.h"

static void put_if_set(sb_buf *out, const char *key, const char *text) {
    if (text)
        sb_json_put_text(out, key, text);
}

static void put_number_or_null(sb_buf *out, const char *key, int64_t number) {
    if (number >= 0)
        sb_json_put_int(out, key, number);
    else
        sb_json_put_null(out, key);
}

static void open_table(sb_buf *out, const sb_table *table) {
    static const char *const kinds[] = {
        [SB_TABLE] = "table", [SB_VIEW] = "view", [SB_MATERIALIZED_VIEW] = "materialized_view"};
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "name", table->name);
    sb_json_put_text(out, "schema", table->schema);
    sb_json_put_text(out, "type", kinds[table->kind]);
    put_number_or_null(out, "rowCount", table->row_estimate);
    put_if_set(out, "comment", table->comment);
    if (table->partition_count)
        sb_json_put_int(out, "partitions", (int64_t)table->partition_count);
}

static void open_column(sb_buf *out, const sb_column *column) {
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "name", column->name);
    sb_json_put_text(out, "dataType", column->type);
    sb_json_put_bool(out, "nullable", column->nullable);
    sb_json_put_bool(out, "primaryKey", column->primary_key);
    sb_json_put_text(out, "defaultValue", column->default_value);
    put_if_set(out, "comment", column->comment);
    if (column->enum_label_count)
        sb_json_put_texts(out, "enumLabels", column->enum_labels, column->enum_label_count);
}

static void put_index(sb_buf *out, const sb_table *table, const sb_index *index) {
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "name", index->name);
    sb_json_put_text(out, "tableName", table->label);
    sb_json_put_bool(out, "unique", index->unique);
    sb_json_put_texts(out, "columns", index->columns, index->column_count);
    sb_json_put_text(out, "indexType", index->method);
    if (index->primary)
        sb_json_put_bool(out, "primary", true);
    put_if_set(out, "predicate", index->predicate);
    sb_json_close_object(out);
}

void sb_shape_table(sb_buf *out, const sb_table *table) {
    open_table(out, table);
    put_number_or_null(out, "sizeBytes", table->size_bytes);
    sb_json_open_array(out, "columns");
    for (size_t i = 0; i < table->column_count; i++) {
        open_column(out, &table->columns[i]);
        put_number_or_null(out, "maxLength", table->columns[i].max_length);
        sb_json_put_int(out, "ordinalPosition", (int64_t)i + 1);
        sb_json_close_object(out);
    }
    sb_json_close_array(out);
    sb_json_open_array(out, "indexes");
    for (size_t i = 0; i < table->index_count; i++)
        put_index(out, table, &table->indexes[i]);
    sb_json_close_array(out);
    sb_json_close_object(out);
}

void sb_shape_relationships(sb_buf *out, const sb_schema *schema, const sb_table *table) {
    for (size_t k = 0; k < table->foreign_key_count; k++) {
        const sb_foreign_key *key = &table->foreign_keys[k];
        const sb_table *target = sb_schema_table(schema, key->target_schema, key->target_table);
        for (size_t i = 0; i < key->column_count; i++) {
            sb_json_open_object(out, nullptr);
            sb_json_put_null(out, "name");
            sb_json_put_text(out, "fromTable", table->label);
            sb_json_put_text(out, "fromColumn", key->columns[i]);
            sb_json_put_text(out, "toTable", target->label);
            sb_json_put_text(out, "toColumn", key->target_columns[i]);
            sb_json_put_text(out, "relationshipType", "one-to-many");
            sb_json_put_text(out, "constraintName", key->name);
            sb_json_close_object(out);
        }
    }
}

static void put_column_uses(sb_buf *out, const sb_table *table, const sb_column *column) {
    bool alone = false, with_others = false, key = column->primary_key;
    for (size_t i = 0; i < table->index_count; i++) {
        const sb_index *index = &table->indexes[i];
        if (sb_names_hold(index->columns, index->column_count, column->name))
            *(index->column_count == 1 ? &alone : &with_others) = true;
    }
    for (size_t i = 0; i < table->foreign_key_count; i++)
        key |= sb_names_hold(table->foreign_keys[i].columns, table->foreign_keys[i].column_count,
                             column->name);
    sb_json_put_bool(out, "hasSingleColumnIndex", alone);
    sb_json_put_bool(out, "hasCompositeIndex", with_others);
    sb_json_put_bool(out, "directKey", key);
    sb_json_put_null(out, "inferredKey");
}

void sb_shape_table_object(sb_buf *out, const sb_table *table) {
    open_table(out, table);
    sb_json_put_text(out, "definition", table->definition);
    sb_json_open_array(out, "columns");
    for (size_t i = 0; i < table->column_count; i++) {
        open_column(out, &table->columns[i]);
        put_column_uses(out, table, &table->columns[i]);
        sb_json_close_object(out);
    }
    sb_json_close_array(out);
    sb_json_close_object(out);
}

void sb_shape_routine_object(sb_buf *out, const sb_routine *routine) {
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "name", routine->name);
    sb_json_put_text(out, "schema", routine->schema);
    sb_json_put_text(out, "type", routine->procedure ? "procedure" : "function");
    put_if_set(out, "signature", routine->signature);
    put_if_set(out, "comment", routine->comment);
    sb_json_put_null(out, "rowCount");
    sb_json_put_null(out, "definition");
    sb_json_put_null(out, "columns");
    sb_json_close_object(out);
}
