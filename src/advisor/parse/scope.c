/* Resolves column names. */
#include "scope.h"

/* Stars over stars could otherwise make one look-up visit a subquery exponentially often. */
constexpr int MAX_STAR_DEPTH = 3;
constexpr int MAX_STAR_ITEMS = 8;

const char *sb_walk_text(sb_tree_walk *walk, sb_json node, const char *member) {
    return sb_json_dup(sb_json_path(node, member), &walk->scratch);
}

const char *sb_walk_last_name(sb_tree_walk *walk, sb_json names) {
    return sb_walk_text(walk, sb_json_at(names, sb_json_count(names) - 1), "String.sval");
}

bool sb_is_star(sb_json column_ref) {
    sb_json fields = sb_json_get(column_ref, "fields");
    return sb_json_is_set(sb_json_get(sb_json_at(fields, sb_json_count(fields) - 1), "A_Star"));
}

/* MySQL keeps the case in which a name was typed, and its digests print some names as keywords. */
static bool same_name(const char *a, const char *b) {
    return a && b && sb_str_is_nocase(sb_str_from(a), b);
}

static bool find_in_item(const sb_from_item *item, const char *name, size_t depth,
                         sb_origin *origin) {
    if (item->table) {
        *origin = (sb_origin){item->reach, {sb_relation_column(item->table, name)}};
        return origin->key.column != nullptr;
    }
    const sb_scope *query = item->query;
    for (size_t i = 0; query && i < query->output_count; i++)
        if (same_name(query->outputs[i].name, name)) {
            *origin = query->outputs[i].origin;
            return true;
        }
    if (!query || !query->outputs_all || depth == MAX_STAR_DEPTH)
        return false;
    for (size_t i = 0; i < SB_MIN(query->item_count, MAX_STAR_ITEMS); i++)
        if (find_in_item(&query->items[i], name, depth + 1, origin))
            return true;
    return false;
}

sb_origin sb_item_column(const sb_from_item *item, const char *name) {
    sb_origin origin;
    return name && find_in_item(item, name, 0, &origin) ? origin : (sb_origin){};
}

static const char *qualifier(sb_tree_walk *walk, sb_json fields) {
    size_t count = sb_json_count(fields);
    return count > 1 ? sb_walk_text(walk, sb_json_at(fields, count - 2), "String.sval") : nullptr;
}

static sb_origin resolve(sb_tree_walk *walk, const sb_scope *scope, sb_json column_ref) {
    sb_json fields = sb_json_get(column_ref, "fields");
    const char *name = sb_walk_last_name(walk, fields);
    const char *item_name = qualifier(walk, fields);
    sb_origin origin;
    for (; scope && name; scope = scope->outer)
        for (size_t i = 0; i < scope->item_count; i++) {
            const sb_from_item *item = &scope->items[i];
            if (same_name(item->name, item_name))
                return sb_item_column(item, name);
            if (!item_name && find_in_item(item, name, 0, &origin))
                return origin;
        }
    return (sb_origin){};
}

sb_origin sb_scope_origin(sb_tree_walk *walk, const sb_scope *scope, sb_json expression) {
    sb_json_iter node = sb_json_iterate(expression);
    if (!sb_json_next(&node))
        return (sb_origin){};
    if (sb_json_is(node.key, "ColumnRef"))
        return resolve(walk, scope, node.value);
    bool cast = sb_json_is(node.key, "TypeCast");
    if (!cast && !sb_json_is(node.key, "FuncCall"))
        return (sb_origin){};
    sb_json arguments = sb_json_get(node.value, cast ? "arg" : "args");
    if (!cast && sb_json_count(arguments) != 1)
        return (sb_origin){};
    sb_origin origin = sb_scope_origin(walk, scope, cast ? arguments : sb_json_at(arguments, 0));
    sb_str name = sb_str_from(
        sb_walk_last_name(walk, sb_json_path(node.value, cast ? "typeName.names" : "funcname")));
    if (!origin.key.column ||
        (cast && origin.key.column->kind == SB_KIND_TEXT && sb_str_is(name, "text")))
        return origin;
    if (origin.key.function || !(origin.key.function = sb_key_function(name, origin.key.column)))
        return (sb_origin){};
    return origin;
}

void sb_origin_read(sb_tree_walk *walk, sb_origin origin) {
    if (!origin.key.column)
        return;
    sb_reach *reach = &walk->shape->reaches[origin.reach];
    sb_index_key key = {origin.key.column};
    walk->mentioned |= UINT64_C(1) << origin.reach;
    reach->reads_more |= !sb_design_has(&reach->read, key) && !sb_design_add(&reach->read, key);
}

void sb_scope_read(sb_tree_walk *walk, const sb_scope *scope, sb_json column_ref) {
    if (!sb_is_star(column_ref)) {
        sb_origin_read(walk, resolve(walk, scope, column_ref));
        return;
    }
    const char *item_name = qualifier(walk, sb_json_get(column_ref, "fields"));
    for (size_t i = 0; i < scope->item_count; i++) {
        const sb_from_item *item = &scope->items[i];
        if (!item->table || (item_name && !same_name(item->name, item_name)))
            continue;
        walk->shape->reaches[item->reach].reads_more = true;
        if (!scope->outer && !walk->view_depth)
            walk->shape->flaws[SB_FLAW_SELECT_STAR] = item->table->label;
    }
}
