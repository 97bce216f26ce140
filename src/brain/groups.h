/* One reading of a question: joinable tables that between them account for its words. */
#pragma once

#include "evidence.h"

#define SB_GROUP_MAX_TABLES 8

/* A table within a few joins of a group. */
typedef struct {
    size_t table;
    size_t from; /* the step before it on the cheapest way there */
    size_t hops; /* 0 for a member */
    float cost;
    bool inward; /* it refers to the step before */
} sb_step;

typedef struct {
    size_t tables[SB_GROUP_MAX_TABLES];
    size_t count;
    float covered[SB_QUESTION_MAX_WORDS]; /* the best evidence for each word */
    float score;                          /* all that is covered, less the cost of the joins */
    const sb_step *around; /* the members, then what is near them; until the next group is grown */
    size_t around_count;
} sb_group;

typedef struct sb_grower sb_grower;

sb_grower *sb_grower_new(const sb_brain_index *index, const sb_evidence *evidence, sb_arena *arena);
/* Starts from one table, and adds others while they are worth the joins that reach them. */
sb_group sb_group_grow(sb_grower *grower, size_t seed);
