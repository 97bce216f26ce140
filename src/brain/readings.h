/* The ways to read a question. Each is a few joinable tables that may be all its SQL needs. */
#pragma once

#include "joins.h"

constexpr int SB_READING_MAX_TABLES = 8;

typedef struct {
    size_t tables[SB_READING_MAX_TABLES];
    /* Each table but the first is joined to an earlier one, its parent. */
    uint8_t parents[SB_READING_MAX_TABLES];
    sb_join joins[SB_READING_MAX_TABLES];
    size_t count;
    float evidence; /* the sum, over the words, of the best that any of its tables has */
    float cost;     /* of its joins */
} sb_reading;

typedef struct {
    const sb_reading **items;
    size_t count;
    float best; /* the most evidence that one has after paying for its joins */
} sb_readings;

/* The most promising, by evidence and cost alone; none if no word of the question is known. */
sb_readings sb_readings_find(const sb_brain_index *index, const sb_evidence *evidence,
                             sb_arena *arena);
