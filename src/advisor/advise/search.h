/* The search for the set of indexes that saves a workload the most time. */
#pragma once

#include "guess.h"
#include "tuning.h"

typedef struct sb_candidate sb_candidate;

typedef struct {
    uint64_t active; /* the marks of the active candidates, combined */
    double cost;
} sb_known_cost;

/* Statements that ask the same of the same tables, and so are costed once. */
typedef struct {
    const sb_tracked **statements; /* most total time first */
    size_t statement_count;
    double calls;
    double total_ms;
    sb_candidate **candidates; /* that could serve it */
    size_t candidate_count;

    const char *planned_sql; /* NULL if the planner cannot be asked */
    double ms_per_cost[2];   /* over all its calls, for each sb_judge */
    double underrated[2];    /* how many times its cost a call was seen to take; at least 1 */
    sb_known_cost *known;    /* by the planner */
    size_t known_count;
} sb_demand;

struct sb_candidate {
    sb_design design;
    double write_ms;
    sb_demand **demands;
    size_t demand_count;
    /* An OR gains nothing until each of its arms has an index. */
    sb_candidate *companions[2];
    uint64_t mark;
    const char *ddl;
    bool active;
    bool finalist;
};

typedef struct {
    sb_tuning *tuning;
    sb_demand *demands;
    size_t demand_count;
    sb_candidate **candidates;
    size_t candidate_count;
    size_t plans_made;
    bool failed; /* with the tuning's error */
} sb_search;

/* Sets the demands from the parsed workload, then the candidates from the demands. */
void sb_search_gather(sb_search *search);
void sb_search_propose(sb_search *search);

/* What keeping an index up to date would have cost over the workload's period. */
double sb_write_cost_ms(const sb_tuning *tuning, const sb_design *design);
/* The rows deleted from a table over that period. */
double sb_rows_deleted(const sb_tuning *tuning, const sb_relation *table);

/* The planner is the judge where it can try hypothetical indexes. Our own model is elsewhere, and
 * sorts out what is worth asking the planner. */
typedef enum { SB_BY_MODEL, SB_BY_BEST_JUDGE } sb_judge;

/* Of one call, with the real indexes and the active candidates, in PostgreSQL's units. */
double sb_demand_cost(sb_search *search, sb_demand *demand, sb_judge judge);
/* In the same units, what a call was seen to read. */
double sb_observed_cost(const sb_tracked *statement);
double sb_model_cost(const sb_search *search, const sb_demand *demand);

typedef struct {
    const sb_demand *demand;
    double saved_ms;
    double cost_before;
    double cost_after;
} sb_saving;

typedef struct {
    const sb_candidate *candidate;
    const sb_candidate *needs; /* a companion, or NULL */
    double saved_ms;           /* beyond the choices before it */
    sb_saving *savings;
    size_t saving_count;
} sb_choice;

/* The best first. */
sb_choice *sb_search_choose(sb_search *search, size_t *count);
