/* The cheapest ways from a few tables to those around them. */
#pragma once

#include "evidence.h"

constexpr int SB_WALK_MAX_STEPS = 256;

typedef enum : uint8_t {
    SB_JOIN_NONE,
    SB_JOIN_OUTWARD, /* the table before refers to this one */
    SB_JOIN_INWARD,
    SB_JOIN_KIN, /* no link is known, but their names are close */
} sb_join;

typedef struct {
    size_t table;
    size_t from; /* the step before it */
    size_t hops; /* 0 for a table that the walk began at */
    float cost;  /* of the whole way, in the units of evidence */
    sb_join join;
} sb_step;

typedef struct {
    const sb_step *items;
    size_t count;
} sb_steps;

typedef struct sb_walker sb_walker;

sb_walker *sb_walker_new(const sb_brain_index *index, const sb_evidence *evidence, sb_arena *arena);
/* The first steps are `tables`, in order. All last until the next walk. */
sb_steps sb_walk(sb_walker *walker, const size_t *tables, size_t count);
