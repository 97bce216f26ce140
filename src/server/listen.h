/* Listening sockets. Each function gives the descriptor, or -1 with an error. */
#pragma once

#include "sqlbridge/base/error.h"

/* An IPv6 `host` has its brackets. A `port` of 0 becomes the one that the system chose. */
int sb_listen_tcp(const char *host, int *port, sb_error *error);
int sb_listen_unix(const char *path, sb_error *error);
