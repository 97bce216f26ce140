/* Local mode: sqlbridge-server as a child, serving REST on a private socket. */
#pragma once

#include "sqlbridge/client/client.h"

typedef struct sb_child sb_child;

/* Runs once for each start: with NULL when the child serves, or with why it does not. */
typedef void (*sb_child_fn)(void *context, const sb_error *failure);

sb_child *sb_child_new(uv_loop_t *loop, const sb_client_options *options, sb_child_fn started,
                       void *context);
/* Ends the process, and keeps the loop running until it has gone. `started` runs no more. */
void sb_child_close(sb_child *child);

/* NULL unless the child is serving. */
const char *sb_child_socket(const sb_child *child);
/* Starts the process, unless one is serving or on its way. */
[[nodiscard]] bool sb_child_start(sb_child *child, sb_error *error);
