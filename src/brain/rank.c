/* Ranks tables for a question. Each promising table seeds a group, and a table ranks by the best
 * group that it is in or near. So the tables that a question needs rise together, bridges too. */
#include "groups.h"
#include "rules.h"

#include <math.h>

#define MAX_SEEDS 16
/* A table further from a group needs some evidence of its own. */
#define MAX_BLIND_HOPS 2
#define MIN_LIKELY 3
#define MAX_LIKELY 8

/* How far below its group's score a table stands, in the units of evidence. */
#define SIZE_GAP 0.3F   /* a large group takes more places for the same chance of being right */
#define NEARBY_GAP 1.5F /* for a table that is only near the group */
#define NEARBY_COST_FACTOR 1.5F
#define NEIGHBOURS_GAP 0.42F
#define INWARD_GAP 0.3F /* what a group refers to is needed more than what refers to it */
#define MIN_NEARBY_GAP 0.1F
/* What makes up for that. */
#define OWN_BONUS 1.5F
#define LINKS_BONUS 0.2F
#define UNEXPLAINED_BONUS 0.9F
#define PROPER_NAME_FACTOR 2.0F
/* With less evidence than this, a group leaves a word unexplained. */
#define MIN_EXPLAINED 1.0F
/* The scores of a longer question lie further apart, so the gaps widen with it. */
#define USUAL_EVIDENCE 10
#define WIDENING 0.3F
/* How far below the best group a table is still likely. */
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

/* A word that the group does not explain, above all a proper name, is often a value in a table next
 * to it. The fewer such tables there are, the likelier each is. */
static float nearby_gap(const sb_question *question, const sb_group *group) {
    float unexplained = 0, neighbours = 0;
    for (size_t w = 0; w < question->count; w++) {
        const sb_question_word *word = &question->words[w];
        if (group->covered[w] < MIN_EXPLAINED)
            unexplained += word->weight * (word->word.capitalised ? PROPER_NAME_FACTOR : 1);
    }
    for (size_t i = 0; i < group->around_count; i++)
        neighbours += group->around[i].hops == 1;
    return NEARBY_GAP + NEIGHBOURS_GAP * log2f(1 + neighbours) -
           UNEXPLAINED_BONUS * log2f(1 + unexplained);
}

static void score_around(const sb_brain_index *index, const sb_evidence *evidence,
                         const sb_group *group, float widening, float *scores) {
    float nearby = nearby_gap(evidence->question, group);
    float size = SIZE_GAP * log2f((float)group->count);
    for (size_t i = 0; i < group->around_count; i++) {
        sb_step step = group->around[i];
        if (step.hops > MAX_BLIND_HOPS && evidence->totals[step.table] == 0)
            continue;
        float links = (float)index->nodes[step.table].edge_count;
        float away = nearby + NEARBY_COST_FACTOR * step.cost + (step.inward ? INWARD_GAP : 0) -
                     LINKS_BONUS * log2f(1 + links);
        float gap = size + (step.hops ? SB_MAX(away, MIN_NEARBY_GAP) : 0) -
                    OWN_BONUS * SB_MIN(evidence->totals[step.table] / group->score, 1);
        scores[step.table] = SB_MAX(scores[step.table], group->score - widening * gap);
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
        score_around(index, evidence, &group, powf(seeds[0].score / USUAL_EVIDENCE, WIDENING),
                     scores);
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
    float highest = 0;
    for (size_t table = 0; table < index->node_count; table++)
        highest = SB_MAX(highest, scores[table]);
    for (size_t i = 0; i < core.count; i++)
        scores[core.tables[i]] =
            highest + MIN_NEARBY_GAP + evidence.totals[core.tables[i]] / core.score;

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
