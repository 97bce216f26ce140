/* Reads MariaDB's plans, in which a member's name says what kind of step it is. Members of other
 * names only wrap steps, and are looked through. */
#include "mysql.h"

#include <math.h>

static void read_members(sb_planning *planning, sb_json json, sb_plan_node *parent);

static double figure(sb_json json, const char *name) {
    return sb_json_double_or(sb_json_get(json, name), NAN);
}

static const char *text(const sb_planning *planning, sb_json json, const char *name) {
    return sb_plan_joined(sb_json_get(json, name), ", ", planning->arena);
}

static const char *access_name(const char *access) {
    static const char *const names[][2] = {
        {"ALL", "Table scan"},
        {"index", "Index scan"},
        {"range", "Index range scan"},
        {"ref", "Index lookup"},
        {"eq_ref", "Single-row index lookup"},
        {"const", "Constant row"},
    };
    for (size_t i = 0; i < SB_COUNT(names); i++)
        if (sb_str_is(sb_str_from(access), names[i][0]))
            return names[i][1];
    return access ? access : "No table";
}

static const char *lookup_condition(sb_planning *planning, sb_json table) {
    const char *condition = nullptr;
    sb_json_iter part = sb_json_iterate(sb_json_get(table, "used_key_parts"));
    sb_json_iter value = sb_json_iterate(sb_json_get(table, "ref"));
    while (sb_json_next(&part) && sb_json_next(&value))
        condition = sb_arena_format(
            planning->arena, "%s%s%s = %s", condition ? condition : "", condition ? " and " : "",
            sb_json_dup(part.value, planning->arena), sb_json_dup(value.value, planning->arena));
    return condition ? condition : text(planning, table, "index_condition");
}

static void read_table(sb_planning *planning, sb_json json, sb_plan_node *node) {
    const char *name = text(planning, json, "table_name");
    const char *access = text(planning, json, "access_type");
    node->type = access_name(access);
    node->temporary = name && name[0] == '<';
    node->alias = node->temporary ? nullptr : name;
    node->full_scan = node->alias && sb_str_is(sb_str_from(access), "ALL");
    node->walks_index = sb_str_is(sb_str_from(access), "index");
    node->index = text(planning, json, "key");
    node->index_condition = lookup_condition(planning, json);
    node->filter = text(planning, json, "attached_condition");
    node->detail = text(planning, json, "message");
    node->rows = figure(json, "rows") * sb_json_double_or(sb_json_get(json, "filtered"), 100) / 100;
    double read = figure(json, "r_rows");
    node->actual_rows = read * sb_json_double_or(sb_json_get(json, "r_filtered"), 100) / 100;
    node->rows_removed = node->filter ? read - node->actual_rows : NAN;
    node->actual_ms =
        (figure(json, "r_table_time_ms") + figure(json, "r_other_time_ms")) / fmax(node->loops, 1);
    double pages = sb_json_double_or(sb_json_path(json, "r_engine_stats.pages_accessed"), NAN);
    if (!isnan(pages))
        planning->plan->pages = fmax(planning->plan->pages, 0) + pages;
}

static void read_block(sb_planning *planning, sb_json json, sb_plan_node *node) {

    node->actual_ms = figure(json, "r_total_time_ms") / fmax(node->loops, 1);
    node->detail = text(planning, json, "operation");
}

static void read_sort(sb_planning *planning, sb_json json, sb_plan_node *node) {
    node->sorts = true;
    node->sort_key = text(planning, json, "sort_key");
    node->spilled = figure(json, "r_sort_passes") > 0;
}

static void read_buffered_join(sb_planning *planning, sb_json json, sb_plan_node *node) {
    node->join_type = text(planning, json, "join_type");
    node->join_condition = text(planning, json, "attached_condition");
    node->crosses = !node->join_condition && sb_json_is(sb_json_get(json, "join_type"), "BNL");
    node->loops = NAN;
}

static const struct {
    const char *member;
    const char *type;
    void (*read)(sb_planning *planning, sb_json json, sb_plan_node *node);
    bool temporary;
    bool repeated;
} steps[] = {
    {"table", "Table", read_table},
    {"query_block", "Select", read_block},
    {"filesort", "Sort", read_sort},
    {"block-nl-join", "Buffered join", read_buffered_join},
    {"nested_loop", "Nested loop"},
    {"temporary_table", "Temporary table", .temporary = true},
    {"materialized", "Materialize", .temporary = true},
    {"union_result", "Union"},
    {"recursive_union", "Recursive union"},
    {"window_functions_computation", "Window"},
    {"expression_cache", "Dependent subquery", .repeated = true},
    {"subquery_cache", "Dependent subquery", .repeated = true},
};

static void read_member(sb_planning *planning, sb_json_iter member, sb_plan_node *parent) {
    for (size_t i = 0; i < SB_COUNT(steps); i++) {
        if (!sb_json_is(member.key, steps[i].member))
            continue;
        sb_plan_node *node = sb_plan_add_child(planning, parent, steps[i].type);
        node->temporary = steps[i].temporary;
        node->repeated = steps[i].repeated;
        node->loops = figure(member.value, "r_loops");
        if (steps[i].read)
            steps[i].read(planning, member.value, node);
        read_members(planning, member.value, node);
        node->nested_loop = sb_json_is(member.key, "nested_loop");
        if (node->nested_loop && node->child_count == 1)
            *node = node->children[0];
        return;
    }
    read_members(planning, member.value, parent);
}

static void read_members(sb_planning *planning, sb_json json, sb_plan_node *parent) {
    for (sb_json_iter member = sb_json_iterate(json); sb_json_next(&member);)
        read_member(planning, member, parent);
}

void sb_plan_read_mariadb(sb_planning *planning, sb_json json) {
    sb_plan *plan = planning->plan;
    read_members(planning, json, &plan->root);
    if (plan->root.child_count == 1)
        plan->root = plan->root.children[0];
    plan->planning_ms = figure(sb_json_get(json, "query_optimization"), "r_total_time_ms");
    plan->execution_ms = plan->root.actual_ms;
}
