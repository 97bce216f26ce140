/* sqlbridge-duckdb FILE: runs the server's statements on one DuckDB file. The server starts it. */
#include "worker.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

/* Even a reader's lock keeps the file's owner from writing, so it is held only between calls that
 * come close together. */
constexpr int UNLOCK_AFTER_MS = 250;
constexpr int WATCH_EVERY_MS = 50;
constexpr int MAX_INHERITED_DESCRIPTORS = 8192;

/* DuckDB has the main thread while a statement runs. */
static void *watch(void *server) {
    for (;; uv_sleep(WATCH_EVERY_MS)) {
        uv_rusage_t usage;
        if (getppid() != *(pid_t *)server)
            _exit(EXIT_SUCCESS);
        if (uv_getrusage(&usage) == 0 && usage.ru_maxrss / SB_KIB > 2 * SB_DUCKDB_MEMORY_MIB)
            _exit(SB_DUCKDB_EXIT_MEMORY);
    }
    return nullptr;
}

static void set_up_process(void) {
    /* Not every client library in the server marks its sockets close-on-exec. */
    for (int descriptor = STDERR_FILENO + 1; descriptor < MAX_INHERITED_DESCRIPTORS; descriptor++)
        close(descriptor);
    /* Answers must not depend on where the server stands. */
    setenv("TZ", "UTC", true);
    static pid_t server;
    server = getppid();
    pthread_t watcher;
    if (pthread_create(&watcher, nullptr, watch, &server) != 0)
        _exit(EXIT_FAILURE);
}

/* False when the worker should end. */
static bool answer(sb_duck_file *file, sb_str request) {
    sb_buf out = {};
    sb_outcome outcome = {};
    outcome.retiring = !file->handle && !sb_duck_load(&outcome.error);
    if (!outcome.retiring && sb_duck_open(file, &outcome.error)) {
        sb_duck_run(file, request, &out, &outcome);
        outcome.retiring |= sb_duck_tainted(file);
    }
    size_t frame = sb_frame_begin(&out, SB_FRAME_DONE);
    sb_buf_add(&out, (sb_str){(const char *)&outcome, sizeof outcome});
    sb_frame_end(&out, frame);
    bool sent = sb_frames_send(SB_WORKER_SOCKET, sb_buf_str(&out));
    sb_buf_fini(&out);
    return sent && !outcome.retiring;
}

static void serve(sb_duck_file *file) {
    sb_buf in = {};
    for (bool serving = true; serving;) {
        struct pollfd socket = {SB_WORKER_SOCKET, POLLIN};
        if (file->handle && poll(&socket, 1, UNLOCK_AFTER_MS) == 0)
            sb_duck_close(file);
        serving = sb_frames_receive(SB_WORKER_SOCKET, &in);
        sb_str rest = sb_buf_str(&in);
        sb_frame_type type;
        /* A STOP has done its work by arriving. */
        for (sb_str content; serving && sb_frame_take(&rest, &type, &content);)
            serving = type != SB_FRAME_RUN || answer(file, content);
        sb_buf_consume(&in, in.len - rest.len);
    }
    sb_buf_fini(&in);
}

int main(int argc, char **argv) {
    if (argc != 2 || uv_guess_handle(SB_WORKER_SOCKET) != UV_NAMED_PIPE) {
        fputs(SB_DUCKDB_WORKER " is started by sqlbridge-server. Try: sqlbridge --db FILE\n",
              stderr);
        return 2;
    }
    set_up_process();
    serve(&(sb_duck_file){.path = argv[1]});
    /* A tainted DuckDB may abort while it cleans up. */
    _exit(EXIT_SUCCESS);
}
