/* Waiting on a database's socket. */
#include "socket.h"

int sb_socket_wait(int socket, int events, const sb_job *job, sb_error *error) {
    struct pollfd watched = {.fd = socket, .events = (short)events};
    for (;;) {
        int64_t remaining = sb_job_remaining_ms(job);
        if (poll(&watched, 1, (int)SB_MIN(remaining, SB_JOB_POLL_MS)) > 0)
            return watched.revents;
        if (!sb_job_alive(job, error))
            return 0;
    }
}

bool sb_socket_quiet(int socket) {
    return poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, 0) == 0;
}
