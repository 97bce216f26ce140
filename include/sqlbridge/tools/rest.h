/* One REST exchange, as a tool call sees it. libcurl or the server's own router carries it. */
#pragma once

#include "sqlbridge/base/buf.h"
#include "sqlbridge/base/error.h"

constexpr size_t SB_REPLY_MAX_BYTES = 128 * SB_MIB;
#define SB_TOKEN_PREFIX "dsql_mcp_"
/* Ends the error of a write that may have run. */
#define SB_OUTCOME_UNKNOWN                                                                         \
    "The outcome is unknown: check whether it took effect before repeating it."

/* A request with `Prefer: parts` lets our server send a long result's rows while it reads them. The
 * body is then lines of {"columns","rows"}, and the usual reply, with no line end, comes last. */
#define SB_PREFER_PARTS "parts"
#define SB_PARTS_TYPE "application/x-ndjson"

typedef enum { SB_GET, SB_POST, SB_PUT, SB_DELETE } sb_method;

static inline const char *sb_method_name(sb_method method) {
    static const char *const names[] = {
        [SB_GET] = "GET", [SB_POST] = "POST", [SB_PUT] = "PUT", [SB_DELETE] = "DELETE"};
    return names[method];
}

typedef struct {
    sb_method method;
    sb_str target;        /* under /api, encoded, with any query: "/connections/shop/schema?x=1" */
    sb_str body;          /* JSON, or empty for none */
    sb_str cancel_target; /* POST here to stop the work when giving up, or empty */
    int64_t timeout_ms;   /* 0 for the carrier's default */
    bool repeatable;      /* safe to send again */
} sb_request;

/* Borrowed for the length of the call that receives it. */
typedef struct {
    int status; /* 0 if no whole reply came */
    sb_str body;
    const sb_error *failure; /* with status 0: why, and whether the request may have run */
} sb_reply;
