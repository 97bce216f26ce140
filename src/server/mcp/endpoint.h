/* MCP over Streamable HTTP, at /api/mcp. */
#pragma once

#include "../gate.h"

typedef struct sb_mcp_endpoint sb_mcp_endpoint;

/* Made at start if MCP is on, and kept as server->mcp. An error names the setting. */
sb_mcp_endpoint *sb_mcp_endpoint_new(const sb_mcp_options *options, sb_error *error);
void sb_mcp_endpoint_free(sb_mcp_endpoint *endpoint); /* takes NULL too */

/* Answers a request of any method, whether MCP is on or off. No step of the gate has been taken. */
void sb_mcp_endpoint_serve(sb_visit *visit, sb_http_response *response);
