/* Any text, read as a statement and as MySQL's or MariaDB's plan of it, can be judged. */
#include "fuzz.h"

#include "advisor/plan/finder.h"
#include "advisor/plan/judging.h"
#include "advisor/plan/mysql.h"
#include "advisor/plan/postgres_params.h"

static sb_column columns[] = {{"id", "int", .primary_key = true}, {"a", "int"}, {"b", "char"}};
static sb_table table = {.name = "t",
                         .label = "t",
                         .row_estimate = 50000,
                         .columns = columns,
                         .column_count = SB_COUNT(columns)};
static const sb_schema schema = {.tables = &table, .table_count = 1};

static void rewrite(const sb_tokens *statement, sb_arena *arena) {
    sb_buf text = {};
    sb_pg_params params = sb_pg_params_read(statement, arena);
    sb_pg_params_write(&params, &text);
    sb_plan_row_finder(statement, &text);
    sb_buf_fini(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sb_str text = {(const char *)data, size};
    sb_arena arena = {};
    sb_error error;
    sb_plan plan = {.root = sb_plan_blank("Query")};
    sb_plan_request request = {text, (sb_dialect)(size % SB_DIALECT_MSSQL), .schema = &schema};
    sb_planning planning = {.request = &request, .arena = &arena, .plan = &plan, .error = &error};
    sb_json json;
    if (sb_json_parse(text, &json, &error))
        sb_plan_read_mariadb(&planning, json);
    else
        sb_plan_read_tree(&planning, text);
    sb_plan_node *scan = sb_plan_add_child(&planning, &plan.root, "Scan");
    scan->alias = "t";
    scan->filter = sb_arena_dup(&arena, text);
    scan->full_scan = true;

    sb_tokens statement = sb_tokens_read(text, request.dialect, &arena);
    sb_aliases aliases = sb_aliases_read(&statement, &schema, &arena);
    sb_aliases_resolve(&aliases, &plan.root);
    rewrite(&statement, &arena);
    sb_plan_review review = sb_plan_judge(&plan, &request, &arena);
    REQUIRE(*review.summary && review.score >= 0 && review.score <= 100);
    for (size_t i = 0; i < review.issue_count; i++)
        REQUIRE(review.issues[i].message && review.issues[i].fix);
    sb_arena_fini(&arena);
    return 0;
}
