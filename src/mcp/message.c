/* Reads and writes the JSON-RPC envelope. */
#include "sqlbridge/mcp/message.h"

#include "sqlbridge/base/utf8.h"

static const char *const revision_names[] = {
    [SB_MCP_2024_11_05] = "2024-11-05", [SB_MCP_2025_03_26] = "2025-03-26",
    [SB_MCP_2025_06_18] = "2025-06-18", [SB_MCP_2025_11_25] = "2025-11-25",
    [SB_MCP_2026_07_28] = "2026-07-28",
};

const char *sb_revision_name(sb_revision revision) {
    return revision_names[revision];
}

bool sb_revision_parse(sb_str name, sb_revision *revision) {
    for (size_t i = 0; i < SB_COUNT(revision_names); i++) {
        if (sb_str_is(name, revision_names[i])) {
            *revision = (sb_revision)i;
            return true;
        }
    }
    return false;
}

bool sb_mcp_parse(sb_str text, sb_json *root, sb_error *error) {
    if (!sb_utf8_valid(text))
        return SB_FAIL(error, SB_ERR_INVALID, "the message is not valid UTF-8");
    return sb_json_parse(sb_str_skip_bom(text), root, error);
}

bool sb_mcp_is_id(sb_json value) {
    if (sb_json_type_of(value) != SB_JSON_NUMBER)
        return sb_json_type_of(value) == SB_JSON_STRING;
    int64_t whole;
    if (sb_json_to_int(value, &whole))
        return true;
    /* An integer may be longer than 64 bits. */
    sb_str digits = sb_json_span(value);
    for (size_t i = 1; i < digits.len; i++) {
        if (!sb_is_digit(digits.ptr[i]))
            return false;
    }
    return true;
}

static void read_params(sb_mcp_message *message) {
    static const char *const param_names[] = {"name", "arguments", "_meta"};
    sb_json params[SB_COUNT(param_names)];
    sb_json_pick(message->params, param_names, SB_COUNT(params), params);
    message->name = params[0];
    message->arguments = params[1];

    static const char *const meta_names[] = {SB_MCP_META "protocolVersion",
                                             SB_MCP_META "clientCapabilities", "progressToken"};
    sb_json meta[SB_COUNT(meta_names)];
    sb_json_pick(params[2], meta_names, SB_COUNT(meta), meta);
    message->version = meta[0];
    message->client_capabilities = meta[1];
    if (sb_mcp_is_id(meta[2]))
        message->progress_token = meta[2];
}

bool sb_mcp_read(sb_json value, sb_mcp_message *message, sb_error *error) {
    *message = (sb_mcp_message){.kind = SB_MCP_REQUEST};
    if (sb_json_type_of(value) != SB_JSON_OBJECT)
        return SB_FAIL(error, SB_ERR_INVALID, "a message must be a JSON object");

    enum { JSONRPC, ID, METHOD, PARAMS, RESULT, FAULT, MEMBERS };
    static const char *const names[] = {"jsonrpc", "id", "method", "params", "result", "error"};
    sb_json members[MEMBERS];
    sb_json_pick(value, names, MEMBERS, members);
    if (sb_mcp_is_id(members[ID]))
        message->id = sb_json_span(members[ID]);

    if (!members[METHOD].at && (members[RESULT].at || members[FAULT].at)) {
        message->kind = SB_MCP_RESPONSE;
        message->result = members[RESULT];
        message->error = members[FAULT];
        return true;
    }
    if (sb_json_type_of(members[METHOD]) != SB_JSON_STRING)
        return SB_FAIL(error, SB_ERR_INVALID, "`method` must be a string");
    if (!members[ID].at)
        message->kind = SB_MCP_NOTIFICATION;
    else if (!message->id.len)
        return SB_FAIL(error, SB_ERR_INVALID, "`id` must be a string or an integer");
    if (!sb_json_is(members[JSONRPC], "2.0"))
        return SB_FAIL(error, SB_ERR_INVALID, "`jsonrpc` must be \"2.0\"");
    if (sb_json_is_set(members[PARAMS]) && sb_json_type_of(members[PARAMS]) != SB_JSON_OBJECT)
        return SB_FAIL(error, SB_ERR_INVALID, "`params` must be an object");

    message->method = members[METHOD];
    message->params = members[PARAMS];
    read_params(message);
    return true;
}

bool sb_mcp_same_id(sb_str a, sb_str b) {
    if (!sb_str_starts(a, "\"") || !sb_str_starts(b, "\""))
        return sb_str_eq(a, b);
    sb_buf scratch[2] = {};
    bool same = sb_str_eq(sb_json_view((sb_json){a.ptr, a.ptr + a.len}, &scratch[0]),
                          sb_json_view((sb_json){b.ptr, b.ptr + b.len}, &scratch[1]));
    sb_buf_fini(&scratch[0]);
    sb_buf_fini(&scratch[1]);
    return same;
}

void sb_mcp_open(sb_buf *out, sb_str id) {
    sb_json_open_object(out, nullptr);
    sb_json_put_raw(out, "jsonrpc", SB_STR("\"2.0\""));
    if (id.len)
        sb_json_put_raw(out, "id", id);
}

void sb_mcp_put_error(sb_buf *out, sb_str id, int code, const char *format, ...) {
    sb_buf text = {};
    va_list args;
    va_start(args, format);
    sb_buf_vprintf(&text, format, args);
    va_end(args);

    sb_mcp_open(out, id);
    sb_json_open_object(out, "error");
    sb_json_put_int(out, "code", code);
    sb_json_put_str(out, "message", sb_buf_str(&text));
    sb_json_close_object(out);
    sb_json_close_object(out);
    sb_buf_fini(&text);
}

void sb_mcp_put_progress(sb_buf *out, sb_revision revision, sb_str token, int64_t seconds) {
    sb_mcp_open(out, SB_STR(""));
    sb_json_put_text(out, "method", "notifications/progress");
    sb_json_open_object(out, "params");
    sb_json_put_raw(out, "progressToken", token);
    sb_json_put_int(out, "progress", seconds);
    if (revision >= SB_MCP_2025_03_26)
        sb_json_put_format(out, "message", "Still working after %lld s", (long long)seconds);
    sb_json_close_object(out);
    sb_json_close_object(out);
}
