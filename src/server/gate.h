/* The checks that every request passes, whether it is for a REST route or for /api/mcp. */
#pragma once

#include "audit.h"
#include "http.h"
#include "server.h"

#include "sqlbridge/store/tokens.h"

#define SB_MCP_ROUTE "/mcp"

/* One HTTP request on its way through the server. It belongs to the request's thread. */
typedef struct sb_visit {
    sb_server *server;
    const sb_http_request *request;
    const char *route; /* under /api, as a pattern: the path itself could hold a secret */
    sb_bearer token;   /* after sb_gate_token; its id is 0 in local mode */
    sb_trail trail;
    atomic_bool cancelled; /* stops whatever the router runs for this visit */
    _Atomic int64_t token_checked_ms;
    atomic_bool token_revoked;
} sb_visit;

/* The steps, in order. Each audits its own refusal. */
[[nodiscard]] bool sb_gate_origin(sb_visit *visit);
[[nodiscard]] bool sb_gate_host(sb_visit *visit);
/* These two also write the whole response of a refusal: 401 or 503, and 429. */
[[nodiscard]] bool sb_gate_token(sb_visit *visit, sb_http_response *response);
[[nodiscard]] bool sb_gate_rate(sb_visit *visit, sb_http_response *response);

/* Whether sb_gate_token would pass the request. It leaves no trace. */
bool sb_gate_knows(sb_server *server, const sb_http_request *request);

/* Whether the token has been revoked since it passed. Cheap enough for a loop, on any thread. */
bool sb_gate_revoked(sb_visit *visit);

/* Whether the route is about one connection. */
bool sb_route_names_connection(const sb_route *route);

/* The last step, which the router takes: checks the caller's role, finds the exchange's connection
 * among those that the caller may see, and audits the decision. */
struct sb_roster;
[[nodiscard]] bool sb_gate_admit(sb_visit *visit, const sb_route *route,
                                 const struct sb_roster *roster, sb_exchange *exchange,
                                 sb_error *error);
