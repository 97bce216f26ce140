/* The server's side of an exchange, for the router and the routes that are about the server. */
#pragma once

#include "gate.h"
#include "roster.h"

typedef struct {
    sb_exchange exchange; /* first, so that a handler's pointer leads back here */
    sb_visit *visit;
    const sb_route *route;
    const sb_roster *roster;
    sb_str path; /* under /api */
    sb_str query;
    int64_t timeout_ms; /* the caller's own limit, or 0 */
    bool takes_parts;
    sb_cancellable *cancellable;
} sb_routed;

static inline sb_routed *sb_exchange_routed(sb_exchange *exchange) {
    return (sb_routed *)exchange;
}

/* The caller has set the visit, route, path, query and any time limit. */
void sb_routed_init(sb_routed *routed, sb_buf *reply);
void sb_routed_fini(sb_routed *routed);
