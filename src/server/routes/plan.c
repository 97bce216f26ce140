/* Explains a caller's SQL. */
#include "plan_shape.h"
#include "query.h"

static bool can_be_planned(sb_str statement, sb_dialect dialect, sb_error *error) {
    static const char *const unplanned[] = {"explain", "show", "describe", "desc", "pragma"};
    sb_lexer lexer = sb_lexer_start(statement, dialect);
    sb_token first = sb_lexer_next(&lexer);
    for (size_t i = 0; i < SB_COUNT(unplanned); i++)
        if (sb_token_is(first, unplanned[i]))
            return SB_FAIL(error, SB_ERR_INVALID, "%.*s has no plan. %s", SB_STR_ARG(first.text),
                           i ? "Run it with execute_sql."
                             : "Send the statement without it, and set useAnalyze to run it.");
    return true;
}

/* A plain write that is only planned runs nothing, on the read login, so it needs no permit. */
static bool permit_plan(sb_exchange *exchange, sb_sql_request request, bool runs,
                        sb_sql_permit *permit) {
    sb_dialect dialect = sb_source_dialect(exchange->connection->source);
    if (!runs && !request.read_only && sb_sql_judge(request.sql, dialect).plain_dml) {
        *permit = (sb_sql_permit){.statement = sb_sql_statement(request.sql, dialect),
                                  .access = SB_READ_LOGIN,
                                  .mode = SB_RUN_GUARDED};
        return true;
    }
    request.read_only |= !runs;
    return sb_policy_permit(exchange, &request, permit);
}

static bool reply(sb_exchange *exchange, sb_str query, const sb_plan_request *request,
                  sb_access access, sb_error *error) {
    sb_plan plan;
    sb_session *session =
        sb_source_acquire(exchange->connection->source, access, &exchange->job, error);
    bool planned = session && sb_plan_statement(session, request, &exchange->arena, &plan,
                                                &exchange->job, error);
    sb_session_release(session);
    if (planned) {
        sb_plan_review review = sb_plan_judge(&plan, request, &exchange->arena);
        sb_plan_reply(exchange, query, &plan, &review);
    }
    return planned;
}

static bool answer(sb_exchange *exchange, sb_sql_request sql, bool runs, sb_error *error) {
    sb_source *source = exchange->connection->source;
    sb_sql_permit permit;
    if (!can_be_planned(sb_sql_statement(sql.sql, sb_source_dialect(source)),
                        sb_source_dialect(source), error))
        return false;
    if (!permit_plan(exchange, sql, runs, &permit))
        return true;
    sb_plan_mode running = permit.mode == SB_RUN_WRITE ? SB_PLAN_COMMIT : SB_PLAN_MEASURE;
    /* Whoever has just made an index will ask again at once. */
    sb_plan_request request = {permit.statement, sb_source_dialect(source),
                               runs ? running : SB_PLAN_ESTIMATE,
                               .schema = sb_source_schema(source, 0, &exchange->job, error)};
    if (!request.schema)
        return false;
    bool replied = reply(exchange, sql.sql, &request, permit.access, error);
    sb_schema_unref(request.schema);
    return replied || sb_query_explain_failure(exchange, sql.sql, &permit, error);
}

static bool explain(sb_exchange *exchange, bool read_only, sb_error *error) {
    sb_json analyze = sb_json_get(exchange->body, "useAnalyze");
    if (sb_json_is_set(analyze) && sb_json_type_of(analyze) != SB_JSON_BOOL)
        return SB_FAIL(error, SB_ERR_INVALID, "`useAnalyze` must be true or false.");
    sb_sql_request sql = {.read_only = read_only};
    sb_buf room = {};
    bool answered = sb_query_read(exchange, &sql, &room, error) &&
                    answer(exchange, sql, !read_only && sb_json_is_true(analyze), error);
    sb_buf_fini(&room);
    return answered;
}

static bool explain_any(sb_exchange *exchange, sb_error *error) {
    return explain(exchange, false, error);
}

static bool explain_read(sb_exchange *exchange, sb_error *error) {
    return explain(exchange, true, error);
}

const sb_route sb_routes_plan[] = {
    {SB_POST, "/explain/analyze", "analyze_query_plan", explain_any, .connection_in_body = true},
    {SB_POST, "/mcp/explain-readonly", "explain_readonly_sql", explain_read,
     .connection_in_body = true},
    {0},
};
