/* Plans a statement with its engine's own way of explaining. */
#include "engine.h"
#include "finder.h"
#include "sqlbridge/sql/filter.h"

#include <math.h>

static const sb_plan_engine *const engines[SB_DIALECT_UNKNOWN + 1] = {
    [SB_DIALECT_POSTGRES] = &sb_plan_postgres,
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
    const char *raw = rows->row_count ? sb_rows_text(rows, 0, rows->column_count - 1) : NULL;
    planning->plan->raw = raw;
    planning->plan->raw_is_json = true;
    if (sb_json_parse(sb_str_from(raw), json, planning->error))
        return true;
    return SB_FAIL(planning->error, SB_ERR_UNSUPPORTED, "The database's plan cannot be read: %s",
                   planning->error->message);
}

static bool explain(sb_planning *planning, const sb_tokens *statement) {
    const sb_plan_request *request = planning->request;
    *planning->plan = (sb_plan){.root = sb_plan_blank("Query"),
                                .executed = request->mode != SB_PLAN_ESTIMATE,
                                .planning_ms = NAN,
                                .execution_ms = NAN,
                                .pages = NAN};
    return engines[request->dialect]->explain(planning, statement);
}

/* Engines want the right to write even to plan a write, and a read login lacks it. */
static bool explain_row_finder(sb_planning *planning, const sb_tokens *write) {
    sb_buf text = {0};
    bool is_write = sb_plan_row_finder(write, &text);
    const char *read = sb_arena_dup(planning->arena, sb_buf_str(&text));
    sb_buf_fini(&text);
    if (!is_write)
        return false;
    sb_tokens statement = sb_tokens_read(sb_str_from(read), write->dialect, planning->arena);
    if (!explain(planning, &statement)) {
        planning->error->position = 0;
        return false;
    }
    sb_plan_add_note(planning, "The login may not plan a write, so this is the plan for finding "
                               "its rows, without the cost of changing them.");
    return true;
}

bool sb_plan_statement(sb_session *session, const sb_plan_request *request, sb_arena *arena,
                       sb_plan *plan, const sb_job *job, sb_error *error) {
    if (!engines[request->dialect])
        return SB_FAIL(error, SB_ERR_UNSUPPORTED, "Plans are not available for this engine.");
    sb_str sql = sb_sql_statement(request->sql, request->dialect);
    sb_tokens statement = sb_tokens_read(sql, request->dialect, arena);
    if (statement.placeholder_count && request->mode != SB_PLAN_ESTIMATE && !request->values)
        return SB_FAIL(error, SB_ERR_INVALID,
                       "A statement with placeholders cannot be run. Write values in their "
                       "place, or leave out useAnalyze to plan it as it is.");
    sb_planning planning = {session, request, arena, plan, job, error};
    if (explain(&planning, &statement))
        return true;
    bool refused = error->code == SB_ERR_DENIED || sb_str_is(sb_str_from(error->sqlstate), "42501");
    return refused && request->mode == SB_PLAN_ESTIMATE &&
           explain_row_finder(&planning, &statement);
}

bool sb_plan_uses_index(const sb_plan_node *node, const char *index) {
    for (size_t i = 0; i < node->child_count; i++)
        if (sb_plan_uses_index(&node->children[i], index))
            return true;
    return node->index && strcmp(node->index, index) == 0;
}
