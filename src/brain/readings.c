/* Finds readings by a best-first search: each begins as one table, and grows a way at a time. */
#include "readings.h"

#include "best.h"

constexpr int MAX_SINGLE_TABLES = 100;
/* So many of those are always grown, which keeps rival parts of a schema in play. */
constexpr int SEEDS = 20;
constexpr int LATER_ROUNDS = 28;
constexpr int MAX_FOUND = MAX_SINGLE_TABLES + (SEEDS + LATER_ROUNDS) * SB_WALK_MAX_STEPS;
constexpr int MAX_KEPT = 256;
/* A table further from a reading needs some evidence of its own. */
constexpr int MAX_BLIND_HOPS = 2;

constexpr float COST_FACTOR = 1.2F;
constexpr float TABLE_COST = 0.5F;
/* A reading this far behind the best is not worth keeping. */
constexpr float HOPELESS_GAP = 9;
constexpr float HOPELESS_SHARE = 0.4F;

typedef struct {
    sb_reading reading;
    uint64_t key; /* the same for the same tables in any order */
    bool grown;
} candidate;

typedef struct {
    const sb_evidence *evidence;
    sb_walker *walker;
    candidate *found[MAX_FOUND];
    float promise[MAX_FOUND];
    size_t count;
    float best;
    float bar;         /* enough readings promise this much that a lesser one would not be kept */
    size_t bar_set_at; /* the count then */
    sb_map by_key;     /* to the candidate's place in `found` */
    sb_arena *arena;
} search;

static uint64_t key_of(const sb_reading *reading) {
    uint64_t key = 0;
    for (size_t i = 0; i < reading->count; i++) {
        uint64_t mixed = (reading->tables[i] + 1) * 0x9E3779B97F4A7C15U;
        key += (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9U;
    }
    return key;
}

static void offer(search *job, const sb_reading *reading) {
    float promise =
        reading->evidence - COST_FACTOR * reading->cost - TABLE_COST * (float)(reading->count - 1);
    if (promise < job->bar || promise < job->best * (1 - HOPELESS_SHARE) - HOPELESS_GAP)
        return;
    uint64_t key = key_of(reading);
    candidate **place = sb_map_get(&job->by_key, (sb_str){(const char *)&key, sizeof key});
    if (place && reading->cost >= (*place)->reading.cost)
        return;
    if (!place) {
        place = &job->found[job->count++];
        *place = SB_ARENA_NEW(job->arena, candidate, 1);
        (*place)->key = key;
        sb_map_put(&job->by_key, (sb_str){(const char *)&(*place)->key, sizeof key}, (void *)place);
    }
    (*place)->reading = *reading;
    job->promise[place - job->found] = promise;
    job->best = SB_MAX(job->best, reading->evidence - reading->cost);
}

static float evidence_of(const sb_evidence *evidence, const sb_reading *reading) {
    float sum = 0;
    for (size_t w = 0; w < evidence->question->count; w++) {
        float best = 0;
        for (size_t i = 0; i < reading->count; i++)
            best = SB_MAX(best, evidence->matches[reading->tables[i]][w].value);
        sum += best;
    }
    return sum;
}

static void offer_with_way(search *job, sb_reading reading, sb_steps steps, const sb_step *end) {
    reading.cost += end->cost;
    reading.count += end->hops;
    size_t at = reading.count;
    for (const sb_step *step = end; step->hops; step = &steps.items[step->from]) {
        reading.tables[--at] = step->table;
        reading.parents[at] = (uint8_t)(step->hops > 1 ? at - 1 : step->from);
        reading.joins[at] = step->join;
    }
    reading.evidence = evidence_of(job->evidence, &reading);
    offer(job, &reading);
}

static void raise_bar(search *job) {
    size_t best[MAX_KEPT];
    if (sb_pick_best(job->promise, job->count, job->bar, best, MAX_KEPT) == MAX_KEPT)
        job->bar = job->promise[best[MAX_KEPT - 1]];
    job->bar_set_at = job->count;
}

static void grow(search *job, candidate *from) {
    if (job->count > job->bar_set_at + 2 * MAX_KEPT)
        raise_bar(job);
    from->grown = true;
    sb_reading reading = from->reading;
    sb_steps steps = sb_walk(job->walker, reading.tables, reading.count);
    for (size_t i = reading.count; i < steps.count; i++) {
        const sb_step *end = &steps.items[i];
        if (reading.count + end->hops <= SB_READING_MAX_TABLES &&
            (end->hops <= MAX_BLIND_HOPS || job->evidence->totals[end->table] > 0))
            offer_with_way(job, reading, steps, end);
    }
}

static candidate *next_to_grow(const search *job) {
    size_t best = job->count;
    for (size_t i = 0; i < job->count; i++)
        if ((best == job->count || job->promise[i] > job->promise[best]) && !job->found[i]->grown)
            best = i;
    return best < job->count ? job->found[best] : nullptr;
}

sb_readings sb_readings_find(const sb_brain_index *index, const sb_evidence *evidence,
                             sb_arena *arena) {
    search *job = SB_ARENA_NEW(arena, search, 1);
    job->evidence = evidence;
    job->walker = sb_walker_new(index, evidence, arena);
    job->arena = arena;
    job->bar = -HOPELESS_GAP;
    size_t best[MAX_KEPT];
    size_t count = sb_pick_best(evidence->totals, index->node_count, 0, best, MAX_SINGLE_TABLES);
    for (size_t i = 0; i < count; i++)
        offer(job, &(sb_reading){{best[i]}, .count = 1, .evidence = evidence->totals[best[i]]});
    for (size_t i = 0, seeds = SB_MIN(job->count, SEEDS); i < seeds; i++)
        grow(job, job->found[i]);
    candidate *next;
    for (int round = 0; round < LATER_ROUNDS && (next = next_to_grow(job)); round++)
        grow(job, next);
    sb_map_fini(&job->by_key);

    count = sb_pick_best(job->promise, job->count, -HOPELESS_GAP, best, MAX_KEPT);
    sb_readings readings = {SB_ARENA_NEW(arena, const sb_reading *, count), count, job->best};
    for (size_t i = 0; i < count; i++)
        readings.items[i] = &job->found[best[i]]->reading;
    return readings;
}
