/* A question as weighted words, each with the terms of the index that it may stand for. */
#pragma once

#include "index.h"

/* Later words are ignored. */
constexpr int SB_QUESTION_MAX_WORDS = 32;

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
    bool is_in_schema;    /* as it stands, in the name of a table or a column */
    bool takes_a_name;    /* which shop; the shop's name */
    bool is_beside_value; /* the Soho shop */
} sb_question_word;

typedef enum { SB_BOND_LOOSE, SB_BOND_PHRASE, SB_BOND_OF } sb_bond;

/* Two telling words with no other between them, by their places in the question. */
typedef struct {
    size_t first, second;
    sb_bond bond;
} sb_word_pair;

typedef struct sb_question {
    sb_question_word words[SB_QUESTION_MAX_WORDS];
    size_t count;
    sb_word_pair pairs[SB_QUESTION_MAX_WORDS];
    size_t pair_count;
    unsigned topics; /* of sb_topic */
    bool negates;
    bool asks_for_keys;
} sb_question;

/* Neither a number nor a word such as `average`. */
bool sb_question_word_is_telling(const sb_question_word *word);

const sb_question *sb_question_read(const sb_brain_index *index, sb_str text, sb_arena *arena);
