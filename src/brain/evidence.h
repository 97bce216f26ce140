/* How well each table, taken alone, accounts for each word of a question. */
#pragma once

#include "question.h"

typedef struct {
    const sb_question *question;
    float *values; /* table by table */
    float *totals; /* for each table */
} sb_evidence;

sb_evidence sb_evidence_weigh(const sb_brain_index *index, const sb_question *question,
                              sb_arena *arena);

static inline float *sb_evidence_for(const sb_evidence *evidence, size_t table) {
    return evidence->values + table * evidence->question->count;
}
