/* Waiting on a database's socket. */
#include "socket.h"

#include "sqlbridge/base/clock.h"

int sb_socket_wait(int socket, int events, const sb_job *job, sb_error *error) {
    /* A socket that always has data must not keep its thread from looking at the job. */
    static thread_local int64_t next_look_ms;
    struct pollfd watched = {.fd = socket, .events = (short)events};
    for (;;) {
        int64_t now = sb_clock_ms();
        if (now >= next_look_ms || now >= job->deadline_ms) {
            if (!sb_job_alive(job, error))
                return 0;
            next_look_ms = now + SB_JOB_POLL_MS;
        }
        if (poll(&watched, 1, (int)SB_MIN(job->deadline_ms - now, SB_JOB_POLL_MS)) > 0)
            return watched.revents;
    }
}

bool sb_socket_quiet(int socket) {
    return poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, 0) == 0;
}
