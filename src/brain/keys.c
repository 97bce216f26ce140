/* What a table's declarations and names say of its keys. */
#include "keys.h"

#include "english.h"

static const char markers[] = " id key code cd no num nbr number uuid guid fk sk pk ref name ";

size_t sb_primary_key_size(const sb_table *table) {
    size_t size = 0;
    for (size_t c = 0; c < table->column_count; c++)
        size += table->columns[c].primary_key;
    return size;
}

bool sb_columns_are_unique(const sb_table *table, const char *const *names, size_t count) {
    for (size_t i = 0; i < table->index_count; i++) {
        const sb_index *index = &table->indexes[i];
        size_t within = 0;
        while (within < index->column_count && sb_names_hold(names, count, index->columns[within]))
            within++;
        if (index->unique && !index->predicate && within == index->column_count)
            return true;
    }
    size_t within = 0;
    for (size_t c = 0; c < table->column_count; c++)
        within +=
            table->columns[c].primary_key && sb_names_hold(names, count, table->columns[c].name);
    return within && within == sb_primary_key_size(table);
}

typedef enum { ANY_TYPE, NUMBER_TYPE, TEXT_TYPE, UUID_TYPE, UNFIT_TYPE } type_class;

static type_class class_of(const sb_column *column) {
    static const struct {
        const char *part;
        type_class class;
    } parts[] = {
        {"[", UNFIT_TYPE},        {"enum", UNFIT_TYPE},   {"interval", UNFIT_TYPE},
        {"point", UNFIT_TYPE},    {"int", NUMBER_TYPE},   {"char", TEXT_TYPE},
        {"text", TEXT_TYPE},      {"uuid", UUID_TYPE},    {"num", NUMBER_TYPE},
        {"decimal", NUMBER_TYPE}, {"time", UNFIT_TYPE},   {"date", UNFIT_TYPE},
        {"bool", UNFIT_TYPE},     {"json", UNFIT_TYPE},   {"real", UNFIT_TYPE},
        {"float", UNFIT_TYPE},    {"double", UNFIT_TYPE},
    };
    sb_str type = sb_str_from(column->type);
    if (sb_str_find(type, SB_STR(",")) && !sb_str_ends(type, ",0)")) /* as in decimal(10,2) */
        return UNFIT_TYPE;
    for (size_t i = 0; i < SB_COUNT(parts); i++)
        if (sb_str_find_nocase(type, sb_str_from(parts[i].part)))
            return parts[i].class;
    return ANY_TYPE;
}

bool sb_key_types_agree(const sb_column *a, const sb_column *b) {
    if (a->type == b->type) /* a schema keeps each text once */
        return true;
    type_class left = class_of(a), right = class_of(b);
    return left == right || left == ANY_TYPE || right == ANY_TYPE;
}

bool sb_type_can_be_key(const sb_column *column) {
    return class_of(column) != UNFIT_TYPE;
}

bool sb_link_complete(sb_table_link *link, sb_arena *arena) {
    const sb_table *target = link->target;
    size_t size = sb_primary_key_size(target), count = 0;
    if (size < 2 || sb_columns_are_unique(target, link->target_columns, 1) ||
        !sb_table_column(target, link->target_columns[0])->primary_key)
        return false;
    const char **columns = SB_ARENA_NEW(arena, const char *, size);
    const char **keys = SB_ARENA_NEW(arena, const char *, size);
    for (const sb_column *key = target->columns; count < size; key++) {
        if (!key->primary_key)
            continue;
        bool given = strcmp(key->name, link->target_columns[0]) == 0;
        const sb_column *column =
            sb_table_column(link->source, given ? link->columns[0] : key->name);
        if (!column || !sb_key_types_agree(column, key) ||
            sb_names_hold(columns, count, column->name))
            return false;
        columns[count] = column->name;
        keys[count++] = key->name;
    }
    link->columns = columns;
    link->target_columns = keys;
    link->column_count = size;
    return true;
}

sb_str sb_name_key(sb_words words, size_t from, size_t to, sb_arena *arena) {
    size_t length = 0;
    for (size_t at = from; at < to; at++)
        length += words.items[at].spelling.len;
    char *glued = sb_arena_alloc(arena, length + 1, 1);
    for (size_t at = from, used = 0; at < to; used += words.items[at++].spelling.len)
        memcpy(glued + used, words.items[at].spelling.ptr, words.items[at].spelling.len);
    return sb_word_without_number((sb_str){glued, length});
}

/* As in o_orderkey, o_custkey, o_comment. */
static bool all_share_prefix(const sb_node *node, const sb_table *table) {
    for (size_t c = 0; c < table->column_count; c++)
        if (node->columns[c].count < 2 || node->columns[c].items[0].spelling.len > 3 ||
            !sb_str_eq(node->columns[c].items[0].spelling, node->columns[0].items[0].spelling))
            return false;
    return table->column_count > 2;
}

/* As in customerid, custkey and uid. */
static void split_glued_marker(sb_column_name *name, sb_arena *arena) {
    static const char *const glued[] = {"id", "key", "code", "number", "num", "no"};
    sb_words *words = &name->subject;
    sb_str last = words->items[words->count - 1].spelling;
    for (size_t i = 0; i < SB_COUNT(glued); i++) {
        bool after_initial = i == 0 && last.len == 3;
        if ((last.len < strlen(glued[i]) + 3 && !after_initial) || !sb_str_ends(last, glued[i]))
            continue;
        sb_word *copy = SB_ARENA_NEW(arena, sb_word, words->count);
        words->items = memcpy(copy, words->items, words->count * sizeof *copy);
        name->marker = sb_str_from(glued[i]);
        copy[words->count - 1].spelling.len -= name->marker.len;
        return;
    }
}

sb_column_name sb_column_name_read(const sb_node *node, const sb_table *table, size_t column,
                                   sb_arena *arena) {
    sb_column_name name = {node->columns[column]};
    sb_words *words = &name.subject;
    if (all_share_prefix(node, table))
        *words = (sb_words){words->items + 1, words->count - 1};
    while (words->count > 1 && sb_is_digit(words->items[words->count - 1].spelling.ptr[0]))
        words->count--;
    if (words->count > 1 && sb_word_in(words->items[0].spelling, " id fk ")) {
        name.marker = words->items[0].spelling;
        *words = (sb_words){words->items + 1, words->count - 1};
    }
    if (words->count && sb_word_in(words->items[words->count - 1].spelling, markers))
        name.marker = words->items[--words->count].spelling;
    else if (words->count && !name.marker.len)
        split_glued_marker(&name, arena);
    while (words->count > 1 && sb_is_digit(words->items[words->count - 1].spelling.ptr[0]))
        words->count--;
    return name;
}
