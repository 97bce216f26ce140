/* For tests only: runs SQL through a driver with no filter in the way, to show that the database
 * itself holds the line.
 *
 * `sqlbridge-probe URL_OR_FILE` answers each line of stdin, {"sql", "write", "timeoutMs",
 * "maxRows"}, with a line of JSON. SIGUSR1 cancels the statement. The login is also the write
 * login. */
#include "sqlbridge/db/source.h"
#include "sqlbridge/json/write.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int DEFAULT_TIMEOUT_MS = 20000;

static atomic_bool cancelled;

typedef struct {
    sb_row_sink sink;
    sb_buf columns;
    sb_buf types;
    sb_buf rows;
    int64_t rows_left; /* negative for no limit */
} collector;

static void take_columns(sb_row_sink *sink, const sb_result_column *columns, size_t count) {
    collector *result = (collector *)sink;
    for (size_t i = 0; i < count; i++) {
        sb_json_put_str(&result->columns, nullptr, columns[i].name);
        sb_json_put_str(&result->types, nullptr, columns[i].type);
    }
}

static bool take_row(sb_row_sink *sink, const sb_value *values, size_t count) {
    collector *result = (collector *)sink;
    sb_json_open_array(&result->rows, nullptr);
    for (size_t i = 0; i < count; i++)
        sb_value_put_json(&result->rows, values[i]);
    sb_json_close_array(&result->rows);
    return --result->rows_left != 0;
}

static void put_list(sb_buf *out, const char *key, sb_buf *items) {
    sb_json_open_array(out, key);
    sb_buf_add(out, sb_buf_str(items));
    sb_json_close_array(out);
    sb_buf_fini(items);
}

static void put_error(sb_buf *out, const sb_error *error) {
    static const char *const codes[SB_ERR_INTERNAL + 1] = {
        [SB_ERR_INVALID] = "invalid",         [SB_ERR_TOO_LARGE] = "too large",
        [SB_ERR_NOT_FOUND] = "not found",     [SB_ERR_DENIED] = "denied",
        [SB_ERR_UNSUPPORTED] = "unsupported", [SB_ERR_SQL] = "sql",
        [SB_ERR_UNAVAILABLE] = "unavailable", [SB_ERR_TIMEOUT] = "timeout",
        [SB_ERR_CANCELLED] = "cancelled",     [SB_ERR_IO] = "io",
        [SB_ERR_INTERNAL] = "internal",
    };
    sb_json_put_text(out, "code", codes[error->code]);
    sb_json_put_text(out, "error", error->message);
    sb_json_put_text(out, "hint", error->hint);
    sb_json_put_text(out, "sqlstate", error->sqlstate);
    sb_json_put_int(out, "position", (int64_t)error->position);
}

static void answer(sb_source *source, sb_json request, sb_buf *out) {
    sb_buf sql = {};
    bool write = sb_json_is_true(sb_json_get(request, "write"));
    sb_statement statement = {.sql = sb_json_view(sb_json_get(request, "sql"), &sql),
                              .mode = write ? SB_RUN_WRITE : SB_RUN_GUARDED,
                              .max_rows = sb_json_int_or(sb_json_get(request, "maxRows"), 0)};
    sb_sql_verdict verdict = sb_sql_judge(statement.sql, sb_source_dialect(source));
    statement.verdict = &verdict;
    sb_job job = {.cancelled = &cancelled};
    sb_job_limit(&job, sb_json_int_or(sb_json_get(request, "timeoutMs"), DEFAULT_TIMEOUT_MS));
    collector result = {{take_columns, take_row}, .rows_left = statement.max_rows};
    sb_error error;
    sb_session *session =
        sb_source_acquire(source, write ? SB_WRITE_LOGIN : SB_READ_LOGIN, &job, &error);
    bool ok = session && sb_session_run(session, &statement, &result.sink, &job, &error);
    sb_session_release(session);
    cancelled = false;

    sb_json_open_object(out, nullptr);
    put_list(out, "columns", &result.columns);
    put_list(out, "types", &result.types);
    put_list(out, "rows", &result.rows);
    sb_json_put_int(out, "affected", result.sink.affected);
    if (!ok)
        put_error(out, &error);
    sb_json_close_object(out);
    sb_buf_fini(&sql);
}

static void cancel(int) {
    cancelled = true;
}

static sb_source *open_source(const char *url_or_file, sb_error *error) {
    sb_arena arena = {};
    sb_db_config config = {.writable = true};
    bool ok = sb_db_config_parse(&config, url_or_file, &arena, error);
    config.write_login = config.login;
    sb_source *source = ok ? sb_source_new(&config) : nullptr;
    sb_arena_fini(&arena);
    return source;
}

int main(int argc, char **argv) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = cancel, .sa_flags = SA_RESTART}, nullptr);
    signal(SIGPIPE, SIG_IGN);
    sb_error error;
    sb_source *source = open_source(argc == 2 ? argv[1] : "", &error);
    bool ok = source != nullptr;
    char *line = nullptr;
    size_t room = 0;
    while (ok && getline(&line, &room, stdin) > 0) {
        sb_json request;
        sb_buf out = {};
        ok = sb_json_parse(sb_str_from(line), &request, &error);
        if (ok)
            answer(source, request, &out);
        puts(sb_buf_cstr(&out));
        fflush(stdout);
        sb_buf_fini(&out);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    free(line);
    sb_source_unref(source);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
