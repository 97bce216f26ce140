/* The cheapest ways from a few tables to those around them. */
#include "joins.h"

#include <math.h>

constexpr int MAX_HOPS = 4;
/* Past this many links a table is a hub, from which only promising tables are visited. */
constexpr int HUB_EDGES = 24;
constexpr float HUB_MIN_SHARE = 0.25F;
/* How many tables on each side, by name, may be joined although no link is known. */
constexpr int KIN_REACH = 8;

/* Costs are in the units of evidence, where a rare word in a table's name is worth about 5. */
constexpr float JOIN_COST = 0.75F;
constexpr float BRIDGE_COST = 0.3F; /* for the second half of a many-to-many join */
constexpr float DOUBT_COST = 1.0F;
constexpr float CROWD_COST = 0.28F;
constexpr float KIN_COST = 1.3F;

struct sb_walker {
    const sb_brain_index *index;
    const sb_evidence *evidence;
    float promising; /* the evidence that is worth a visit from a hub */
    sb_step steps[SB_WALK_MAX_STEPS];
    size_t step_count;
    uint16_t *step_of; /* for each table, its place in `steps` from 1, or 0 */
};

sb_walker *sb_walker_new(const sb_brain_index *index, const sb_evidence *evidence,
                         sb_arena *arena) {
    sb_walker *walker = SB_ARENA_NEW(arena, sb_walker, 1);
    walker->index = index;
    walker->evidence = evidence;
    walker->step_of = SB_ARENA_NEW(arena, uint16_t, index->node_count);
    for (size_t table = 0; table < index->node_count; table++)
        walker->promising = SB_MAX(walker->promising, evidence->totals[table] * HUB_MIN_SHARE);
    return walker;
}

static void reach(sb_walker *walker, sb_step step) {
    size_t known = walker->step_of[step.table];
    if (known) {
        /* A way of another length would leave the hops of those that go on from it wrong. */
        if (step.cost < walker->steps[known - 1].cost && step.hops == walker->steps[known - 1].hops)
            walker->steps[known - 1] = step;
    } else if (walker->step_count < SB_WALK_MAX_STEPS) {
        walker->steps[walker->step_count++] = step;
        walker->step_of[step.table] = (uint16_t)walker->step_count;
    }
}

/* A way through a table that everything refers to, such as users or tenants, is rarely the join
 * that was meant. So it costs more to go from such a table to those that refer to it. */
static void follow_links(sb_walker *walker, size_t from) {
    sb_step step = walker->steps[from];
    const sb_node *node = &walker->index->nodes[step.table];
    const sb_table *table = &walker->index->brain.schema->tables[step.table];
    float crowd = step.hops ? CROWD_COST * log2f((float)node->edge_count) : 0;
    for (size_t i = 0; i < node->edge_count; i++) {
        sb_edge edge = node->edges[i];
        bool inward = edge.link->target == table;
        if (inward && node->edge_count > HUB_EDGES &&
            (step.hops || walker->evidence->totals[edge.table] < walker->promising))
            continue;
        bool crossing = !inward && step.join == SB_JOIN_INWARD;
        float cost = (crossing ? BRIDGE_COST : JOIN_COST) +
                     DOUBT_COST * (float)(100 - edge.link->confidence) / 100 + (inward ? crowd : 0);
        reach(walker, (sb_step){edge.table, from, step.hops + 1, step.cost + cost,
                                inward ? SB_JOIN_INWARD : SB_JOIN_OUTWARD});
    }
}

/* Only where no link leads, or the bridge tables on the way would be skipped. */
static void follow_kin(sb_walker *walker, size_t from) {
    const sb_brain_index *index = walker->index;
    size_t table = walker->steps[from].table, place = index->nodes[table].place;
    size_t end = SB_MIN(place + KIN_REACH + 1, index->node_count);
    for (place -= SB_MIN(place, KIN_REACH); place < end; place++) {
        size_t other = index->by_name[place], family = sb_common_family(index, table, other);
        if (family <= 2 * KIN_REACH && !walker->step_of[other] &&
            walker->evidence->totals[other] > 0)
            reach(walker, (sb_step){other, from, 1,
                                    KIN_COST + 2 * CROWD_COST * log2f((float)family), SB_JOIN_KIN});
    }
}

sb_steps sb_walk(sb_walker *walker, const size_t *tables, size_t count) {
    while (walker->step_count)
        walker->step_of[walker->steps[--walker->step_count].table] = 0;
    for (size_t i = 0; i < count; i++)
        reach(walker, (sb_step){.table = tables[i]});
    for (size_t i = 0; i < walker->step_count; i++)
        if (walker->steps[i].hops < MAX_HOPS)
            follow_links(walker, i);
    for (size_t i = 0; i < count; i++)
        follow_kin(walker, i);
    return (sb_steps){walker->steps, walker->step_count};
}
