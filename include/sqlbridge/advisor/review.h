/* What is slow in a plan and what would help, by rule. Optional text is NULL when absent. */
#pragma once

#include "sqlbridge/advisor/plan.h"
#include "sqlbridge/base/severity.h"

/* A node of the plan, with what can be worked out about it. Unknown figures are NAN. */
typedef struct sb_plan_step sb_plan_step;
struct sb_plan_step {
    const sb_plan_node *node;
    const sb_table *table; /* that it reads, or a partition of; NULL if it is not in the schema */
    sb_plan_step *parent;
    sb_plan_step *children; /* as many as the node has */
    size_t number;          /* from 1, parents first */
    size_t height;          /* 1 without children */
    double runs;
    double rows_read; /* from its table, in one run */
    double work;      /* of all its runs, with its children: in time, cost or rows */
    double share;     /* of the whole plan's work, without its children */
    bool stops_early; /* a limit above it needs few of its rows */
    bool costly;
};

typedef struct {
    const char *type; /* FULL_TABLE_SCAN, WRONG_ESTIMATE and so on */
    sb_severity severity;
    const sb_plan_step *step;
    const char *message;
    const char *fix;
    const char *fix_sql;
    double rows;
} sb_plan_issue;

typedef struct {
    const sb_table *table;
    const char **columns;
    size_t column_count;
    sb_severity priority;
    const char *reason;
    const char *sql;
    double share; /* of the plan's work that it bears on */
} sb_plan_index;

typedef struct {
    sb_plan_step *root;
    size_t step_count;
    const char *measure;   /* what the shares are of: "time", "estimated cost" or "rows read" */
    sb_plan_issue *issues; /* worst first */
    size_t issue_count;
    sb_plan_index *indexes;
    size_t index_count;
    int score; /* 100 without issues, down to 0 */
    const char *summary;
} sb_plan_review;

/* The review lives in `arena`, and borrows the plan and the request's schema. */
sb_plan_review sb_plan_judge(const sb_plan *plan, const sb_plan_request *request, sb_arena *arena);

/* Such as "Seq Scan on orders". */
const char *sb_plan_step_name(const sb_plan_step *step, sb_arena *arena);
