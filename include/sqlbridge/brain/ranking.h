/* From a question in plain words to the tables, joins and rules that its SQL needs. */
#pragma once

#include "sqlbridge/brain/brain.h"

constexpr int SB_RANKING_MAX_TABLES = 100;

typedef struct {
    const sb_table *table;
    double score; /* 1 for the best, falling towards 0 */
} sb_ranked_table;

typedef struct {
    const sb_brain *brain;
    sb_ranked_table *tables; /* best first; none if no word of the question is known */
    size_t table_count;
    size_t likely_count; /* how many of them are worth showing unasked */
    size_t core_count;   /* how many of them make up the best reading of the question */
    bool *rule_applies;  /* for each of the brain's rules */
    const struct sb_question *question; /* private */
} sb_ranking;

/* The ranking lives in `arena`, and borrows the brain. */
sb_ranking sb_brain_ask(const sb_brain *brain, sb_str question, sb_arena *arena);

typedef struct {
    size_t table_count; /* the ranking's first so many */
    size_t join_count;
    size_t note_count;
} sb_context;

/* Appends text for a model on the first `count` tables, or as many as fit, and on the whole of the
 * best reading: their columns and notes, and the joins between them. */
sb_context sb_ranking_describe(const sb_ranking *ranking, size_t count, sb_buf *out);

/* Appends a table's name and its columns' names as one short line. */
void sb_table_preview(const sb_table *table, sb_buf *out);
