/* One reading of a question: joinable tables that between them account for its words. */
#include "groups.h"

#include <math.h>

#define MAX_HOPS 4
#define MAX_STEPS 256
/* Past this many links a table is a hub, from which only promising tables are visited. */
#define HUB_EDGES 24
#define HUB_MIN_SHARE 0.25F
/* How many tables on each side, by name, may be joined although no link is known. */
#define KIN_REACH 8

/* Costs are in the units of evidence, where a rare word in a table's name is worth about 5. */
#define JOIN_COST 0.75F
#define BRIDGE_COST 0.3F /* for the second half of a many-to-many join */
#define DOUBT_COST 1.0F
#define CROWD_COST 0.28F
#define KIN_COST 1.3F

struct sb_grower {
    const sb_brain_index *index;
    const sb_evidence *evidence;
    float promising; /* the evidence that is worth a visit from a hub */
    sb_step steps[MAX_STEPS];
    size_t step_count;
    uint16_t *step_of; /* for each table, its place in `steps` from 1, or 0 */
};

sb_grower *sb_grower_new(const sb_brain_index *index, const sb_evidence *evidence,
                         sb_arena *arena) {
    sb_grower *grower = SB_ARENA_NEW(arena, sb_grower, 1);
    grower->index = index;
    grower->evidence = evidence;
    grower->step_of = SB_ARENA_NEW(arena, uint16_t, index->node_count);
    for (size_t table = 0; table < index->node_count; table++)
        grower->promising = SB_MAX(grower->promising, evidence->totals[table] * HUB_MIN_SHARE);
    return grower;
}

static void reach(sb_grower *grower, sb_step step) {
    size_t known = grower->step_of[step.table];
    if (known) {
        if (step.cost < grower->steps[known - 1].cost)
            grower->steps[known - 1] = step;
    } else if (grower->step_count < MAX_STEPS) {
        grower->steps[grower->step_count++] = step;
        grower->step_of[step.table] = (uint16_t)grower->step_count;
    }
}

/* A way through a table that everything refers to, such as users or tenants, is rarely the join
 * that was meant. So it costs more to go from such a table to those that refer to it. */
static void follow_links(sb_grower *grower, size_t from) {
    sb_step step = grower->steps[from];
    const sb_node *node = &grower->index->nodes[step.table];
    const sb_table *table = &grower->index->brain.schema->tables[step.table];
    float crowd = step.hops ? CROWD_COST * log2f((float)node->edge_count) : 0;
    for (size_t i = 0; i < node->edge_count; i++) {
        sb_edge edge = node->edges[i];
        bool inward = edge.link->target == table;
        if (inward && node->edge_count > HUB_EDGES &&
            (step.hops || grower->evidence->totals[edge.table] < grower->promising))
            continue;
        bool crossing = !inward && step.hops && step.inward;
        float cost = (crossing ? BRIDGE_COST : JOIN_COST) +
                     DOUBT_COST * (float)(100 - edge.link->confidence) / 100 + (inward ? crowd : 0);
        reach(grower, (sb_step){edge.table, from, step.hops + 1, step.cost + cost, inward});
    }
}

/* Only where no link leads, or the bridge tables on the way would be skipped. */
static void follow_kin(sb_grower *grower, size_t from) {
    const sb_brain_index *index = grower->index;
    size_t table = grower->steps[from].table, place = index->nodes[table].place;
    size_t end = SB_MIN(place + KIN_REACH + 1, index->node_count);
    for (place -= SB_MIN(place, KIN_REACH); place < end; place++) {
        size_t other = index->by_name[place], family = sb_common_family(index, table, other);
        if (family <= 2 * KIN_REACH && !grower->step_of[other])
            reach(grower, (sb_step){other, from, MAX_HOPS,
                                    KIN_COST + 2 * CROWD_COST * log2f((float)family)});
    }
}

static void explore(sb_grower *grower, const sb_group *group) {
    while (grower->step_count)
        grower->step_of[grower->steps[--grower->step_count].table] = 0;
    for (size_t i = 0; i < group->count; i++)
        reach(grower, (sb_step){.table = group->tables[i]});
    for (size_t i = 0; i < grower->step_count; i++)
        if (grower->steps[i].hops < MAX_HOPS)
            follow_links(grower, i);
    for (size_t i = 0; i < group->count; i++)
        follow_kin(grower, i);
}

static float gain_of(const sb_grower *grower, const sb_group *group, size_t table) {
    const float *values = sb_evidence_for(grower->evidence, table);
    float gain = 0;
    for (size_t w = 0; w < grower->evidence->question->count; w++)
        gain += SB_MAX(values[w] - group->covered[w], 0);
    return gain;
}

static void add_member(const sb_grower *grower, sb_group *group, size_t table) {
    const float *values = sb_evidence_for(grower->evidence, table);
    group->score += gain_of(grower, group, table);
    for (size_t w = 0; w < grower->evidence->question->count; w++)
        group->covered[w] = SB_MAX(group->covered[w], values[w]);
    group->tables[group->count++] = table;
}

static size_t way_length(const sb_grower *grower, const sb_step *step) {
    size_t length = 0;
    for (; step->hops; step = &grower->steps[step->from])
        length++;
    return length;
}

static const sb_step *best_step(const sb_grower *grower, const sb_group *group) {
    const sb_step *best = NULL;
    float best_profit = 0;
    for (size_t i = group->count; i < grower->step_count; i++) {
        const sb_step *step = &grower->steps[i];
        if (grower->evidence->totals[step->table] <= step->cost + best_profit)
            continue;
        float profit = gain_of(grower, group, step->table) - step->cost;
        if (profit > best_profit &&
            group->count + way_length(grower, step) <= SB_GROUP_MAX_TABLES) {
            best = step;
            best_profit = profit;
        }
    }
    return best;
}

sb_group sb_group_grow(sb_grower *grower, size_t seed) {
    sb_group group = {.around = grower->steps};
    add_member(grower, &group, seed);
    for (;;) {
        explore(grower, &group);
        const sb_step *step = best_step(grower, &group);
        if (!step)
            break;
        group.score -= step->cost;
        for (; step->hops; step = &grower->steps[step->from])
            add_member(grower, &group, step->table);
    }
    group.around_count = grower->step_count;
    return group;
}
