/* A question as weighted words, each with the terms of the index that it may stand for. */
#pragma once

#include "index.h"

/* Later words are ignored. */
#define SB_QUESTION_MAX_WORDS 32

typedef struct {
    const sb_term *term;
    float likeness; /* 1 for the word itself */
    float part;     /* how much of the term the word accounts for */
} sb_sense;

typedef struct {
    sb_word word;
    float weight;
    sb_sense *senses;
    size_t sense_count;
} sb_question_word;

typedef struct sb_question {
    sb_question_word words[SB_QUESTION_MAX_WORDS];
    size_t count;
} sb_question;

const sb_question *sb_question_read(const sb_brain_index *index, sb_str text, sb_arena *arena);
