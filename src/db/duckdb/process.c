/* Starts and ends DuckDB workers. */
#include "link.h"
#include "version.h"

#include "sqlbridge/base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): not on macOS */

/* The socket is the worker's stdin. Some of DuckDB's functions print, so its output is dropped. */
static int spawn_worker(sb_duckdb_link *link, char *program, int its_socket) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, its_socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    char *argv[] = {program, link->path, nullptr};
    int failure = posix_spawn(&link->worker, program, &actions, nullptr, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool start_worker(sb_duckdb_link *link, sb_error *error) {
    uv_os_sock_t ends[2];
    int failure = uv_socketpair(SOCK_STREAM, 0, ends, 0, 0);
    if (failure)
        return SB_FAIL(error, SB_ERR_UNAVAILABLE, "Cannot make a socket for DuckDB: %s.",
                       uv_strerror(failure));
    char *program = sb_path_beside_self(SB_DUCKDB_WORKER);
    failure = program ? spawn_worker(link, program, ends[1]) : ENOENT;
    free(program);
    close(ends[1]);
    link->socket = ends[0];
    if (!failure)
        return true;
    close(ends[0]);
    return SB_FAIL(error, SB_ERR_UNAVAILABLE,
                   "Cannot start " SB_DUCKDB_WORKER ", which belongs beside sqlbridge-server: %s.",
                   uv_strerror(uv_translate_sys_error(failure)));
}

sb_link *sb_duckdb_open(const sb_target *target, const sb_job *, sb_error *error) {
    const char *file = target->config->database;
    uint64_t version;
    if (!sb_duckdb_file_version(file, &version, error))
        return nullptr;
    /* DuckDB takes a name such as md:shop for a service or another engine. */
    sb_duckdb_link opened = {.path = sb_format("%s%s", file[0] == '/' ? "" : "./", file)};
    if (!start_worker(&opened, error)) {
        free(opened.path);
        return nullptr;
    }
    sb_duckdb_link *link = SB_NEW(sb_duckdb_link);
    *link = opened;
    return &link->base;
}

/* A worker only reads, so it has nothing to save. */
int sb_duckdb_end_worker(sb_duckdb_link *link) {
    int status = 0;
    if (link->worker) {
        kill(link->worker, SIGKILL);
        while (waitpid(link->worker, &status, 0) < 0 && errno == EINTR) {
        }
    }
    link->worker = 0;
    link->base.state = SB_LINK_BROKEN;
    return status;
}

void sb_duckdb_close(sb_link *base) {
    sb_duckdb_link *link = (sb_duckdb_link *)base;
    sb_duckdb_end_worker(link);
    close(link->socket);
    free(link->path);
    free(link);
}
