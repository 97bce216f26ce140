/* The running server: what every request's thread shares. */
#pragma once

#include "cancels.h"
#include "options.h"

#include "sqlbridge/server/route.h"

/* No member changes while requests are served, and each may be used from any thread. */
struct sb_server {
    const sb_server_options *options;
    struct sb_registry *registry;
    sb_store *store;
    struct sb_auth *auth;   /* NULL in local mode */
    struct sb_audit *audit; /* NULL if nothing is audited */
    struct sb_limiter *user_limiter;
    struct sb_limiter *denial_limiter;
    sb_cancels *cancels;
    struct sb_metrics *metrics;
    struct sb_brain_cache *brains;
    struct sb_mcp_endpoint *mcp; /* NULL while it is off */
};

/* Borrows the options and the registry. */
sb_server *sb_server_new(const sb_server_options *options, struct sb_registry *registry,
                         sb_error *error);
void sb_server_free(sb_server *server);

/* Takes over the listening socket and serves until a signal comes or, in local mode, stdin ends.
 * `on_ready` is called once requests are being taken. */
[[nodiscard]] bool sb_server_run(sb_server *server, int listener,
                                 void (*on_ready)(const sb_server *server), sb_error *error);
