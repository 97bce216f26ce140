/* How well each table, taken alone, accounts for each word of a question. */
#pragma once

#include "question.h"

/* Of one word, in the table's field that has it best. */
typedef struct {
    float value;    /* 0 if no field has it */
    float coverage; /* the share of that field that the question says */
    sb_field_kind kind;
} sb_match;

typedef struct {
    const sb_question *question;
    sb_match **matches; /* by table, then by word */
    float *totals;      /* for each table */
    float *coverage;    /* for each field */
    float rarities[SB_QUESTION_MAX_WORDS];
} sb_evidence;

sb_evidence sb_evidence_weigh(const sb_brain_index *index, const sb_question *question,
                              sb_arena *arena);
