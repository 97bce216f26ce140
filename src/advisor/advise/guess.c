/* How many rows each condition lets through. */
#include "guess.h"

#include "tuning.h"

#include <math.h>

/* Ranges are mostly for what is recent, but one that a page of rows starts from can be anywhere. */
constexpr double RANGE_SHARE = 0.03;
constexpr double PAGING_SHARE = 0.5;
constexpr double OTHER_SHARE = 0.3;
constexpr int VALUES_IN_A_LIST = 3;
constexpr int DAYS_IN_A_TABLE = 365;
constexpr double DOMINANT = 0.5;
constexpr int MANY_THINGS = 100;
/* A value is taken not to be the dominant one if that would give this many times the rows seen. */
constexpr int UNCOMMON_MARGIN = 5;

double sb_dominant_share(const sb_spread *spread) {
    return spread->common_count && spread->common[0].share >= DOMINANT ? spread->common[0].share
                                                                       : 0;
}

static double truth_share(const sb_spread *spread, bool wanted) {
    if (!spread->common_count || !spread->common[0].value)
        return 0.5;
    double commonest = spread->common[0].share;
    return (spread->common[0].value[0] == 't') == wanted ? commonest
                                                         : 1 - commonest - spread->null_share;
}

/* Whether it asks about one of many things, such as one customer, rather than about them all. */
static bool singles_out(const sb_shape *shape) {
    SB_EACH (const sb_reach, reach, shape->reaches, shape->reach_count)
        SB_EACH (const sb_condition, condition, reach->conditions, reach->condition_count)
            if (condition->test == SB_TEST_EQUAL && !condition->either &&
                !condition->key.function && condition->key.column->spread->distinct >= MANY_THINGS)
                return true;
    return false;
}

/* A report is mostly about the ordinary rows, and any other statement about the exceptions. */
static double equal_share(const sb_shape *shape, const sb_reach *reach, sb_condition *condition) {
    const sb_spread *spread = condition->key.column->spread;
    double dominant = sb_dominant_share(spread);
    if (condition->key.function && condition->key.column->kind == SB_KIND_LOCAL_TIME)
        return 1.0 / DAYS_IN_A_TABLE;
    condition->skewed = dominant > 0;
    if (!dominant)
        return (1 - spread->null_share) / spread->distinct;
    if (shape->summarises && !reach->limited &&
        (shape->reach_count > 1 || reach->group.key_count) && !singles_out(shape))
        return dominant;
    return (1 - dominant - spread->null_share) / SB_MAX(spread->distinct - 1, 1);
}

/* A key of the other table has as many values as that has rows. */
static double join_share(const sb_reach *reach, const sb_condition *condition) {
    const sb_attribute *column = condition->key.column;
    double distinct = column->spread->distinct;
    if (column->references)
        distinct = SB_MAX(distinct, SB_MIN(column->references->rows, reach->table->rows));
    return 1 / distinct;
}

/* "Before some time", with no lower end, takes in most of history. */
static bool reaches_back(const sb_reach *reach, const sb_condition *end) {
    SB_EACH (const sb_condition, other, reach->conditions, reach->condition_count)
        if (other->test == SB_TEST_ABOVE && sb_key_same(other->key, end->key))
            return false;
    return true;
}

static double first_guess(const sb_shape *shape, const sb_reach *reach, sb_condition *condition) {
    const sb_spread *spread = condition->key.column->spread;
    size_t values = condition->param_count > 1 ? condition->param_count : VALUES_IN_A_LIST;
    switch (condition->test) {
    case SB_TEST_EQUAL:
        return equal_share(shape, reach, condition);
    case SB_TEST_AMONG:
        return equal_share(shape, reach, condition) * (double)values;
    case SB_TEST_JOIN:
        return join_share(reach, condition);
    case SB_TEST_NULL:
        return spread->null_share;
    case SB_TEST_NOT_NULL:
        return 1 - spread->null_share;
    case SB_TEST_TRUE:
    case SB_TEST_FALSE:
        return truth_share(spread, condition->test == SB_TEST_TRUE);
    case SB_TEST_ABOVE:
    case SB_TEST_BELOW:
        /* Of a range's two ends, the first carries the share. */
        for (const sb_condition *end = reach->conditions; end < condition; end++)
            if (sb_key_same(end->key, condition->key) && sb_test_is_range(end->test) &&
                end->either == condition->either && (!end->either || end->arm == condition->arm) &&
                end->test != SB_TEST_NOT_NULL)
                return 1;
        if ((reach->limited && sb_key_same(reach->order.keys[0], condition->key)) ||
            (shape->summarises && reaches_back(reach, condition)))
            return PAGING_SHARE;
        return fmin(fmax(RANGE_SHARE, VALUES_IN_A_LIST / spread->distinct), PAGING_SHARE);
    case SB_TEST_UNEQUAL:
        condition->skewed = sb_dominant_share(spread) > 0;
        return 1 - 1 / SB_MAX(spread->distinct, 2);
    default:
        return OTHER_SHARE;
    }
}

/* Rows returned are rows matched, so one share that was only guessed can be solved for. */
static void solve_for_rows(const sb_shape *shape, double rows_per_call) {
    sb_condition *range = nullptr, *skewed = nullptr;
    double expected = 1, largest = 1;
    SB_EACH (const sb_reach, reach, shape->reaches, shape->reach_count) {
        largest = SB_MAX(largest, reach->table->rows);
        for (size_t i = 0; i < reach->condition_count; i++) {
            sb_condition *condition = &reach->conditions[i];
            if (condition->either || condition->test == SB_TEST_OTHER)
                return;
            if (condition->test != SB_TEST_JOIN)
                expected *= condition->share;
            if (!range && (condition->test == SB_TEST_ABOVE || condition->test == SB_TEST_BELOW))
                range = condition;
            if (!skewed && condition->skewed)
                skewed = condition;
        }
    }
    sb_condition *unknown = range ? range : skewed;
    if (!unknown)
        return;
    double others = largest * expected / unknown->share;
    double share = SB_MIN(SB_MAX(rows_per_call, 1) / others, 1);
    if (others < UNCOMMON_MARGIN)
        return;
    unknown->share = share;
    unknown->uncommon =
        !range && share * UNCOMMON_MARGIN < sb_dominant_share(unknown->key.column->spread);
}

static bool leads_arm(const sb_reach *reach, const sb_condition *condition) {
    SB_EACH (const sb_condition, other, reach->conditions, reach->condition_count) {
        if (other->either != condition->either || other->arm != condition->arm)
            continue;
        double own = condition->share + (condition->test > SB_TEST_JOIN);
        double others = other->share + (other->test > SB_TEST_JOIN);
        if (others < own || (others == own && other < condition))
            return false;
    }
    return true;
}

void sb_guess_conditions(sb_tuning *tuning, const sb_tracked *statement) {
    const sb_shape *shape = statement->shape;
    SB_EACH (const sb_reach, reach, shape->reaches, shape->reach_count)
        SB_EACH (const sb_condition, condition, reach->conditions, reach->condition_count)
            sb_catalog_spread(tuning, reach->table, condition->key.column);
    SB_EACH (const sb_reach, reach, shape->reaches, shape->reach_count)
        SB_EACH (sb_condition, condition, reach->conditions, reach->condition_count) {
            double share = first_guess(shape, reach, condition);
            condition->share = fmin(fmax(share, 1 / SB_MAX(reach->table->rows, 1)), 1);
        }
    SB_EACH (const sb_reach, reach, shape->reaches, shape->reach_count)
        SB_EACH (sb_condition, condition, reach->conditions, reach->condition_count)
            condition->leads_arm = condition->either && leads_arm(reach, condition);
    if (!shape->summarises && !shape->limited)
        solve_for_rows(shape, statement->rows / statement->calls);
}

bool sb_reach_seeks(const sb_reach *reach, sb_index_key key) {
    SB_EACH (const sb_condition, condition, reach->conditions, reach->condition_count)
        if (sb_key_same(condition->key, key))
            return true;
    return sb_key_same(reach->order.keys[0], key) || sb_design_has(&reach->group, key);
}

bool sb_serves_alone(const sb_design *design, const sb_shape *shape) {
    SB_EACH (const sb_reach, reach, shape->reaches, shape->reach_count) {
        const sb_relation *table = reach->table;
        if (table->rows < SB_MIN_TABLE_ROWS)
            continue;
        if (table != design->table || reach->reads_more)
            return false;
        SB_EACH (const sb_index_key, key, reach->read.keys, reach->read.key_count)
            if (!sb_design_has(design, *key))
                return false;
        SB_EACH (const sb_live_index, index, table->indexes, table->index_count)
            if (sb_reach_seeks(reach, index->keys[0].key))
                return false;
    }
    return design->key_count > 1;
}
