/* Finds the server's era, learns its tools, and takes each forward through what it needs first. */
#include "relay.h"

#include "list.h"
#include "screening.h"
#include "sqlbridge/base/log.h"
#include "sqlbridge/base/map.h"
#include "sqlbridge/mcp/headers.h"
#include "sqlbridge/mcp/serve.h"
#include "upstream.h"

#include <stdlib.h>

enum { MAX_LOOK_UPS = 64 /* pages for one call */, CHANGE_TIMEOUT_MS = 600000 };

typedef struct {
    sb_json definition;
    bool read_only;
    bool marks_headers;
} remote_tool;

struct sb_relay {
    sb_upstream upstream;
    sb_tool_policy policy;
    sb_toolbox *only; /* the tools that a person chose, or NULL for all that the server has */
    enum { CLOSED, DISCOVERING, INITIALIZING, CONFIRMING, OPEN, LEFT } state;
    sb_rpc opener;
    unsigned openings;
    sb_link waiting; /* for the opening */

    sb_map tools; /* remote_tool by name */
    sb_arena tool_memory;
    bool listed_all;
};

struct sb_forward {
    sb_link link;
    sb_relay *relay;
    sb_rpc rpc;
    enum { FINDS_TOOL, FINDS_DIALECT, ASKS } stage;
    unsigned opening; /* under which the request was sent */
    size_t look_ups;
    bool second_try, cancelled;
    sb_dialect dialect;
    bool dialect_sought;

    sb_arena arena;
    sb_str id;
    sb_revision revision;
    bool listing;
    sb_str tool;
    sb_json arguments; /* or a listing's cursor */
    sb_buf params;

    sb_buf *response;
    sb_forward_fn done;
    void *context;
};

static void advance(sb_forward *forward);

static void fail(sb_forward *forward, const sb_error *error) {
    if (forward->listing) {
        sb_mcp_put_error(forward->response, forward->id, SB_RPC_INTERNAL_ERROR, "%s",
                         error->message);
    } else {
        const char *text = sb_arena_format(&forward->arena, "Error: %s", error->message);
        sb_answer answer = {error->code, .text = sb_str_from(text)};
        sb_mcp_put_answer(forward->response, forward->id, forward->revision, &answer);
    }
    forward->done(forward->context);
}

static void forget_tools(sb_relay *relay) {
    sb_map_fini(&relay->tools);
    sb_arena_fini(&relay->tool_memory);
    relay->listed_all = false;
}

static sb_json copy_value(sb_json value, sb_arena *arena) {
    sb_str span = sb_json_span(value);
    const char *copy = sb_arena_dup(arena, span);
    return span.len ? (sb_json){copy, copy + span.len} : (sb_json){};
}

static void learn_tools(sb_relay *relay, sb_json page, bool first) {
    sb_arena *arena = &relay->tool_memory;
    if (first)
        forget_tools(relay);
    for (sb_json_iter entry = sb_json_iterate(sb_json_get(page, "tools")); sb_json_next(&entry);) {
        if (!sb_mcp_tool_usable(entry.value))
            continue;
        remote_tool *tool = SB_ARENA_NEW(arena, remote_tool, 1);
        tool->definition = copy_value(entry.value, arena);
        tool->read_only = sb_json_is_true(sb_json_path(entry.value, "annotations.readOnlyHint"));
        tool->marks_headers = sb_str_find(sb_json_span(entry.value), SB_STR("x-mcp-header"));
        sb_str name = sb_str_from(sb_json_dup(sb_json_get(entry.value, "name"), arena));
        sb_map_put(&relay->tools, name, tool);
    }
    relay->listed_all = !sb_json_is_set(sb_json_get(page, "nextCursor"));
}

static void send_opening(sb_relay *relay, const char *method, sb_str params) {
    sb_rpc_send(&relay->opener,
                &(sb_rpc_request){method, params, .timeout_ms = relay->policy.timeout_ms,
                                  .repeatable = true, .notification = relay->state == CONFIRMING});
}

static void open_session(sb_relay *relay) {
    relay->state = DISCOVERING;
    relay->openings++;
    relay->upstream.revision = SB_MCP_MODERN;
    send_opening(relay, "server/discover", SB_STR(""));
}

static void initialize(sb_relay *relay) {
    relay->state = INITIALIZING;
    relay->upstream.revision = SB_MCP_LAST_LEGACY;
    sb_buf params = {};
    sb_json_put_text(&params, "protocolVersion", sb_revision_name(SB_MCP_LAST_LEGACY));
    sb_json_put_raw(&params, "capabilities", SB_STR("{}"));
    sb_json_put_raw(&params, "clientInfo", SB_STR(SB_MCP_IDENTITY));
    send_opening(relay, "initialize", sb_buf_str(&params));
    sb_buf_fini(&params);
}

static void end_opening(sb_relay *relay, const sb_error *failure) {
    relay->state = failure->code == SB_OK ? OPEN : CLOSED;
    if (relay->state == CLOSED)
        sb_upstream_end_session(&relay->upstream);
    while (!sb_list_empty(&relay->waiting)) {
        sb_forward *forward = (sb_forward *)relay->waiting.next;
        sb_list_remove(&forward->link);
        if (relay->state == OPEN)
            advance(forward);
        else
            fail(forward, failure);
    }
}

static void confirm(sb_relay *relay, const sb_rpc_outcome *outcome) {
    sb_buf scratch = {};
    sb_str agreed = sb_json_view(sb_json_get(outcome->result, "protocolVersion"), &scratch);
    sb_revision *revision = &relay->upstream.revision;
    sb_buf_add(&relay->upstream.session_id, outcome->session_id);
    if (sb_revision_parse(agreed, revision) && *revision <= SB_MCP_LAST_LEGACY) {
        relay->state = CONFIRMING;
        send_opening(relay, "notifications/initialized", SB_STR(""));
    } else {
        sb_error error;
        sb_error_set(&error, SB_ERR_UNSUPPORTED,
                     "the server speaks MCP revision \"%.*s\", which this sqlbridge does not.",
                     SB_STR_ARG(agreed));
        end_opening(relay, &error);
    }
    sb_buf_fini(&scratch);
}

/* Turned away for its form, before anything ran. Servers differ in how they say so. */
static bool is_misaddressed(const sb_rpc_outcome *outcome) {
    return outcome->status == 400 || outcome->status == 404 || outcome->status == 405 ||
           outcome->status == 422;
}

/* A modern server that lacks our revision may still have a legacy one, so it is asked too. */
static void on_opening_step(void *context, const sb_rpc_outcome *outcome) {
    sb_relay *relay = context;
    if (relay->state == LEFT)
        return;
    bool legacy = is_misaddressed(outcome) || (outcome->status == 200 && outcome->error.at) ||
                  (outcome->result.at && !sb_json_get(outcome->result, "supportedVersions").at);
    if (relay->state == DISCOVERING && legacy)
        initialize(relay);
    else if (relay->state == INITIALIZING && outcome->result.at)
        confirm(relay, outcome);
    else
        end_opening(relay, &outcome->failure);
}

static void send_request(sb_forward *forward, sb_rpc_request request) {
    request.params = sb_buf_str(&forward->params);
    if (!request.timeout_ms)
        request.timeout_ms = forward->relay->policy.timeout_ms;
    forward->opening = forward->relay->openings;
    sb_rpc_send(&forward->rpc, &request);
    sb_buf_truncate(&forward->params, 0);
}

static void list_tools(sb_forward *forward, sb_json cursor) {
    if (sb_json_is_set(cursor))
        sb_json_put_value(&forward->params, "cursor", cursor);
    send_request(forward, (sb_rpc_request){"tools/list", .repeatable = true});
}

static void list_connections(sb_forward *forward, int64_t offset) {
    sb_str tool = SB_STR("list_connections");
    sb_json_put_str(&forward->params, "name", tool);
    sb_json_open_object(&forward->params, "arguments");
    if (offset)
        sb_json_put_int(&forward->params, "offset", offset);
    sb_json_close_object(&forward->params);
    send_request(forward, (sb_rpc_request){"tools/call", .tool = tool, .repeatable = true});
}

static void call_tool(sb_forward *forward, const remote_tool *tool, bool writes) {
    sb_buf headers = {};
    if (tool && tool->marks_headers)
        sb_mcp_put_param_headers(&headers, tool->definition, forward->arguments);
    sb_json_put_str(&forward->params, "name", forward->tool);
    if (sb_json_is_set(forward->arguments))
        sb_json_put_value(&forward->params, "arguments", forward->arguments);
    else
        sb_json_put_raw(&forward->params, "arguments", SB_STR("{}"));
    send_request(forward, (sb_rpc_request){"tools/call", .tool = forward->tool,
                                           .headers = sb_buf_str(&headers),
                                           .timeout_ms = writes ? CHANGE_TIMEOUT_MS : 0,
                                           .repeatable = tool && tool->read_only && !writes});
    sb_buf_fini(&headers);
}

/* Sends the next request that the forward needs, or ends it. */
static void advance(sb_forward *forward) {
    sb_relay *relay = forward->relay;
    sb_error refusal;
    sb_screening screening = forward->listing
                                 ? SB_SCREENING_READS
                                 : sb_screening_of(&relay->policy, forward->tool,
                                                   forward->arguments, forward->dialect, &refusal);
    const remote_tool *tool = sb_map_get(&relay->tools, forward->tool);
    if (screening == SB_SCREENING_REFUSED ||
        (screening == SB_SCREENING_NEEDS_DIALECT && forward->dialect_sought)) {
        fail(forward, &refusal);
    } else if (relay->state != OPEN) {
        sb_list_append(&relay->waiting, &forward->link);
        if (relay->state == CLOSED)
            open_session(relay);
    } else if (forward->listing) {
        forward->stage = ASKS;
        list_tools(forward, forward->arguments);
    } else if (!tool && !relay->listed_all && !forward->look_ups) {
        forward->stage = FINDS_TOOL;
        list_tools(forward, (sb_json){});
    } else if (screening == SB_SCREENING_NEEDS_DIALECT) {
        forward->stage = FINDS_DIALECT;
        list_connections(forward, 0);
    } else {
        forward->stage = ASKS;
        call_tool(forward, tool, screening == SB_SCREENING_WRITES);
    }
}

/* A look-up that the server declines leaves the call to go on without it. */
static void take_look_up(sb_forward *forward, sb_json result) {
    bool more = ++forward->look_ups < MAX_LOOK_UPS;
    if (forward->stage == FINDS_TOOL) {
        learn_tools(forward->relay, result, forward->look_ups == 1);
        if (more && !forward->relay->listed_all &&
            !sb_map_get(&forward->relay->tools, forward->tool)) {
            list_tools(forward, sb_json_get(result, "nextCursor"));
            return;
        }
    } else {
        sb_json page = sb_json_get(result, "structuredContent");
        int64_t offset = sb_json_int_or(sb_json_get(page, "next_offset"), 0);
        forward->dialect =
            sb_screening_dialect(sb_json_get(page, "connections"), forward->arguments);
        if (more && offset > 0 && forward->dialect == SB_DIALECT_UNKNOWN) {
            list_connections(forward, offset);
            return;
        }
        forward->dialect_sought = true;
    }
    advance(forward);
}

static void take_answer(sb_forward *forward, const sb_rpc_outcome *outcome) {
    sb_json type = sb_json_get(outcome->result, "resultType");
    if (type.at && !sb_json_is(type, "complete")) {
        sb_error error;
        sb_error_set(&error, SB_ERR_UNSUPPORTED,
                     "the server wants input from the user, which the relay cannot ask for. "
                     "Connect the client to it directly.");
        fail(forward, &error);
        return;
    }
    if (outcome->result.at) {
        if (forward->listing)
            learn_tools(forward->relay, outcome->result, !sb_json_is_set(forward->arguments));
        sb_mcp_put_relayed(forward->response, forward->id, forward->revision, outcome->result,
                           forward->relay->only);
    } else {
        sb_mcp_open(forward->response, forward->id);
        sb_json_put_value(forward->response, "error", outcome->error);
        sb_json_close_object(forward->response);
    }
    forward->done(forward->context);
}

/* The server has dropped our session, changed its era, or changed a tool's headers. */
static bool start_over(sb_forward *forward, const sb_rpc_outcome *outcome) {
    sb_relay *relay = forward->relay;
    if (relay->state == OPEN && forward->opening == relay->openings) {
        relay->state = CLOSED;
        if (outcome->status == 404)
            sb_buf_fini(&relay->upstream.session_id);
        sb_upstream_end_session(&relay->upstream);
        forget_tools(relay);
    }
    if (forward->second_try)
        return false;
    forward->second_try = true;
    forward->look_ups = 0;
    advance(forward);
    return true;
}

static void on_outcome(void *context, const sb_rpc_outcome *outcome) {
    sb_forward *forward = context;
    bool declined = outcome->status == 200 && sb_json_type_of(outcome->error) == SB_JSON_OBJECT;
    if (forward->cancelled)
        forward->done(forward->context);
    else if ((outcome->result.at || declined) && forward->stage == ASKS)
        take_answer(forward, outcome);
    else if (outcome->result.at || declined)
        take_look_up(forward, outcome->result);
    else if (!is_misaddressed(outcome) || !start_over(forward, outcome))
        fail(forward, &outcome->failure);
}

sb_forward *sb_forward_new(sb_relay *relay, const sb_mcp_message *message, sb_revision revision) {
    sb_forward *forward = SB_NEW(sb_forward);
    sb_arena *arena = &forward->arena;
    sb_list_init(&forward->link);
    forward->relay = relay;
    forward->rpc = (sb_rpc){&relay->upstream, on_outcome, forward};
    forward->dialect = SB_DIALECT_UNKNOWN;
    forward->id = sb_str_from(sb_arena_dup(arena, message->id));
    forward->revision = revision;
    forward->listing = sb_json_is(message->method, "tools/list");
    forward->tool = sb_str_from(sb_json_dup(message->name, arena));
    forward->arguments = copy_value(
        forward->listing ? sb_json_get(message->params, "cursor") : message->arguments, arena);
    return forward;
}

void sb_forward_free(sb_forward *forward) {
    if (!forward)
        return;
    sb_rpc_fini(&forward->rpc);
    sb_buf_fini(&forward->params);
    sb_arena_fini(&forward->arena);
    free(forward);
}

void sb_forward_start(sb_forward *forward, sb_buf *response, sb_forward_fn done, void *context) {
    forward->response = response;
    forward->done = done;
    forward->context = context;
    const sb_toolbox *only = forward->relay->only;
    sb_error error;
    if (forward->listing || !only || sb_toolbox_find(only, forward->tool, &error)) {
        advance(forward);
        return;
    }
    sb_mcp_put_error(response, forward->id, SB_RPC_INVALID_PARAMS, "%s", error.message);
    done(context);
}

void sb_forward_cancel(sb_forward *forward) {
    forward->cancelled = true;
    sb_list_remove(&forward->link);
    if (forward->rpc.ticket)
        sb_rpc_cancel(&forward->rpc);
    else
        forward->done(forward->context);
}

sb_relay *sb_relay_new(sb_client *client, const sb_tool_policy *policy) {
    sb_relay *relay = SB_NEW(sb_relay);
    relay->upstream.client = client;
    relay->policy = *policy;
    if (!policy->timeout_ms)
        relay->policy.timeout_ms = SB_DEFAULT_TIMEOUT_MS;
    sb_toolset usual;
    sb_error unused;
    if (sb_toolset_parse(SB_STR("core"), &usual, &unused) && policy->tools.members != usual.members)
        relay->only = sb_toolbox_new(policy);
    if (policy->json || (policy->max_bytes && policy->max_bytes != SB_ANSWER_DEFAULT_BYTES))
        sb_log("--format and --max-bytes do not apply to a relayed server, which shapes its own "
               "answers");
    relay->opener = (sb_rpc){&relay->upstream, on_opening_step, relay};
    sb_list_init(&relay->waiting);
    return relay;
}

void sb_relay_leave(sb_relay *relay) {
    relay->state = LEFT;
    sb_upstream_end_session(&relay->upstream);
}

void sb_relay_free(sb_relay *relay) {
    sb_rpc_fini(&relay->opener);
    if (relay->only)
        sb_toolbox_free(relay->only);
    forget_tools(relay);
    free(relay);
}
