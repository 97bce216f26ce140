/* Fills a scope from a FROM list. */
#include "scope.h"

constexpr int MAX_VIEW_DEPTH = 4;
constexpr int MAX_VIEWS_OPENED = 16;

sb_relation *sb_walk_table(sb_tree_walk *walk, sb_json range) {
    sb_shape *shape = walk->shape;
    const char *schema = sb_walk_text(walk, range, "schemaname");
    const char *name = sb_walk_text(walk, range, "relname");
    const sb_catalog *catalog = &walk->tuning->catalog;
    if (schema || walk->view_depth)
        return sb_catalog_table(catalog, schema, name);
    const sb_relation *first = sb_map_get(&catalog->by_name, sb_str_from(name));
    if (first && first->namesake)
        *SB_ARENA_PUSH(&walk->tuning->arena, shape->namesakes, shape->namesake_count) = first;
    sb_relation *table = sb_catalog_table(catalog, walk->home, name);
    table = table ? table : sb_catalog_table(catalog, nullptr, name);
    if (table && strcmp(table->label, name) != 0)
        *SB_ARENA_PUSH(&walk->tuning->arena, shape->strays, shape->stray_count) = (sb_stray_name){
            (size_t)sb_json_int_or(sb_json_get(range, "location"), 0), table->schema};
    return table;
}

static const sb_from_item *find_cte(const sb_scope *scope, const char *name) {
    for (; scope; scope = scope->outer)
        for (size_t i = 0; i < scope->cte_count; i++)
            if (sb_str_is(sb_str_from(name), scope->ctes[i].name))
                return &scope->ctes[i];
    return nullptr;
}

static const sb_scope *open_view(sb_tree_walk *walk, const sb_relation *view) {
    if (walk->view_depth == MAX_VIEW_DEPTH || ++walk->views_opened > MAX_VIEWS_OPENED)
        return nullptr;
    walk->view_depth++;
    const sb_scope *query = sb_walk_sql(walk, view->definition);
    walk->view_depth--;
    return query;
}

static sb_from_item *add_item(sb_tree_walk *walk, sb_scope *scope, sb_from_item item) {
    sb_from_item *added = SB_ARENA_PUSH(&walk->scratch, scope->items, scope->item_count);
    *added = item;
    return added;
}

sb_from_item *sb_walk_range(sb_tree_walk *walk, sb_scope *scope, sb_json range) {
    sb_shape *shape = walk->shape;
    const char *name = sb_walk_text(walk, range, "relname");
    const char *alias = sb_walk_text(walk, range, "alias.aliasname");
    bool qualified = sb_json_is_set(sb_json_get(range, "schemaname"));
    const sb_from_item *cte = qualified ? nullptr : find_cte(scope, name);
    sb_relation *table = cte ? nullptr : sb_walk_table(walk, range);
    sb_from_item item = {.name = alias ? alias : name, .query = cte ? cte->query : nullptr};
    if (table && table->definition) {
        item.query = open_view(walk, table);
    } else if (table && shape->reach_count < SB_MAX_REACHES) {
        item.table = table;
        item.reach = shape->reach_count;
        item.linked = UINT64_C(1) << item.reach;
        *SB_ARENA_PUSH(&walk->tuning->arena, shape->reaches, shape->reach_count) =
            (sb_reach){table, .order = {table}, .group = {table}, .read = {table},
                       .foremost = !scope->outer && !scope->item_count && !walk->view_depth};
    }
    return add_item(walk, scope, item);
}

static sb_origin column_among(const sb_scope *scope, size_t from, size_t to, const char *name) {
    sb_origin origin = {};
    for (size_t i = from; i < to && !origin.key.column; i++)
        origin = sb_item_column(&scope->items[i], name);
    return origin;
}

static void walk_item(sb_tree_walk *walk, sb_scope *scope, sb_json item);

static void walk_join(sb_tree_walk *walk, sb_scope *scope, sb_json join) {
    size_t left = scope->item_count;
    walk_item(walk, scope, sb_json_get(join, "larg"));
    size_t right = scope->item_count;
    walk_item(walk, scope, sb_json_get(join, "rarg"));
    sb_walk_conditions(walk, scope, sb_json_get(join, "quals"));

    const char **names = nullptr;
    size_t count = 0;
    for (sb_json_iter name = sb_json_iterate(sb_json_get(join, "usingClause"));
         sb_json_next(&name);)
        *SB_ARENA_PUSH(&walk->scratch, names, count) =
            sb_walk_text(walk, name.value, "String.sval");
    const sb_relation *table = scope->items[right].table;
    if (table && sb_json_is_true(sb_json_get(join, "isNatural")))
        for (size_t i = 0; i < table->column_count; i++)
            *SB_ARENA_PUSH(&walk->scratch, names, count) = table->columns[i].name;
    for (size_t i = 0; i < count; i++)
        sb_walk_join(walk, scope, column_among(scope, left, right, names[i]),
                     column_among(scope, right, scope->item_count, names[i]));
}

/* It always adds at least one item. */
static void walk_item(sb_tree_walk *walk, sb_scope *scope, sb_json item) {
    sb_json_iter node = sb_json_iterate(item);
    sb_json_next(&node);
    if (sb_json_is(node.key, "RangeVar")) {
        sb_walk_range(walk, scope, node.value);
    } else if (sb_json_is(node.key, "JoinExpr")) {
        walk_join(walk, scope, node.value);
    } else {
        sb_from_item other = {sb_walk_text(walk, node.value, "alias.aliasname")};
        if (sb_json_is(node.key, "RangeSubselect"))
            other.query = sb_walk_statement(walk, scope, sb_json_get(node.value, "subquery"));
        else
            sb_walk_expression(walk, scope, node.value);
        add_item(walk, scope, other);
    }
}

void sb_walk_from(sb_tree_walk *walk, sb_scope *scope, sb_json list) {
    for (sb_json_iter item = sb_json_iterate(list); sb_json_next(&item);)
        walk_item(walk, scope, item.value);
}
