/* Plans a statement with its engine's own way of explaining. */
#include "aliases.h"
#include "engine.h"
#include "finder.h"
#include "sqlbridge/base/clock.h"
#include "sqlbridge/sql/filter.h"

#include <math.h>

static const sb_plan_engine *const engines[SB_DIALECT_UNKNOWN + 1] = {
    [SB_DIALECT_POSTGRES] = &sb_plan_postgres,
    [SB_DIALECT_MYSQL] = &sb_plan_mysql,
    [SB_DIALECT_SQLITE] = &sb_plan_sqlite,
    [SB_DIALECT_DUCKDB] = &sb_plan_duckdb,
};

const sb_plan_engine *sb_plan_engine_for(sb_dialect dialect) {
    return engines[dialect];
}

sb_plan_node sb_plan_blank(const char *type) {
    return (sb_plan_node){.type = type,
                          .startup_cost = NAN,
                          .total_cost = NAN,
                          .width = NAN,
                          .rows = NAN,
                          .actual_rows = NAN,
                          .rows_removed = NAN,
                          .actual_startup_ms = NAN,
                          .actual_ms = NAN,
                          .loops = NAN,
                          .processes = 1};
}

sb_plan_node *sb_plan_add_child(sb_planning *planning, sb_plan_node *parent, const char *type) {
    sb_plan_node *child = SB_ARENA_PUSH(planning->arena, parent->children, parent->child_count);
    *child = sb_plan_blank(type);
    return child;
}

void sb_plan_add_note(sb_planning *planning, const char *note) {
    *SB_ARENA_PUSH(planning->arena, planning->plan->notes, planning->plan->note_count) = note;
}

bool sb_plan_fetch(sb_planning *planning, sb_run_mode mode, const char *prefix, sb_str sql,
                   sb_rows *rows) {
    const char *text =
        sb_arena_format(planning->arena, SB_OWN_SQL "%s%.*s", prefix, SB_STR_ARG(sql));
    sb_statement statement = {.sql = sb_str_from(text), .mode = mode};
    sb_error *error = planning->error;
    if (sb_session_fetch(planning->session, &statement, planning->arena, rows, planning->job,
                         error))
        return true;
    size_t added = statement.sql.len - sql.len;
    error->position = error->position > added ? error->position - added : 0;
    return false;
}

sb_run_mode sb_plan_run_mode(const sb_planning *planning) {
    return planning->request->mode == SB_PLAN_COMMIT ? SB_RUN_WRITE : SB_RUN_GUARDED;
}

bool sb_plan_take_json(sb_planning *planning, const sb_rows *rows, sb_json *json) {
    const char *raw = rows->row_count ? sb_rows_text(rows, 0, rows->column_count - 1) : nullptr;
    planning->plan->raw = raw;
    planning->plan->raw_is_json = true;
    if (sb_json_parse(sb_str_from(raw), json, planning->error))
        return true;
    return SB_FAIL(planning->error, SB_ERR_UNSUPPORTED, "The database's plan cannot be read: %s",
                   planning->error->message);
}

const char *sb_plan_joined(sb_json value, const char *separator, sb_arena *arena) {
    sb_buf text = {};
    if (sb_json_type_of(value) != SB_JSON_ARRAY)
        sb_json_text(value, &text);
    for (sb_json_iter item = sb_json_iterate(value); sb_json_next(&item);) {
        sb_buf_puts(&text, text.len ? separator : "");
        sb_json_text(item.value, &text);
    }
    const char *joined = text.len ? sb_arena_dup(arena, sb_buf_str(&text)) : nullptr;
    sb_buf_fini(&text);
    return joined;
}

typedef struct {
    sb_row_sink sink;
    int64_t rows;
} row_counter;

static void ignore_columns(sb_row_sink *, const sb_result_column *, size_t) {
}

static bool count_row(sb_row_sink *sink, const sb_value *, size_t) {
    ((row_counter *)sink)->rows++;
    return true;
}

bool sb_plan_time_whole(sb_planning *planning, sb_str sql) {
    sb_plan *plan = planning->plan;
    row_counter counter = {{ignore_columns, count_row}};
    sb_statement statement = {sql, sb_plan_run_mode(planning)};
    int64_t started_us = sb_clock_us();
    if (!sb_session_run(planning->session, &statement, &counter.sink, planning->job,
                        planning->error))
        return false;
    plan->executed = true;
    plan->execution_ms = (double)(sb_clock_us() - started_us) / 1000;
    plan->root.actual_rows = (double)SB_MAX(counter.rows, counter.sink.affected);
    sb_plan_add_note(planning, "The database does not measure the steps of this statement, so "
                               "only its whole time and rows are real.");
    return true;
}

static bool explain(sb_planning *planning, const sb_tokens *statement) {
    const sb_plan_request *request = planning->request;
    *planning->plan = (sb_plan){.root = sb_plan_blank("Query"),
                                .executed = request->mode != SB_PLAN_ESTIMATE,
                                .planning_ms = NAN,
                                .execution_ms = NAN,
                                .pages = NAN};
    if (!engines[request->dialect]->explain(planning, statement))
        return false;
    sb_aliases aliases = sb_aliases_read(statement, request->schema, planning->arena);
    sb_aliases_resolve(&aliases, &planning->plan->root);
    return true;
}

bool sb_plan_find_rows(sb_planning *planning, const sb_tokens *write) {
    sb_buf text = {};
    sb_plan_row_finder(write, &text);
    const char *read = sb_arena_dup(planning->arena, sb_buf_str(&text));
    sb_buf_fini(&text);
    sb_plan_request request = *planning->request;
    request.mode = SB_PLAN_ESTIMATE;
    sb_planning estimating = *planning;
    estimating.request = &request;
    sb_tokens statement = sb_tokens_read(sb_str_from(read), write->dialect, planning->arena);
    if (!explain(&estimating, &statement)) {
        planning->error->position = 0;
        return false;
    }
    sb_plan_add_note(planning, "This is the plan for finding the rows of the write, without the "
                               "cost of changing them.");
    return true;
}

bool sb_plan_statement(sb_session *session, const sb_plan_request *request, sb_arena *arena,
                       sb_plan *plan, const sb_job *job, sb_error *error) {
    const sb_plan_engine *engine = engines[request->dialect];
    if (!engine)
        return SB_FAIL(error, SB_ERR_UNSUPPORTED, "Plans are not available for this engine.");
    sb_str sql = sb_sql_statement(request->sql, request->dialect);
    sb_tokens statement = sb_tokens_read(sql, request->dialect, arena);
    sb_planning planning = {session, request, arena, plan, job, error};
    if (request->mode != SB_PLAN_ESTIMATE && statement.placeholder_count && !request->values)
        return SB_FAIL(error, SB_ERR_INVALID,
                       "A statement with placeholders cannot be run. Write values in their "
                       "place, or leave out useAnalyze to plan it as it is.");
    if (request->mode != SB_PLAN_ESTIMATE || !sb_plan_is_write(&statement))
        return explain(&planning, &statement);
    if (engine->plans_writes && explain(&planning, &statement))
        return true;
    /* Engines want the right to write even to plan a write, and a read login lacks it. */
    return (!engine->plans_writes || error->code == SB_ERR_DENIED) &&
           sb_plan_find_rows(&planning, &statement);
}
