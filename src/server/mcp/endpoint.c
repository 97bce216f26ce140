/* MCP over Streamable HTTP, at /api/mcp. */
#include "endpoint.h"

sb_mcp_endpoint *sb_mcp_endpoint_new(const sb_mcp_options *options, sb_error *error) {
    (void)options;
    sb_error_set(error, SB_ERR_UNSUPPORTED, "--mcp: this build has no MCP endpoint.");
    return NULL;
}

void sb_mcp_endpoint_free(sb_mcp_endpoint *endpoint) {
    (void)endpoint;
}

void sb_mcp_endpoint_serve(sb_visit *visit, sb_http_response *response) {
    if (!sb_gate_token(visit, response))
        return;
    response->status = 404;
    sb_buf_puts(&response->body, "{\"error\":\"MCP is off on this server.\"}");
}
