/* Builds a schema from catalogue rows. */
#include "builder.h"

#include "session.h"

#include <stdlib.h>

typedef struct {
    sb_row_sink sink;
    sb_builder *builder;
    sb_builder_row *on_row;
} catalogue_sink;

static bool take_row(sb_row_sink *sink, const sb_value *values, size_t) {
    catalogue_sink *catalogue = (catalogue_sink *)sink;
    catalogue->on_row(catalogue->builder, values);
    return true;
}

bool sb_builder_read(sb_builder *builder, const char *sql, sb_builder_row *on_row,
                     sb_error *error) {
    catalogue_sink catalogue = {{.row = on_row ? take_row : nullptr}, builder, on_row};
    sb_statement statement = {sb_str_from(sql), SB_RUN_OWN};
    return sb_session_stream(builder->session, &statement, &catalogue.sink, SIZE_MAX, builder->job,
                             error);
}

const char *sb_builder_text(sb_builder *builder, sb_value value) {
    if (value.kind == SB_VALUE_NULL)
        return nullptr;
    char *copy = sb_map_get(&builder->texts, value.text);
    if (!copy) {
        copy = sb_arena_dup(&builder->schema->arena, value.text);
        sb_map_put(&builder->texts, (sb_str){copy, value.text.len}, copy);
    }
    return copy;
}

sb_table *sb_builder_add_table(sb_builder *builder, sb_str key) {
    sb_table *table = SB_ARENA_NEW(&builder->scratch, sb_table, 1);
    table->row_estimate = table->size_bytes = -1;
    sb_map_put(&builder->tables, (sb_str){sb_arena_dup(&builder->scratch, key), key.len}, table);
    return table;
}

sb_table *sb_builder_table(sb_builder *builder, sb_str key) {
    return sb_map_get(&builder->tables, key);
}

sb_column *sb_builder_add_column(sb_builder *builder, sb_table *table) {
    sb_column *column = SB_ARENA_PUSH(&builder->scratch, table->columns, table->column_count);
    column->max_length = -1;
    return column;
}

sb_routine *sb_builder_add_routine(sb_builder *builder) {
    sb_schema *schema = builder->schema;
    return SB_ARENA_PUSH(&schema->arena, schema->routines, schema->routine_count);
}

sb_index *sb_builder_add_index_column(sb_builder *builder, sb_table *table, const char *name,
                                      const char *column) {
    if (table->index_count == 0 || table->indexes[table->index_count - 1].name != name)
        SB_ARENA_PUSH(&builder->scratch, table->indexes, table->index_count)->name = name;
    sb_index *index = &table->indexes[table->index_count - 1];
    *SB_ARENA_PUSH(&builder->schema->arena, index->columns, index->column_count) = column;
    return index;
}

sb_foreign_key *sb_builder_add_key_column(sb_builder *builder, sb_table *table, const char *name,
                                          const char *column, const char *target_column) {
    size_t *count = &table->foreign_key_count;
    if (*count == 0 || table->foreign_keys[*count - 1].name != name)
        SB_ARENA_PUSH(&builder->scratch, table->foreign_keys, *count)->name = name;
    sb_foreign_key *key = &table->foreign_keys[*count - 1];
    sb_arena *arena = &builder->schema->arena;
    size_t target_count = key->column_count;
    *SB_ARENA_PUSH(arena, key->target_columns, target_count) = target_column;
    *SB_ARENA_PUSH(arena, key->columns, key->column_count) = column;
    return key;
}

void sb_builder_take_key_column(sb_builder *builder, const sb_value *row) {
    enum { TABLE, NAME, TARGET, COLUMN, TARGET_COLUMN };
    sb_table *table = sb_builder_table(builder, row[TABLE].text);
    const sb_table *target = sb_builder_table(builder, row[TARGET].text);
    if (!table || !target)
        return;
    sb_foreign_key *key = sb_builder_add_key_column(
        builder, table, sb_builder_text(builder, row[NAME]), sb_builder_text(builder, row[COLUMN]),
        sb_builder_text(builder, row[TARGET_COLUMN]));
    key->target_schema = target->schema;
    key->target_table = target->name;
}

/* Arrays grow in the scratch arena, so that the snapshot keeps none of their slack. */
static void *keep(sb_schema *schema, const void *items, size_t count, size_t size) {
    return count ? memcpy(sb_arena_alloc(&schema->arena, count, size), items, count * size)
                 : nullptr;
}
#define KEEP(schema, items, count) ((items) = keep(schema, items, count, sizeof *(items)))

static void mark_primary_key(sb_table *table, const sb_index *index) {
    for (size_t i = 0; i < index->column_count; i++) {
        sb_column *column = (sb_column *)sb_table_column(table, index->columns[i]);
        if (column)
            column->primary_key = true;
    }
}

static void finish_table(sb_schema *schema, sb_table *table) {
    KEEP(schema, table->columns, table->column_count);
    KEEP(schema, table->indexes, table->index_count);
    KEEP(schema, table->foreign_keys, table->foreign_key_count);
    bool at_home = !table->schema || sb_str_is(sb_str_from(schema->default_schema), table->schema);
    table->label = at_home ? table->name
                           : sb_arena_format(&schema->arena, "%s.%s", table->schema, table->name);
    for (size_t i = 0; i < table->index_count; i++)
        if (table->indexes[i].primary)
            mark_primary_key(table, &table->indexes[i]);
}

static bool has_columns(const sb_table *table, const char **names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!names[i] || !sb_table_column(table, names[i]))
            return false;
    return true;
}

static void drop_dangling_keys(const sb_schema *schema, sb_table *table) {
    size_t kept = 0;
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        sb_foreign_key key = table->foreign_keys[i];
        const sb_table *target = key.target_table
                                     ? sb_schema_table(schema, key.target_schema, key.target_table)
                                     : nullptr;
        if (target && has_columns(table, key.columns, key.column_count) &&
            has_columns(target, key.target_columns, key.column_count))
            table->foreign_keys[kept++] = key;
    }
    table->foreign_key_count = kept;
}

static void finish(sb_builder *builder) {
    sb_schema *schema = builder->schema;
    schema->tables = SB_ARENA_NEW(&schema->arena, sb_table, builder->tables.count);
    for (size_t i = 0; i < builder->tables.capacity; i++) {
        sb_table *table = builder->tables.slots[i].value;
        if (table) {
            finish_table(schema, table);
            schema->tables[schema->table_count++] = *table;
        }
    }
    qsort(schema->tables, schema->table_count, sizeof(sb_table), sb_table_order);
    for (size_t i = 0; i < schema->table_count; i++)
        drop_dangling_keys(schema, &schema->tables[i]);
}

sb_schema *sb_schema_build(const sb_driver *driver, sb_session *session, const sb_job *job,
                           sb_error *error) {
    static atomic_uint_least64_t serials;
    sb_builder builder = {.schema = SB_NEW(sb_schema), .session = session, .job = job};
    builder.schema->references = 1;
    builder.schema->serial = atomic_fetch_add(&serials, 1) + 1;
    if (driver->read_schema(&builder, error)) {
        finish(&builder);
    } else {
        sb_schema_unref(builder.schema);
        builder.schema = nullptr;
    }
    sb_map_fini(&builder.tables);
    sb_map_fini(&builder.texts);
    sb_arena_fini(&builder.scratch);
    return builder.schema;
}
