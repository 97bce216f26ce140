/* MCP over Streamable HTTP, at /api/mcp. Nothing is kept from one request to the next. */
#include "endpoint.h"

#include "post.h"

#include <stdlib.h>
#include <uv.h>

/* A cancel travels on its own connection and can overtake its call, so it looks for that call this
 * long. It is forgotten before it is acknowledged, and so cannot stop a later one. */
constexpr int CANCEL_PATIENCE_MS = 100;
constexpr int CANCEL_RETRY_MS = 10;

struct sb_mcp_endpoint {
    sb_tool_policy policy;
};

sb_mcp_endpoint *sb_mcp_endpoint_new(const sb_mcp_options *options, sb_error *error) {
    sb_tool_policy policy = {
        .allow_index_changes = options->allow_index_changes,
        .allow_writes = options->allow_writes,
        .json = options->json,
        .own_server = true,
        .in_process = true,
        .max_bytes = (size_t)options->max_bytes,
    };
    if (!sb_toolset_parse(sb_str_from(options->tools), &policy.tools, error)) {
        sb_error_set(error, error->code, "--tools: %s", error->message);
        return nullptr;
    }
    sb_mcp_endpoint *endpoint = SB_NEW(sb_mcp_endpoint);
    endpoint->policy = policy;
    return endpoint;
}

void sb_mcp_endpoint_free(sb_mcp_endpoint *endpoint) {
    free(endpoint);
}

static bool has_method(const sb_mcp_post *post, const char *method) {
    return strcmp(post->visit->request->method, method) == 0;
}

/* A client that ends the session we gave it sends a bare DELETE too, and expects the 405. */
static bool check_sender(sb_mcp_post *post) {
    const char *why = nullptr;
    if (has_method(post, "DELETE") && !sb_post_header(post, "Origin").len &&
        !sb_post_has_json_type(post) && !sb_post_header(post, SB_MCP_SESSION_HEADER).len)
        why = "A DELETE needs an Origin or a JSON Content-Type";
    else if (!sb_gate_origin(post->visit))
        why = "This Origin is not allowed. The operator can add it to ALLOWED_ORIGINS";
    else if (!sb_gate_host(post->visit))
        why = "This Host is not allowed. The operator can name it in LIBREDB_MCP_URL";
    return !why || sb_post_refuse(post, 403, SB_RPC_HTTP_REFUSAL, why);
}

static bool check_on(sb_mcp_post *post) {
    if (post->visit->server->mcp)
        return true;
    post->response->status = 404;
    sb_buf_puts(&post->response->body,
                "{\"error\":\"MCP is off on this server. Its operator can turn it on with --mcp or "
                "LIBREDB_MCP_ENABLED=true.\"}");
    return false;
}

static bool check_method(sb_mcp_post *post) {
    if (has_method(post, "POST"))
        return true;
    sb_http_add_header(post->response, "Allow", "POST");
    return sb_post_refuse(post, 405, SB_RPC_HTTP_REFUSAL, "Only POST is served here");
}

/* A cancel is counted and refused like any POST, but it still stops its call. */
static bool check_rate(sb_mcp_post *post) {
    if (sb_gate_rate(post->visit, post->response))
        return true;
    sb_json root;
    sb_error ignored;
    if (sb_post_header(post, SB_MCP_SESSION_HEADER).len &&
        sb_mcp_parse(post->visit->request->body, &root, &ignored) &&
        sb_mcp_read(root, &post->message, &ignored) && post->message.kind == SB_MCP_NOTIFICATION) {
        sb_mcp_step step = sb_mcp_serve(&(sb_mcp_session){}, &post->message, nullptr);
        if (step.action == SB_MCP_CANCEL)
            sb_post_cancel(post, step.cancelled_id);
    }
    return false;
}

static void cancel(const sb_mcp_post *post, sb_str id) {
    int waited_ms = sb_post_header(post, SB_MCP_SESSION_HEADER).len ? 0 : CANCEL_PATIENCE_MS;
    for (; !sb_post_cancel(post, id) && waited_ms < CANCEL_PATIENCE_MS;
         waited_ms += CANCEL_RETRY_MS)
        uv_sleep(CANCEL_RETRY_MS);
}

static bool opens_session(const sb_mcp_post *post) {
    return post->revision < SB_MCP_MODERN && post->message.kind == SB_MCP_REQUEST &&
           sb_json_is(post->message.method, "initialize");
}

static void serve_message(sb_mcp_post *post) {
    sb_toolbox *toolbox = sb_toolbox_new(&post->visit->server->mcp->policy);
    sb_mcp_session session = {toolbox, SB_MCP_OLDEST_OVER_HTTP, post->revision};
    sb_mcp_step step = sb_mcp_serve(&session, &post->message, &post->response->body);
    post->response->status = step.http_status;
    if (step.action == SB_MCP_CALL_TOOL)
        sb_post_call_tool(post, toolbox, &step);
    else if (step.action == SB_MCP_CANCEL)
        cancel(post, step.cancelled_id);
    else if (opens_session(post))
        sb_http_add_header(post->response, SB_MCP_SESSION_HEADER, "%s", sb_uuid_random().text);
    sb_toolbox_free(toolbox);
}

void sb_mcp_endpoint_serve(sb_visit *visit, sb_http_response *response) {
    sb_mcp_post post = {visit, response};
    if (check_sender(&post) && sb_gate_token(visit, response) && check_on(&post) &&
        check_method(&post) && check_rate(&post) && sb_post_read(&post) &&
        sb_post_check_headers(&post))
        serve_message(&post);
}
