/* Groups the workload into demands, and asks the planner what they cost. */
#include "ddl.h"
#include "search.h"
#include "sqlbridge/advisor/plan.h"

#include <math.h>
#include <stdlib.h>

/* The heaviest; in any real workload they hold nearly all the time. */
constexpr int MAX_DEMANDS = 300;
/* Time beyond this for a unit of cost was spent waiting, or before an index that now exists. */
constexpr double MAX_MS_PER_COST = 0.05;
constexpr double LEAST_COST = 0.01;

static void describe_keys(sb_buf *out, const sb_index_key *keys, size_t count) {
    SB_EACH (const sb_index_key, key, keys, count)
        sb_buf_printf(out, "%p%s%d%d", (void *)key->column, key->function ? key->function : "",
                      key->descending, key->nulls_moved);
    sb_buf_putc(out, ';');
}

static void describe(sb_buf *out, const sb_shape *shape) {
    sb_buf_printf(out, "%d%d", shape->summarises, shape->limited);
    SB_EACH (const sb_reach, reach, shape->reaches, shape->reach_count) {
        sb_buf_printf(out, "/%p", (void *)reach->table);
        for (size_t i = 0; i < reach->condition_count; i++) {
            const sb_condition *condition = &reach->conditions[i];
            sb_buf_printf(out, "%d.%zu.%zu.", condition->test, condition->either, condition->arm);
            describe_keys(out, &condition->key, 1);
        }
        describe_keys(out, reach->order.keys, reach->order.key_count);
        describe_keys(out, reach->group.keys, reach->group.key_count);
        describe_keys(out, reach->read.keys, reach->reads_more ? 0 : reach->read.key_count);
    }
}

static int by_time(const void *a, const void *b) {
    const sb_demand *first = a, *second = b;
    if (first->total_ms != second->total_ms)
        return first->total_ms < second->total_ms ? 1 : -1;
    return first->statements[0] < second->statements[0] ? -1 : 1;
}

/* The slowest call may have met a lock or a cold cache, so it counts as one of the others. */
static double usual_total_ms(const sb_tracked *statement) {
    double others_ms = statement->total_ms - statement->max_ms;
    if (statement->calls < 2 || !(others_ms > 0))
        return statement->total_ms;
    return fmin(others_ms * statement->calls / (statement->calls - 1), statement->total_ms);
}

static void group(sb_search *search) {
    sb_arena *arena = &search->tuning->arena;
    const sb_workload *workload = &search->tuning->workload;
    search->demands = SB_ARENA_NEW(arena, sb_demand, workload->count);
    sb_map by_description = {};
    sb_buf description = {};
    for (size_t i = 0; i < workload->count; i++) {
        const sb_tracked *statement = &workload->items[i];
        if (!statement->shape || !statement->shape->reach_count)
            continue;
        sb_buf_truncate(&description, 0);
        describe(&description, statement->shape);
        sb_demand *demand = sb_map_get(&by_description, sb_buf_str(&description));
        if (!demand) {
            demand = &search->demands[search->demand_count++];
            sb_map_put(&by_description, sb_str_from(sb_arena_dup(arena, sb_buf_str(&description))),
                       demand);
        }
        *SB_ARENA_PUSH(arena, demand->statements, demand->statement_count) = statement;
        demand->calls += statement->calls;
        demand->total_ms += usual_total_ms(statement);
    }
    sb_buf_fini(&description);
    sb_map_fini(&by_description);
    qsort(search->demands, search->demand_count, sizeof(sb_demand), by_time);
    search->demand_count = SB_MIN(search->demand_count, MAX_DEMANDS);
}

static bool plan(sb_search *search, const sb_demand *demand, double *cost) {
    sb_tuning *tuning = search->tuning;
    sb_buf script = {};
    bool alone = true;
    for (size_t i = 0; i < demand->candidate_count; i++) {
        sb_candidate *candidate = demand->candidates[i];
        if (!candidate->active)
            continue;
        alone = alone && sb_serves_alone(&candidate->design, demand->statements[0]->shape);
        if (!candidate->ddl)
            candidate->ddl = sb_ddl_create(tuning, &candidate->design, "hypothetical", false);
        sb_buf_puts(&script, candidate->ddl);
    }
    sb_plan_request request = {sb_str_from(demand->planned_sql), tuning->dialect, SB_PLAN_ESTIMATE,
                               .in_transaction = true};
    sb_arena arena = {};
    sb_plan made;
    bool planned =
        tuning->engine->suppose(tuning, sb_buf_cstr(&script), alone && script.len) &&
        sb_plan_statement(tuning->session, &request, &arena, &made, tuning->job, tuning->error);
    if (planned)
        *cost = made.root.total_cost;
    else
        search->failed = !sb_tuning_recover(tuning);
    sb_arena_fini(&arena);
    sb_buf_fini(&script);
    search->plans_made++;
    return planned;
}

double sb_demand_cost(sb_search *search, sb_demand *demand, sb_judge judge) {
    if (judge == SB_BY_MODEL || !demand->planned_sql)
        return sb_model_cost(search, demand);
    sb_known_cost known = {};
    for (size_t i = 0; i < demand->candidate_count; i++)
        known.active ^= demand->candidates[i]->active ? demand->candidates[i]->mark : 0;
    for (size_t i = 0; i < demand->known_count; i++)
        if (demand->known[i].active == known.active)
            return demand->known[i].cost;
    if (search->failed || !plan(search, demand, &known.cost))
        known.cost = demand->known[0].cost;
    *SB_ARENA_PUSH(&search->tuning->arena, demand->known, demand->known_count) = known;
    return known.cost;
}

static bool holds_selective_columns(const sb_live_index *index, const sb_reach *reach) {
    sb_design design = sb_design_of(index);
    SB_EACH (const sb_condition, condition, reach->conditions, reach->condition_count)
        if (condition->share <= SB_SELECTIVE_SHARE && condition->test < SB_TEST_JOIN &&
            !condition->either && !sb_design_has(&design, condition->key) &&
            !sb_index_filters_on(index, condition->key.column))
            return false;
    return true;
}

/* A planner expects the rows that end a LIMIT or a min() to be spread evenly among those that it
 * has to discard. They may all come last, or be too few. */
static bool may_be_underrated(const sb_shape *shape) {
    SB_EACH (const sb_reach, reach, shape->reaches, shape->reach_count) {
        bool served = (!shape->limited && !reach->limited) ||
                      holds_selective_columns(&(sb_live_index){}, reach);
        SB_EACH (const sb_live_index, index, reach->table->indexes, reach->table->index_count)
            served |= holds_selective_columns(index, reach);
        if (!served)
            return true;
    }
    return false;
}

/* HypoPG 1.3 ignores an index's expression or predicate for any table but the foremost. A whole
 * index nearly does a partial one's work, except that it gives no order after an IS NULL. */
static bool needs_what_hypopg_ignores(const sb_shape *shape) {
    SB_EACH (const sb_reach, reach, shape->reaches, shape->reach_count) {
        bool needs = reach->limited && reach->order.keys[0].function;
        SB_EACH (const sb_condition, condition, reach->conditions, reach->condition_count)
            needs |=
                condition->share <= SB_SELECTIVE_SHARE && condition->test <= SB_TEST_JOIN &&
                (condition->key.function || (condition->test == SB_TEST_NULL && reach->limited));
        if (needs && (!reach->foremost || reach->table->partitioned))
            return true;
    }
    return false;
}

static void set_baseline(sb_search *search, sb_demand *demand, bool can_plan) {
    sb_tuning *tuning = search->tuning;
    sb_guess_conditions(tuning, demand->statements[0]);
    can_plan = can_plan && !needs_what_hypopg_ignores(demand->statements[0]->shape);
    double cost = 0;
    demand->planned_sql = can_plan ? sb_stand_in_for(tuning, demand->statements[0]).sql : nullptr;
    if (can_plan && plan(search, demand, &cost))
        SB_ARENA_PUSH(&tuning->arena, demand->known, demand->known_count)->cost = cost;
    else
        demand->planned_sql = nullptr;
    const sb_tracked *statement = demand->statements[0];
    double observed = may_be_underrated(statement->shape) ? sb_observed_cost(statement) : 0;
    cost = fmax(sb_demand_cost(search, demand, SB_BY_BEST_JUDGE), observed);
    double total_ms = fmin(demand->total_ms, demand->calls * cost * MAX_MS_PER_COST);
    for (sb_judge judge = SB_BY_MODEL; judge <= SB_BY_BEST_JUDGE; judge++) {
        cost = fmax(sb_demand_cost(search, demand, judge), LEAST_COST);
        demand->ms_per_cost[judge] = total_ms / cost;
        demand->underrated[judge] = fmax(observed / cost, 1);
    }
}

void sb_search_gather(sb_search *search) {
    sb_tuning *tuning = search->tuning;
    group(search);
    bool can_plan = tuning->engine->suppose && tuning->engine->suppose(tuning, "", false);
    for (size_t i = 0; i < search->demand_count && !search->failed; i++) {
        set_baseline(search, &search->demands[i], can_plan);
        search->failed |= !sb_job_alive(tuning->job, tuning->error);
    }
}
