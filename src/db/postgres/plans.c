/* Names the statements that a connection keeps prepared. */
#include "plans.h"

sb_pg_plan sb_pg_plans_find(sb_pg_plans *plans, const char *sql) {
    size_t at = 0;
    while (at < plans->count && strcmp(plans->texts[at], sql) != 0)
        at++;
    if (at == SB_PG_MAX_PLANS)
        return (sb_pg_plan){};
    sb_pg_plan plan = {"sqlbridge_", .is_new = at == plans->count};
    plan.name[strlen(plan.name)] = (char)('a' + at);
    if (plan.is_new)
        plans->texts[plans->count++] = sb_arena_dup(&plans->arena, sb_str_from(sql));
    return plan;
}

void sb_pg_plans_forget(sb_pg_plans *plans) {
    sb_arena_fini(&plans->arena);
    *plans = (sb_pg_plans){};
}
