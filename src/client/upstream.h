/* JSON-RPC requests to a Streamable HTTP server, in either era, answered in JSON or as events. */
#pragma once

#include "exchange.h"
#include "sqlbridge/mcp/message.h"
#include "sqlbridge/mcp/sse.h"

typedef struct {
    sb_client *client;
    sb_revision revision;
    sb_buf session_id; /* that a legacy server gave, or empty */
    int64_t last_id;
} sb_upstream;

typedef struct {
    const char *method;
    sb_str params; /* the members of the object, without its braces */
    sb_str tool;   /* the name in a tools/call */
    sb_str headers;
    int64_t timeout_ms;
    bool repeatable;
    bool notification;
} sb_rpc_request;

/* Borrowed for the length of the callback. */
typedef struct {
    sb_json result;   /* an object, or missing */
    sb_json error;    /* the server's JSON-RPC error, or missing */
    int status;       /* of HTTP; 0 if no whole reply came */
    sb_error failure; /* set unless there is a result or a notification was accepted */
    sb_str session_id;
} sb_rpc_outcome;

/* Carries one request at a time. The owner sets the first three fields. */
typedef struct {
    sb_upstream *upstream;
    void (*done)(void *context, const sb_rpc_outcome *outcome);
    void *context;
    sb_ticket *ticket; /* while a request is in flight */

    /* The rest is private. */
    sb_request request;
    sb_buf body, headers;
    int64_t id; /* 0 for a notification */
    bool repeatable;
    int64_t deadline_ms;
    unsigned answers; /* to the server's own requests */
    sb_sse events;
    sb_mcp_message response;
} sb_rpc;

void sb_rpc_fini(sb_rpc *rpc);
/* Copies the request. `done` runs once, later, and may send another or free the rpc. */
void sb_rpc_send(sb_rpc *rpc, const sb_rpc_request *request);
void sb_rpc_cancel(sb_rpc *rpc);

/* Tells the server that its session, if there is one, is over. */
void sb_upstream_end_session(sb_upstream *upstream);
