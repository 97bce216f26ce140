/* Chooses how to read and write by what the streams are. libuv's pipe aborts on a file, and would
 * leave a terminal non-blocking for the shell. */
#include "streams.h"

constexpr size_t READ_BYTES = 64 * SB_KIB;
/* A buffer that a burst grew is given back. */
constexpr size_t KEEP_BYTES = 256 * SB_KIB;
constexpr size_t MAX_WRITE_BYTES = 1024 * SB_MIB;

enum { STDIN = 0, STDOUT = 1 };

static char read_room[READ_BYTES];

static bool is_pipe(uv_file fd) {
    uv_handle_type type = uv_guess_handle(fd);
    return type == UV_NAMED_PIPE || type == UV_TCP;
}

static void take(sb_input *input, ssize_t count) {
    if (count <= 0)
        sb_input_flow(input, false);
    /* A socket whose peer left something unread ends in a reset. */
    if (count < 0 && count != UV_EOF && count != UV_ECONNRESET)
        input->failure = (int)count;
    input->received(input->context, (sb_str){read_room, (size_t)SB_MAX(count, 0)});
}

static void lend_room(uv_handle_t *, size_t, uv_buf_t *room) {
    *room = uv_buf_init(read_room, sizeof read_room);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *) {
    if (count)
        take(stream->data, count);
}

static void read_file(uv_idle_t *idle) {
    uv_fs_t request;
    uv_buf_t room = uv_buf_init(read_room, sizeof read_room);
    int count = uv_fs_read(nullptr, &request, STDIN, &room, 1, -1, nullptr);
    uv_fs_req_cleanup(&request);
    take(idle->data, count);
}

void sb_input_open(sb_input *input, uv_loop_t *loop) {
    if (is_pipe(STDIN)) {
        uv_pipe_init(loop, &input->as.pipe, 0);
        input->failure = uv_pipe_open(&input->as.pipe, STDIN);
    } else if (uv_guess_handle(STDIN) != UV_TTY ||
               uv_tty_init(loop, &input->as.terminal, STDIN, 0) != 0) {
        uv_idle_init(loop, &input->as.file);
    }
    input->as.handle.data = input;
}

static void start_reading(sb_input *input) {
    int status =
        input->failure ? input->failure : uv_read_start(&input->as.stream, lend_room, on_read);
    if (status != 0)
        take(input, status);
}

void sb_input_flow(sb_input *input, bool flowing) {
    if (flowing == input->flowing)
        return;
    input->flowing = flowing;
    if (input->as.handle.type == UV_IDLE && flowing)
        uv_idle_start(&input->as.file, read_file);
    else if (input->as.handle.type == UV_IDLE)
        uv_idle_stop(&input->as.file);
    else if (!flowing)
        uv_read_stop(&input->as.stream);
    else
        start_reading(input);
}

bool sb_input_is_pipe(const sb_input *input) {
    return input->as.handle.type == UV_NAMED_PIPE;
}

void sb_input_close(sb_input *input) {
    uv_close(&input->as.handle, nullptr);
}

void sb_output_open(sb_output *output, uv_loop_t *loop) {
    /* The owner bounds the backlog by taking on no more work, so no answer is ever dropped. */
    *output = (sb_output){.pending.limit = SIZE_MAX / 4, .is_pipe = is_pipe(STDOUT)};
    output->writing.limit = output->pending.limit;
    output->request.data = output;
    uv_pipe_init(loop, &output->pipe, 0);
    if (output->is_pipe)
        output->broken = uv_pipe_open(&output->pipe, STDOUT) != 0;
}

static uv_buf_t piece_of(sb_str bytes) {
    return uv_buf_init((char *)bytes.ptr, (unsigned)SB_MIN(bytes.len, MAX_WRITE_BYTES));
}

static void on_written(uv_write_t *request, int status) {
    sb_output *output = request->data;
    output->broken |= status != 0;
    sb_buf_fini(&output->writing);
}

static void write_file(sb_output *output) {
    for (sb_str rest = sb_buf_str(&output->pending); rest.len && !output->broken;) {
        uv_fs_t request;
        uv_buf_t piece = piece_of(rest);
        int count = uv_fs_write(nullptr, &request, STDOUT, &piece, 1, -1, nullptr);
        uv_fs_req_cleanup(&request);
        if (count == UV_EAGAIN) /* a terminal that another program left non-blocking */
            uv_sleep(1);
        else
            output->broken = count <= 0;
        rest = sb_str_skip(rest, (size_t)SB_MAX(count, 0));
    }
    sb_buf_truncate(&output->pending, 0);
}

static void write_pipe(sb_output *output) {
    uv_stream_t *stream = (uv_stream_t *)&output->pipe;
    uv_buf_t piece = piece_of(sb_buf_str(&output->pending));
    int count = uv_try_write(stream, &piece, 1);
    size_t written = (size_t)SB_MAX(count, 0);
    if (written < piece.len) {
        sb_buf_add(&output->writing, (sb_str){piece.base + written, piece.len - written});
        uv_buf_t rest = piece_of(sb_buf_str(&output->writing));
        int status = uv_write(&output->request, stream, &rest, 1, on_written);
        if (status != 0)
            on_written(&output->request, status);
    }
    sb_buf_consume(&output->pending, piece.len);
}

bool sb_output_flush(sb_output *output) {
    if (!output->pending.len || output->writing.len || output->broken)
        return false;
    if (output->is_pipe)
        write_pipe(output);
    else
        write_file(output);
    if (!output->pending.len && output->pending.capacity > KEEP_BYTES)
        sb_buf_fini(&output->pending);
    return true;
}

size_t sb_output_backlog(const sb_output *output) {
    return output->pending.len + output->writing.len;
}

void sb_output_close(sb_output *output) {
    sb_buf_fini(&output->pending);
    uv_close((uv_handle_t *)&output->pipe, nullptr);
}
