/* The index that would serve a step: columns tested for equality, then one range or the order. */
#include "engine.h"
#include "judging.h"
#include "predicates.h"
#include "sqlbridge/advisor/traits.h"
#include "sqlbridge/db/names.h"

#include <math.h>

constexpr int MAX_COLUMNS = 3;
constexpr int MAX_INDEXES = 10;
/* Fetching more of a table than this through an index is slower than reading it all. */
constexpr double MAX_KEPT_SHARE = 0.15;

static const char SERVES_A_JOIN[] = "find the few rows that the join needs";

typedef struct {
    const sb_judging *judging;
    const sb_plan_step *step;
    sb_predicates own;    /* from the step's conditions, if the engine shows them */
    sb_predicates stated; /* from the statement */
    sb_plan_index index;
} drafting;

static void read_predicates(drafting *job) {
    const sb_judging *judging = job->judging;
    const sb_plan_node *node = job->step->node;
    job->stated = job->own =
        (sb_predicates){job->step->table, node->alias ? node->alias : node->table};
    sb_predicates_add_clauses(&job->stated, &judging->statement);
    sb_predicates_add_order(&job->stated, &judging->statement);
    const char *const conditions[] = {node->index_condition, node->filter};
    for (size_t i = 0; i < SB_COUNT(conditions); i++) {
        sb_tokens condition =
            sb_tokens_read(sb_str_from(conditions[i]), judging->statement.dialect, judging->arena);
        sb_predicates_add_condition(&job->own, &condition);
    }
    if (sb_plan_engine_for(judging->statement.dialect)->hides_filters)
        job->own = job->stated;
}

/* Gives whether it added any. */
static bool take(drafting *job, const sb_predicates *from, sb_column_use use, size_t most) {
    sb_plan_index *index = &job->index;
    size_t before = index->column_count;
    for (size_t i = 0; i < SB_MIN(from->counts[use], most); i++) {
        bool known = false;
        for (size_t c = 0; c < index->column_count; c++)
            known |= index->columns[c] == from->columns[use][i];
        if (!known && index->column_count < MAX_COLUMNS)
            *SB_ARENA_PUSH(job->judging->arena, index->columns, index->column_count) =
                from->columns[use][i];
    }
    return index->column_count > before;
}

static bool is_figure_trusted(const drafting *job, const sb_plan_node *node) {
    return !isnan(node->loops) || job->judging->plan->filters_estimated;
}

static bool keeps_most(const drafting *job) {
    const sb_plan_node *node = job->step->node;
    return is_figure_trusted(job, node) &&
           sb_plan_rows(node) * node->processes > MAX_KEPT_SHARE * job->step->rows_read;
}

/* Whether the join above the step wants few of its rows, which an index would find directly. */
static bool joins_few(const drafting *job) {
    const sb_plan_step *join = job->step->parent;
    while (join && !join->node->join_condition && !join->node->nested_loop)
        join = join->parent;
    if (!join)
        return false;
    double rows = sb_plan_rows(join->node);
    if (isnan(rows) || !is_figure_trusted(job, join->node))
        return job->stated.others_pinned;
    return rows * join->node->processes <= MAX_KEPT_SHARE * job->step->rows_read;
}

static bool could_skip_sort(const drafting *job) {
    return job->judging->aliases.count == 1 && job->stated.counts[SB_USE_ORDER] &&
           (job->step->node->walks_index || sb_plan_has_sort(&job->judging->plan->root));
}

static bool has_limit(const sb_tokens *statement) {
    return sb_tokens_find(statement, 0, "limit fetch") < statement->count;
}

/* Gives what the index would do, or NULL if none is worth having. */
static const char *choose_columns(drafting *job) {
    const sb_plan_node *node = job->step->node;
    bool looked_up =
        (job->step->runs > 1 || node->temporary) &&
        (take(job, &job->own, SB_USE_JOIN, MAX_COLUMNS) || take(job, &job->stated, SB_USE_JOIN, 1));
    bool first_rows = could_skip_sort(job) && has_limit(&job->judging->statement);
    bool narrow = !keeps_most(job);
    bool filtered = (narrow || first_rows) && take(job, &job->own, SB_USE_EQUAL, MAX_COLUMNS);
    bool ranged = narrow && !(first_rows && filtered) && take(job, &job->own, SB_USE_RANGE, 1);
    if (looked_up)
        return "find the matches of each joined row";
    if (!ranged && (first_rows || (filtered && could_skip_sort(job))) &&
        take(job, &job->stated, SB_USE_ORDER, MAX_COLUMNS))
        return filtered ? "find the matching rows already in order"
                        : "give the first rows in order";
    if (filtered || ranged)
        return "find the matching rows directly";
    if (!node->index_condition && joins_few(job) && take(job, &job->stated, SB_USE_JOIN, 1))
        return SERVES_A_JOIN;
    return nullptr;
}

static const sb_plan_index *keep(sb_judging *judging, sb_plan_index index) {
    sb_plan_review *review = &judging->review;
    for (size_t i = 0; i < review->index_count; i++)
        if (strcmp(review->indexes[i].sql, index.sql) == 0) {
            review->indexes[i].share += index.share;
            return &review->indexes[i];
        }
    if (review->index_count == MAX_INDEXES)
        return nullptr;
    sb_plan_index *kept = SB_ARENA_PUSH(judging->arena, review->indexes, review->index_count);
    *kept = index;
    return kept;
}

static bool is_sole_key(const sb_table *table, const char *name) {
    size_t keys = 0;
    for (size_t c = 0; c < table->column_count; c++)
        keys += table->columns[c].primary_key;
    return keys == 1 && sb_table_column(table, name)->primary_key;
}

sb_index_advice sb_judge_index(sb_judging *judging, const sb_plan_step *step,
                               sb_severity priority) {
    const sb_table *table = step->table;
    sb_dialect dialect = judging->statement.dialect;
    if (!table || table->kind == SB_VIEW || !sb_engine_seeks(dialect))
        return (sb_index_advice){};
    drafting job = {judging, step, .index = {table, .priority = priority, .share = step->share}};
    read_predicates(&job);
    const char *benefit = choose_columns(&job);
    if (!benefit)
        return (sb_index_advice){.wrapped_column = job.own.columns[SB_USE_WRAPPED][0]};
    sb_plan_index *index = &job.index;
    const sb_index *existing = sb_table_index_on(table, index->columns, index->column_count);
    /* Reading a table once to hash it is the planner's own choice, and no sign of a fault. */
    bool suspect = step->node->full_scan && benefit != SERVES_A_JOIN;
    if (existing || is_sole_key(table, index->columns[0]))
        return (sb_index_advice){.passed_over = suspect ? existing : nullptr};
    index->sql =
        sb_table_index_sql(table, index->columns, index->column_count, dialect, judging->arena);
    index->reason = sb_arena_format(
        judging->arena, "An index on %s (%s) would %s.", table->label,
        sb_names_list(index->columns, index->column_count, dialect, judging->arena), benefit);
    return (sb_index_advice){keep(judging, *index)};
}
