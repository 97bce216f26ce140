/* Takes a call through its stages: the look-ups that it needs, its own request, its answer. */
#include "rights.h"

#include <assert.h>
#include <stdlib.h>

static sb_dialect known_dialect(sb_call *call) {
    const sb_connection *connection = sb_connection_known(call);
    return connection ? connection->dialect : SB_DIALECT_UNKNOWN;
}

static void look_up(sb_call *call, sb_call_stage stage, sb_str target) {
    call->stage = stage;
    call->request = (sb_request){.method = SB_GET,
                                 .target = target,
                                 .timeout_ms = call->toolbox->policy.timeout_ms,
                                 .repeatable = true};
}

static bool needs_caller(const sb_call *call) {
    const sb_tool *tool = call->tool;
    return tool->rights != SB_RIGHTS_UNUSED && !call->asked_caller &&
           strcmp(tool->route.target, SB_CALLER_TARGET) != 0 &&
           !sb_directory_knows_caller(&call->toolbox->directory);
}

/* The list comes last, so that it cannot go stale before it is used. */
static void advance(sb_call *call) {
    if (needs_caller(call)) {
        call->asked_caller = true;
        look_up(call, SB_AWAITS_CALLER, SB_STR(SB_CALLER_TARGET));
    } else if (sb_connection_needs_list(call)) {
        call->asked_connections = true;
        look_up(call, SB_AWAITS_CONNECTIONS, SB_STR(SB_CONNECTIONS_TARGET));
    } else if (sb_connection_resolve(call) && sb_guard_settle(call, known_dialect(call)) &&
               (call->tool->rights == SB_RIGHTS_UNUSED || sb_rights_check(call))) {
        sb_request_build(call);
    }
}

sb_call *sb_call_new(sb_toolbox *toolbox, const sb_tool *tool, sb_json arguments) {
    sb_call *call = SB_NEW(sb_call);
    call->toolbox = toolbox;
    call->tool = tool;
    if (sb_arguments_read(call, arguments))
        sb_guard_check(call, known_dialect(call));
    return call;
}

void sb_call_free(sb_call *call) {
    if (!call)
        return;
    sb_arena_fini(&call->arena);
    sb_buf_fini(&call->target);
    sb_buf_fini(&call->body);
    sb_buf_fini(&call->cancel_target);
    sb_buf_fini(&call->text);
    sb_buf_fini(&call->structured);
    free(call);
}

const sb_request *sb_call_request(sb_call *call) {
    if (call->stage == SB_READY)
        advance(call);
    return call->stage == SB_ANSWERED ? nullptr : &call->request;
}

/* Whether the call can go on if the list that it asked for did not come. */
static bool can_spare_list(sb_call *call) {
    bool named = call->connection_typed.len || !sb_arg_of_kind(call, SB_ARG_CONNECTION);
    return named && call->verdict.class != SB_SQL_DEPENDS && call->tool->rights != SB_RIGHTS_NEEDED;
}

/* A backend that cannot be reached, or rejects the token, would do so again. */
static void take_look_up(sb_call *call, const sb_reply *reply) {
    sb_directory *directory = &call->toolbox->directory;
    bool list = call->stage == SB_AWAITS_CONNECTIONS;
    bool refused = reply->status >= 402;
    sb_json body = {};
    if (!(refused && (!list || can_spare_list(call))) && !sb_reply_read(call, reply, &body))
        return;
    if (list && body.at && sb_json_type_of(body) != SB_JSON_ARRAY) {
        sb_call_fail_shape(call);
        return;
    }
    if (list)
        sb_directory_learn_connections(directory, body);
    else
        sb_directory_learn_caller(directory, body);
    call->stage = SB_READY;
}

static void take_reply(sb_call *call, const sb_reply *reply) {
    sb_directory *directory = &call->toolbox->directory;
    sb_json body;
    if (!sb_reply_read(call, reply, &body))
        return;
    if (sb_str_is(call->request.target, SB_CONNECTIONS_TARGET)) {
        if (sb_json_type_of(body) != SB_JSON_ARRAY) {
            sb_call_fail_shape(call);
            return;
        }
        sb_directory_learn_connections(directory, body);
    } else if (sb_str_is(call->request.target, SB_CALLER_TARGET)) {
        sb_directory_learn_caller(directory, body);
        if (!sb_rights_check(call))
            return;
    }
    sb_answer_reply(call, body);
}

void sb_call_feed(sb_call *call, const sb_reply *reply) {
    assert(call->stage != SB_READY && call->stage != SB_ANSWERED);
    if (call->stage == SB_AWAITS_REPLY)
        take_reply(call, reply);
    else
        take_look_up(call, reply);
    /* A look-up's body is no payload, unless it is why the call failed. */
    if (call->stage == SB_READY) {
        call->payload = (sb_json){};
        advance(call);
    }
}

const sb_answer *sb_call_answer(const sb_call *call) {
    assert(call->stage == SB_ANSWERED);
    return &call->answer;
}

void sb_call_keep_payload(sb_call *call) {
    call->keeps_payload = true;
}

sb_json sb_call_payload(const sb_call *call) {
    return call->payload;
}
