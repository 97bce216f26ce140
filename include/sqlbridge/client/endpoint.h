/* A backend's address, from the URL that a person typed. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/base/error.h"

typedef struct {
    const char *base; /* what a request's target follows: ".../api", or the relay's whole URL */
    const char *host;
    const char *port;
    bool secure;
    bool loopback;
    bool relay; /* the URL ends in /mcp */
} sb_endpoint;

/* An error never repeats the URL, which may hold a password. */
[[nodiscard]] bool sb_endpoint_parse(const char *url, sb_arena *arena, sb_endpoint *endpoint,
                                     sb_error *error);
