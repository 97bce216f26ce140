/* Runs a caller's SQL, and stops it. */
#include "query.h"

#include "hints.h"
#include "result.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/utf8.h"

constexpr int DEFAULT_TIMEOUT_MS = 25000;
constexpr int MAX_TIMEOUT_MS = 600000;
/* The row that passes it must still fit in SB_REPLY_MAX_BYTES. */
constexpr size_t MAX_PAGE_BYTES = 96 * SB_MIB;
constexpr size_t DEFAULT_PAGE_BYTES = 32 * SB_MIB;
/* More rows than a page of MAX_PAGE_BYTES holds, or than could be skipped in MAX_TIMEOUT_MS. */
constexpr int64_t MAX_ROWS = 1000000000000;

enum {
    QUERY,
    CONFIRMED,
    EXECUTION_ID,
    LIMIT,
    OFFSET,
    TIMEOUT_SECONDS,
    TIMEOUT_MS,
    MAX_BYTES,
    MAX_CELL_BYTES,
    FIELD_COUNT
};
static const char *const field_names[FIELD_COUNT] = {
    "query",          "mutationConfirmed", "executionId", "limit",       "offset",
    "timeoutSeconds", "timeoutMs",         "maxBytes",    "maxCellBytes"};

typedef struct {
    sb_sql_request sql;
    int64_t numbers[FIELD_COUNT]; /* from LIMIT on; 0 if left out */
} query_request;

/* As in DeepSQL, a bound that is not positive is no bound, and one that is too high is lowered. */
static int64_t bound(const query_request *request, int field, int64_t fallback, int64_t most) {
    int64_t asked = request->numbers[field];
    return asked > 0 ? SB_MIN(asked, most) : fallback;
}

static bool read_request(sb_exchange *exchange, query_request *request, sb_buf *room,
                         sb_error *error) {
    sb_json fields[FIELD_COUNT];
    sb_json_pick(exchange->body, field_names, FIELD_COUNT, fields);
    if (sb_json_type_of(fields[QUERY]) != SB_JSON_STRING)
        return SB_FAIL(error, SB_ERR_INVALID, "The body needs `query`, the SQL as a string.");
    for (int i = LIMIT; i < FIELD_COUNT; i++)
        if (sb_json_is_set(fields[i]) && !sb_json_to_int(fields[i], &request->numbers[i]))
            return SB_FAIL(error, SB_ERR_INVALID, "`%s` must be a whole number.", field_names[i]);
    if (request->numbers[OFFSET] < 0)
        return SB_FAIL(error, SB_ERR_INVALID, "`offset` must not be negative.");
    if (sb_json_is_set(fields[EXECUTION_ID]))
        sb_exchange_cancellable(exchange, sb_json_view(fields[EXECUTION_ID], room));
    request->sql.sql = sb_json_view(fields[QUERY], room);
    request->sql.confirmed = sb_json_is_true(fields[CONFIRMED]);
    int64_t seconds =
        bound(request, TIMEOUT_SECONDS, DEFAULT_TIMEOUT_MS / 1000, MAX_TIMEOUT_MS / 1000);
    sb_job_limit(&exchange->job, bound(request, TIMEOUT_MS, seconds * 1000, MAX_TIMEOUT_MS));
    return true;
}

bool sb_query_read(sb_exchange *exchange, sb_sql_request *sql, sb_buf *room, sb_error *error) {
    query_request request = {.sql = *sql};
    bool read = read_request(exchange, &request, room, error);
    *sql = request.sql;
    return read;
}

static bool execute(sb_exchange *exchange, const query_request *request,
                    const sb_sql_permit *permit, sb_result *result, sb_error *error) {
    sb_statement statement = {
        .sql = permit->statement,
        .mode = permit->mode,
        .max_rows = result->limit < MAX_ROWS ? result->offset + result->limit + 1 : 0,
        .unwanted_rows = result->offset,
        .verdict = &permit->verdict,
        .max_cell_bytes = (size_t)bound(request, MAX_CELL_BYTES, 0, SB_ROW_MAX_BYTES),
    };
    sb_session *session =
        sb_source_acquire(exchange->connection->source, permit->access, &exchange->job, error);
    bool ok = session &&
              sb_session_run(session, &statement, sb_result_sink(result), &exchange->job, error);
    sb_session_release(session);
    if (ok && result->refusal.code != SB_OK)
        *error = result->refusal;
    return ok && result->refusal.code == SB_OK;
}

static void write_result(sb_exchange *exchange, const query_request *request,
                         const sb_sql_permit *permit, const sb_result *result, int64_t took_ms) {
    sb_buf *out = exchange->reply;
    sb_json_open_object(out, nullptr);
    sb_json_put_bool(out, "success", true);
    sb_json_put_text(out, "queryType", permit->verdict.verb);
    sb_json_open_object(out, "result");
    sb_json_put_text(out, "dbType", sb_source_engine(exchange->connection->source));
    sb_json_put_int(out, "executionTimeMs", took_ms);
    sb_json_put_str(out, "query", request->sql.sql);
    if (permit->mode == SB_RUN_WRITE)
        sb_json_put_int(out, "affectedRows", result->sink.affected);
    sb_result_write(result, out);
    sb_json_close_object(out);
    sb_json_close_object(out);
}

static void write_denied_write(sb_exchange *exchange, const sb_sql_permit *permit,
                               const sb_error *error) {
    sb_buf *out = exchange->reply;
    exchange->status = 400;
    sb_json_open_object(out, nullptr);
    sb_json_put_bool(out, "success", false);
    sb_json_put_format(out, "message", "The write login may not do this: %s", error->message);
    sb_json_put_text(out, "errorCode", "DB_WRITE_PRIVILEGE_DENIED");
    sb_json_put_text(out, "queryType", permit->verdict.verb);
    sb_json_put_text(out, "sqlState", error->sqlstate);
    sb_json_close_object(out);
}

bool sb_query_explain_failure(sb_exchange *exchange, sb_str sql, const sb_sql_permit *permit,
                              sb_error *error) {
    if (error->position)
        error->position += sb_utf8_count((sb_str){sql.ptr, permit->statement.ptr - sql.ptr});
    if (permit->mode == SB_RUN_WRITE && error->code == SB_ERR_DENIED && *error->sqlstate) {
        write_denied_write(exchange, permit, error);
        return true;
    }
    sb_hint_from_schema(exchange->connection->source, sql, &exchange->job, error);
    return false;
}

static bool answer(sb_exchange *exchange, const query_request *request, sb_error *error) {
    sb_sql_permit permit;
    if (!sb_policy_permit(exchange, &request->sql, &permit))
        return true;
    if (permit.mode == SB_RUN_WRITE && request->numbers[OFFSET] > 0)
        return SB_FAIL(error, SB_ERR_INVALID,
                       "A write takes no `offset`: each page would write again.");
    sb_result result = {
        .offset = bound(request, OFFSET, 0, MAX_ROWS),
        .limit = bound(request, LIMIT, MAX_ROWS, MAX_ROWS),
        .max_bytes = (size_t)bound(request, MAX_BYTES, DEFAULT_PAGE_BYTES, MAX_PAGE_BYTES),
        .exchange = exchange,
        /* A write's rows are not true until it has been committed. */
        .in_parts = exchange->takes_parts && permit.mode != SB_RUN_WRITE,
    };
    int64_t started_ms = sb_clock_ms();
    bool ok = execute(exchange, request, &permit, &result, error);
    if (ok)
        write_result(exchange, request, &permit, &result, sb_clock_ms() - started_ms);
    sb_result_fini(&result);
    return ok || sb_query_explain_failure(exchange, request->sql.sql, &permit, error);
}

static bool run_sql(sb_exchange *exchange, bool read_only, sb_error *error) {
    query_request request = {.sql.read_only = read_only};
    sb_buf room = {};
    bool ok = read_request(exchange, &request, &room, error) && answer(exchange, &request, error);
    sb_buf_fini(&room);
    return ok;
}

static bool run_query(sb_exchange *exchange, sb_error *error) {
    return run_sql(exchange, false, error);
}

static bool run_readonly_query(sb_exchange *exchange, sb_error *error) {
    return run_sql(exchange, true, error);
}

static bool cancel_query(sb_exchange *exchange, sb_error *) {
    bool found =
        sb_exchange_cancel(exchange, sb_str_from(sb_exchange_param(exchange, "execution")));
    sb_buf *out = exchange->reply;
    sb_json_open_object(out, nullptr);
    sb_json_put_bool(out, "success", true);
    sb_json_put_bool(out, "cancelled", found);
    sb_json_put_text(out, "message",
                     found ? "The query is being stopped." : "No query of yours has that id.");
    sb_json_close_object(out);
    return true;
}

const sb_route sb_routes_query[] = {
    {SB_POST, "/connections/{connection}/query", "execute_sql", run_query},
    {SB_POST, "/connections/{connection}/query/{execution}/cancel", "cancel_query", cancel_query,
     .unmetered = true},
    {SB_POST, "/mcp/query-readonly", "execute_readonly_sql", run_readonly_query,
     .connection_in_body = true},
    {0},
};
