/* The key graph: declared foreign keys, then the inferred ones. */
#include "infer.h"
#include "sqlbridge/db/names.h"
#include "sqlbridge/sql/quote.h"

#include <stdlib.h>

static bool has_columns(const sb_table *table, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!names[i] || !sb_table_column(table, names[i]))
            return false;
    return true;
}

static void add_declared(sb_brain_index *index, const sb_table *table, sb_links *links) {
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const sb_foreign_key *key = &table->foreign_keys[i];
        const sb_table *target =
            sb_schema_table(index->brain.schema, key->target_schema, key->target_table);
        if (!target || !has_columns(table, key->columns, key->column_count) ||
            !has_columns(target, key->target_columns, key->column_count))
            continue;
        *SB_ARENA_PUSH(&index->arena, links->items, links->count) =
            (sb_table_link){table,
                            target,
                            key->columns,
                            key->target_columns,
                            key->column_count,
                            100,
                            .declared = true,
                            .reason = "declared foreign key"};
    }
}

static int compare_links(const void *left, const void *right) {
    const sb_table_link *a = left, *b = right;
    if (a->confidence != b->confidence)
        return b->confidence - a->confidence;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    int order = strcmp(a->columns[0], b->columns[0]);
    return order ? order : (a->target > b->target) - (a->target < b->target);
}

static void add_edge(sb_brain_index *index, const sb_table *from, const sb_table *to,
                     const sb_table_link *link) {
    sb_node *node = &index->nodes[sb_table_number(&index->brain, from)];
    *SB_ARENA_PUSH(&index->arena, node->edges, node->edge_count) =
        (sb_edge){sb_table_number(&index->brain, to), link};
}

void sb_index_links(sb_brain_index *index) {
    sb_links links = {};
    for (size_t i = 0; i < index->node_count; i++)
        add_declared(index, &index->brain.schema->tables[i], &links);
    sb_links_infer(index, &links);
    if (links.count)
        qsort(links.items, links.count, sizeof *links.items, compare_links);
    size_t trusted = 0;
    while (trusted < links.count && links.items[trusted].confidence >= SB_LINK_TRUSTED)
        trusted++;
    for (size_t i = 0; i < trusted; i++)
        add_edge(index, links.items[i].source, links.items[i].target, &links.items[i]);
    for (size_t i = 0; i < trusted; i++)
        if (links.items[i].source != links.items[i].target)
            add_edge(index, links.items[i].target, links.items[i].source, &links.items[i]);
    index->brain.links = links.items;
    index->brain.link_count = links.count;
}

bool sb_link_is_one_to_one(const sb_table_link *link) {
    return sb_columns_are_unique(link->source, link->columns, link->column_count);
}

void sb_link_write_condition(const sb_table_link *link, sb_dialect dialect, sb_buf *out) {
    for (size_t i = 0; i < link->column_count; i++) {
        sb_buf_puts(out, i ? " AND " : "");
        sb_table_write_name(link->source, dialect, out);
        sb_buf_putc(out, '.');
        sb_sql_write_name(out, sb_str_from(link->columns[i]), dialect);
        sb_buf_puts(out, " = ");
        if (link->source == link->target)
            sb_buf_puts(out, "parent");
        else
            sb_table_write_name(link->target, dialect, out);
        sb_buf_putc(out, '.');
        sb_sql_write_name(out, sb_str_from(link->target_columns[i]), dialect);
    }
}
