/* One call of sb_plan_judge, and its stages. */
#pragma once

#include "aliases.h"
#include "sqlbridge/advisor/review.h"

/* Reading fewer rows than this is never worth a remark. */
constexpr int SB_PLAN_FEW_ROWS = 1000;

typedef struct {
    const sb_plan *plan;
    const sb_schema *schema;
    sb_tokens statement;
    sb_aliases aliases;
    sb_arena *arena;
    sb_plan_review review;
} sb_judging;

/* Builds the steps, and shares the plan's work out among them. */
void sb_judge_steps(sb_judging *judging);
void sb_judge_issues(sb_judging *judging);

/* What an index could do for a step that reads a table. At most one member is set. */
typedef struct {
    const sb_plan_index *index;  /* good until the next call */
    const sb_index *passed_over; /* one that would fit, which the planner did not choose */
    const char *wrapped_column;  /* the filter has it inside a function or a cast */
} sb_index_advice;

/* Adds any index that it suggests to the review, once. */
sb_index_advice sb_judge_index(sb_judging *judging, const sb_plan_step *step, sb_severity priority);

/* The rows that one run gives: as measured, or else as estimated. */
double sb_plan_rows(const sb_plan_node *node);
/* At the node or under it. */
bool sb_plan_has_sort(const sb_plan_node *node);
/* Such as "1,200,000 rows". `noun` is singular, or NULL. */
const char *sb_plan_count(const sb_judging *judging, double count, const char *noun);
