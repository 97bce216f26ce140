/* Tables' names as words, and the families that they form. Tables that share a schema and a prefix,
 * as billing_invoice and billing_payment do, usually belong together. */
#include "english.h"
#include "index.h"

#include <stdlib.h>

typedef struct {
    size_t table;
    const char *schema;
    sb_words name;
} sort_key;

static int compare_keys(const void *left, const void *right) {
    const sort_key *a = left, *b = right;
    int order = strcmp(a->schema, b->schema);
    for (size_t i = 0; !order && i < SB_MIN(a->name.count, b->name.count); i++)
        order = strcmp(a->name.items[i].stem.ptr, b->name.items[i].stem.ptr);
    if (!order)
        order = (a->name.count > b->name.count) - (a->name.count < b->name.count);
    return order ? order : (a->table > b->table) - (a->table < b->table);
}

static void sort_by_name(sb_brain_index *index) {
    sort_key *keys = sb_alloc(index->node_count, sizeof *keys);
    for (size_t i = 0; i < index->node_count; i++)
        keys[i] = (sort_key){i, sb_str_from(index->brain.schema->tables[i].schema).ptr,
                             index->nodes[i].name};
    qsort(keys, index->node_count, sizeof *keys, compare_keys);
    index->by_name = SB_ARENA_NEW(&index->arena, size_t, index->node_count);
    for (size_t place = 0; place < index->node_count; place++) {
        index->by_name[place] = keys[place].table;
        index->nodes[keys[place].table].place = place;
    }
    free(keys);
}

int sb_shared_prefix(const sb_brain_index *index, size_t a, size_t b) {
    const sb_table *tables = index->brain.schema->tables;
    if (tables[a].schema != tables[b].schema &&
        !sb_str_eq(sb_str_from(tables[a].schema), sb_str_from(tables[b].schema)))
        return -1;
    sb_words left = index->nodes[a].name, right = index->nodes[b].name;
    size_t shared = 0;
    while (shared < SB_MIN(left.count, right.count) &&
           sb_str_eq(left.items[shared].stem, right.items[shared].stem))
        shared++;
    return (int)shared;
}

size_t sb_common_family(const sb_brain_index *index, size_t a, size_t b) {
    int shared = sb_shared_prefix(index, a, b);
    return shared < 0 ? index->node_count : index->nodes[a].family[shared];
}

/* From the table before in `by_name`, where a name comes just ahead of those that extend it. */
static size_t owner_words(const sb_node *before, size_t shared) {
    if (before->name.count == shared)
        return shared;
    return before->owner_words <= shared ? before->owner_words : 0;
}

/* A family is a run of `by_name`. Its size is counted up along the run, then copied back. */
static void count_families(sb_brain_index *index) {
    int *shared = sb_alloc(index->node_count, sizeof *shared); /* with the table before */
    for (size_t place = 0; place < index->node_count; place++) {
        size_t table = index->by_name[place];
        size_t before = place ? index->by_name[place - 1] : 0;
        sb_node *node = &index->nodes[table];
        shared[place] = place ? sb_shared_prefix(index, before, table) : -1;
        if (shared[place] > 0)
            node->owner_words = owner_words(&index->nodes[before], (size_t)shared[place]);
        node->family = SB_ARENA_NEW(&index->arena, size_t, node->name.count + 1);
        for (int n = 0; n <= (int)node->name.count; n++)
            node->family[n] = 1 + (n <= shared[place] ? index->nodes[before].family[n] : 0);
    }
    for (size_t place = index->node_count; place-- > 1;)
        for (int n = 0; n <= shared[place]; n++)
            index->nodes[index->by_name[place - 1]].family[n] =
                index->nodes[index->by_name[place]].family[n];
    free(shared);
}

typedef struct {
    sb_words words;
    unsigned topics;
} read_name;

/* Most columns' names and types recur. */
static const read_name *read_once(sb_brain_index *index, sb_map *known, const char *text) {
    sb_str name = sb_str_from(text);
    read_name *read = sb_map_get(known, name);
    if (!read) {
        read = SB_ARENA_NEW(&index->arena, read_name, 1);
        *read =
            (read_name){sb_words_read(index->stemmer, name, &index->arena), sb_column_topics(name)};
        sb_map_put(known, name, read);
    }
    return read;
}

void sb_index_names(sb_brain_index *index) {
    sb_arena *arena = &index->arena;
    sb_map known = {};
    for (size_t i = 0; i < index->node_count; i++) {
        const sb_table *table = &index->brain.schema->tables[i];
        sb_node *node = &index->nodes[i];
        node->name = sb_words_read(index->stemmer, sb_str_from(table->name), arena);
        node->columns = SB_ARENA_NEW(arena, sb_words, table->column_count);
        for (size_t c = 0; c < table->column_count; c++) {
            const read_name *name = read_once(index, &known, table->columns[c].name);
            node->columns[c] = name->words;
            node->topics |=
                name->topics |
                (read_once(index, &known, table->columns[c].type)->topics & SB_TOPIC_TIME);
        }
    }
    sb_map_fini(&known);
    sort_by_name(index);
    count_families(index);
}
