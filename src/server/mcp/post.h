/* One POST to /api/mcp, and what the endpoint's files share. */
#pragma once

#include "../gate.h"

#include "sqlbridge/mcp/serve.h"

#define SB_MCP_OLDEST_OVER_HTTP SB_MCP_2025_06_18
/* Given to a 2025 client at `initialize`. It scopes that client's cancels; nothing is stored. */
#define SB_MCP_SESSION_HEADER "Mcp-Session-Id"

typedef struct {
    sb_visit *visit;
    sb_http_response *response;
    sb_mcp_message message;
    sb_revision revision; /* by the headers; a 2026 request repeats it in its body */
} sb_mcp_post;

/* checks.c: each check that fails has written the whole response. */

/* Trimmed; empty if it is absent. */
sb_str sb_post_header(const sb_mcp_post *post, const char *name);
/* Answers with a JSON-RPC error. Always false. */
bool sb_post_refuse(sb_mcp_post *post, int status, int code, const char *why);
bool sb_post_has_json_type(const sb_mcp_post *post);
/* Fills in the message. */
[[nodiscard]] bool sb_post_read(sb_mcp_post *post);
/* Checks the protocol's headers against the message, and sets the revision. */
[[nodiscard]] bool sb_post_check_headers(sb_mcp_post *post);

/* call.c */

void sb_post_call_tool(sb_mcp_post *post, sb_toolbox *toolbox, const sb_mcp_step *step);
/* Stops the call that has this id in the same token's same session. Whether there was one. */
bool sb_post_cancel(const sb_mcp_post *post, sb_str id);
