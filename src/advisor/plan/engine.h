/* What each engine supplies to explain a statement, and what they share. */
#pragma once

#include "sqlbridge/advisor/plan.h"
#include "sqlbridge/json/read.h"
#include "tokens.h"

/* Steps below this depth are listed beside their parent, so that the tree's JSON can be read. */
constexpr int SB_PLAN_MAX_DEPTH = 56;

/* One call of sb_plan_statement. */
typedef struct {
    sb_session *session;
    const sb_plan_request *request;
    sb_arena *arena;
    sb_plan *plan;
    const sb_job *job;
    sb_error *error;
} sb_planning;

typedef struct {
    bool (*explain)(sb_planning *planning, const sb_tokens *statement);
    bool plans_writes;  /* otherwise a write is estimated as the read that finds its rows */
    bool hides_filters; /* so that only the statement shows them */
    bool seeks;         /* finds and joins rows through indexes */
    const char *refresh_statistics; /* what goes before a table's name to do that */
    /* Gives schema, table, column and share of NULLs; NULL if the engine keeps no such figure. */
    const char *null_shares_sql;
} sb_plan_engine;

extern const sb_plan_engine sb_plan_postgres, sb_plan_mysql, sb_plan_sqlite, sb_plan_duckdb;

/* NULL for an engine that we lack. */
const sb_plan_engine *sb_plan_engine_for(sb_dialect dialect);

/* A node with no figures. */
sb_plan_node sb_plan_blank(const char *type);
/* Adds a blank child, which may move its elder siblings. */
sb_plan_node *sb_plan_add_child(sb_planning *planning, sb_plan_node *parent, const char *type);
void sb_plan_add_note(sb_planning *planning, const char *note);

/* Runs `prefix` and `sql` as one statement of ours. `rows` may be NULL. */
[[nodiscard]] bool sb_plan_fetch(sb_planning *planning, sb_run_mode mode, const char *prefix,
                                 sb_str sql, sb_rows *rows);
/* How the request's own statement must be run. */
sb_run_mode sb_plan_run_mode(const sb_planning *planning);
/* Takes the last cell of the first row as the raw plan, and reads it. */
[[nodiscard]] bool sb_plan_take_json(sb_planning *planning, const sb_rows *rows, sb_json *json);
/* A string, or an array of them joined by `separator`; NULL if that is empty. */
const char *sb_plan_joined(sb_json value, const char *separator, sb_arena *arena);

/* For an engine that cannot measure each step: runs the statement, and times the whole. */
[[nodiscard]] bool sb_plan_time_whole(sb_planning *planning, sb_str sql);
/* Estimates a write as the read that finds its rows. */
[[nodiscard]] bool sb_plan_find_rows(sb_planning *planning, const sb_tokens *write);

/* For an engine with no generic plans: the statement with a value in place of each placeholder. */
sb_str sb_plan_fill_in(sb_planning *planning, const sb_tokens *statement);
