/* DuckDB's plans: EXPLAIN as JSON. Its times are each step's own, summed over threads. */
#include "engine.h"

#include <math.h>

static double estimate_of(sb_json info, sb_arena *arena) {
    double rows;
    const char *text = sb_json_dup(sb_json_get(info, "Estimated Cardinality"), arena);
    return sb_str_to_double(sb_str_from(text), &rows) ? rows : NAN;
}

/* The table is written as database.schema.table, quoted where it needs to be. */
static void read_table(sb_planning *planning, sb_json info, sb_plan_node *node) {
    const char *path = sb_json_dup(sb_json_get(info, "Table"), planning->arena);
    sb_lexer lexer = sb_lexer_start(sb_str_from(path), SB_DIALECT_DUCKDB);
    for (sb_token token; (token = sb_lexer_next(&lexer)).kind != SB_TOKEN_END;) {
        if (sb_token_is_name(token)) {
            node->schema = node->table;
            node->table = sb_token_dup_name(token, planning->arena);
        } else if (!sb_token_is_symbol(token, '.')) {
            node->schema = nullptr;
            node->table = path;
            break;
        }
    }
    node->full_scan = node->table && !sb_json_is(sb_json_get(info, "Type"), "Index Scan");
}

static void read_info(sb_planning *planning, sb_json info, sb_plan_node *node) {
    sb_arena *arena = planning->arena;
    read_table(planning, info, node);
    /* A join narrows the scan as it runs, which the estimate could not allow for. */
    node->rows =
        sb_json_is_set(sb_json_get(info, "Dynamic Filters")) ? NAN : estimate_of(info, arena);
    node->filter =
        sb_plan_joined(sb_json_get(info, node->table ? "Filters" : "Expression"), " AND ", arena);
    node->join_type = sb_plan_joined(sb_json_get(info, "Join Type"), "", arena);
    node->join_condition = sb_plan_joined(sb_json_get(info, "Conditions"), " AND ", arena);
    node->sort_key = sb_plan_joined(sb_json_get(info, "Order By"), ", ", arena);
    node->detail = sb_plan_joined(sb_json_get(info, "Aggregates"), ", ", arena);
}

static void read_node(sb_planning *planning, sb_json json, sb_plan_node *node) {
    enum { NAME, OPERATOR, INFO, SECONDS, ROWS, SCANNED, CHILDREN, COUNT };
    static const char *const names[COUNT] = {"name",
                                             "operator_name",
                                             "extra_info",
                                             "operator_timing",
                                             "operator_cardinality",
                                             "operator_rows_scanned",
                                             "children"};
    sb_json members[COUNT];
    sb_json_pick(json, names, COUNT, members);
    const char *name =
        sb_json_dup(members[sb_json_is_set(members[NAME]) ? NAME : OPERATOR], planning->arena);
    sb_str type = sb_str_trim(sb_str_from(name));
    node->type = sb_arena_dup(planning->arena, type);
    node->sorts = sb_str_is(type, "ORDER_BY");
    node->limits = sb_str_ends(type, "LIMIT") || sb_str_is(type, "TOP_N");
    node->crosses = sb_str_is(type, "CROSS_PRODUCT");
    read_info(planning, members[INFO], node);
    node->actual_ms = 1000 * sb_json_double_or(members[SECONDS], NAN);
    bool counts_rows = !sb_str_find(type, SB_STR("DELIM"));
    node->actual_rows = counts_rows ? sb_json_double_or(members[ROWS], NAN) : NAN;
    node->loops = planning->plan->executed ? 1 : NAN;
    if (node->table)
        node->rows_removed = sb_json_double_or(members[SCANNED], NAN) - node->actual_rows;
    for (sb_json_iter input = sb_json_iterate(members[CHILDREN]); sb_json_next(&input);) {
        sb_plan_node *child = sb_plan_add_child(planning, node, "Step");
        read_node(planning, input.value, child);
        node->actual_ms += child->actual_ms;
    }
}

static bool explain(sb_planning *planning, const sb_tokens *statement) {
    sb_plan *plan = planning->plan;
    const char *prefix =
        plan->executed ? "EXPLAIN (ANALYZE, FORMAT JSON) " : "EXPLAIN (FORMAT JSON) ";
    sb_rows rows;
    sb_json json;
    if (!sb_plan_fetch(planning, SB_RUN_GUARDED, prefix, sb_plan_fill_in(planning, statement),
                       &rows) ||
        !sb_plan_take_json(planning, &rows, &json))
        return false;
    plan->execution_ms = 1000 * sb_json_double_or(sb_json_get(json, "latency"), NAN);
    /* A measured plan is wrapped in the query's totals, and then in the EXPLAIN itself. */
    if (plan->executed)
        json = sb_json_get(sb_json_at(sb_json_get(json, "children"), 0), "children");
    if (sb_json_count(json))
        read_node(planning, sb_json_at(json, 0), &plan->root);
    return true;
}

const sb_plan_engine sb_plan_duckdb = {.explain = explain, .refresh_statistics = "ANALYZE "};
