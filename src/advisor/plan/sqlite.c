/* SQLite's plans: rows of id, parent and a line such as
 *   SEARCH o USING COVERING INDEX by_customer (customer_id=?)
 * They have no costs, row counts or filters. Placeholders need no values. */
#include "outline.h"

enum { ID, PARENT, DETAIL = 3 };

static void read_access(sb_planning *planning, sb_str text, sb_plan_node *node) {
    sb_outline_cut(&text, " LEFT-JOIN");
    bool is_virtual = sb_outline_cut(&text, " VIRTUAL TABLE").ptr;
    sb_str means = sb_outline_cut(&text, " USING ");
    sb_str condition = sb_outline_cut(&means, " (");
    sb_str index = sb_outline_cut(&means, "INDEX ");
    bool automatic = sb_str_starts(means, "AUTOMATIC");
    if (!sb_str_is(text, "CONSTANT ROW") && !sb_str_starts(text, "("))
        node->alias = sb_outline_text(planning, text);
    node->index =
        sb_str_ends(means, "PRIMARY KEY") ? "PRIMARY KEY" : sb_outline_text(planning, index);
    if (condition.len)
        node->index_condition =
            sb_outline_text(planning, (sb_str){condition.ptr, condition.len - 1});
    if (automatic)
        node->detail = "builds an index of its own each time that the statement runs";
    node->temporary = automatic;
    bool reads_all = node->alias && !is_virtual && (automatic || strcmp(node->type, "SCAN") == 0);
    node->full_scan = reads_all && !node->index;
    node->walks_index = reads_all && node->index;
}

static void read_step(sb_planning *planning, sb_str text, sb_plan_node *node) {
    sb_str verb = text, rest = sb_outline_cut(&verb, " ");
    bool reads = sb_str_is(verb, "SCAN") || sb_str_is(verb, "SEARCH");
    node->type = sb_arena_dup(planning->arena, reads ? verb : text);
    node->nested_loop = true;
    node->sorts = sb_str_ends(text, "ORDER BY");
    node->temporary = !node->sorts && sb_str_find(text, SB_STR("TEMP B-TREE"));
    node->repeated = sb_str_is(verb, "CORRELATED");
    if (reads)
        read_access(planning, rest, node);
}

/* For a statement with no condition at all. */
static void mark_products(sb_plan_node *loop) {
    for (size_t i = 1; i < loop->child_count; i++)
        loop->children[i].crosses = loop->children[i].full_scan && loop->children[0].full_scan;
}

static bool explain(sb_planning *planning, const sb_tokens *statement) {
    sb_plan *plan = planning->plan;
    sb_str sql = planning->request->values ? sb_plan_fill_in(planning, statement) : statement->sql;
    sb_rows rows;
    if (!sb_plan_fetch(planning, sb_plan_run_mode(planning), "EXPLAIN QUERY PLAN ", sql, &rows))
        return false;
    sb_outline outline = {};
    int64_t ids[SB_PLAN_MAX_DEPTH + 1] = {};
    sb_buf raw = {};
    for (size_t row = 0; row < rows.row_count; row++) {
        size_t parent = outline.depth;
        while (parent && ids[parent] != sb_rows_int(&rows, row, PARENT))
            parent--;
        const char *line = sb_rows_text(&rows, row, DETAIL);
        read_step(planning, sb_str_from(line), sb_plan_outline_add(planning, &outline, parent + 1));
        ids[outline.depth] = sb_rows_int(&rows, row, ID);
        sb_buf_printf(&raw, "%*s%s\n", 2 * (int)parent, "", line);
    }
    plan->root.nested_loop = true;
    if (!sb_tokens_have(statement, "where on using natural"))
        mark_products(&plan->root);
    plan->raw = sb_arena_dup(planning->arena, sb_buf_str(&raw));
    sb_buf_fini(&raw);
    return !plan->executed || sb_plan_time_whole(planning, sql);
}

const sb_plan_engine sb_plan_sqlite = {
    .explain = explain,
    .plans_writes = true,
    .hides_filters = true,
    .seeks = true,
    .refresh_statistics = "ANALYZE ",
};
