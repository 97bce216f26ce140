/* Reads expressions: the columns that they mention, and the role of each in a condition. */
#include "scope.h"

#include "plan/tokens.h"

constexpr int MAX_ROW_COLUMNS = 8;
#define AGGREGATES                                                                                 \
    "count sum avg min max array_agg string_agg json_agg jsonb_agg group_concat bool_or bool_and " \
    "stddev variance percentile_cont percentile_disc"

static uint64_t bit(sb_origin origin) {
    return origin.key.column ? UINT64_C(1) << origin.reach : 0;
}

static bool is_aggregate(sb_tree_walk *walk, sb_json call) {
    sb_str name = sb_str_from(sb_walk_last_name(walk, sb_json_get(call, "funcname")));
    return sb_token_among((sb_token){SB_TOKEN_WORD, name}, AGGREGATES) &&
           !sb_json_is_set(sb_json_get(call, "over"));
}

static bool is_comparison(sb_tree_walk *walk, sb_json expression) {
    sb_str name = sb_str_from(sb_walk_last_name(walk, sb_json_get(expression, "name")));
    return strspn(name.ptr, "<=>") == name.len || sb_str_is(name, "BETWEEN");
}

/* Of its columns, only those of the levels around it count as mentioned. */
static const sb_scope *walk_subquery(sb_tree_walk *walk, sb_scope *scope, sb_json link) {
    size_t outer_count = walk->shape->reach_count;
    const sb_scope *query = sb_walk_statement(walk, scope, sb_json_get(link, "subselect"));
    if (outer_count < SB_MAX_REACHES)
        walk->mentioned &= (UINT64_C(1) << outer_count) - 1;
    return query;
}

/* Sees through a cast, a list, and lower($1). */
static void add_params(sb_tree_walk *walk, sb_condition *condition, sb_json value) {
    static const char *const lists[] = {"List.items", "A_ArrayExpr.elements", "FuncCall.args"};
    int64_t number;
    if (sb_json_to_int(sb_json_path(value, "ParamRef.number"), &number))
        *SB_ARENA_PUSH(&walk->tuning->arena, condition->params, condition->param_count) =
            (size_t)number;
    else if (sb_json_is_set(sb_json_get(value, "TypeCast")))
        add_params(walk, condition, sb_json_path(value, "TypeCast.arg"));
    for (size_t i = 0; i < SB_COUNT(lists) - !condition->key.function; i++)
        for (sb_json_iter item = sb_json_iterate(sb_json_path(value, lists[i]));
             sb_json_next(&item);) {
            condition->array = false;
            add_params(walk, condition, item.value);
        }
}

static void note_aside(sb_tree_walk *walk, const sb_scope *scope, sb_json comparison) {
    sb_origin origin = sb_scope_origin(walk, scope, sb_json_get(comparison, "lexpr"));
    if (!origin.key.column)
        return;
    sb_reach *reach = &walk->shape->reaches[origin.reach];
    sb_condition *aside = SB_ARENA_PUSH(&walk->tuning->arena, reach->asides, reach->aside_count);
    aside->key = origin.key;
    aside->array = sb_json_is(sb_json_get(comparison, "kind"), "AEXPR_OP_ANY");
    add_params(walk, aside, sb_json_get(comparison, "rexpr"));
}

static void visit(sb_tree_walk *walk, sb_scope *scope, sb_json node) {
    for (sb_json_iter part = sb_json_iterate(node); sb_json_next(&part);) {
        if (sb_json_is(part.key, "ColumnRef")) {
            sb_scope_read(walk, scope, part.value);
        } else if (sb_json_is(part.key, "SubLink")) {
            visit(walk, scope, sb_json_get(part.value, "testexpr"));
            walk_subquery(walk, scope, part.value);
        } else {
            scope->aggregates |= sb_json_is(part.key, "FuncCall") && is_aggregate(walk, part.value);
            if (sb_json_is(part.key, "A_Expr") && is_comparison(walk, part.value))
                note_aside(walk, scope, part.value);
            visit(walk, scope, part.value);
        }
    }
}

uint64_t sb_walk_expression(sb_tree_walk *walk, sb_scope *scope, sb_json node) {
    uint64_t before = walk->mentioned;
    walk->mentioned = 0;
    visit(walk, scope, node);
    uint64_t found = walk->mentioned;
    walk->mentioned |= before;
    return found;
}

static void link_reaches(sb_scope *scope, uint64_t reaches) {
    for (size_t i = 0; i < scope->item_count; i++)
        if (scope->items[i].linked & reaches)
            reaches |= scope->items[i].linked;
    for (size_t i = 0; i < scope->item_count; i++)
        if (scope->items[i].linked & reaches)
            scope->items[i].linked = reaches;
}

static sb_condition *add(sb_tree_walk *walk, sb_origin origin, sb_test test, size_t either) {
    sb_reach *reach = &walk->shape->reaches[origin.reach];
    sb_condition *condition =
        SB_ARENA_PUSH(&walk->tuning->arena, reach->conditions, reach->condition_count);
    *condition =
        (sb_condition){.key = origin.key, .test = test, .either = either, .arm = walk->arm};
    return condition;
}

static void add_join(sb_tree_walk *walk, sb_origin own, sb_origin other, size_t either) {
    sb_condition *condition = add(walk, own, SB_TEST_JOIN, either);
    condition->partner = other.reach;
    condition->partner_column = other.key.column;
}

void sb_walk_join(sb_tree_walk *walk, sb_scope *scope, sb_origin a, sb_origin b) {
    if (!a.key.column || !b.key.column || a.reach == b.reach)
        return;
    sb_origin_read(walk, a);
    sb_origin_read(walk, b);
    add_join(walk, a, b, 0);
    add_join(walk, b, a, 0);
    link_reaches(scope, bit(a) | bit(b));
}

/* One side of a comparison. */
typedef struct {
    sb_json node;
    sb_origin origin;
    uint64_t mentions;
    size_t operator_at;
} operand;

static sb_json row_items(sb_json node) {
    return sb_json_path(node, "RowExpr.args");
}

/* Rows compare by their first columns before all else. */
static operand read_operand(sb_tree_walk *walk, sb_scope *scope, sb_json node) {
    uint64_t mentions = sb_walk_expression(walk, scope, node);
    sb_json first = sb_json_at(row_items(node), 0);
    node = sb_json_is_set(first) ? first : node;
    return (operand){node, sb_scope_origin(walk, scope, node), mentions};
}

static void note_wrapped_column(sb_tree_walk *walk, const sb_scope *scope, operand side) {
    sb_origin column = {};
    sb_json_iter argument = sb_json_iterate(sb_json_path(side.node, "FuncCall.args"));
    while (!column.key.column && sb_json_next(&argument))
        column = sb_scope_origin(walk, scope, argument.value);
    if (!column.key.column)
        column = sb_scope_origin(walk, scope, sb_json_path(side.node, "TypeCast.arg"));
    if (!column.key.column || (side.origin.key.column && !side.origin.key.function))
        return;
    const sb_relation *table = walk->shape->reaches[column.reach].table;
    SB_EACH (const sb_live_index, index, table->indexes, table->index_count)
        SB_EACH (const sb_live_key, live, index->keys, index->key_count)
            if (sb_key_same(live->key, side.origin.key) ||
                (!live->key.column && strstr(live->text, column.key.column->name)))
                return;
    walk->shape->flaws[SB_FLAW_FUNCTION_ON_FILTER] =
        sb_arena_format(&walk->tuning->arena, "%s.%s", table->label, column.key.column->name);
}

static void compare(sb_tree_walk *walk, const sb_scope *scope, operand own, sb_test test,
                    operand other, size_t either) {
    if (!other.mentions && test != SB_TEST_UNEQUAL)
        note_wrapped_column(walk, scope, own);
    if (!own.origin.key.column || (other.mentions & bit(own.origin)))
        return;
    if (test == SB_TEST_EQUAL && other.origin.key.column) {
        add_join(walk, own.origin, other.origin, either);
        return;
    }
    sb_condition *condition = add(walk, own.origin, test, either);
    condition->array = test == SB_TEST_AMONG;
    condition->operator_at = other.mentions || walk->view_depth ? 0 : own.operator_at;
    add_params(walk, condition, other.node);
}

static sb_test test_of(sb_str kind, sb_str name) {
    if (sb_str_is(kind, "AEXPR_IN") || sb_str_is(kind, "AEXPR_OP_ANY"))
        return sb_str_is(name, "=") ? SB_TEST_AMONG : SB_TEST_OTHER;
    if (!sb_str_is(kind, "AEXPR_OP"))
        return SB_TEST_OTHER;
    if (sb_str_is(name, ">") || sb_str_is(name, ">="))
        return SB_TEST_ABOVE;
    if (sb_str_is(name, "<") || sb_str_is(name, "<="))
        return SB_TEST_BELOW;
    return sb_str_is(name, "=")    ? SB_TEST_EQUAL
           : sb_str_is(name, "<>") ? SB_TEST_UNEQUAL
                                   : SB_TEST_OTHER;
}

/* (a, b) = (x, y) tests each column, and so does (a, b) IN ((x, y), ...). */
static void compare_rows(sb_tree_walk *walk, sb_scope *scope, sb_json node, sb_test test,
                         size_t either) {
    sb_json right = sb_json_get(node, "rexpr");
    sb_json_iter column = sb_json_iterate(row_items(sb_json_get(node, "lexpr")));
    uint64_t mentions = test == SB_TEST_AMONG ? sb_walk_expression(walk, scope, right) : 0;
    for (size_t i = 0; i < MAX_ROW_COLUMNS && sb_json_next(&column); i++) {
        operand own = read_operand(walk, scope, column.value);
        if (test == SB_TEST_EQUAL) {
            operand other = read_operand(walk, scope, sb_json_at(row_items(right), i));
            compare(walk, scope, own, test, other, either);
            compare(walk, scope, other, test, own, either);
        } else if (own.origin.key.column && !mentions) {
            sb_condition *condition = add(walk, own.origin, test, either);
            for (sb_json_iter row = sb_json_iterate(sb_json_path(right, "List.items"));
                 sb_json_next(&row);)
                add_params(walk, condition, sb_json_at(row_items(row.value), i));
        }
    }
}

static void walk_comparison(sb_tree_walk *walk, sb_scope *scope, sb_json node, size_t either) {
    sb_str kind = sb_str_from(sb_walk_text(walk, node, "kind"));
    sb_json right_node = sb_json_get(node, "rexpr");
    sb_test test = test_of(kind, sb_str_from(sb_walk_last_name(walk, sb_json_get(node, "name"))));
    if (test <= SB_TEST_AMONG && sb_json_is_set(row_items(sb_json_get(node, "lexpr")))) {
        compare_rows(walk, scope, node, test, either);
        return;
    }
    operand left = read_operand(walk, scope, sb_json_get(node, "lexpr"));
    if (!sb_json_is_set(row_items(sb_json_get(node, "lexpr"))))
        left.operator_at = (size_t)sb_json_int_or(sb_json_get(node, "location"), 0);
    if (sb_str_is(kind, "AEXPR_BETWEEN")) {
        sb_json ends = sb_json_path(right_node, "List.items");
        for (size_t i = 0; i < 2; i++) {
            operand end = read_operand(walk, scope, sb_json_at(ends, i));
            compare(walk, scope, left, i ? SB_TEST_BELOW : SB_TEST_ABOVE, end, either);
            compare(walk, scope, end, i ? SB_TEST_ABOVE : SB_TEST_BELOW, left, either);
        }
        return;
    }
    operand right = read_operand(walk, scope, right_node);
    compare(walk, scope, left, test, right, either);
    if (test != SB_TEST_AMONG)
        compare(walk, scope, right,
                test == SB_TEST_ABOVE   ? SB_TEST_BELOW
                : test == SB_TEST_BELOW ? SB_TEST_ABOVE
                                        : test,
                left, either);
}

static void test_column(sb_tree_walk *walk, sb_scope *scope, sb_json node, sb_test test,
                        size_t either) {
    operand column = read_operand(walk, scope, node);
    if (!column.origin.key.column)
        return;
    /* MySQL's booleans are numbers: any but 0 is true. */
    if (column.origin.key.column->kind != SB_KIND_BOOLEAN)
        test = test == SB_TEST_TRUE ? SB_TEST_OTHER : test == SB_TEST_FALSE ? SB_TEST_EQUAL : test;
    add(walk, column.origin, test, either);
}

/* x IN (SELECT y) joins x and y. */
static void walk_membership(sb_tree_walk *walk, sb_scope *scope, sb_json link, size_t either) {
    sb_json tested = sb_json_get(link, "testexpr");
    operand member = read_operand(walk, scope, tested);
    const sb_scope *query = walk_subquery(walk, scope, link);
    walk->shape->summarises = true;
    if (query && query->output_count && query->outputs[0].origin.key.column && !either)
        sb_walk_join(walk, scope, member.origin, query->outputs[0].origin);
    else if (member.origin.key.column)
        add(walk, member.origin, SB_TEST_AMONG, either);
    for (size_t i = 1; query && !either && i < SB_MIN(query->output_count, MAX_ROW_COLUMNS); i++)
        sb_walk_join(walk, scope, sb_scope_origin(walk, scope, sb_json_at(row_items(tested), i)),
                     query->outputs[i].origin);
}

static void walk_condition(sb_tree_walk *walk, sb_scope *scope, sb_json node, size_t either);

static bool tests_in_arm(const sb_reach *reach, size_t either, size_t arm) {
    SB_EACH (const sb_condition, condition, reach->conditions, reach->condition_count)
        if (condition->either == either && condition->arm == arm)
            return true;
    return false;
}

/* No index of a table serves an OR if one arm is about other things. An arm without columns, as in
 * "$1 IS NULL OR", is settled before the plan is made. */
static void walk_alternatives(sb_tree_walk *walk, sb_scope *scope, sb_json arms) {
    const sb_shape *shape = walk->shape;
    size_t either = ++walk->either_count, outer_arm = walk->arm, visible = shape->reach_count;
    uint64_t all = walk->mentioned, unserved = 0;
    walk->arm = 0;
    for (sb_json_iter arm = sb_json_iterate(arms); sb_json_next(&arm); walk->arm++) {
        walk->mentioned = 0;
        walk_condition(walk, scope, arm.value, either);
        for (size_t i = 0; walk->mentioned && i < visible; i++)
            unserved |= (uint64_t)!tests_in_arm(&shape->reaches[i], either, walk->arm) << i;
        all |= walk->mentioned;
    }
    walk->mentioned = all;
    walk->arm = outer_arm;
    for (size_t i = 0; i < visible; i++)
        SB_EACH (sb_condition, condition, shape->reaches[i].conditions,
                 shape->reaches[i].condition_count)
            if (condition->either == either && (unserved >> i & 1))
                condition->test = SB_TEST_OTHER;
}

static void walk_logic(sb_tree_walk *walk, sb_scope *scope, sb_json logic, size_t either) {
    sb_json operation = sb_json_get(logic, "boolop");
    if (sb_json_is(operation, "OR_EXPR") && !either) {
        walk_alternatives(walk, scope, sb_json_get(logic, "args"));
        return;
    }
    for (sb_json_iter arm = sb_json_iterate(sb_json_get(logic, "args")); sb_json_next(&arm);)
        if (sb_json_is(operation, "NOT_EXPR"))
            test_column(walk, scope, arm.value, SB_TEST_FALSE, either);
        else
            walk_condition(walk, scope, arm.value, either);
}

static sb_test unary_test(sb_json node) {
    sb_json null_test = sb_json_get(node, "nulltesttype"),
            truth = sb_json_get(node, "booltesttype");
    if (sb_json_is_set(null_test))
        return sb_json_is(null_test, "IS_NULL") ? SB_TEST_NULL : SB_TEST_NOT_NULL;
    return sb_json_is(truth, "IS_TRUE")    ? SB_TEST_TRUE
           : sb_json_is(truth, "IS_FALSE") ? SB_TEST_FALSE
                                           : SB_TEST_OTHER;
}

static void walk_condition(sb_tree_walk *walk, sb_scope *scope, sb_json node, size_t either) {
    sb_json_iter part = sb_json_iterate(node);
    if (!sb_json_next(&part))
        return;
    if (sb_json_is(part.key, "BoolExpr")) {
        walk_logic(walk, scope, part.value, either);
        return;
    }
    uint64_t before = walk->mentioned;
    walk->mentioned = 0;
    if (sb_json_is(part.key, "A_Expr"))
        walk_comparison(walk, scope, part.value, either);
    else if (sb_json_is(part.key, "NullTest") || sb_json_is(part.key, "BooleanTest"))
        test_column(walk, scope, sb_json_get(part.value, "arg"), unary_test(part.value), either);
    else if (sb_json_is(part.key, "SubLink"))
        walk_membership(walk, scope, part.value, either);
    else
        test_column(walk, scope, node, SB_TEST_TRUE, either);
    link_reaches(scope, walk->mentioned);
    walk->mentioned |= before;
}

void sb_walk_conditions(sb_tree_walk *walk, sb_scope *scope, sb_json node) {
    walk_condition(walk, scope, node, 0);
}
