/* Runs a tool call through the router, under one audit trail, and lets its own client stop it. */
#include "../router.h"
#include "post.h"

/* Ids repeat between the windows that share a token, so without a session there is no key. No
 * header holds a line break, so no part can pass for the next. */
static bool write_cancel_key(const sb_mcp_post *post, sb_str id, sb_buf *key) {
    sb_str session = sb_post_header(post, SB_MCP_SESSION_HEADER);
    sb_json value;
    sb_error ignored;
    if (session.len == 0 || !sb_json_parse(id, &value, &ignored))
        return false;
    sb_buf_int(key, post->visit->token.id);
    sb_buf_printf(key, "\n%.*s\n%s", SB_STR_ARG(session), *id.ptr == '"' ? "\"" : "");
    sb_json_text(value, key);
    return true;
}

bool sb_post_cancel(const sb_mcp_post *post, sb_str id) {
    sb_buf key = {};
    bool found = write_cancel_key(post, id, &key) &&
                 sb_cancels_fire(post->visit->server->cancels, sb_buf_str(&key), false);
    sb_buf_fini(&key);
    return found;
}

static sb_cancellable *make_cancellable(const sb_mcp_post *post) {
    sb_visit *visit = post->visit;
    sb_buf key = {};
    sb_cancellable *work = nullptr;
    if (write_cancel_key(post, post->message.id, &key))
        work = sb_cancels_enter(visit->server->cancels, sb_buf_str(&key), &visit->cancelled);
    sb_buf_fini(&key);
    return work;
}

static void carry_requests(sb_visit *visit, sb_call *call) {
    sb_buf body = {};
    for (const sb_request *request; (request = sb_call_request(call));) {
        int status = sb_router_carry(visit, request, &body);
        sb_call_feed(call, &(sb_reply){status, sb_buf_str(&body)});
    }
    sb_buf_fini(&body);
}

/* The gate has already recorded a connection that was not found. */
static sb_audit_reason reason_for(const sb_tool *tool, const sb_answer *answer) {
    if (answer->filtered)
        return SB_AUDIT_STATEMENT_REFUSED;
    if (answer->bad_argument)
        return SB_AUDIT_INVALID_ARGUMENTS;
    if (answer->code == SB_ERR_NOT_FOUND && strcmp(sb_tool_name(tool), "inspect_schema") == 0)
        return SB_AUDIT_SCHEMA_NOT_FOUND;
    return sb_audit_reason_for(answer->code);
}

static void withhold(const sb_mcp_post *post, sb_revision revision, const sb_error *error) {
    sb_buf text = {};
    sb_buf_printf(&text, "Error: %s", error->message);
    sb_mcp_put_answer(&post->response->body, post->message.id, revision,
                      &(sb_answer){.code = error->code, .text = sb_buf_str(&text)});
    sb_buf_fini(&text);
}

/* A cancelled call gets no response, and a stream is the one kind of reply that may hold none. */
static void end_unanswered(sb_http_response *response) {
    response->content_type = "text/event-stream";
    sb_buf_puts(&response->body, ": cancelled\n\n");
}

void sb_post_call_tool(sb_mcp_post *post, sb_toolbox *toolbox, const sb_mcp_step *step) {
    sb_visit *visit = post->visit;
    sb_cancellable *work = make_cancellable(post);
    sb_audit_begin(visit, "mcp", sb_tool_name(step->tool));
    sb_call *call = sb_call_new(toolbox, step->tool, post->message.arguments);
    carry_requests(visit, call);
    sb_cancels_leave(visit->server->cancels, work);

    const sb_answer *answer = sb_call_answer(call);
    sb_error error;
    if (!sb_audit_end(visit, reason_for(step->tool, answer), &error))
        withhold(post, step->revision, &error);
    else if (work && visit->cancelled)
        end_unanswered(post->response);
    else
        sb_mcp_put_answer(&post->response->body, post->message.id, step->revision, answer);
    sb_call_free(call);
}
