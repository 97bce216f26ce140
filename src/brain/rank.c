/* Ranks tables for a question. Each promising table seeds a group, and a table ranks by the best
 * group that it is in or near. So the tables that a question needs rise together, bridges too. */
#include "groups.h"
#include "rules.h"

#include <math.h>

#define MAX_SEEDS 24
#define MIN_LIKELY 3
#define MAX_LIKELY 8

/* In the units of evidence: how far below its group a table stands that is only near it, how much
 * its own evidence makes up for that, and how far below the best a table is still likely. */
#define NEARBY_GAP 1.5F
#define NEARBY_COST_FACTOR 1.5F
#define OWN_BONUS 1.5F
#define LIKELY_GAP 1.6F

typedef struct {
    size_t table;
    float score;
} entry;

/* The highest scores above 0, best first, and among equals in the schema's order. */
static size_t pick_best(const float *scores, size_t count, entry *best, size_t room) {
    size_t picked = 0;
    for (size_t table = 0; table < count; table++) {
        if (scores[table] <= (picked == room ? best[room - 1].score : 0))
            continue;
        size_t at = picked < room ? picked++ : room - 1;
        for (; at && best[at - 1].score < scores[table]; at--)
            best[at] = best[at - 1];
        best[at] = (entry){table, scores[table]};
    }
    return picked;
}

static void score_around(const sb_group *group, const sb_evidence *evidence, float *scores) {
    for (size_t i = 0; i < group->around_count; i++) {
        sb_step step = group->around[i];
        float own = evidence->totals[step.table];
        float gap = step.hops ? NEARBY_GAP + NEARBY_COST_FACTOR * step.cost : 0;
        float score = group->score - gap + OWN_BONUS * SB_MIN(own / group->score, 1);
        scores[step.table] = SB_MAX(scores[step.table], score);
    }
}

/* Gives the best group. */
static sb_group score_tables(const sb_brain_index *index, const sb_evidence *evidence,
                             float *scores, sb_arena *arena) {
    entry seeds[MAX_SEEDS];
    size_t seed_count = pick_best(evidence->totals, index->node_count, seeds, MAX_SEEDS);
    memcpy(scores, evidence->totals, index->node_count * sizeof *scores);
    sb_grower *grower = sb_grower_new(index, evidence, arena);
    sb_group best = {0};
    for (size_t i = 0; i < seed_count; i++) {
        sb_group group = sb_group_grow(grower, seeds[i].table);
        score_around(&group, evidence, scores);
        if (group.score > best.score)
            best = group;
    }
    return best;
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
    float *scores = SB_ARENA_NEW(arena, float, index->node_count);
    sb_group core = score_tables(index, &evidence, scores, arena);
    /* The best reading comes first and whole. */
    for (size_t i = 0; i < core.count; i++)
        scores[core.tables[i]] =
            core.score + OWN_BONUS + evidence.totals[core.tables[i]] / core.score;

    entry best[SB_RANKING_MAX_TABLES];
    ranking.table_count = pick_best(scores, index->node_count, best, SB_RANKING_MAX_TABLES);
    ranking.core_count = core.count;
    ranking.tables = SB_ARENA_NEW(arena, sb_ranked_table, ranking.table_count);
    for (size_t i = 0; i < ranking.table_count; i++) {
        ranking.tables[i] =
            (sb_ranked_table){&brain->schema->tables[best[i].table], best[i].score / best[0].score};
        ranking.likely_count +=
            i < MIN_LIKELY || (i < MAX_LIKELY && best[i].score >= core.score - LIKELY_GAP);
    }
    ranking.rule_applies = sb_rules_select(&ranking, arena);
    promote_ruled(&ranking);
    return ranking;
}
