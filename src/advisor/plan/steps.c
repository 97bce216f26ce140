/* Shares a plan's work out among its steps, by the best measure that the engine gives. */
#include "judging.h"

#include <math.h>

constexpr double COSTLY_SHARE = 0.2;
/* A step that gets less than this part of its full cost is cut short. */
constexpr double EARLY_STOP_SHARE = 0.1;

typedef enum { BY_TIME, BY_COST, BY_ROWS } measure;

double sb_plan_rows(const sb_plan_node *node) {
    return isnan(node->actual_rows) ? node->rows : node->actual_rows;
}

bool sb_plan_has_sort(const sb_plan_node *node) {
    for (size_t i = 0; i < node->child_count; i++)
        if (sb_plan_has_sort(&node->children[i]))
            return true;
    return node->sort_key || node->sorts;
}

/* PostgreSQL names a partition, and gives it its parent's alias with a number after it. */
static const sb_table *table_of(const sb_judging *judging, const sb_plan_node *node) {
    if (!node->table || !judging->schema)
        return nullptr;
    const sb_table *table = sb_schema_table(judging->schema, node->schema, node->table);
    sb_str alias = sb_str_from(node->alias);
    if (!table)
        table = sb_aliases_table(&judging->aliases, alias);
    const char *number = strrchr(alias.ptr, '_');
    if (!table && number)
        table =
            sb_aliases_table(&judging->aliases, (sb_str){alias.ptr, (size_t)(number - alias.ptr)});
    return table && (table->partition_count || strcmp(table->name, node->table) == 0) ? table
                                                                                      : nullptr;
}

static double rows_read_by(const sb_plan_step *step) {
    const sb_plan_node *node = step->node;
    if (!node->table && !node->alias)
        return NAN;
    if (!isnan(node->actual_rows) && !isnan(node->loops))
        return (node->actual_rows + fmax(node->rows_removed, 0)) *
               (node->full_scan ? node->processes : 1);
    if (!node->full_scan && !node->walks_index)
        return node->rows;
    if (!step->table || step->table->row_estimate < 0)
        return node->filter ? NAN : node->rows;
    bool partition = !sb_str_is(sb_str_from(node->table), step->table->name);
    return fmax(node->rows, (double)step->table->row_estimate /
                                (double)(partition ? step->table->partition_count : 1));
}

/* SQLite gives no figures, but a range is seldom one row. */
constexpr int ROWS_OF_UNKNOWN_RANGE = 10;

/* How many times a step makes the later steps of its loop run. */
static double fan_out(const sb_plan_step *step) {
    double rows = sb_plan_rows(step->node);
    if (isnan(rows) && !step->node->temporary)
        rows = step->rows_read;
    bool ranged = step->node->index_condition && strpbrk(step->node->index_condition, "<>");
    return !isnan(rows) ? rows : ranged ? ROWS_OF_UNKNOWN_RANGE : 1;
}

/* These run their input once, however often they are read themselves. */
static bool keeps_input(const sb_plan_node *node) {
    sb_str type = sb_str_from(node->type);
    return sb_str_starts_nocase(type, "Materialize") || sb_str_is(type, "Buffered join") ||
           sb_str_is(type, "Hash");
}

static void build(sb_judging *judging, sb_plan_step *step, double runs) {
    const sb_plan_node *node = step->node;
    step->number = ++judging->review.step_count;
    step->table = table_of(judging, node);
    step->rows_read = rows_read_by(step);
    step->runs = !isnan(node->loops)                  ? node->loops / node->processes
                 : node->temporary && node->full_scan ? 1
                                                      : runs;
    step->children = SB_ARENA_NEW(judging->arena, sb_plan_step, node->child_count);
    step->height = 1;
    double own_runs = keeps_input(node) ? 1 : step->runs, loop_rows = 1;
    for (size_t i = 0; i < node->child_count; i++) {
        sb_plan_step *child = &step->children[i];
        *child = (sb_plan_step){.node = &node->children[i], .parent = step};
        bool reads = child->node->alias || child->node->table;
        bool looped = node->nested_loop && (reads || !isnan(child->node->rows));
        double rows = fmax(loop_rows, fmax(step->rows_read, node->rows));
        build(judging, child, own_runs * (child->node->repeated ? rows : looped ? loop_rows : 1));
        if (!child->node->repeated && (looped || !node->nested_loop))
            loop_rows *= fan_out(child);
        step->height = SB_MAX(step->height, child->height + 1);
    }
}

static bool any_step(const sb_plan_node *node, measure by) {
    for (size_t i = 0; i < node->child_count; i++)
        if (any_step(&node->children[i], by))
            return true;
    return by == BY_TIME ? node->actual_ms > 0 : node->total_cost > 0 && node->alias;
}

static double children_work(const sb_plan_step *step) {
    double work = 0;
    for (size_t i = 0; i < step->node->child_count; i++)
        work += step->children[i].work;
    return work;
}

static void weigh(sb_plan_step *step, measure by) {
    const sb_plan_node *node = step->node;
    for (size_t i = 0; i < node->child_count; i++)
        weigh(&step->children[i], by);
    double below = children_work(step);
    double own = by == BY_TIME   ? node->actual_ms
                 : by == BY_COST ? node->total_cost
                                 : fmax(step->rows_read, node->rows);
    own *= keeps_input(node) && by == BY_COST ? 1 : step->runs;
    step->work = isnan(own) ? below : by == BY_ROWS ? own + below : own;
}

/* A limit or a semi-join costs less than its inputs would in full, so theirs is scaled to fit. */
static void share_out(sb_plan_step *step, double share, bool stops_early) {
    double below = children_work(step), whole = fmax(step->work, below);
    step->share = whole > 0 ? share * (whole - below) / whole : 0;
    step->costly = step->share >= COSTLY_SHARE;
    step->stops_early = stops_early;
    bool limited = step->node->limits && step->work < EARLY_STOP_SHARE * below;
    for (size_t i = 0; i < step->node->child_count; i++)
        share_out(&step->children[i], whole > 0 ? share * step->children[i].work / whole : 0,
                  stops_early || limited);
}

/* Not every engine shows what a LIMIT saves, but with nothing to search or sum it is plain. */
static bool takes_first_rows(const sb_tokens *statement) {
    for (size_t at = 0; at < statement->count; at++)
        if (sb_token_is_symbol(statement->items[at], '('))
            return false;
    return sb_tokens_have(statement, "limit") &&
           !sb_tokens_have(statement, "where join group distinct offset union");
}

void sb_judge_steps(sb_judging *judging) {
    static const char *const names[] = {"time", "estimated cost", "rows read"};
    const sb_plan_node *root = &judging->plan->root;
    measure by = any_step(root, BY_TIME) ? BY_TIME : any_step(root, BY_COST) ? BY_COST : BY_ROWS;
    sb_plan_step *step = judging->review.root = SB_ARENA_NEW(judging->arena, sb_plan_step, 1);
    step->node = root;
    build(judging, step, 1);
    weigh(step, by);
    share_out(step, 1, takes_first_rows(&judging->statement) && !sb_plan_has_sort(root));
    judging->review.measure = names[by];
}
