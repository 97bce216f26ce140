/* Reads MySQL's plans, whose lines are like this, indented by four spaces a level:
 *   -> Index lookup on o using by_customer (customer_id = 5)  (cost=7 rows=20) (actual time=…) */
#include "mysql.h"
#include "outline.h"

#include <math.h>

constexpr int INDENT = 4;

/* The number after `name`. Of a range such as 0.1..2.5 it gives the end, and the start too. */
static double figure(sb_str figures, const char *name, double *start) {
    sb_str text = sb_outline_cut(&figures, name);
    sb_outline_cut(&text, " ");
    sb_outline_cut(&text, ")");
    sb_str end = sb_outline_cut(&text, "..");
    double value;
    if (end.len && start && sb_str_to_double(text, &value))
        *start = value;
    return sb_str_to_double(end.len ? end : text, &value) ? value : NAN;
}

static void read_figures(sb_str figures, sb_plan_node *node) {
    bool skipped = sb_str_ends(figures, "(never executed)");
    sb_str actual = sb_outline_cut(&figures, "actual ");
    node->total_cost = figure(figures, "cost=", &node->startup_cost);
    node->rows = figure(figures, "rows=", nullptr);
    node->actual_ms = skipped ? 0 : figure(actual, "time=", &node->actual_startup_ms);
    node->actual_rows = skipped ? 0 : figure(actual, "rows=", nullptr);
    node->loops = skipped ? 0 : figure(actual, "loops=", nullptr);
}

/* "o using by_customer (customer_id = 5), with index condition: …" */
static void read_access(sb_planning *planning, sb_str text, sb_plan_node *node) {
    sb_str pushed = sb_outline_cut(&text, ", with index condition: ");
    sb_str index = sb_outline_cut(&text, " using ");
    sb_str condition = sb_outline_cut(&index, " ");
    node->temporary = sb_str_starts(text, "<");
    node->alias = node->temporary ? nullptr : sb_outline_text(planning, text);
    node->index = sb_outline_text(planning, index);
    if (sb_str_starts(condition, "over "))
        condition = sb_str_skip(condition, strlen("over "));
    node->index_condition = sb_outline_text(planning, pushed.len ? pushed : condition);
    node->full_scan = node->alias && !node->index;
    node->walks_index = sb_str_find_nocase(sb_str_from(node->type), SB_STR("index scan"));
}

static void read_step(sb_planning *planning, sb_str text, sb_plan_node *node) {
    sb_str type = text;
    sb_str after_colon = sb_outline_cut(&type, ": ");
    sb_str in_brackets = sb_outline_cut(&type, " (");
    sb_str accessed = sb_outline_cut(&type, " on ");
    node->type = sb_arena_dup(planning->arena, type);
    node->sorts = sb_str_starts(type, "Sort");
    node->limits = sb_str_starts(type, "Limit");
    node->nested_loop = sb_str_starts(type, "Nested loop");
    node->temporary = sb_str_find_nocase(type, SB_STR("temporary")) ||
                      sb_str_find_nocase(type, SB_STR("materialize"));
    sb_str rest = sb_str_skip(text, type.len);
    if (accessed.len) {
        read_access(planning, sb_str_skip(rest, strlen(" on ")), node);
    } else if (sb_str_is(type, "Filter")) {
        node->filter = sb_outline_text(planning, after_colon);
    } else if (node->sorts) {
        sb_outline_cut(&after_colon, ", limit input");
        node->sort_key = sb_outline_text(planning, after_colon);
    } else if (sb_str_ends(type, "join")) {
        node->crosses = sb_str_is(in_brackets, "no condition)") && sb_str_starts(type, "Inner");
        node->join_condition = node->crosses ? nullptr : sb_outline_text(planning, rest);
    } else {
        node->detail = sb_outline_text(planning, sb_str_skip(rest, sb_str_starts(rest, ":")));
        node->repeated = sb_str_ends(in_brackets, "; dependent)");
    }
}

/* Other engines make one step of a table and its filter. */
static void fold_filters(sb_plan_node *node) {
    for (size_t i = 0; i < node->child_count; i++)
        fold_filters(&node->children[i]);
    if (!node->filter || !node->child_count)
        return;
    sb_plan_node filter = *node, input = node->children[0];
    if (input.crosses) /* the condition is not one that it could hash on */
        node->children[0].crosses = false;
    if (!input.alias || input.filter || filter.child_count > 1)
        return;
    *node = input;
    node->filter = filter.filter;
    node->rows = filter.rows;
    node->actual_rows = filter.actual_rows;
    node->actual_ms = filter.actual_ms;
    node->rows_removed = input.actual_rows - filter.actual_rows;
}

void sb_plan_read_tree(sb_planning *planning, sb_str text) {
    sb_plan *plan = planning->plan;
    sb_outline outline = {};
    for (sb_str line; sb_str_split(&text, '\n', &line);) {
        sb_str step = sb_outline_cut(&line, "-> ");
        if (!step.len || sb_str_trim(line).len)
            continue;
        sb_plan_node *node = sb_plan_outline_add(planning, &outline, line.len / INDENT + 1);
        size_t figures = step.len;
        for (size_t at = 0; at < step.len; at++)
            figures = sb_str_starts(sb_str_skip(step, at), "  (") ? at : figures;
        read_figures(sb_str_skip(step, figures), node);
        read_step(planning, (sb_str){step.ptr, figures}, node);
    }
    if (plan->root.child_count == 1)
        plan->root = plan->root.children[0];
    fold_filters(&plan->root);
}
