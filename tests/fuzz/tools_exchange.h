/* Carries a call to a backend that gives one reply to everything, and checks what must hold of any
 * request and any answer. */
#pragma once

#include "fuzz.h"
#include "tools/state.h"

#define ONE_CONNECTION "[{\"id\":\"c\",\"dbType\":\"postgres\",\"canManageContent\":true}]"

static inline sb_json parsed(sb_str text) {
    sb_json root;
    sb_error error;
    REQUIRE(sb_json_parse(text, &root, &error));
    return root;
}

static inline void check_request(const sb_tool_policy *policy, const sb_request *request) {
    for (size_t i = 0; i < request->target.len; i++)
        REQUIRE(request->target.ptr[i] > ' ' && request->target.ptr[i] != '#');
    REQUIRE(!sb_str_find(request->target, SB_STR("/../")));
    sb_json body = request->body.len ? parsed(request->body) : (sb_json){};
    if (policy->allow_writes)
        return;
    REQUIRE(!sb_json_is_true(sb_json_get(body, "mutationConfirmed")) ||
            sb_str_ends(request->target, "/config"));
    REQUIRE(!sb_str_find(request->target, SB_STR("?mode=APPLY")));
    if (sb_str_ends(request->target, "/query")) {
        sb_buf scratch = {};
        sb_str sql = sb_json_view(sb_json_get(body, "query"), &scratch);
        REQUIRE(sb_sql_judge(sql, SB_DIALECT_POSTGRES).class == SB_SQL_READ);
        sb_buf_fini(&scratch);
    }
}

static inline void check_answer(const sb_tool_policy *policy, const sb_answer *answer) {
    REQUIRE(answer->text.len > 0 && sb_utf8_valid(answer->text));
    REQUIRE(sb_answer_size(answer) <= policy->max_bytes);
    REQUIRE((answer->code != SB_OK) == sb_str_starts(answer->text, "Error"));
    if (answer->structured.len) {
        REQUIRE(sb_json_type_of(parsed(answer->structured)) == SB_JSON_OBJECT);
        REQUIRE(sb_utf8_valid(answer->structured));
        return;
    }
    for (size_t i = 0; i < answer->text.len; i++)
        REQUIRE((unsigned char)answer->text.ptr[i] >= ' ' || answer->text.ptr[i] == '\n');
}

/* A fuzzer calls only every seventh tool with one input, and so tries seven times the inputs. */
constexpr int FUZZ_STRIDE = 7;

/* Calls every `stride`th tool. `variety` picks the first, and the policy. */
static inline void call_tools(size_t stride, size_t variety, sb_json arguments, sb_reply reply) {
    sb_tool_policy policy = {.tools = {UINT64_MAX},
                             .json = variety & 1,
                             .allow_writes = variety & 2,
                             .max_bytes = variety & 4 ? SB_ANSWER_MIN_BYTES : 4 * SB_KIB};
    const sb_tool *tools[SB_MAX_TOOLS];
    size_t count = sb_catalogue_list(&policy, tools);
    for (size_t i = variety % stride; i < count; i += stride) {
        sb_toolbox *toolbox = sb_toolbox_new(&policy);
        sb_call *call = sb_call_new(toolbox, tools[i], arguments);
        for (const sb_request *request; (request = sb_call_request(call));) {
            check_request(&policy, request);
            bool look_up = call->stage == SB_AWAITS_CONNECTIONS;
            sb_call_feed(call, look_up ? &(sb_reply){SB_HTTP_OK, SB_STR(ONE_CONNECTION)} : &reply);
        }
        check_answer(&policy, sb_call_answer(call));
        sb_call_free(call);
        sb_toolbox_free(toolbox);
    }
}

/* Any tool finds what it requires among these. */
#define FITTING_ARGUMENTS                                                                          \
    "{\"query\":\"SELECT 1\",\"sql\":\"SELECT 1\",\"queryText\":\"SELECT 1\",\"question\":\"q\","  \
    "\"recommendationId\":\"r\",\"tableName\":\"t\",\"noteText\":\"n\",\"fingerprint\":\"f\","     \
    "\"digestId\":11,\"anomalyId\":\"a\",\"config\":{},\"include_indexes\":true,"                  \
    "\"include_foreign_keys\":true,\"include_schema_names\":true}"
