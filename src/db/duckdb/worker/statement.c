/* Runs one read on a connection of its own, which takes temporary objects and variables with it. */
#include "worker.h"

#include <poll.h>

/* Rows go out in batches of about this size, and a STOP is noticed between two. */
constexpr size_t BATCH_BYTES = 32 * SB_KIB;

typedef struct {
    duck_connection connection;
    int64_t rows_left;
    sb_str sql;
    sb_str parameters; /* as cells */
    sb_buf *out;
    sb_outcome *outcome;
} running;

static bool fail(running *run, const char *message) {
    sb_duck_read_error(message, run->sql, run->outcome);
    return false;
}

static bool write_columns(running *run, duck_result *result, sb_duck_reader *readers, size_t count,
                          sb_arena *arena) {
    for (size_t i = 0; i < count; i++)
        if (!sb_duck_reader_init(&readers[i], duck.column_logical_type(result, i), arena))
            return SB_FAIL(&run->outcome->error, SB_ERR_SQL,
                           "Column \"%s\" has a type that DuckDB does not hand to other programs; "
                           "cast it to VARCHAR or JSON.",
                           duck.column_name(result, i));
    size_t frame = sb_frame_begin(run->out, SB_FRAME_COLUMNS);
    for (size_t i = 0; i < count; i++) {
        sb_cell_put(run->out, SB_VALUE_TEXT, sb_str_from(duck.column_name(result, i)));
        size_t cell = sb_cell_begin(run->out);
        sb_duck_write_type(&readers[i], run->out);
        sb_cell_end(run->out, cell, SB_VALUE_TEXT);
    }
    sb_frame_end(run->out, frame);
    return true;
}

/* Sends a full batch, and ends the statement if the server wants no more. */
static void flush(running *run) {
    if (run->out->len < BATCH_BYTES)
        return;
    struct pollfd socket = {SB_WORKER_SOCKET, POLLIN};
    if (!sb_frames_send(SB_WORKER_SOCKET, sb_buf_str(run->out)) || poll(&socket, 1, 0) > 0)
        run->rows_left = 0;
    sb_buf_truncate(run->out, 0);
}

static bool write_chunk(running *run, duck_chunk chunk, sb_duck_reader *readers, size_t count) {
    sb_buf *out = run->out;
    for (size_t i = 0; i < count; i++)
        sb_duck_reader_bind(&readers[i], duck.data_chunk_get_vector(chunk, i));
    uint64_t size = duck.data_chunk_get_size(chunk);
    for (uint64_t row = 0; row < size && run->rows_left > 0; row++) {
        size_t frame = sb_frame_begin(out, SB_FRAME_ROW);
        for (size_t i = 0; i < count; i++) {
            size_t cell = sb_cell_begin(out);
            sb_cell_end(out, cell, sb_duck_write_value(&readers[i], row, out));
        }
        sb_frame_end(out, frame);
        if (out->overflowed) {
            sb_buf_truncate(out, frame);
            return SB_FAIL(&run->outcome->error, SB_ERR_TOO_LARGE,
                           "A row is over %zu MiB. Select less of it.",
                           SB_BUF_DEFAULT_LIMIT / SB_MIB);
        }
        run->rows_left--;
        flush(run);
    }
    return true;
}

static bool write_result(running *run, duck_result *result) {
    sb_arena arena = {};
    size_t count = duck.column_count(result);
    sb_duck_reader *readers = SB_ARENA_NEW(&arena, sb_duck_reader, count);
    bool ok = write_columns(run, result, readers, count, &arena);
    for (duck_chunk chunk; ok && run->rows_left > 0 && (chunk = duck.fetch_chunk(*result));) {
        ok = write_chunk(run, chunk, readers, count);
        duck.destroy_data_chunk(&chunk);
    }
    for (size_t i = 0; i < count; i++)
        sb_duck_reader_fini(&readers[i]);
    sb_arena_fini(&arena);
    return ok && (!duck.result_error(result) || fail(run, duck.result_error(result)));
}

static bool execute(running *run, duck_prepared prepared, bool is_answer) {
    sb_str cells = run->parameters;
    sb_value value;
    for (uint64_t number = 1; sb_cell_take(&cells, &value); number++) {
        if (value.kind == SB_VALUE_NULL)
            duck.bind_null(prepared, number);
        else
            duck.bind_varchar(prepared, number, value.text.ptr);
    }
    duck_result result = {};
    bool ok = duck.execute_prepared_streaming(prepared, &result) == DUCK_SUCCESS
                  ? !is_answer || write_result(run, &result)
                  : fail(run, duck.result_error(&result));
    duck.destroy_result(&result);
    return ok;
}

/* The text is one statement, but for a PIVOT DuckDB first makes temporary types of the values. */
static bool run_part(running *run, duck_extracted parts, uint64_t index, bool is_last) {
    duck_prepared prepared = nullptr;
    bool ok = duck.prepare_extracted_statement(run->connection, parts, index, &prepared) ==
                  DUCK_SUCCESS ||
              fail(run, duck.prepare_error(prepared));
    if (ok) {
        duck_statement_type type = duck.prepared_statement_type(prepared);
        bool reads = type == DUCK_SELECT || type == DUCK_EXPLAIN || type == DUCK_CALL;
        ok = (is_last ? reads : type == DUCK_CREATE)
                 ? execute(run, prepared, is_last)
                 : SB_FAIL(&run->outcome->error, SB_ERR_DENIED,
                           "DuckDB is read-only here: only queries and EXPLAIN are run.");
    }
    duck.destroy_prepare(&prepared);
    return ok;
}

void sb_duck_run(const sb_duck_file *file, sb_str request, sb_buf *out, sb_outcome *outcome) {
    running run = {.out = out, .outcome = outcome};
    sb_value limit;
    sb_value sql;
    if (!sb_cell_take(&request, &limit) || !sb_str_to_int(limit.text, &run.rows_left) ||
        !sb_cell_take(&request, &sql) ||
        duck.connect(file->handle, &run.connection) != DUCK_SUCCESS) {
        fail(&run, "INTERNAL Error: the statement could not be started");
        return;
    }
    run.sql = sql.text;
    run.parameters = request;
    duck_extracted parts = nullptr;
    uint64_t count = duck.extract_statements(run.connection, sql.text.ptr, &parts);
    if (count == 0) {
        const char *why = duck.extract_statements_error(parts);
        fail(&run, why ? why : "There is no statement.");
    }
    for (uint64_t i = 0; i < count && run_part(&run, parts, i, i + 1 == count); i++) {
    }
    duck.destroy_extracted(&parts);
    duck.disconnect(&run.connection);
}
