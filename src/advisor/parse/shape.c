/* Walks whole statements, clause by clause. */
#include "scope.h"
#include "sqlbridge/sql/filter.h"
#include "tree.h"

#include <stdlib.h>

/* An output that is listed many times would otherwise multiply them at each level. */
constexpr int MAX_CONDITIONS_OF_A_TWIN = 32;

static sb_scope *open_scope(sb_tree_walk *walk, const sb_scope *outer, sb_json statement) {
    sb_scope *scope = SB_ARENA_NEW(&walk->scratch, sb_scope, 1);
    scope->outer = outer;
    sb_json_iter cte = sb_json_iterate(sb_json_path(statement, "withClause.ctes"));
    bool recursive = sb_json_is_true(sb_json_path(statement, "withClause.recursive"));
    while (sb_json_next(&cte)) {
        const char *name = sb_walk_text(walk, cte.value, "CommonTableExpr.ctename");
        sb_from_item *item = SB_ARENA_PUSH(&walk->scratch, scope->ctes, scope->cte_count);
        item->name = recursive ? name : "";
        sb_json query = sb_json_path(cte.value, "CommonTableExpr.ctequery");
        const sb_scope *opened = sb_walk_statement(walk, scope, query);
        /* No condition from outside reaches into a recursion. */
        item->query =
            recursive && sb_json_is_set(sb_json_path(query, "SelectStmt.larg")) ? nullptr : opened;
        item->name = name;
    }
    return scope;
}

/* min(x) and max(x) are the first row in the order of x. */
static void note_extreme(sb_tree_walk *walk, const sb_scope *scope, sb_json value) {
    sb_str name = sb_str_from(sb_walk_last_name(walk, sb_json_path(value, "FuncCall.funcname")));
    if (!sb_str_is(name, "min") && !sb_str_is(name, "max"))
        return;
    sb_origin origin =
        sb_scope_origin(walk, scope, sb_json_at(sb_json_path(value, "FuncCall.args"), 0));
    if (origin.key.column) {
        sb_reach *reach = &walk->shape->reaches[origin.reach];
        reach->limited |= !reach->order.key_count && sb_design_add(&reach->order, origin.key);
    }
}

static void walk_targets(sb_tree_walk *walk, sb_scope *scope, sb_json targets, bool grouped) {
    for (sb_json_iter target = sb_json_iterate(targets); sb_json_next(&target);) {
        sb_json value = sb_json_path(target.value, "ResTarget.val");
        sb_json column = sb_json_get(value, "ColumnRef");
        const char *name = sb_walk_text(walk, target.value, "ResTarget.name");
        size_t first_inner = walk->shape->reach_count;
        bool correlated = sb_walk_expression(walk, scope, value) != 0;
        if (correlated && walk->shape->reach_count > first_inner && !walk->view_depth &&
            sb_json_is(sb_json_path(value, "SubLink.subLinkType"), "EXPR_SUBLINK"))
            walk->shape->flaws[SB_FLAW_SUBQUERY_IN_SELECT] =
                walk->shape->reaches[first_inner].table->label;
        if (!grouped)
            note_extreme(walk, scope, value);
        scope->outputs_all |= sb_is_star(column);
        *SB_ARENA_PUSH(&walk->scratch, scope->outputs, scope->output_count) =
            (sb_output){name ? name : sb_walk_last_name(walk, sb_json_get(column, "fields")),
                        sb_scope_origin(walk, scope, value)};
    }
}

/* An item of ORDER BY or GROUP BY may be an output's number or name. */
static sb_origin sort_origin(sb_tree_walk *walk, sb_scope *scope, sb_json node) {
    int64_t number = sb_json_int_or(sb_json_path(node, "A_Const.ival.ival"), 0);
    if (number > 0 && (size_t)number <= scope->output_count && !scope->outputs_all)
        return scope->outputs[number - 1].origin;
    sb_json fields = sb_json_path(node, "ColumnRef.fields");
    const char *name = sb_json_count(fields) == 1 ? sb_walk_last_name(walk, fields) : nullptr;
    for (size_t i = 0; name && i < scope->output_count; i++)
        if (sb_str_is(sb_str_from(scope->outputs[i].name), name))
            return scope->outputs[i].origin;
    sb_walk_expression(walk, scope, node);
    return sb_scope_origin(walk, scope, node);
}

/* An index gives the order for as long as the keys are columns of one table. */
static void walk_order(sb_tree_walk *walk, sb_scope *scope, sb_json keys, bool limited) {
    sb_design order = {};
    size_t reach = 0;
    bool following = true;
    for (sb_json_iter item = sb_json_iterate(keys); sb_json_next(&item);) {
        sb_json key = sb_json_get(item.value, "SortBy");
        sb_origin origin = sort_origin(walk, scope, sb_json_get(key, "node"));
        origin.key.descending = sb_json_is(sb_json_get(key, "sortby_dir"), "SORTBY_DESC");
        origin.key.nulls_moved =
            sb_json_is(sb_json_get(key, "sortby_nulls"),
                       origin.key.descending ? "SORTBY_NULLS_LAST" : "SORTBY_NULLS_FIRST");
        reach = order.key_count ? reach : origin.reach;
        following = following && origin.reach == reach && sb_design_add(&order, origin.key);
    }
    if (!order.key_count)
        return;
    order.table = walk->shape->reaches[reach].table;
    walk->shape->reaches[reach].order = order;
    walk->shape->reaches[reach].limited = limited;
}

static void walk_groups(sb_tree_walk *walk, sb_scope *scope, sb_json keys) {
    for (sb_json_iter key = sb_json_iterate(keys); sb_json_next(&key);) {
        sb_origin origin = sort_origin(walk, scope, key.value);
        if (origin.key.column)
            sb_design_add(&walk->shape->reaches[origin.reach].group, origin.key);
    }
}

/* Only between tables: what a subquery or a function gives may well be one row. */
static void note_missing_join(sb_tree_walk *walk, const sb_scope *scope) {
    for (size_t i = 0; i < scope->item_count; i++)
        if (!scope->items[i].table)
            return;
    for (size_t i = 1; i < scope->item_count; i++) {
        const sb_from_item *first = &scope->items[0], *other = &scope->items[i];
        if (!(first->linked & other->linked) && first->table->rows > 1 && other->table->rows > 1)
            walk->shape->flaws[SB_FLAW_JOIN_WITHOUT_PREDICATE] = sb_arena_format(
                &walk->tuning->arena, "%s and %s", first->table->label, other->table->label);
    }
}

static bool outputs_primary_key(const sb_scope *scope, const sb_from_item *item) {
    for (size_t i = 0; item->table && i < item->table->index_count; i++) {
        const sb_live_index *index = &item->table->indexes[i];
        for (size_t j = 0; index->primary && index->key_count == 1 && j < scope->output_count; j++)
            if (sb_key_same(scope->outputs[j].origin.key, index->keys[0].key))
                return true;
    }
    return false;
}

/* With a table's key among the outputs, DISTINCT does nothing but undo a join. */
static void note_needless_distinct(sb_tree_walk *walk, const sb_scope *scope, sb_json distinct) {
    bool plain = sb_json_is_set(distinct) && sb_json_count(sb_json_at(distinct, 0)) == 0;
    for (size_t i = 0; plain && i < scope->item_count; i++) {
        const sb_from_item *item = &scope->items[i];
        if (item->table && (scope->outputs_all || outputs_primary_key(scope, item))) {
            walk->shape->flaws[SB_FLAW_DISTINCT_ABUSE] = item->table->label;
            return;
        }
    }
}

static void pair(sb_tree_walk *walk, sb_origin left, sb_origin right) {
    if (left.key.column && right.key.column && left.reach != right.reach)
        *SB_ARENA_PUSH(&walk->scratch, walk->twins, walk->twin_count) =
            (sb_twin){left, right, walk->shape->reaches[left.reach].condition_count};
}

/* Arms are paired by place, or by name where they are stars. */
static void pair_outputs(sb_tree_walk *walk, const sb_scope *left, const sb_scope *right) {
    for (size_t i = 0; i < SB_MIN(left->output_count, right->output_count); i++)
        pair(walk, left->outputs[i].origin, right->outputs[i].origin);
    const sb_relation *starred =
        left->outputs_all && left->item_count ? left->items[0].table : nullptr;
    for (size_t i = 0; starred && i < starred->column_count; i++)
        pair(walk, sb_item_column(&left->items[0], starred->columns[i].name),
             sb_item_column(&(sb_from_item){.query = right}, starred->columns[i].name));
}

/* The outermost first, so that conditions pass down through nested UNIONs. */
static void copy_to_twins(sb_tree_walk *walk) {
    for (size_t t = walk->twin_count; t-- > 0;) {
        const sb_twin *twin = &walk->twins[t];
        const sb_reach *left = &walk->shape->reaches[twin->left.reach];
        sb_reach *right = &walk->shape->reaches[twin->right.reach];
        for (size_t i = twin->own_conditions; i < left->condition_count; i++) {
            sb_condition copy = left->conditions[i];
            if (copy.either || !sb_key_same(copy.key, twin->left.key) ||
                right->condition_count >= MAX_CONDITIONS_OF_A_TWIN)
                continue;
            copy.key = twin->right.key;
            *SB_ARENA_PUSH(&walk->tuning->arena, right->conditions, right->condition_count) = copy;
        }
    }
}

static const sb_scope *walk_select(sb_tree_walk *walk, const sb_scope *outer, sb_json select) {
    enum { FROM, WHERE, TARGETS, GROUPS, HAVING, ORDER, LIMIT, DISTINCT, LEFT, RIGHT, CLAUSES };
    static const char *const names[CLAUSES] = {
        "fromClause", "whereClause", "targetList",     "groupClause", "havingClause",
        "sortClause", "limitCount",  "distinctClause", "larg",        "rarg"};
    sb_json clause[CLAUSES];
    sb_json_pick(select, names, CLAUSES, clause);
    sb_scope *scope = open_scope(walk, outer, select);
    if (sb_json_is_set(clause[LEFT])) {
        const sb_scope *left = walk_select(walk, scope, clause[LEFT]);
        pair_outputs(walk, left, walk_select(walk, scope, clause[RIGHT]));
        walk->shape->summarises = true;
        return left;
    }
    bool grouped = sb_json_is_set(clause[GROUPS]), limited = sb_json_is_set(clause[LIMIT]);
    sb_walk_from(walk, scope, clause[FROM]);
    sb_walk_conditions(walk, scope, clause[WHERE]);
    walk_targets(walk, scope, clause[TARGETS], grouped);
    walk_groups(walk, scope, clause[GROUPS]);
    sb_walk_expression(walk, scope, clause[HAVING]);
    walk_order(walk, scope, clause[ORDER], limited);
    note_missing_join(walk, scope);
    note_needless_distinct(walk, scope, clause[DISTINCT]);
    walk->shape->summarises |= grouped || scope->aggregates || sb_json_is_set(clause[DISTINCT]);
    walk->shape->limited |= limited;
    return scope;
}

static void walk_assignments(sb_tree_walk *walk, sb_scope *scope, sb_json list) {
    sb_shape *shape = walk->shape;
    const sb_relation *table = shape->target;
    for (sb_json_iter set = sb_json_iterate(list); table && sb_json_next(&set);) {
        sb_attribute *column =
            sb_relation_column(table, sb_walk_text(walk, set.value, "ResTarget.name"));
        if (column)
            *SB_ARENA_PUSH(&walk->tuning->arena, shape->assigned, shape->assigned_count) = column;
        sb_walk_expression(walk, scope, set.value);
    }
}

static const sb_scope *walk_change(sb_tree_walk *walk, const sb_scope *outer, sb_json change,
                                   bool updates) {
    sb_shape *shape = walk->shape;
    sb_scope *scope = open_scope(walk, outer, change);
    sb_from_item target = *sb_walk_range(walk, scope, sb_json_get(change, "relation"));
    sb_walk_from(walk, scope, sb_json_get(change, updates ? "fromClause" : "usingClause"));
    sb_walk_conditions(walk, scope, sb_json_get(change, "whereClause"));
    shape->target = target.table;
    shape->change = updates ? SB_UPDATES : SB_DELETES;
    if (target.table)
        shape->reaches[target.reach].reads_more = true;
    walk_assignments(walk, scope, sb_json_get(change, "targetList"));
    return scope;
}

static const sb_scope *walk_insert(sb_tree_walk *walk, const sb_scope *outer, sb_json insert) {
    sb_scope *scope = open_scope(walk, outer, insert);
    sb_walk_statement(walk, scope, sb_json_get(insert, "selectStmt"));
    walk->shape->target = sb_walk_table(walk, sb_json_get(insert, "relation"));
    walk->shape->change = SB_INSERTS;
    walk_assignments(walk, scope, sb_json_path(insert, "onConflictClause.targetList"));
    return scope;
}

const sb_scope *sb_walk_statement(sb_tree_walk *walk, const sb_scope *outer, sb_json node) {
    sb_json_iter kind = sb_json_iterate(node);
    sb_json_next(&kind);
    if (sb_json_is(kind.key, "SelectStmt"))
        return walk_select(walk, outer, kind.value);
    if (sb_json_is(kind.key, "UpdateStmt") || sb_json_is(kind.key, "DeleteStmt"))
        return walk_change(walk, outer, kind.value, sb_json_is(kind.key, "UpdateStmt"));
    if (sb_json_is(kind.key, "InsertStmt") || sb_json_is_true(sb_json_get(kind.value, "is_from")))
        return walk_insert(walk, outer, kind.value);
    return nullptr;
}

const sb_scope *sb_walk_sql(sb_tree_walk *walk, const char *sql) {
    const sb_tuning *tuning = walk->tuning;
    sb_str text = sb_str_from(sql);
    if (text.len > SB_TREE_MAX_SQL_BYTES)
        return nullptr;
    sb_str statement = sb_sql_statement(text, tuning->dialect);
    text.len = statement.len ? (size_t)(statement.ptr + statement.len - sql) : 0;
    sb_buf translated = {};
    if (tuning->engine->translate) {
        tuning->engine->translate(text, &walk->scratch, &translated);
        text = sb_buf_str(&translated);
    }
    char *tree = sb_tree_parse(text);
    sb_buf_fini(&translated);
    sb_json first = sb_json_at(sb_json_get(sb_json_or_missing(tree), "stmts"), 0);
    const sb_scope *scope = sb_walk_statement(walk, nullptr, sb_json_get(first, "stmt"));
    free(tree);
    return scope;
}

sb_shape *sb_shape_read(sb_tuning *tuning, const char *sql, const char *home) {
    sb_tree_walk walk = {tuning, SB_ARENA_NEW(&tuning->arena, sb_shape, 1), .home = home};
    bool understood = sb_walk_sql(&walk, sql) != nullptr;
    copy_to_twins(&walk);
    sb_arena_fini(&walk.scratch);
    return understood ? walk.shape : nullptr;
}
