/* Plans from MySQL and MariaDB, which ask for and give them differently. */
#include "mysql.h"

#include "finder.h"
#include "sqlbridge/base/clock.h"

static bool explain_mariadb(sb_planning *planning, sb_str sql) {
    const char *prefix = planning->plan->executed ? "ANALYZE FORMAT=JSON " : "EXPLAIN FORMAT=JSON ";
    sb_rows rows;
    sb_json json;
    if (!sb_plan_fetch(planning, sb_plan_run_mode(planning), prefix, sql, &rows) ||
        !sb_plan_take_json(planning, &rows, &json))
        return false;
    sb_plan_read_mariadb(planning, json);
    return true;
}

static bool explain_mysql(sb_planning *planning, sb_str sql) {
    const char *prefix =
        planning->plan->executed ? "EXPLAIN ANALYZE FORMAT=TREE " : "EXPLAIN FORMAT=TREE ";
    sb_rows rows;
    int64_t started_us = sb_clock_us();
    if (!sb_plan_fetch(planning, SB_RUN_GUARDED, prefix, sql, &rows))
        return false;
    /* The top step's time leaves out subqueries in the select list, and rows read while planning.
     */
    if (planning->plan->executed)
        planning->plan->execution_ms = (double)(sb_clock_us() - started_us) / 1000;
    planning->plan->raw = rows.row_count ? sb_rows_text(&rows, 0, 0) : nullptr;
    sb_plan_read_tree(planning, sb_str_from(planning->plan->raw));
    return true;
}

static bool explain(sb_planning *planning, const sb_tokens *statement) {
    sb_str sql = sb_plan_fill_in(planning, statement);
    /* MySQL's EXPLAIN ANALYZE changes no rows, and MariaDB's does not time an INSERT. */
    if (planning->request->mode == SB_PLAN_COMMIT)
        return sb_plan_is_write(statement)
                   ? sb_plan_find_rows(planning, statement) && sb_plan_time_whole(planning, sql)
                   : SB_FAIL(planning->error, SB_ERR_INVALID,
                             "Only a write that begins with INSERT, UPDATE or DELETE can be "
                             "measured on this engine.");
    sb_rows version;
    if (!sb_plan_fetch(planning, SB_RUN_GUARDED, "SELECT VERSION()", SB_STR(""), &version))
        return false;
    return strstr(sb_rows_text(&version, 0, 0), "MariaDB") ? explain_mariadb(planning, sql)
                                                           : explain_mysql(planning, sql);
}

const sb_plan_engine sb_plan_mysql = {
    .explain = explain,
    .seeks = true,
    .refresh_statistics = "ANALYZE TABLE ",
};
