/* Proposes indexes for each table that a demand reaches: equality before range, the more selective
 * first, an ORDER BY only after every equality, and three columns at most. */
#include "search.h"

/* An index refuses a value of some 2,700 bytes, and the INSERT fails. */
constexpr int MAX_KEY_WIDTH = 200;
/* Of a column that is added only to be read. */
constexpr int MAX_PAYLOAD_WIDTH = 32;
/* A condition that nearly all rows pass is not worth a key. */
constexpr double MAX_KEY_SHARE = 0.9;
constexpr int MAX_OF_A_ROLE = 4;

typedef struct {
    const sb_condition *items[MAX_OF_A_ROLE]; /* the most selective first */
    size_t count;
} role;

typedef struct {
    sb_search *search;
    sb_map by_subject;
    const sb_reach *reach;
    sb_design empty; /* with the subset that is being tried */
} proposer;

static sb_candidate *propose_exactly(proposer *p, sb_design design) {
    sb_search *search = p->search;
    sb_tuning *tuning = search->tuning;
    if (!design.key_count || sb_design_served_by(&design))
        return nullptr;
    for (size_t i = 0; i < design.key_count; i++)
        if (sb_catalog_spread(tuning, design.table, design.keys[i].column)->width > MAX_KEY_WIDTH)
            return nullptr;
    sb_str subject = sb_str_from(sb_design_subject(tuning, &design));
    sb_candidate *candidate = sb_map_get(&p->by_subject, subject);
    if (!candidate) {
        candidate = SB_ARENA_NEW(&tuning->arena, sb_candidate, 1);
        *candidate =
            (sb_candidate){design, sb_write_cost_ms(tuning, &design), .mark = sb_hash(subject)};
        sb_map_put(&p->by_subject, subject, candidate);
        *SB_ARENA_PUSH(&tuning->arena, search->candidates, search->candidate_count) = candidate;
    }
    return candidate;
}

/* Also with the other columns that are read, if they fit: then the table need not be. */
static void propose(proposer *p, sb_design design) {
    const sb_design *read = &p->reach->read;
    propose_exactly(p, design);
    if (!design.key_count || p->reach->reads_more)
        return;
    SB_EACH (const sb_index_key, key, read->keys, read->key_count) {
        if (key->column == design.subset.column || sb_design_has(&design, *key))
            continue;
        if (!sb_design_add(&design, *key) ||
            sb_catalog_spread(p->search->tuning, design.table, key->column)->width >
                MAX_PAYLOAD_WIDTH)
            return;
    }
    propose_exactly(p, design);
}

static sb_design with_key(sb_design design, sb_index_key key) {
    sb_design_add(&design, key);
    return design;
}

static sb_design with_role(sb_design design, const role *columns, size_t count) {
    for (size_t i = 0; i < SB_MIN(count, columns->count); i++)
        sb_design_add(&design, columns->items[i]->key);
    return design;
}

/* An index is read in either direction, so its first sorted key ascends. */
static sb_design with_order(sb_design design, const sb_design *order) {
    for (size_t i = 0; i < order->key_count; i++) {
        sb_index_key key = order->keys[i];
        key.descending ^= order->keys[0].descending;
        sb_design_add(&design, key);
    }
    return design;
}

static void enlist(role *columns, const sb_condition *condition) {
    size_t at = columns->count;
    for (size_t i = 0; i < columns->count; i++)
        if (sb_key_same(columns->items[i]->key, condition->key))
            return;
    for (; at > 0 && columns->items[at - 1]->share > condition->share; at--)
        if (at < MAX_OF_A_ROLE)
            columns->items[at] = columns->items[at - 1];
    if (at < MAX_OF_A_ROLE)
        columns->items[at] = condition;
    columns->count = SB_MIN(columns->count + 1, MAX_OF_A_ROLE);
}

static void propose_after(proposer *p, sb_design start, const role *equal, const role *ranges) {
    for (size_t count = 0; count <= SB_MIN(equal->count, SB_DESIGN_MAX_KEYS); count++) {
        sb_design design = with_role(start, equal, count);
        propose(p, design);
        for (size_t i = 0; i < ranges->count; i++)
            propose(p, with_key(design, ranges->items[i]->key));
    }
    sb_design all_equal = with_role(start, equal, equal->count);
    propose(p, with_order(all_equal, &p->reach->order));
    propose(p, with_order(all_equal, &p->reach->group));
}

/* `implied` is the condition that the subset makes needless. */
static void propose_for_subset(proposer *p, const sb_condition *implied) {
    const sb_reach *reach = p->reach;
    role equal = {}, exact = {}, ranges = {}, joins = {};
    for (size_t i = 0; i < reach->condition_count; i++) {
        const sb_condition *condition = &reach->conditions[i];
        if (condition == implied || condition->either || condition->test > SB_TEST_JOIN ||
            condition->share > MAX_KEY_SHARE)
            continue;
        enlist(condition->test == SB_TEST_JOIN     ? &joins
               : sb_test_is_range(condition->test) ? &ranges
                                                   : &equal,
               condition);
        if (sb_test_is_exact(condition->test))
            enlist(&exact, condition);
    }
    propose_after(p, p->empty, &equal, &ranges);
    propose(p, with_order(with_role(p->empty, &exact, exact.count), &reach->order));
    if (reach->limited)
        propose(p, with_order(p->empty, &reach->order));
    for (size_t i = 0; i < equal.count; i++)
        propose(p, with_key(p->empty, equal.items[i]->key));
    for (size_t i = 0; i < joins.count; i++) {
        propose_after(p, with_key(p->empty, joins.items[i]->key), &equal, &ranges);
        propose(p, with_key(with_role(p->empty, &equal, 2), joins.items[i]->key));
    }
    propose(p, with_role(p->empty, &joins, joins.count));
    if (implied && !equal.count && !ranges.count && !reach->order.key_count)
        propose(p, with_key(p->empty, implied->key));
}

static const sb_rows_kind subset_kinds[SB_TEST_OTHER + 1] = {[SB_TEST_NULL] = SB_ROWS_NULL,
                                                             [SB_TEST_NOT_NULL] = SB_ROWS_NOT_NULL,
                                                             [SB_TEST_TRUE] = SB_ROWS_TRUE,
                                                             [SB_TEST_FALSE] = SB_ROWS_FALSE};

static sb_subset subset_for(const sb_condition *condition) {
    sb_rows_kind kind = subset_kinds[condition->test];
    sb_attribute *column = condition->key.column;
    if (condition->either || condition->key.function)
        return (sb_subset){};
    if (condition->uncommon && 1 - sb_dominant_share(column->spread) <= SB_SELECTIVE_SHARE)
        return (sb_subset){SB_ROWS_UNCOMMON, column, column->spread->common[0].value};
    if (kind && condition->share <= SB_SELECTIVE_SHARE)
        return (sb_subset){kind, column};
    if (!kind && condition->test <= SB_TEST_JOIN &&
        1 - column->spread->null_share <= SB_SELECTIVE_SHARE) /* a comparison passes no null */
        return (sb_subset){SB_ROWS_NOT_NULL, column};
    return (sb_subset){};
}

static void propose_for_alternatives(proposer *p) {
    const sb_reach *reach = p->reach;
    sb_candidate *arms[MAX_OF_A_ROLE];
    size_t count = 0;
    for (size_t i = 0, either = 0; i < reach->condition_count; i++) {
        const sb_condition *condition = &reach->conditions[i];
        count = condition->either == either ? count : 0;
        either = condition->either;
        sb_candidate *arm = condition->leads_arm && condition->test <= SB_TEST_JOIN
                                ? propose_exactly(p, with_key(p->empty, condition->key))
                                : nullptr;
        if (!arm || count > SB_COUNT(arm->companions) || (count && arms[count - 1] == arm))
            continue;
        arms[count] = arm;
        if (count++ && arms[0] != arm)
            arms[0]->companions[count - 2] = arm;
    }
}

static void propose_for_reach(proposer *p) {
    const sb_reach *reach = p->reach;
    p->empty = (sb_design){reach->table};
    propose_for_subset(p, nullptr);
    propose_for_alternatives(p);
    for (size_t i = 0; p->search->tuning->engine->partial_indexes && i < reach->condition_count;
         i++) {
        const sb_condition *condition = &reach->conditions[i];
        p->empty.subset = subset_for(condition);
        /* Among the subset's values, a comparison still tells which. */
        bool still_a_key = !subset_kinds[condition->test] && condition->test != SB_TEST_UNEQUAL;
        if (p->empty.subset.kind != SB_ROWS_ALL)
            propose_for_subset(p, still_a_key ? nullptr : condition);
    }
}

static bool could_serve(const sb_design *design, const sb_reach *reach) {
    bool within = design->subset.kind == SB_ROWS_ALL;
    for (size_t i = 0; i < reach->condition_count; i++) {
        sb_subset subset = subset_for(&reach->conditions[i]);
        within |= subset.kind == design->subset.kind && subset.column == design->subset.column;
    }
    return within && sb_reach_seeks(reach, design->keys[0]);
}

static void match(sb_arena *arena, sb_candidate *candidate, sb_demand *demand) {
    const sb_shape *shape = demand->statements[0]->shape;
    for (size_t i = 0; i < shape->reach_count; i++)
        if (shape->reaches[i].table == candidate->design.table &&
            could_serve(&candidate->design, &shape->reaches[i])) {
            *SB_ARENA_PUSH(arena, candidate->demands, candidate->demand_count) = demand;
            *SB_ARENA_PUSH(arena, demand->candidates, demand->candidate_count) = candidate;
            return;
        }
}

void sb_search_propose(sb_search *search) {
    proposer p = {search};
    for (size_t i = 0; i < search->demand_count; i++) {
        const sb_shape *shape = search->demands[i].statements[0]->shape;
        for (p.reach = shape->reaches; p.reach < shape->reaches + shape->reach_count; p.reach++)
            if (p.reach->table->rows >= SB_MIN_TABLE_ROWS)
                propose_for_reach(&p);
    }
    sb_map_fini(&p.by_subject);
    for (size_t i = 0; i < search->candidate_count; i++)
        for (size_t j = 0; j < search->demand_count; j++)
            match(&search->tuning->arena, search->candidates[i], &search->demands[j]);
}
