/* The rules that find what is wrong in a plan. Each looks at one step. */
#include "engine.h"
#include "judging.h"
#include "sqlbridge/db/names.h"

#include <math.h>
#include <stdlib.h>

constexpr int MANY_ROWS = 10000;
constexpr int MANY_RUNS = 10;
constexpr double WASTEFUL_KEPT_SHARE = 0.1;
constexpr int WRONG_FACTOR = 10;
constexpr int WRONG_MIN_ROWS = 100;
/* A scan of a thousand partitions needs no remark on each. */
constexpr int MAX_ISSUES = 50;

#define SAY(...) sb_arena_format(judging->arena, __VA_ARGS__)

static void report(sb_judging *judging, sb_plan_issue issue) {
    sb_plan_review *review = &judging->review;
    *SB_ARENA_PUSH(judging->arena, review->issues, review->issue_count) = issue;
}

static sb_severity by_rows(double rows) {
    if (isnan(rows))
        return SB_SEVERITY_MEDIUM;
    return SB_SEVERITY_LOW + (rows >= MANY_ROWS) + (rows >= 10 * MANY_ROWS) +
           (rows >= 1000 * MANY_ROWS);
}

static const char *table_name(const sb_plan_node *node) {
    return node->table ? node->table : node->alias;
}

static const char *refresh_sql(const sb_judging *judging, const sb_table *table) {
    if (!table)
        return nullptr;
    sb_buf sql = {};
    sb_buf_puts(&sql, sb_plan_engine_for(judging->statement.dialect)->refresh_statistics);
    sb_table_write_name(table, judging->statement.dialect, &sql);
    const char *kept = sb_arena_dup(judging->arena, sb_buf_str(&sql));
    sb_buf_fini(&sql);
    return kept;
}

/* Gives whether there is anything to do about it. */
static bool advise(sb_judging *judging, sb_plan_issue *issue) {
    const sb_plan_step *step = issue->step;
    sb_index_advice advice = sb_judge_index(judging, step, issue->severity);
    if (advice.index) {
        issue->fix = advice.index->reason;
        issue->fix_sql = advice.index->sql;
    } else if (advice.passed_over) {
        issue->fix = SAY("The planner passed over %s. Check that the compared types match, and "
                         "refresh the statistics.",
                         advice.passed_over->name);
        issue->fix_sql = refresh_sql(judging, step->table);
    } else if (advice.wrapped_column) {
        issue->fix = "Compare the bare column, or index the expression itself.";
        report(judging, (sb_plan_issue){"EXPENSIVE_FUNCTION", issue->severity, step,
                                        SAY("The filter computes something from %s, so no plain "
                                            "index on that column can serve it.",
                                            advice.wrapped_column),
                                        issue->fix, .rows = issue->rows});
    }
    return issue->fix;
}

/* An engine rounds its figure for each loop, so 0 there may be a few in all. */
static const char *count_kept(const sb_judging *judging, const sb_plan_node *node, double loops) {
    if (node->actual_rows == 0 && node->loops > 1)
        return "few or none";
    return sb_plan_count(judging, node->actual_rows * loops, nullptr);
}

static const char *describe_scan(const sb_judging *judging, const sb_plan_step *step) {
    const sb_plan_node *node = step->node;
    const char *text = SAY("%s is read in full", table_name(node));
    if (step->runs >= MANY_RUNS)
        text = SAY("%s %s", text, sb_plan_count(judging, step->runs, "time"));
    if (isnan(step->rows_read))
        return SAY("%s.", text);
    const char *read = sb_plan_count(judging, step->rows_read, "row");
    if (isnan(node->loops))
        return SAY("%s: about %s%s.", text, read, step->runs >= MANY_RUNS ? " each time" : "");
    if (!node->filter)
        return SAY("%s: %s.", text, read);
    return SAY("%s: %s to keep %s.", text, read, count_kept(judging, node, node->processes));
}

static void check_scan(sb_judging *judging, const sb_plan_step *step) {
    double rows = step->rows_read * step->runs;
    if (!(step->node->full_scan || step->node->walks_index) || !step->node->table ||
        step->stops_early || !step->runs || rows < SB_PLAN_FEW_ROWS)
        return;
    bool repeated = step->runs >= MANY_RUNS;
    sb_plan_issue issue = {repeated ? "INEFFICIENT_JOIN" : "FULL_TABLE_SCAN", by_rows(rows), step,
                           describe_scan(judging, step), .rows = rows};
    if (!advise(judging, &issue)) {
        if (step->node->walks_index)
            return;
        issue.fix = repeated ? "Rewrite it as a join on equal columns, so that it is read once."
                             : "If not all of these rows are needed, narrow the query.";
        if (!repeated)
            issue.severity = rows >= 100 * MANY_ROWS ? SB_SEVERITY_LOW : SB_SEVERITY_INFO;
    }
    report(judging, issue);
}

static void check_index_scan(sb_judging *judging, const sb_plan_step *step) {
    const sb_plan_node *node = step->node;
    double removed = node->rows_removed * step->runs;
    if (node->full_scan || node->walks_index || !node->table || !(removed >= SB_PLAN_FEW_ROWS) ||
        node->actual_rows > WASTEFUL_KEPT_SHARE * step->rows_read)
        return;
    sb_plan_issue issue = {"POOR_SELECTIVITY", by_rows(removed), step,
                           SAY("The filter discards %s that an index found in %s, and keeps %s.",
                               sb_plan_count(judging, removed, "row"), table_name(node),
                               count_kept(judging, node, step->runs)),
                           .rows = removed};
    if (!advise(judging, &issue))
        issue.fix = "Index the filter's columns together with those that are searched.";
    report(judging, issue);
}

/* What a step gives, or else what the first step under it that has a figure does. */
static double output_rows(const sb_judging *judging, const sb_plan_step *step) {
    while (step->node->child_count && isnan(sb_plan_rows(step->node)))
        step = &step->children[0];
    double rows = sb_plan_rows(step->node) * step->node->processes;
    bool keeps_all = step->node->full_scan && !sb_tokens_have(&judging->statement, "where group");
    return isnan(rows) && keeps_all ? step->rows_read : rows;
}

/* Some engines list a step after its input, and not above it. */
static double input_rows(const sb_judging *judging, const sb_plan_step *step, size_t inputs) {
    const sb_plan_step *above =
        step->node->child_count < inputs && step->parent ? step->parent : step;
    return output_rows(judging, above->node->child_count ? &above->children[0] : above);
}

static void check_sort(sb_judging *judging, const sb_plan_step *step) {
    const sb_plan_node *node = step->node;
    double rows = input_rows(judging, step, 1);
    if (!node->sorts || (!node->spilled && !(rows >= MANY_ROWS)))
        return;
    report(judging,
           (sb_plan_issue){
               "LARGE_SORT", node->spilled ? SB_SEVERITY_HIGH : by_rows(rows / 10), step,
               SAY("%s are sorted%s%s%s.", sb_plan_count(judging, rows, "row"),
                   node->sort_key ? " by " : "", sb_str_from(node->sort_key).ptr,
                   node->spilled ? ", on disk" : ""),
               node->spilled ? "Sort fewer or narrower rows, or give the session more memory."
                             : "Filter or limit the rows first, or read them in an index's order.",
               .rows = rows});
}

static void check_temporary(sb_judging *judging, const sb_plan_step *step) {
    const sb_plan_node *node = step->node;
    double rows = input_rows(judging, step, 1);
    if (!node->temporary || node->table || (step->parent && step->parent->node->temporary) ||
        (!node->spilled && !(rows >= 10 * MANY_ROWS)))
        return;
    report(judging,
           (sb_plan_issue){
               "TEMPORARY_TABLE", SB_SEVERITY_LOW + node->spilled, step,
               SAY("%s passes %s through %s.", node->type, sb_plan_count(judging, rows, "row"),
                   node->spilled ? "temporary files" : "a temporary table"),
               "Reduce the rows before this step, or give the session more memory.", .rows = rows});
}

static void check_product(sb_judging *judging, const sb_plan_step *step) {
    const sb_plan_node *node = step->node;
    if (!node->crosses)
        return;
    double left = input_rows(judging, step, 2);
    double right =
        output_rows(judging, node->child_count ? &step->children[node->child_count - 1] : step);
    if (left > 1 && right > 1 && left * right >= SB_PLAN_FEW_ROWS)
        report(judging,
               (sb_plan_issue){
                   "CARTESIAN_PRODUCT", SB_MAX(by_rows(left * right), SB_SEVERITY_MEDIUM), step,
                   SAY("Each of %s is paired with each of %s, with no condition.",
                       sb_plan_count(judging, left, "row"), sb_plan_count(judging, right, nullptr)),
                   "Add the join condition, unless every pair is wanted.", .rows = left * right});
}

/* Fewer rows than planned are no mistake if the steps above did not ask for them all. */
static bool may_be_cut_short(const sb_judging *judging, const sb_plan_step *step) {
    while ((step = step->parent)) {
        sb_str join = sb_str_from(step->node->join_type);
        if (step->node->limits || step->node->repeated || sb_str_is_nocase(join, "semi") ||
            sb_str_is_nocase(join, "anti") || sb_str_starts(sb_str_from(step->node->type), "Merge"))
            return true;
        if (step->node->sorts)
            return false;
    }
    return sb_tokens_have(&judging->statement, "limit"); /* MariaDB has no step for it */
}

static bool is_misjudged(const sb_judging *judging, const sb_plan_step *step) {
    const sb_plan_node *node = step->node;
    double planned = node->rows < 1 ? 1 : node->rows, found = fmax(node->actual_rows, 1);
    if (!(node->loops > 0) || isnan(node->actual_rows) || fmax(planned, found) < WRONG_MIN_ROWS)
        return false;
    return found >= WRONG_FACTOR * planned ||
           (planned >= WRONG_FACTOR * found && !node->sorts && !may_be_cut_short(judging, step));
}

/* Only where it begins: the steps above inherit the mistake. Gives whether there is any. */
static bool check_estimates(sb_judging *judging, const sb_plan_step *step) {
    const sb_plan_node *node = step->node;
    bool inherited = false;
    for (size_t i = 0; i < node->child_count; i++)
        inherited |= check_estimates(judging, &step->children[i]);
    if (inherited || !is_misjudged(judging, step))
        return inherited;
    const sb_plan_step *scan = step->table || !step->parent || !node->index ? step : step->parent;
    report(
        judging,
        (sb_plan_issue){
            "WRONG_ESTIMATE", node->actual_rows > node->rows ? SB_SEVERITY_MEDIUM : SB_SEVERITY_LOW,
            step,
            SAY("%s was expected to give %s and gave %s.", sb_plan_step_name(step, judging->arena),
                sb_plan_count(judging, node->rows, "row"),
                sb_plan_count(judging, node->actual_rows, nullptr)),
            "Refresh the statistics. If the estimate stays wrong, the columns are correlated "
            "or have no statistics of their own.",
            refresh_sql(judging, scan->table), node->actual_rows});
    return true;
}

static void check_step(sb_judging *judging, const sb_plan_step *step) {
    static void (*const checks[])(sb_judging *, const sb_plan_step *) = {
        check_scan, check_index_scan, check_sort, check_temporary, check_product};
    for (size_t i = 0; i < SB_COUNT(checks) && judging->review.issue_count < MAX_ISSUES; i++)
        checks[i](judging, step);
    for (size_t i = 0; i < step->node->child_count; i++)
        check_step(judging, &step->children[i]);
}

static int compare_issues(const void *left, const void *right) {
    const sb_plan_issue *a = left, *b = right;
    if (a->severity != b->severity)
        return (int)b->severity - (int)a->severity;
    if (a->step->share != b->step->share)
        return a->step->share < b->step->share ? 1 : -1;
    if (a->step != b->step)
        return a->step->number < b->step->number ? -1 : 1;
    return strcmp(a->type, b->type);
}

void sb_judge_issues(sb_judging *judging) {
    sb_plan_review *review = &judging->review;
    check_step(judging, review->root);
    check_estimates(judging, review->root);
    if (review->issue_count)
        qsort(review->issues, review->issue_count, sizeof *review->issues, compare_issues);
    review->issue_count = SB_MIN(review->issue_count, MAX_ISSUES);
}
