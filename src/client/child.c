/* Starts the server, hands it its settings, and clears up after it.
 *
 * The settings go over the child's stdin, out of sight of the process list. That pipe closes
 * however we end, and the child ends with it. */
#include "child.h"

#include "sqlbridge/base/log.h"
#include "sqlbridge/base/os.h"
#include "sqlbridge/json/write.h"

#include <signal.h>
#include <stdlib.h>

#define PROGRAM "sqlbridge-server"
#define FOLDER_PATTERN "/sqlbridge-XXXXXX"
#define SOCKET_NAME "/api"
/* macOS has room for 104 bytes of a socket's path. */
#define MAX_TMPDIR_BYTES (104 - sizeof(FOLDER_PATTERN SOCKET_NAME))
enum { GREETING_BYTES = 8192, EXIT_WAIT_MS = 1500 };

/* One life of the process. It frees itself once that has ended. */
typedef struct {
    sb_child *child; /* NULL once dismissed */
    uv_process_t process;
    uv_pipe_t input, output;
    uv_timer_t killer;
    uv_write_t writing;
    int open_handles;
    bool exited, ready;
    char *folder, *socket;
    sb_buf order;
    char greeting[GREETING_BYTES];
    size_t greeting_len;
} life;

struct sb_child {
    uv_loop_t *loop;
    const sb_client_options *options;
    sb_child_fn started;
    void *context;
    life *current;
};

static void on_closed(uv_handle_t *handle) {
    life *self = handle->data;
    if (--self->open_handles)
        return;
    /* A child that was killed has left these behind. */
    uv_fs_t request;
    uv_fs_unlink(nullptr, &request, self->socket, nullptr);
    uv_fs_req_cleanup(&request);
    uv_fs_rmdir(nullptr, &request, self->folder, nullptr);
    uv_fs_req_cleanup(&request);
    free(self->socket);
    free(self->folder);
    sb_buf_fini(&self->order);
    free(self);
}

static void on_overdue(uv_timer_t *timer) {
    life *self = timer->data;
    uv_process_kill(&self->process, SIGKILL);
}

static void bury(life *self) {
    uv_close((uv_handle_t *)&self->killer, on_closed);
    uv_close((uv_handle_t *)&self->process, on_closed);
}

static void dismiss(life *self) {
    self->child->current = nullptr;
    self->child = nullptr;
    uv_close((uv_handle_t *)&self->input, on_closed);
    uv_close((uv_handle_t *)&self->output, on_closed);
    if (self->exited) {
        bury(self);
        return;
    }
    uv_ref((uv_handle_t *)&self->process);
    uv_timer_start(&self->killer, on_overdue, EXIT_WAIT_MS, 0);
}

/* The greeting may still be unread, so before it the pipe's end decides, not the process's. */
static void on_exited(uv_process_t *process, int64_t status, int signal) {
    life *self = process->data;
    self->exited = true;
    if (!self->child) {
        bury(self);
    } else if (self->ready) {
        sb_log(PROGRAM " ended with %s %d; the next call starts it again",
               signal ? "signal" : "status", signal ? signal : (int)status);
        dismiss(self);
    }
}

static bool read_greeting(const life *self, sb_error *error) {
    sb_json greeting = {};
    bool parsed = sb_json_parse((sb_str){self->greeting, self->greeting_len}, &greeting, error);
    if (parsed && sb_json_is_true(sb_json_get(greeting, "ready")) && !self->exited)
        return true;
    sb_buf scratch = {};
    sb_str cause = parsed ? sb_json_view(sb_json_get(greeting, "error"), &scratch) : SB_STR("");
    if (cause.len)
        sb_error_set(error, SB_ERR_INVALID, "%.*s", SB_STR_ARG(cause));
    else
        sb_error_set(error, SB_ERR_UNAVAILABLE,
                     PROGRAM " ended as it started. Its reason is in the log (stderr).");
    sb_buf_fini(&scratch);
    return false;
}

static void lend_room(uv_handle_t *handle, size_t, uv_buf_t *room) {
    life *self = handle->data;
    *room = uv_buf_init(self->greeting + self->greeting_len,
                        (unsigned)(sizeof self->greeting - self->greeting_len));
}

static void on_output(uv_stream_t *stream, ssize_t count, const uv_buf_t *room) {
    life *self = stream->data;
    sb_child *child = self->child;
    if (count >= 0) {
        self->greeting_len += (size_t)count;
        if (!memchr(room->base, '\n', (size_t)count))
            return;
    }
    sb_error error;
    bool ready = self->ready = read_greeting(self, &error);
    if (ready)
        uv_read_stop(stream);
    else
        dismiss(self);
    child->started(child->context, ready ? nullptr : &error);
}

static void send_order(life *self, const sb_client_options *options) {
    sb_buf *order = &self->order;
    sb_json_open_object(order, nullptr);
    sb_json_put_text(order, "socket", self->socket);
    sb_json_open_array(order, "databases");
    for (size_t i = 0; i < options->database_count; i++)
        sb_json_put_text(order, nullptr, options->databases[i]);
    sb_json_close_array(order);
    sb_json_put_text(order, "config", options->config_file);
    sb_json_put_bool(order, "demo", options->demo);
    sb_json_put_bool(order, "writes", options->local_writes);
    sb_json_put_text(order, "audit", options->audit_file);
    sb_json_close_object(order);
    sb_buf_putc(order, '\n');
    /* If this fails the child has gone, which its output shows. */
    uv_buf_t line = uv_buf_init(order->data, (unsigned)order->len);
    uv_write(&self->writing, (uv_stream_t *)&self->input, &line, 1, nullptr);
}

static char *make_folder(sb_error *error) {
    char parent[MAX_TMPDIR_BYTES];
    size_t len = sizeof parent;
    char *pattern = sb_format("%s" FOLDER_PATTERN, uv_os_tmpdir(parent, &len) ? "/tmp" : parent);
    uv_fs_t request;
    int status = uv_fs_mkdtemp(nullptr, &request, pattern, nullptr);
    char *folder = status == 0 ? sb_strdup(request.path) : nullptr;
    if (!folder)
        sb_error_set(error, SB_ERR_IO, "cannot make the folder %s: %s. Set TMPDIR to another.",
                     pattern, uv_strerror(status));
    uv_fs_req_cleanup(&request);
    free(pattern);
    return folder;
}

static life *new_life(sb_child *child, char *folder) {
    life *self = SB_NEW(life);
    self->child = child;
    self->folder = folder;
    self->socket = sb_format("%s" SOCKET_NAME, folder);
    uv_pipe_init(child->loop, &self->input, 0);
    uv_pipe_init(child->loop, &self->output, 0);
    uv_timer_init(child->loop, &self->killer);
    self->process.data = self->input.data = self->output.data = self->killer.data = self;
    self->open_handles = 4;
    return self;
}

static bool spawn(life *self, sb_error *error) {
    char *path = sb_path_beside_self(PROGRAM);
    char *arguments[] = {path ? path : PROGRAM, "local", nullptr};
    uv_stdio_container_t streams[] = {
        {UV_CREATE_PIPE | UV_READABLE_PIPE, .data.stream = (uv_stream_t *)&self->input},
        {UV_CREATE_PIPE | UV_WRITABLE_PIPE, .data.stream = (uv_stream_t *)&self->output},
        {UV_INHERIT_FD, .data.fd = 2},
    };
    uv_process_options_t options = {.exit_cb = on_exited,
                                    .file = arguments[0],
                                    .args = arguments,
                                    .stdio_count = SB_COUNT(streams),
                                    .stdio = streams};
    int status = uv_spawn(self->child->loop, &self->process, &options);
    if (status != 0)
        sb_error_set(error, SB_ERR_UNAVAILABLE,
                     "cannot start %s: %s. --db, --config and --demo need " PROGRAM
                     " installed beside sqlbridge.",
                     arguments[0], uv_strerror(status));
    free(path);
    return status == 0;
}

bool sb_child_start(sb_child *child, sb_error *error) {
    if (child->current)
        return true;
    char *folder = make_folder(error);
    if (!folder)
        return false;
    life *self = child->current = new_life(child, folder);
    if (!spawn(self, error)) {
        self->exited = true;
        dismiss(self);
        return false;
    }
    uv_unref((uv_handle_t *)&self->process);
    uv_unref((uv_handle_t *)&self->output);
    uv_read_start((uv_stream_t *)&self->output, lend_room, on_output);
    send_order(self, child->options);
    return true;
}

const char *sb_child_socket(const sb_child *child) {
    return child->current && child->current->ready ? child->current->socket : nullptr;
}

sb_child *sb_child_new(uv_loop_t *loop, const sb_client_options *options, sb_child_fn started,
                       void *context) {
    sb_child *child = SB_NEW(sb_child);
    *child = (sb_child){loop, options, started, context};
    return child;
}

void sb_child_close(sb_child *child) {
    if (child->current)
        dismiss(child->current);
    free(child);
}
