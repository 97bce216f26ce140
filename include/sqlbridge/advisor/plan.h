/* How an engine would run a statement, in one form for every engine. Optional text is NULL when
 * absent, and a figure that the engine does not give is NAN. */
#pragma once

#include "sqlbridge/db/source.h"

typedef struct sb_plan_node sb_plan_node;
struct sb_plan_node {
    const char *type; /* the engine's word for the step */
    const char *schema;
    const char *table;
    const char *alias;
    const char *index;
    const char *index_condition;
    const char *filter;
    const char *join_type;
    const char *join_condition;
    const char *sort_key;
    const char *relationship; /* to its parent */
    const char *detail;
    double startup_cost;
    double total_cost; /* with its children */
    double width;
    /* Rows and times are those of one loop. */
    double rows;
    double actual_rows;
    double rows_removed;
    double actual_startup_ms;
    double actual_ms; /* with its children */
    double loops;
    double processes; /* that share its loops, if it runs in parallel; otherwise 1 */
    bool full_scan;
    bool walks_index; /* from one end, for its order or its columns, and seeks nothing in it */
    bool sorts;
    bool limits; /* may stop its children early */
    bool temporary;
    bool spilled;     /* to disk */
    bool nested_loop; /* runs each later child once for each row of those before */
    bool repeated;    /* runs once for each row that its parent reads */
    bool crosses;     /* pairs every row of one input with every row of another */
    sb_plan_node *children;
    size_t child_count;
};

typedef struct {
    sb_plan_node root;
    const char *raw; /* as the engine gave it */
    bool raw_is_json;
    bool executed;
    bool filters_estimated; /* `rows` rests on statistics of the filtered columns */
    double planning_ms;
    double execution_ms;
    double pages;       /* touched by the run, cached or not */
    const char **notes; /* sentences on how this differs from a plan of the statement as given */
    size_t note_count;
} sb_plan;

typedef enum {
    SB_PLAN_ESTIMATE, /* runs nothing */
    SB_PLAN_MEASURE,  /* runs it read-only */
    SB_PLAN_COMMIT,   /* runs it on a write session, and commits */
} sb_plan_mode;

typedef struct {
    sb_str sql; /* one statement that the filter has judged, without EXPLAIN */
    sb_dialect dialect;
    sb_plan_mode mode;
    /* Text or NULL for $1, $2 and so on, or for each ? in turn. Without them a statement with
     * placeholders can only be estimated. */
    const char *const *values;
    size_t value_count;
    const sb_schema *schema; /* resolves aliases and finds sample values; may be NULL */
    bool in_transaction;     /* the caller began one on the session, and gets it back usable */
} sb_plan_request;

/* Plans afresh, so a hypothetical index counts, and leaves nothing in the session. Placeholders
 * may stand as pg_stat_statements or performance_schema writes them. A write that the login may not
 * even plan is estimated as the read that finds its rows. The plan lives in `arena`. */
[[nodiscard]] bool sb_plan_statement(sb_session *session, const sb_plan_request *request,
                                     sb_arena *arena, sb_plan *plan, const sb_job *job,
                                     sb_error *error);
