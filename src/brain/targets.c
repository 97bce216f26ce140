/* The tables that a column might refer to, filed under each name that they might be called by. */
#include "targets.h"

#include "english.h"
#include "thesaurus.h"

/* On each side of the source. It keeps the work linear when a thousand schemas are alike. */
constexpr int NEAREST = 6;
constexpr int MAX_END_WORDS = 4;

typedef struct {
    sb_target_entry *items; /* in the order of `by_name` */
    size_t count;
} shelf;

static void file(sb_targets *targets, sb_calling calling, sb_str key, sb_target_entry entry) {
    shelf *found = sb_map_get(&targets->filed[calling], key);
    if (!found) {
        found = SB_ARENA_NEW(&targets->arena, shelf, 1);
        sb_map_put(&targets->filed[calling], key, found);
    }
    if (!found->count || found->items[found->count - 1].table != entry.table)
        *SB_ARENA_PUSH(&targets->arena, found->items, found->count) = entry;
}

/* Without an ending that says what kind of table it is, as in customer_master. */
static sb_words telling_name(const sb_node *node) {
    sb_words name = node->name;
    if (name.count > 1 && sb_word_is_table_kind(name.items[name.count - 1].spelling))
        name.count--;
    return name;
}

/* Whether the name has all of these words, in their order. */
static bool is_part_of(sb_words words, sb_words name) {
    size_t found = 0;
    for (size_t at = 0; at < name.count && found < words.count; at++)
        found += sb_str_eq(words.items[found].stem, name.items[at].stem);
    return found && found == words.count;
}

static bool is_named_after(sb_words subject, sb_words table, sb_arena *arena) {
    if (!subject.count)
        return true;
    if (is_part_of(subject, table) &&
        sb_str_eq(subject.items[subject.count - 1].stem, table.items[table.count - 1].stem))
        return true;
    sb_str key = sb_name_key(subject, 0, subject.count, arena);
    for (size_t from = table.count; from-- > 0 && table.count - from <= MAX_END_WORDS;) {
        sb_str end = sb_name_key(table, from, table.count, arena);
        if (sb_str_eq(key, end))
            return true;
    }
    sb_str last = table.count ? table.items[table.count - 1].spelling : SB_STR("");
    const char *forms = sb_word_forms(last);
    bool initial = key.len == 1 && last.len && key.ptr[0] == last.ptr[0];
    return initial || sb_word_abbreviates(key, last) || (forms && sb_word_in(key, forms));
}

/* A declared key of one column. Without any, an `id`, a key named after the table, or else a first
 * column that is marked as a key. */
static sb_identity find_identity(sb_targets *targets, size_t number) {
    const sb_table *table = &targets->index->brain.schema->tables[number];
    const sb_node *node = &targets->index->nodes[number];
    size_t primary = sb_primary_key_size(table);
    sb_identity first = {};
    bool named_earlier = false;
    for (size_t c = 0; c < table->column_count && table->kind == SB_TABLE; c++) {
        const sb_column *column = &table->columns[c];
        if (primary && !column->primary_key)
            continue;
        sb_identity found = {column, sb_column_name_read(node, table, c, &targets->arena),
                             .declared = primary == 1};
        bool marked = found.name.marker.len;
        found.eponymous = (marked || found.declared) &&
                          is_named_after(found.name.subject, telling_name(node), &targets->arena);
        /* In customer_addresses, an address_id after customer_id is the second of two links. */
        bool links = found.name.subject.count && named_earlier;
        if (found.declared ||
            (found.eponymous && !links && (c == 0 || sb_str_is(found.name.marker, "id"))))
            return found;
        named_earlier |= marked && is_part_of(found.name.subject, node->name);
        if (c == 0 && marked && !primary)
            first = found;
    }
    return first;
}

static void file_short_names(sb_targets *targets, sb_words name, size_t table) {
    sb_target_entry entry = {table, name.count - 1};
    sb_str last = name.items[name.count - 1].spelling;
    for (size_t length = 3; length <= 5 && length + 2 <= last.len; length++)
        file(targets, SB_BY_SHORT_NAME, sb_word_without_number((sb_str){last.ptr, length}), entry);
    sb_str forms = sb_str_trim(sb_str_from(sb_word_forms(last)));
    for (sb_str form; forms.len && sb_str_split(&forms, ' ', &form);)
        file(targets, SB_BY_SHORT_NAME, sb_word_without_number(form), entry);
}

static void file_table(sb_targets *targets, size_t table) {
    const sb_identity *identity = &targets->identities[table];
    sb_words name = telling_name(&targets->index->nodes[table]);
    if (!identity->column || !name.count)
        return;
    for (size_t from = 0; from < name.count; from++)
        if (from == 0 || name.count - from <= MAX_END_WORDS)
            file(targets, from ? SB_BY_NAME_END : SB_BY_NAME,
                 sb_name_key(name, from, name.count, &targets->arena),
                 (sb_target_entry){table, from});
    sb_words subject = identity->name.subject;
    if (subject.count)
        file(targets, SB_BY_KEY, sb_name_key(subject, 0, subject.count, &targets->arena),
             (sb_target_entry){table, name.count - SB_MIN(subject.count, name.count)});
    file_short_names(targets, name, table);
}

static void file_composite_key(sb_targets *targets, size_t number) {
    const sb_table *table = &targets->index->brain.schema->tables[number];
    if (sb_primary_key_size(table) < 2)
        return;
    size_t last = table->column_count - 1;
    while (!table->columns[last].primary_key)
        last--;
    file(targets, SB_BY_KEY_END, sb_str_from(table->columns[last].name), (sb_target_entry){number});
}

void sb_targets_init(sb_targets *targets, const sb_brain_index *index) {
    *targets = (sb_targets){.index = index};
    targets->identities = SB_ARENA_NEW(&targets->arena, sb_identity, index->node_count);
    for (size_t place = 0; place < index->node_count; place++) {
        size_t table = index->by_name[place];
        targets->identities[table] = find_identity(targets, table);
        file_table(targets, table);
        file_composite_key(targets, table);
    }
}

void sb_targets_fini(sb_targets *targets) {
    for (size_t calling = 0; calling < SB_CALLING_COUNT; calling++)
        sb_map_fini(&targets->filed[calling]);
    sb_arena_fini(&targets->arena);
}

sb_target_entries sb_targets_find(const sb_targets *targets, sb_calling calling, sb_str key,
                                  size_t source) {
    const shelf *found = sb_map_get(&targets->filed[calling], key);
    if (!found)
        return (sb_target_entries){};
    const sb_node *nodes = targets->index->nodes;
    size_t low = 0, high = found->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (nodes[found->items[middle].table].place < nodes[source].place)
            low = middle + 1;
        else
            high = middle;
    }
    size_t start = low - SB_MIN(low, NEAREST);
    return (sb_target_entries){found->items + start, SB_MIN(found->count, low + NEAREST) - start};
}
