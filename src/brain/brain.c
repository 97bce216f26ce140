/* Builds and releases a brain. */
#include "index.h"

#include <stdlib.h>

static const char *copy(sb_arena *arena, const char *text) {
    return text ? sb_arena_dup(arena, sb_str_from(text)) : nullptr;
}

/* Logins that share a database share its notes, so one on a hidden column must stay hidden. */
static void place_notes(sb_brain_index *index, sb_notes notes) {
    sb_arena *arena = &index->arena;
    sb_brain *brain = &index->brain;
    sb_placed_note *placed = SB_ARENA_NEW(arena, sb_placed_note, notes.count);
    for (size_t i = 0; i < notes.count; i++) {
        const sb_note *given = &notes.items[i];
        const sb_table *table = sb_schema_table(brain->schema, given->schema, given->table);
        const sb_column *column =
            table && given->column ? sb_table_column(table, given->column) : nullptr;
        if (!table || (given->column && !column))
            continue;
        sb_note *note = SB_ARENA_NEW(arena, sb_note, 1);
        *note = (sb_note){.id = given->id,
                          .schema = table->schema,
                          .table = table->name,
                          .column = column ? column->name : nullptr,
                          .text = copy(arena, given->text),
                          .created_by = copy(arena, given->created_by),
                          .created_at_ms = given->created_at_ms};
        placed[brain->note_count++] = (sb_placed_note){note, table};
        sb_node *node = &index->nodes[sb_table_number(brain, table)];
        *SB_ARENA_PUSH(arena, node->notes, node->note_count) = note;
    }
    brain->notes = placed;
}

const sb_brain *sb_brain_new(const sb_brain_input *input, sb_error *error) {
    sb_stemmer *stemmer = sb_stemmer_new(error);
    if (!stemmer)
        return nullptr;
    sb_brain_index *index = SB_NEW(sb_brain_index);
    const char **rules = SB_ARENA_NEW(&index->arena, const char *, input->rule_count);
    for (size_t i = 0; i < input->rule_count; i++)
        rules[i] = copy(&index->arena, input->rules[i]);
    index->brain = (sb_brain){.schema = sb_schema_ref(input->schema),
                              .dialect = input->dialect,
                              .rules = rules,
                              .rule_count = input->rule_count,
                              .index = index};
    atomic_init(&index->references, 1);
    index->stemmer = stemmer;
    index->node_count = input->schema->table_count;
    index->nodes = SB_ARENA_NEW(&index->arena, sb_node, index->node_count);
    place_notes(index, input->notes);
    sb_index_names(index);
    sb_index_terms(index);
    sb_index_links(index);
    return &index->brain;
}

const sb_brain *sb_brain_ref(const sb_brain *brain) {
    atomic_fetch_add(&((sb_brain_index *)brain->index)->references, 1);
    return brain;
}

void sb_brain_unref(const sb_brain *brain) {
    sb_brain_index *index = brain ? (sb_brain_index *)brain->index : nullptr;
    if (!index || atomic_fetch_sub(&index->references, 1) > 1)
        return;
    sb_schema_unref(brain->schema);
    sb_stemmer_free(index->stemmer);
    sb_map_fini(&index->term_by_stem);
    sb_arena_fini(&index->arena);
    free(index);
}
