/* How well each table, taken alone, accounts for each word of a question. A word counts by its
 * rarity, by the kind of field that holds it, and by how much of that field the question says. */
#include "evidence.h"

#include <math.h>

constexpr float LIKE_DERIVED = 0.7F;
/* Even the commonest word is worth having, and a rare one is often in a question by chance. */
constexpr float RARITY_FLOOR = 0.9F;
constexpr float RARITY_SLOPE = 0.8F;
/* For a table's name, how much rarity among such names counts against rarity anywhere. */
constexpr float NAME_RARITY_SHARE = 0.2F;

static const struct {
    float alone; /* when the question has no other word of the field */
    float whole; /* when it has them all */
} strengths[] = {
    [SB_FIELD_NAME] = {0.8F, 1.15F},        [SB_FIELD_COLUMN] = {0.4F, 0.8F},
    [SB_FIELD_ENUM] = {0.3F, 0.65F},        [SB_FIELD_TABLE_PROSE] = {0.6F, 1.0F},
    [SB_FIELD_COLUMN_PROSE] = {0.4F, 0.7F}, [SB_FIELD_RULE] = {0.35F, 0.6F},
};

/* For each field, the share of it that the question says. */
static float *measure_coverage(const sb_brain_index *index, const sb_question *question,
                               sb_arena *arena) {
    float *coverage = SB_ARENA_NEW(arena, float, index->field_count);
    for (size_t w = 0; w < question->count; w++)
        for (size_t s = 0; s < question->words[w].sense_count; s++) {
            sb_sense sense = question->words[w].senses[s];
            for (size_t p = 0; p < sense.term->posting_count; p++) {
                sb_posting posting = sense.term->postings[p];
                coverage[posting.field] += posting.share * sense.part * sqrtf(sense.likeness);
            }
        }
    return coverage;
}

static float rarity(const sb_brain_index *index, float tables) {
    /* In a small schema no word would look rare. */
    return RARITY_FLOOR + RARITY_SLOPE * logf(1 + ((float)index->node_count + 100) / (tables + 1));
}

/* A word that hundreds of columns hold, as they do `customer`, may still be rare in tables' names,
 * so the two are counted apart. */
static void count_tables(const sb_brain_index *index, const sb_question_word *word, float *named,
                         float *all) {
    for (size_t s = 0; s < word->sense_count; s++) {
        sb_sense sense = word->senses[s];
        for (size_t p = 0; p < sense.term->posting_count; p++) {
            sb_posting posting = sense.term->postings[p];
            const sb_field *field = &index->fields[posting.field];
            float tables =
                sense.likeness * sense.likeness * posting.emphasis * (float)field->table_count;
            *all += tables;
            *named += field->kind == SB_FIELD_NAME ? tables : 0;
        }
    }
}

/* The stemmer makes one of nation and nationality, or of organ and organization. */
static float likeness_at(const sb_question_word *word, sb_sense sense, sb_posting posting) {
    sb_word asked = word->word;
    bool derived =
        sb_str_eq(sense.term->word.stem, asked.stem) &&
        SB_MAX(posting.length, asked.spelling.len) - SB_MIN(posting.length, asked.spelling.len) > 3;
    return sense.likeness * (derived ? LIKE_DERIVED : 1);
}

static void note_match(sb_evidence *evidence, size_t table, size_t w, sb_match match,
                       sb_arena *arena) {
    float gain = match.value - evidence->matches[table][w].value;
    if (gain <= 0)
        return;
    if (evidence->totals[table] == 0) /* it still shares the empty row */
        evidence->matches[table] = SB_ARENA_NEW(arena, sb_match, evidence->question->count);
    evidence->matches[table][w] = match;
    evidence->totals[table] += gain;
}

static void weigh_word(const sb_brain_index *index, size_t w, sb_evidence *evidence,
                       sb_arena *arena) {
    const sb_question_word *word = &evidence->question->words[w];
    float named = 0, all = 0;
    count_tables(index, word, &named, &all);
    float elsewhere = evidence->rarities[w] = rarity(index, all);
    float in_names = elsewhere + NAME_RARITY_SHARE * (rarity(index, named) - elsewhere);
    for (size_t s = 0; s < word->sense_count; s++) {
        sb_sense sense = word->senses[s];
        for (size_t p = 0; p < sense.term->posting_count; p++) {
            sb_posting posting = sense.term->postings[p];
            const sb_field *field = &index->fields[posting.field];
            float alone = strengths[field->kind].alone, whole = strengths[field->kind].whole;
            float coverage = SB_MIN(evidence->coverage[posting.field], 1);
            float value = word->weight * likeness_at(word, sense, posting) *
                          sqrtf(posting.emphasis) *
                          (field->kind == SB_FIELD_NAME ? in_names : elsewhere) *
                          (alone + (whole - alone) * coverage);
            for (size_t t = 0; t < field->table_count; t++)
                note_match(evidence, field->tables[t], w, (sb_match){value, coverage, field->kind},
                           arena);
        }
    }
}

sb_evidence sb_evidence_weigh(const sb_brain_index *index, const sb_question *question,
                              sb_arena *arena) {
    sb_evidence evidence = {question, SB_ARENA_NEW(arena, sb_match *, index->node_count),
                            SB_ARENA_NEW(arena, float, index->node_count),
                            measure_coverage(index, question, arena)};
    sb_match *empty = SB_ARENA_NEW(arena, sb_match, question->count);
    for (size_t table = 0; table < index->node_count; table++)
        evidence.matches[table] = empty;
    for (size_t w = 0; w < question->count; w++)
        weigh_word(index, w, &evidence, arena);
    return evidence;
}
