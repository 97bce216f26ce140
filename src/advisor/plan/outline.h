/* Helpers for plans that come as lines of text, one step to a line. */
#pragma once

#include "engine.h"

/* The steps from the root down to the one added last. */
typedef struct {
    sb_plan_node *path[SB_PLAN_MAX_DEPTH + 1];
    size_t depth;
} sb_outline;

/* Adds a step at `depth`, where the root's children are at 1. */
sb_plan_node *sb_plan_outline_add(sb_planning *planning, sb_outline *outline, size_t depth);

/* Cuts `text` at the first `mark`, and gives what followed it; no pointer if there is none. */
sb_str sb_outline_cut(sb_str *text, const char *mark);
/* A copy, or NULL for no text. */
const char *sb_outline_text(sb_planning *planning, sb_str text);
