/* The MCP server on stdin and stdout. */
#pragma once

#include "sqlbridge/client/client.h"

/* Serves until the input ends or a signal comes, and gives the exit status. A URL that ends in
 * /mcp is relayed to. */
int sb_stdio_serve(const sb_client_options *backend, const sb_tool_policy *policy);
