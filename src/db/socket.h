/* Waiting on a database's socket. */
#pragma once

#include "sqlbridge/db/job.h"

#include <poll.h>

/* Waits for POLLIN or POLLOUT and gives the events that came, errors and hang-ups included. Gives 0
 * with an error once the job should stop. */
int sb_socket_wait(int socket, int events, const sb_job *job, sb_error *error);

/* Whether nothing has arrived. A server speaks on an idle connection only to end it. */
bool sb_socket_quiet(int socket);
