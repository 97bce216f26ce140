/* A small planner of our own, for where the database's cannot try an index. It starts at each table
 * in turn, joins the rest cheapest first, and keeps the best total. */
#include "search.h"

#include <math.h>

/* In PostgreSQL's units. */
constexpr double SCAN_ROW = 0.02;
constexpr double SORT_ROW = 0.03;
constexpr double INDEX_ENTRY = 0.015;
constexpr double FETCH_ROW = 0.1;
constexpr double DESCENT = 0.3;
/* Trying every start takes time by the cube of the tables. */
constexpr int MAX_STARTS = 8;

typedef struct {
    const sb_search *search;
    const sb_demand *demand;
    const sb_reach *reach;
    uint64_t joined; /* the reaches whose rows are at hand */
    double wanted;   /* the rows after which a read in order may stop */
} step;

typedef struct {
    double cost;
    double rows;
} estimate;

static bool applies(const step *s, const sb_condition *condition) {
    return condition->test != SB_TEST_JOIN || (s->joined >> condition->partner & 1);
}

static bool opens_alternatives(const sb_reach *reach, const sb_condition *condition) {
    return condition->either &&
           (condition == reach->conditions || condition[-1].either != condition->either);
}

/* An OR passes the sum of its arms. */
static double either_share(const step *s, size_t either) {
    double share = 0;
    SB_EACH (const sb_condition, arm, s->reach->conditions, s->reach->condition_count)
        if (arm->either == either && arm->leads_arm)
            share += applies(s, arm) ? arm->share : 1;
    return fmin(share, 1);
}

static double passing_share(const step *s) {
    double share = 1;
    SB_EACH (const sb_condition, condition, s->reach->conditions, s->reach->condition_count)
        if (opens_alternatives(s->reach, condition))
            share *= either_share(s, condition->either);
        else if (!condition->either && applies(s, condition))
            share *= condition->share;
    return share;
}

typedef struct {
    double share;
    bool exact;
    bool ranged;
} narrowing;

static narrowing narrow(const step *s, sb_index_key key) {
    narrowing by = {1};
    for (size_t i = 0; i < s->reach->condition_count; i++) {
        const sb_condition *condition = &s->reach->conditions[i];
        if (condition->either || condition->test > SB_TEST_JOIN || !applies(s, condition) ||
            !sb_key_same(condition->key, key))
            continue;
        by.share = fmin(by.share, condition->share);
        by.exact |= condition->test == SB_TEST_NULL
                        ? s->search->tuning->engine->orders_after_null
                        : sb_test_is_exact(condition->test) || condition->test == SB_TEST_JOIN;
        by.ranged |= sb_test_is_range(condition->test);
    }
    return by;
}

static bool gives_order(const step *s, const sb_design *index, const sb_design *order) {
    sb_design rest = {index->table};
    for (size_t i = 0; i < index->key_count; i++)
        if (rest.key_count || !narrow(s, index->keys[i]).exact)
            sb_design_add(&rest, index->keys[i]);
    sb_design first = *order;
    first.key_count = SB_MIN(order->key_count, SB_MAX(rest.key_count, 1));
    return order->key_count && sb_design_covers(&rest, &first);
}

static bool in_primary_key(const sb_relation *table, sb_index_key key) {
    for (size_t i = 0; i < table->index_count; i++) {
        sb_design design = sb_design_of(&table->indexes[i]);
        if (table->indexes[i].primary && sb_design_has(&design, key))
            return true;
    }
    return false;
}

static bool holds_all_read(const step *s, const sb_design *index) {
    const sb_design *read = &s->reach->read;
    bool clustered = s->search->tuning->engine->clustered;
    for (size_t i = 0; i < read->key_count; i++)
        if (!sb_design_has(index, read->keys[i]) && read->keys[i].column != index->subset.column &&
            !(clustered && in_primary_key(index->table, read->keys[i])))
            return false;
    return !s->reach->reads_more;
}

static double sort_cost(const sb_reach *reach, double rows) {
    return reach->order.key_count || reach->group.key_count ? rows * SORT_ROW : 0;
}

/* An index's later keys, even past a range, spare the fetch of the rows that they rule out. */
static estimate by_index(const step *s, const sb_design *index, bool holds_rows, double passing) {
    const sb_reach *reach = s->reach;
    double entries = reach->table->rows;
    for (size_t i = 0; index->subset.column && i < reach->condition_count; i++)
        if (reach->conditions[i].key.column == index->subset.column &&
            !sb_design_has(index, reach->conditions[i].key))
            entries *= reach->conditions[i].share;
    double fetched = entries;
    bool narrows = true;
    for (size_t i = 0; i < index->key_count; i++) {
        narrowing by = narrow(s, index->keys[i]);
        fetched *= by.share;
        entries *= narrows ? by.share : 1;
        narrows &= by.share < 1 && (by.exact || !by.ranged);
    }
    double cost = entries * INDEX_ENTRY;
    cost += holds_rows || holds_all_read(s, index) ? 0 : fetched * FETCH_ROW;
    if (!s->joined && gives_order(s, index, &reach->order)) {
        double part = reach->limited ? fmin(s->wanted / passing, 1) : 1;
        return (estimate){DESCENT + cost * part, passing * part};
    }
    bool grouped = !s->joined && gives_order(s, index, &reach->group);
    return (estimate){DESCENT + cost + (grouped ? 0 : sort_cost(reach, passing)), passing};
}

static bool is_first_key(const step *s, sb_index_key key) {
    const sb_relation *table = s->reach->table;
    for (size_t i = 0; i < table->index_count; i++)
        if (sb_key_same(sb_design_of(&table->indexes[i]).keys[0], key))
            return true;
    for (size_t i = 0; i < s->demand->candidate_count; i++)
        if (s->demand->candidates[i]->active &&
            sb_key_same(s->demand->candidates[i]->design.keys[0], key))
            return true;
    return false;
}

static double by_index_for_each_arm(const step *s, size_t either) {
    double cost = 0;
    for (size_t i = 0; i < s->reach->condition_count; i++) {
        const sb_condition *arm = &s->reach->conditions[i];
        if (arm->either != either || !arm->leads_arm)
            continue;
        if (arm->test > SB_TEST_JOIN || !applies(s, arm) || !is_first_key(s, arm->key))
            return INFINITY;
        cost += DESCENT + s->reach->table->rows * arm->share * (INDEX_ENTRY + FETCH_ROW);
    }
    return cost;
}

static bool filters_on_a_tested_column(const sb_live_index *index, const sb_reach *reach) {
    for (size_t i = 0; i < reach->condition_count; i++)
        if (sb_index_filters_on(index, reach->conditions[i].key.column))
            return true;
    return false;
}

static void keep_cheaper(estimate *best, estimate once, double loops) {
    if (once.cost * loops < best->cost)
        *best = (estimate){once.cost * loops, once.rows * loops};
}

static estimate best_way(const step *s, double loops) {
    const sb_relation *table = s->reach->table;
    double passing = fmax(table->rows * passing_share(s), 1e-3);
    double sorting = sort_cost(s->reach, passing);
    estimate best = {table->rows * SCAN_ROW + loops * (SCAN_ROW + sorting), passing * loops};
    SB_EACH (const sb_condition, condition, s->reach->conditions, s->reach->condition_count)
        if (opens_alternatives(s->reach, condition))
            keep_cheaper(&best,
                         (estimate){by_index_for_each_arm(s, condition->either) + sorting, passing},
                         loops);
    for (size_t i = 0; i < table->index_count; i++) {
        const sb_live_index *index = &table->indexes[i];
        sb_design design = sb_design_of(index);
        bool holds_rows = index->primary && s->search->tuning->engine->clustered;
        design.subset.column = index->filtered_count ? index->filtered[0] : nullptr;
        if (design.key_count && (!index->predicate || filters_on_a_tested_column(index, s->reach)))
            keep_cheaper(&best, by_index(s, &design, holds_rows, passing), loops);
    }
    for (size_t i = 0; i < s->demand->candidate_count; i++) {
        const sb_candidate *candidate = s->demand->candidates[i];
        if (candidate->active && candidate->design.table == table)
            keep_cheaper(&best, by_index(s, &candidate->design, false, passing), loops);
    }
    return best;
}

static bool is_joined_to(const sb_reach *reach, uint64_t joined) {
    for (size_t i = 0; i < reach->condition_count; i++)
        if (reach->conditions[i].test == SB_TEST_JOIN &&
            (joined >> reach->conditions[i].partner & 1))
            return true;
    return false;
}

/* Of the first table's rows, the share that the other tables' own conditions let through. */
static double surviving_share(step s, const sb_shape *shape, size_t start) {
    double share = 1;
    for (size_t i = 0; i < shape->reach_count; i++) {
        s.reach = &shape->reaches[i];
        if (i != start && is_joined_to(s.reach, UINT64_MAX))
            share *= passing_share(&s);
    }
    return share;
}

static double cost_from(step s, const sb_shape *shape, size_t start) {
    s.wanted /= surviving_share(s, shape, start);
    s.reach = &shape->reaches[start];
    estimate total = best_way(&s, 1);
    uint64_t joined = UINT64_C(1) << start;
    for (size_t count = 1; count < shape->reach_count; count++) {
        estimate best = {INFINITY};
        size_t next = 0;
        bool best_is_joined = false;
        for (size_t i = 0; i < shape->reach_count; i++) {
            s.reach = &shape->reaches[i];
            bool is_joined = is_joined_to(s.reach, joined);
            if ((joined >> i & 1) || (best_is_joined && !is_joined))
                continue;
            s.joined = is_joined ? joined : 0;
            estimate way = best_way(&s, is_joined ? fmax(total.rows, 1) : 1);
            if (way.cost < best.cost || is_joined != best_is_joined) {
                best = way;
                next = i;
                best_is_joined = is_joined;
            }
        }
        total = (estimate){total.cost + best.cost, best.rows};
        joined |= UINT64_C(1) << next;
    }
    return total.cost;
}

double sb_observed_cost(const sb_tracked *statement) {
    return fmax(sb_tracked_pages(statement),
                statement->rows_examined / statement->calls * FETCH_ROW);
}

double sb_model_cost(const sb_search *search, const sb_demand *demand) {
    const sb_tracked *statement = demand->statements[0];
    step s = {search, demand, .wanted = fmax(statement->rows / statement->calls, 1)};
    double best = INFINITY;
    for (size_t start = 0; start < SB_MIN(statement->shape->reach_count, MAX_STARTS); start++)
        best = fmin(best, cost_from(s, statement->shape, start));
    return best;
}
