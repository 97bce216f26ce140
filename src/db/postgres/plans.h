/* The statements that a connection keeps prepared during a burst of reads. */
#pragma once

#include "sqlbridge/base/arena.h"

constexpr int SB_PG_MAX_PLANS = 16;

/* Zeroed, it holds none. */
typedef struct {
    const char *texts[SB_PG_MAX_PLANS];
    size_t count;
    int64_t backstop_ms; /* the statement_timeout that the session has meanwhile */
    bool shadowable; /* the search path has several schemas, so a new table could hide another */
    sb_arena arena;
} sb_pg_plans;

typedef struct {
    char name[16]; /* empty if there is no room for it */
    bool is_new;   /* it must be prepared first, or else all be forgotten */
} sb_pg_plan;

sb_pg_plan sb_pg_plans_find(sb_pg_plans *plans, const char *sql);
/* Goes with a DISCARD ALL, or with closing the connection. */
void sb_pg_plans_forget(sb_pg_plans *plans);
