/* The few highest of many scores. */
#pragma once

#include <stddef.h>

/* Fills `best` with the places of up to `room` scores above `floor`, highest first and among equals
 * in their own order. Gives how many. */
size_t sb_pick_best(const float *scores, size_t count, float floor, size_t *best, size_t room);
