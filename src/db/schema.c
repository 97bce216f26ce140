/* Sharing a schema snapshot and looking things up in it. */
#include "builder.h"

#include <stdlib.h>

const sb_schema *sb_schema_ref(const sb_schema *schema) {
    atomic_fetch_add(&((sb_schema *)schema)->references, 1);
    return schema;
}

void sb_schema_unref(const sb_schema *schema) {
    sb_schema *owned = (sb_schema *)schema;
    if (!owned || atomic_fetch_sub(&owned->references, 1) > 1)
        return;
    sb_arena_fini(&owned->arena);
    free(owned);
}

int sb_table_order(const void *left, const void *right) {
    const sb_table *a = left, *b = right;
    int order = a->schema && b->schema ? strcmp(a->schema, b->schema) : 0;
    return order ? order : strcmp(a->name, b->name);
}

const sb_table *sb_schema_table(const sb_schema *schema, const char *in_schema, const char *name) {
    if (schema->table_count == 0)
        return nullptr;
    sb_table wanted = {.schema = in_schema ? in_schema : schema->default_schema, .name = name};
    return bsearch(&wanted, schema->tables, schema->table_count, sizeof wanted, sb_table_order);
}

const sb_column *sb_table_column(const sb_table *table, const char *name) {
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
    return nullptr;
}
