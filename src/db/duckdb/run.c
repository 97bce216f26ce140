/* Hands a statement to the worker, and its rows to the sink. */
#include "link.h"
#include "socket.h"

#include "sqlbridge/sql/filter.h"

#include <sys/wait.h>

/* A worker that is told to stop and has not after this long is ended; a new one takes about as long
 * to start. */
constexpr int STOP_MS = 50;
/* A worker's frames stay under a buffer's default ceiling; this leaves room to read past one. */
constexpr size_t MAX_UNREAD_BYTES = SB_BUF_DEFAULT_LIMIT + SB_MIB;

typedef struct {
    sb_duckdb_link *link;
    sb_row_sink *sink; /* NULL once it wants no more */
    const sb_job *job; /* `stopping` from then on */
    sb_job stopping;
    sb_value *values;
    size_t column_count;
    sb_arena arena;
    bool done;
    sb_outcome outcome;
} reading;

static bool send_statement(const sb_duckdb_link *link, const sb_statement *statement, sb_str sql) {
    sb_buf out = {};
    size_t frame = sb_frame_begin(&out, SB_FRAME_RUN);
    size_t cell = sb_cell_begin(&out);
    sb_buf_int(&out, statement->max_rows ? statement->max_rows : INT64_MAX);
    sb_cell_end(&out, cell, SB_VALUE_INTEGER);
    sb_cell_put(&out, SB_VALUE_TEXT, sql);
    for (size_t i = 0; i < statement->param_count; i++)
        sb_cell_put(&out, statement->params[i] ? SB_VALUE_TEXT : SB_VALUE_NULL,
                    sb_str_from(statement->params[i]));
    sb_frame_end(&out, frame);
    bool sent = sb_frames_send(link->socket, sb_buf_str(&out));
    sb_buf_fini(&out);
    return sent;
}

static void take_columns(reading *read, sb_str cells) {
    sb_result_column *columns = nullptr;
    size_t count = 0;
    for (sb_value name, type; sb_cell_take(&cells, &name) && sb_cell_take(&cells, &type);)
        *SB_ARENA_PUSH(&read->arena, columns, count) = (sb_result_column){name.text, type.text};
    read->column_count = count;
    read->values = SB_ARENA_NEW(&read->arena, sb_value, count);
    if (read->sink)
        read->sink->columns(read->sink, columns, count);
}

static void stop(reading *read) {
    read->sink = nullptr;
    sb_job_limit(&read->stopping, STOP_MS);
    read->job = &read->stopping;
    sb_frame_head frame = {SB_FRAME_STOP};
    if (!sb_frames_send(read->link->socket, (sb_str){(const char *)&frame, sizeof frame}))
        read->link->base.state = SB_LINK_BROKEN;
}

static void take_row(reading *read, sb_str cells) {
    for (size_t i = 0; i < read->column_count; i++)
        if (!sb_cell_take(&cells, &read->values[i]))
            return;
    if (read->sink && !read->sink->row(read->sink, read->values, read->column_count))
        stop(read);
}

static void take_frames(reading *read, sb_buf *in) {
    sb_str rest = sb_buf_str(in);
    sb_frame_type type;
    for (sb_str content; sb_frame_take(&rest, &type, &content);) {
        if (type == SB_FRAME_COLUMNS) {
            take_columns(read, content);
        } else if (type == SB_FRAME_ROW) {
            take_row(read, content);
        } else if (type == SB_FRAME_DONE && content.len == sizeof read->outcome) {
            memcpy(&read->outcome, content.ptr, content.len);
            read->done = true;
        }
    }
    if (rest.len < in->len)
        sb_buf_consume(in, in->len - rest.len);
}

static void explain_death(sb_duckdb_link *link, sb_error *error) {
    int status = sb_duckdb_end_worker(link);
    if (WIFEXITED(status) && WEXITSTATUS(status) == SB_DUCKDB_EXIT_MEMORY)
        sb_error_set(error, SB_ERR_TOO_LARGE, SB_DUCKDB_OUT_OF_MEMORY, SB_DUCKDB_MEMORY_MIB);
    else
        sb_error_set(error, SB_ERR_SQL,
                     "DuckDB crashed on this statement. Nothing was changed, and others will run.");
}

/* False, with the worker ended, if no outcome came. */
static bool read_reply(reading *read, sb_error *error) {
    sb_duckdb_link *link = read->link;
    sb_buf in = {.limit = MAX_UNREAD_BYTES};
    while (!read->done && link->worker) {
        if (!sb_job_alive(read->job, error) ||
            !sb_socket_wait(link->socket, POLLIN, read->job, error))
            sb_duckdb_end_worker(link);
        else if (sb_frames_receive(link->socket, &in))
            take_frames(read, &in);
        else
            explain_death(link, error);
    }
    sb_buf_fini(&in);
    return read->done;
}

/* Every statement is guarded, ours too, so none leaves anything to reset. */
bool sb_duckdb_run(sb_link *base, const sb_statement *statement, sb_row_sink *sink,
                   const sb_job *job, sb_error *error) {
    sb_duckdb_link *link = (sb_duckdb_link *)base;
    sb_str sql = sb_sql_statement(statement->sql, SB_DIALECT_DUCKDB);
    if (!sb_duckdb_check_statement(sql, error))
        return false;
    if (!send_statement(link, statement, sql)) {
        base->state = SB_LINK_STALE;
        return SB_FAIL(error, SB_ERR_UNAVAILABLE, SB_DUCKDB_WORKER " ended unexpectedly.");
    }
    reading read = {.link = link, .sink = sink, .job = job};
    bool ok = read_reply(&read, error);
    sb_arena_fini(&read.arena);
    if (read.outcome.retiring)
        sb_duckdb_end_worker(link);
    if (ok && read.outcome.error.code != SB_OK) {
        *error = read.outcome.error;
        ok = false;
    }
    return ok || !read.sink;
}
