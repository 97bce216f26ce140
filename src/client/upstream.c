/* The client's side of Streamable HTTP. */
#include "upstream.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/utf8.h"
#include "sqlbridge/mcp/headers.h"

enum { MIN_RESUME_DELAY_MS = 100, MAX_QUOTED_BYTES = 400, MAX_ANSWERS = 256 };

static void put_session_headers(const sb_upstream *upstream, sb_buf *headers) {
    sb_mcp_put_header(headers, "MCP-Protocol-Version",
                      sb_str_from(sb_revision_name(upstream->revision)));
    if (upstream->session_id.len)
        sb_mcp_put_header(headers, "Mcp-Session-Id", sb_buf_str(&upstream->session_id));
}

static void notify(const sb_upstream *upstream, sb_method method, sb_buf *body) {
    sb_buf headers = {};
    put_session_headers(upstream, &headers);
    sb_client_notify(upstream->client,
                     &(sb_request){method, .body = sb_buf_str(body), .repeatable = true},
                     sb_buf_str(&headers));
    sb_buf_fini(&headers);
    sb_buf_fini(body);
}

void sb_upstream_end_session(sb_upstream *upstream) {
    if (upstream->session_id.len)
        notify(upstream, SB_DELETE, &(sb_buf){});
    sb_buf_fini(&upstream->session_id);
}

/* We declare no capability, so a ping is all that a server may ask. */
static void answer_server(const sb_upstream *upstream, const sb_mcp_message *request) {
    sb_buf body = {};
    if (sb_json_is(request->method, "ping")) {
        sb_mcp_open(&body, request->id);
        sb_json_put_raw(&body, "result", SB_STR("{}"));
        sb_json_close_object(&body);
    } else {
        sb_mcp_put_error(&body, request->id, SB_RPC_UNKNOWN_METHOD, "Method not found");
    }
    notify(upstream, SB_POST, &body);
}

/* A legacy server does not take a closed response for a cancellation. */
static void withdraw(const sb_rpc *rpc) {
    if (rpc->upstream->revision >= SB_MCP_MODERN || !rpc->id)
        return;
    sb_buf body = {};
    sb_mcp_open(&body, SB_STR(""));
    sb_json_put_text(&body, "method", "notifications/cancelled");
    sb_json_open_object(&body, "params");
    sb_json_put_int(&body, "requestId", rpc->id);
    sb_json_close_object(&body);
    sb_json_close_object(&body);
    notify(rpc->upstream, SB_POST, &body);
}

/* Whether the text is our response. An error that names no request can only be about ours. */
static bool take_message(sb_rpc *rpc, sb_str text) {
    sb_json root;
    sb_mcp_message message;
    sb_error unused;
    int64_t id;
    if (!sb_json_parse(sb_str_skip_bom(text), &root, &unused) ||
        !sb_mcp_read(root, &message, &unused))
        return false;
    if (message.kind == SB_MCP_REQUEST && sb_utf8_valid(message.id) && rpc->answers++ < MAX_ANSWERS)
        answer_server(rpc->upstream, &message);
    bool ours = message.id.len ? sb_str_to_int(message.id, &id) && id == rpc->id
                               : sb_json_type_of(message.error) == SB_JSON_OBJECT;
    if (message.kind == SB_MCP_RESPONSE && ours)
        rpc->response = message;
    return rpc->response.kind == SB_MCP_RESPONSE;
}

static bool is_stream(const sb_transfer *transfer) {
    return sb_str_starts_nocase(sb_transfer_header(transfer, "Content-Type"), "text/event-stream");
}

static bool read_events(void *context, const sb_transfer *transfer) {
    sb_rpc *rpc = context;
    if (sb_transfer_status(transfer) != 200 || !is_stream(transfer))
        return false;
    while (rpc->response.kind != SB_MCP_RESPONSE &&
           sb_sse_next(&rpc->events, sb_buf_str(&transfer->body)))
        take_message(rpc, sb_buf_str(&rpc->events.data));
    return rpc->response.kind == SB_MCP_RESPONSE;
}

/* JSON-RPC, OAuth and Studio each have their own place for the reason. */
static sb_json reason_in(sb_str body) {
    static const char *const places[] = {"error.message", "error_description", "message", "error"};
    sb_json root;
    sb_error unused;
    bool parsed = sb_json_parse(body, &root, &unused);
    for (size_t i = 0; parsed && i < SB_COUNT(places); i++) {
        sb_json reason = sb_json_path(root, places[i]);
        if (sb_json_type_of(reason) == SB_JSON_STRING)
            return reason;
    }
    return (sb_json){};
}

static const char *advice_for(const sb_rpc *rpc, int status) {
    if (status == 401)
        return "The token is missing, wrong, expired or revoked. A new one goes in "
               "LIBREDB_MCP_TOKEN or --token-file.";
    if (status == 403)
        return "This caller is not allowed to do that.";
    if (status == 429)
        return "Wait for the rate limit, then try again.";
    if (status >= 400 && status < 500)
        return "Check that the URL is a Streamable HTTP endpoint, and that MCP is switched on.";
    if (!rpc->repeatable)
        return SB_OUTCOME_UNKNOWN;
    return status >= 500 ? "Try again shortly." : "Check that the URL is an MCP endpoint.";
}

static void describe_failure(const sb_rpc *rpc, const sb_reply *reply, sb_str token,
                             sb_error *failure) {
    sb_buf scratch = {};
    sb_json reason = rpc->response.error.at ? sb_json_get(rpc->response.error, "message")
                                            : reason_in(reply->body);
    sb_str words = sb_json_view(reason, &scratch);
    bool holds_token = token.len && sb_str_find(words, token);
    words = sb_utf8_prefix(words, holds_token ? 0 : MAX_QUOTED_BYTES);
    bool refused = reply->status >= 400 || rpc->response.error.at;
    sb_error_set(failure, SB_ERR_UNAVAILABLE, "%s %s (HTTP %d%s%.*s). %s",
                 sb_client_endpoint(rpc->upstream->client)->base,
                 refused ? "refused the request" : "sent no MCP result", reply->status,
                 words.len ? ": " : "", SB_STR_ARG(words), advice_for(rpc, reply->status));
    sb_buf_fini(&scratch);
}

static void on_reply(void *context, const sb_reply *reply, const sb_transfer *transfer);

static void transmit(sb_rpc *rpc, int64_t delay_ms) {
    sb_exchange exchange = {sb_buf_str(&rpc->headers), delay_ms, read_events, on_reply};
    rpc->ticket = sb_client_exchange(rpc->upstream->client, &rpc->request, &exchange, rpc);
}

/* A legacy server may end a stream early, for us to come back for the rest. */
static bool resume(sb_rpc *rpc, const sb_transfer *transfer) {
    int64_t delay_ms = SB_MAX(rpc->events.retry_ms, MIN_RESUME_DELAY_MS);
    int64_t left_ms = rpc->deadline_ms - sb_clock_ms();
    if (rpc->upstream->revision >= SB_MCP_MODERN || !rpc->events.last_id.len ||
        sb_transfer_status(transfer) != 200 || !is_stream(transfer) || transfer->body.overflowed ||
        delay_ms >= left_ms)
        return false;
    sb_buf_truncate(&rpc->headers, 0);
    put_session_headers(rpc->upstream, &rpc->headers);
    sb_mcp_put_header(&rpc->headers, "Last-Event-ID", sb_buf_str(&rpc->events.last_id));
    sb_sse_restart(&rpc->events);
    rpc->request = (sb_request){SB_GET, .timeout_ms = left_ms, .repeatable = true};
    transmit(rpc, delay_ms);
    return true;
}

static void on_reply(void *context, const sb_reply *reply, const sb_transfer *transfer) {
    sb_rpc *rpc = context;
    rpc->ticket = nullptr;
    bool answered = transfer && (read_events(rpc, transfer) || take_message(rpc, reply->body));
    bool timed_out = !reply->status && reply->failure->code == SB_ERR_TIMEOUT;
    if (!answered && transfer && !timed_out && resume(rpc, transfer))
        return;
    if (!answered && timed_out)
        withdraw(rpc);

    sb_rpc_outcome outcome = {.error = rpc->response.error};
    bool resumed = rpc->request.method == SB_GET;
    outcome.status = answered ? sb_transfer_status(transfer) : resumed ? 0 : reply->status;
    if (transfer)
        outcome.session_id = sb_transfer_header(transfer, "Mcp-Session-Id");
    if (sb_json_type_of(rpc->response.result) == SB_JSON_OBJECT)
        outcome.result = rpc->response.result;
    else if (resumed && !answered)
        sb_error_set(&outcome.failure, SB_ERR_UNAVAILABLE,
                     "the reply from %s broke off and could not be resumed. %s",
                     sb_client_endpoint(rpc->upstream->client)->base,
                     rpc->repeatable ? "Try again." : SB_OUTCOME_UNKNOWN);
    else if (!transfer || !reply->status)
        outcome.failure = *reply->failure;
    else if (rpc->id || reply->status >= 300)
        describe_failure(rpc, reply, sb_buf_str(&transfer->token), &outcome.failure);
    rpc->done(rpc->context, &outcome);
}

static void write_body(sb_rpc *rpc, const sb_rpc_request *request, bool modern) {
    sb_buf *body = &rpc->body;
    sb_buf_truncate(body, 0);
    sb_mcp_open(body, SB_STR(""));
    if (rpc->id)
        sb_json_put_int(body, "id", rpc->id);
    sb_json_put_text(body, "method", request->method);
    sb_json_open_object(body, "params");
    sb_buf_add(body, request->params);
    if (modern) {
        sb_json_open_object(body, "_meta");
        sb_json_put_text(body, SB_MCP_META "protocolVersion", sb_revision_name(SB_MCP_MODERN));
        sb_json_put_raw(body, SB_MCP_META "clientInfo", SB_STR(SB_MCP_IDENTITY));
        sb_json_put_raw(body, SB_MCP_META "clientCapabilities", SB_STR("{}"));
        sb_json_close_object(body);
    }
    sb_json_close_object(body);
    sb_json_close_object(body);
}

static void write_headers(sb_rpc *rpc, const sb_rpc_request *request, bool modern) {
    sb_buf *headers = &rpc->headers;
    sb_buf_truncate(headers, 0);
    if (strcmp(request->method, "initialize") != 0)
        put_session_headers(rpc->upstream, headers);
    if (!modern)
        return;
    sb_mcp_put_header(headers, "Mcp-Method", sb_str_from(request->method));
    if (request->tool.len)
        sb_mcp_put_header(headers, "Mcp-Name", request->tool);
    sb_buf_add(headers, request->headers);
}

void sb_rpc_send(sb_rpc *rpc, const sb_rpc_request *request) {
    bool modern = rpc->upstream->revision >= SB_MCP_MODERN;
    rpc->id = request->notification ? 0 : ++rpc->upstream->last_id;
    rpc->repeatable = request->repeatable;
    rpc->deadline_ms = sb_clock_ms() + request->timeout_ms;
    write_body(rpc, request, modern);
    write_headers(rpc, request, modern);
    sb_sse_fini(&rpc->events);
    rpc->events = (sb_sse){};
    rpc->answers = 0;
    rpc->response = (sb_mcp_message){};
    rpc->request = (sb_request){SB_POST, .body = sb_buf_str(&rpc->body),
                                .timeout_ms = request->timeout_ms, .repeatable = rpc->repeatable};
    transmit(rpc, 0);
}

void sb_rpc_cancel(sb_rpc *rpc) {
    sb_ticket_cancel(rpc->ticket);
    withdraw(rpc);
}

void sb_rpc_fini(sb_rpc *rpc) {
    sb_buf_fini(&rpc->body);
    sb_buf_fini(&rpc->headers);
    sb_sse_fini(&rpc->events);
}
