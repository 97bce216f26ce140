/* Ranks tables for a question. Each reading has a chance of being the right one, and the tables
 * come in the order that completes the most chance soonest. So those that a question needs rise
 * together. */
#include "best.h"
#include "rules.h"
#include "traits.h"

#include <math.h>

constexpr int MIN_LIKELY = 3;
constexpr int MAX_LIKELY = 8;
/* A table with this chance of being needed is worth showing unasked. */
constexpr float LIKELY_CHANCE = 0.025F;
/* Later places are filled more cheaply. */
constexpr int CAREFUL_PLACES = 10;
constexpr float LEAST_CHANCE = 1e-9F;

typedef struct {
    const sb_brain *brain;
    sb_readings readings;
    float *chances; /* of each reading */
    float *needed;  /* of each table: the chance of the readings that it is in */
    float *worth;   /* of each table, in this round */
    bool *ranked;
} order;

/* Gives the likeliest reading. */
static const sb_reading *weigh_readings(order *job, const sb_traits *traits) {
    size_t count = job->readings.count, best = 0;
    for (size_t r = 0; r < count; r++) {
        job->chances[r] = sb_traits_weigh(&traits[r]);
        best = job->chances[r] > job->chances[best] ? r : best;
    }
    float highest = job->chances[best], sum = 0;
    for (size_t r = 0; r < count; r++)
        sum += job->chances[r] = expf(job->chances[r] - highest);
    for (size_t r = 0; r < count; r++) {
        const sb_reading *reading = job->readings.items[r];
        job->chances[r] /= sum;
        for (size_t i = 0; i < reading->count; i++)
            job->needed[reading->tables[i]] += job->chances[r];
    }
    return job->readings.items[best];
}

/* Each reading's chance is shared among the tables that it lacks. SIZE_MAX if none lacks any. */
static size_t most_wanted(order *job) {
    size_t best = SIZE_MAX;
    for (size_t r = 0; r < job->readings.count; r++)
        for (size_t i = 0; i < job->readings.items[r]->count; i++)
            job->worth[job->readings.items[r]->tables[i]] = 0;
    for (size_t r = 0; r < job->readings.count; r++) {
        const sb_reading *reading = job->readings.items[r];
        size_t lacking[SB_READING_MAX_TABLES], count = 0;
        for (size_t i = 0; i < reading->count; i++)
            if (!job->ranked[reading->tables[i]])
                lacking[count++] = reading->tables[i];
        for (size_t i = 0; i < count; i++) {
            job->worth[lacking[i]] += job->chances[r] / (float)count;
            if (best == SIZE_MAX || job->worth[lacking[i]] > job->worth[best])
                best = lacking[i];
        }
    }
    return best;
}

static void append(order *job, sb_ranking *ranking, size_t table) {
    size_t at = ranking->table_count++;
    double score = at ? SB_MIN(job->needed[table], ranking->tables[at - 1].score) : 1;
    ranking->tables[at] = (sb_ranked_table){&job->brain->schema->tables[table], score};
    job->ranked[table] = true;
    if (at < MIN_LIKELY || (at < MAX_LIKELY && job->needed[table] >= LIKELY_CHANCE))
        ranking->likely_count = at + 1;
}

/* The likeliest reading comes first and whole, led by the table with the most evidence. */
static void append_core(order *job, sb_ranking *ranking, const sb_reading *core,
                        const float *totals) {
    float own[SB_READING_MAX_TABLES];
    size_t places[SB_READING_MAX_TABLES];
    for (size_t i = 0; i < core->count; i++)
        own[i] = totals[core->tables[i]];
    ranking->core_count = sb_pick_best(own, core->count, -1, places, SB_COUNT(places));
    for (size_t i = 0; i < ranking->core_count; i++)
        append(job, ranking, core->tables[places[i]]);
    ranking->likely_count = SB_MAX(ranking->likely_count, ranking->core_count);
}

static void rank_tables(sb_ranking *ranking, const sb_evidence *evidence, sb_arena *arena) {
    const sb_brain_index *index = ranking->brain->index;
    sb_readings readings = sb_readings_find(index, evidence, arena);
    if (readings.count == 0)
        return;
    order job = {ranking->brain,
                 readings,
                 SB_ARENA_NEW(arena, float, readings.count),
                 SB_ARENA_NEW(arena, float, index->node_count),
                 SB_ARENA_NEW(arena, float, index->node_count),
                 SB_ARENA_NEW(arena, bool, index->node_count)};
    const sb_reading *core =
        weigh_readings(&job, sb_traits_measure(index, evidence, readings, arena));
    append_core(&job, ranking, core, evidence->totals);
    for (size_t table;
         ranking->table_count < CAREFUL_PLACES && (table = most_wanted(&job)) != SIZE_MAX;)
        append(&job, ranking, table);
    /* The rest go by their chance, and those in no reading by their evidence. */
    for (size_t table = 0; table < index->node_count; table++)
        job.worth[table] =
            job.ranked[table] ? 0 : job.needed[table] + LEAST_CHANCE * evidence->totals[table];
    size_t rest[SB_RANKING_MAX_TABLES];
    size_t count = sb_pick_best(job.worth, index->node_count, 0, rest,
                                SB_RANKING_MAX_TABLES - ranking->table_count);
    for (size_t i = 0; i < count; i++)
        append(&job, ranking, rest[i]);
}

/* Obeying a rule may take a table that the question does not mention. */
static void promote_ruled(sb_ranking *ranking) {
    sb_ranked_table *tables = ranking->tables;
    for (size_t i = ranking->likely_count;
         i < ranking->table_count && ranking->likely_count < MAX_LIKELY + MIN_LIKELY; i++) {
        if (!sb_rules_name(ranking, tables[i].table))
            continue;
        const sb_table *ruled = tables[i].table;
        for (size_t at = i; at > ranking->likely_count; at--)
            tables[at].table = tables[at - 1].table;
        tables[ranking->likely_count++].table = ruled;
    }
}

sb_ranking sb_brain_ask(const sb_brain *brain, sb_str question, sb_arena *arena) {
    const sb_brain_index *index = brain->index;
    sb_ranking ranking = {.brain = brain, .question = sb_question_read(index, question, arena)};
    sb_evidence evidence = sb_evidence_weigh(index, ranking.question, arena);
    ranking.tables = SB_ARENA_NEW(arena, sb_ranked_table, SB_RANKING_MAX_TABLES);
    rank_tables(&ranking, &evidence, arena);
    ranking.rule_applies = sb_rules_select(&ranking, arena);
    promote_ruled(&ranking);
    return ranking;
}
