/* The tables that a statement reads, and what it calls them. */
#include "aliases.h"

/* Finding a table whose name is typed in another case takes a pass over the schema. */
constexpr int MAX_ALIASES = 256;
constexpr int MAX_NESTING = 64;

static const char after_tables[] = "where group order having limit window union intersect except "
                                   "set select returning values offset fetch for";
static const char not_aliases[] = "join inner left right full cross natural straight_join on using "
                                  "use force ignore indexed not partition tablesample from";

static const sb_table *find_table(const sb_schema *schema, const char *in_schema,
                                  const char *name) {
    const sb_table *found = sb_schema_table(schema, in_schema, name);
    sb_str wanted = sb_str_from(in_schema ? in_schema : schema->default_schema);
    for (size_t i = 0; i < schema->table_count && !found; i++) {
        const sb_table *table = &schema->tables[i];
        if (sb_str_is_nocase(sb_str_from(name), table->name) &&
            (!table->schema || sb_str_is_nocase(wanted, table->schema)))
            found = table;
    }
    return found;
}

static void read_reference(const sb_tokens *statement, size_t at, sb_aliases *aliases,
                           sb_arena *arena) {
    const char *in_schema = nullptr;
    for (; sb_token_is_symbol(sb_tokens_at(statement, at + 1), '.') &&
           sb_token_is_name(sb_tokens_at(statement, at + 2));
         at += 2)
        in_schema = sb_token_dup_name(statement->items[at], arena);
    const char *name = sb_token_dup_name(statement->items[at], arena);
    sb_token alias =
        sb_tokens_at(statement, at + 1 + sb_token_is(sb_tokens_at(statement, at + 1), "as"));
    bool aliased = sb_token_is_name(alias) && !sb_token_among(alias, after_tables) &&
                   !sb_token_among(alias, not_aliases);
    *SB_ARENA_PUSH(arena, aliases->items, aliases->count) =
        (sb_alias){aliased ? sb_token_dup_name(alias, arena) : name,
                   find_table(aliases->schema, in_schema, name)};
}

sb_aliases sb_aliases_read(const sb_tokens *statement, const sb_schema *schema, sb_arena *arena) {
    sb_aliases aliases = {.schema = schema};
    bool listing[MAX_NESTING] = {}; /* at each depth, whether a comma leads to another table */
    bool expected = false;
    size_t depth = 0;
    for (size_t at = 0; schema && at < statement->count && aliases.count < MAX_ALIASES; at++) {
        sb_token token = statement->items[at];
        bool *in_list = &listing[depth % MAX_NESTING];
        if (sb_token_is_symbol(token, '(')) {
            listing[++depth % MAX_NESTING] = expected;
        } else if (sb_token_among(token, "from join straight_join update")) {
            expected = *in_list = true;
        } else if (sb_token_among(token, after_tables)) {
            expected = *in_list = false;
        } else if (!sb_token_among(token, "only lateral")) {
            if (expected && sb_token_is_name(token))
                read_reference(statement, at, &aliases, arena);
            depth -= depth && sb_token_is_symbol(token, ')');
            expected = *in_list && sb_token_is_symbol(token, ',');
        }
    }
    return aliases;
}

const sb_table *sb_aliases_table(const sb_aliases *aliases, sb_str alias) {
    const sb_alias *found = nullptr;
    for (size_t i = 0; i < aliases->count; i++) {
        if (!sb_str_is_nocase(alias, aliases->items[i].alias))
            continue;
        if (found && found->table != aliases->items[i].table)
            return nullptr;
        found = &aliases->items[i];
    }
    return found ? found->table : nullptr;
}

static bool is_listed(const sb_aliases *aliases, const char *alias) {
    for (size_t i = 0; i < aliases->count; i++)
        if (sb_str_is_nocase(sb_str_from(alias), aliases->items[i].alias))
            return true;
    return false;
}

void sb_aliases_resolve(const sb_aliases *aliases, sb_plan_node *node) {
    for (size_t i = 0; i < node->child_count; i++)
        sb_aliases_resolve(aliases, &node->children[i]);
    if (node->table || !node->alias || !aliases->schema)
        return;
    /* A table that is read through a view is not in the statement. */
    const sb_table *table = is_listed(aliases, node->alias)
                                ? sb_aliases_table(aliases, sb_str_from(node->alias))
                                : sb_schema_table(aliases->schema, nullptr, node->alias);
    if (table) {
        node->schema = table->schema;
        node->table = table->name;
    }
}

const sb_column *sb_column_named(const sb_table *table, sb_token token) {
    const sb_column *found = nullptr;
    sb_buf name = {};
    if (sb_token_is_name(token))
        sb_token_name(token, &name);
    for (size_t c = 0; c < table->column_count && name.len; c++) {
        const sb_column *column = &table->columns[c];
        if (found ? sb_str_is(sb_buf_str(&name), column->name)
                  : sb_str_is_nocase(sb_buf_str(&name), column->name))
            found = column;
    }
    sb_buf_fini(&name);
    return found;
}
