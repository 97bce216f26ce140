/* Fills a tool's route in with a call's arguments. */
#include "bookmark.h"

#include "sqlbridge/base/encoding.h"
#include "sqlbridge/json/write.h"

enum {
    SLOW_TIMEOUT_MS = 600000,
    GRACE_MS = 3000, /* for the backend to report its own time-out */
    /* A reply this many times an answer's size fills one, which shortens cells and drops keys. */
    ROWS_REPLY_FACTOR = 8,
    TABLES_REPLY_FACTOR = 10,
    TARGET_MAX_BYTES = 24 * SB_KIB, /* with the headers, within our server's 32 KiB */
    EXPORT_MAX_BYTES = SB_REPLY_MAX_BYTES / 4 * 3,
    EXPORT_CELL_MAX_BYTES = 16 * SB_MIB,
};

static const sb_route_template *chosen_route(sb_call *call) {
    sb_str condition = sb_str_from(call->tool->when), name, wanted;
    if (!sb_next_pair(&condition, &name, &wanted))
        return &call->tool->route;
    sb_str value = sb_arg_named(call, name)->text;
    bool holds = sb_str_eq(name, wanted) ? value.len > 0 : sb_str_eq(value, wanted);
    return holds ? &call->tool->other_route : &call->tool->route;
}

static void start_parameter(sb_buf *target, sb_str name) {
    sb_buf_putc(target, memchr(target->data, '?', target->len) ? '&' : '?');
    sb_buf_add(target, name);
    sb_buf_putc(target, '=');
}

static void add_number(sb_call *call, const char *parameter, int64_t value) {
    start_parameter(&call->target, sb_str_from(parameter));
    sb_buf_int(&call->target, value);
}

static sb_str placeholder_value(sb_call *call, sb_str placeholder) {
    return sb_arg_named(call, (sb_str){placeholder.ptr + 1, placeholder.len - 2})->text;
}

static void write_target(sb_call *call, sb_str template) {
    sb_buf *target = &call->target;
    sb_str path, piece, name;
    sb_str_split(&template, '?', &path);
    for (path = sb_str_skip(path, 1); sb_str_split(&path, '/', &piece);) {
        sb_buf_putc(target, '/');
        if (*piece.ptr == '{')
            sb_percent_encode(target, placeholder_value(call, piece));
        else
            sb_buf_add(target, piece);
    }
    while (template.len && sb_str_split(&template, '&', &piece)) {
        sb_str_split(&piece, '=', &name);
        sb_str value = *piece.ptr == '{' ? placeholder_value(call, piece) : piece;
        if (value.len) {
            start_parameter(target, name);
            sb_percent_encode(target, value);
        }
    }
}

static bool is_text(sb_arg_kind kind) {
    return kind != SB_ARG_INTEGER && kind != SB_ARG_NUMBER && kind != SB_ARG_BOOL &&
           kind != SB_ARG_CONFIRM;
}

static void write_members(sb_call *call, sb_str list) {
    for (sb_str key, name; sb_next_pair(&list, &key, &name);) {
        const sb_arg_value *value = sb_arg_named(call, name);
        if (value && value->text.len == 0)
            continue;
        sb_json_put_key(&call->body, key);
        if (value && is_text(call->tool->args[value - call->values].kind))
            sb_json_put_str(&call->body, nullptr, value->text);
        else
            sb_json_put_raw(&call->body, nullptr, value ? value->text : name);
    }
}

static void make_cancellable(sb_call *call) {
    sb_toolbox *toolbox = call->toolbox;
    if (toolbox->policy.in_process)
        return;
    if (toolbox->executions++ == 0)
        toolbox->execution_base = sb_uuid_random();
    sb_uuid id = toolbox->execution_base;
    char *digit = id.text + strlen(id.text);
    for (uint64_t rest = toolbox->executions; *--digit != '-'; rest >>= 4)
        *digit = "0123456789abcdef"[rest & 15];
    sb_json_put_text(&call->body, "executionId", id.text);
    sb_buf *target = &call->cancel_target;
    sb_buf_add(target, sb_buf_str(&call->target));
    sb_buf_putc(target, '/');
    sb_buf_puts(target, id.text);
    sb_buf_puts(target, "/cancel");
    call->request.cancel_target = sb_buf_str(target);
}

static void wait_at_most(sb_call *call, int64_t ms) {
    int64_t set = call->request.timeout_ms;
    call->request.timeout_ms = set ? SB_MIN(set, ms) : ms;
}

/* The maxima protect a model's context, which a kept payload does not enter. */
static int64_t wanted(sb_call *call, const char *name) {
    const sb_arg_value *value = sb_arg_named(call, sb_str_from(name));
    return call->keeps_payload ? value->asked : value->number;
}

static void limit_time(sb_call *call) {
    int64_t ms = sb_arg_number(call, "timeout_ms");
    if (ms)
        sb_json_put_int(&call->body, "timeoutMs", ms);
    else
        ms = SB_MIN(wanted(call, "timeoutSeconds") * 1000, SLOW_TIMEOUT_MS);
    sb_json_put_int(&call->body, "timeoutSeconds", (ms + 999) / 1000);
    wait_at_most(call, ms + GRACE_MS);
}

void sb_request_rows(sb_call *call) {
    const sb_tool_policy *policy = &call->toolbox->policy;
    int64_t offset = sb_arg_number(call, "offset");
    /* DeepSQL has no offset, so it must send the rows before the page too. */
    int64_t limit = wanted(call, sb_row_limit_name(call->tool)) + (policy->own_server ? 0 : offset);
    sb_json_put_int(&call->body, "limit", SB_MIN(limit, INT32_MAX));
    if (offset)
        sb_json_put_int(&call->body, "offset", offset);
    size_t most = call->keeps_payload ? EXPORT_MAX_BYTES : policy->max_bytes * ROWS_REPLY_FACTOR;
    sb_json_put_int(&call->body, "maxBytes", (int64_t)most);
    most = call->keeps_payload ? EXPORT_CELL_MAX_BYTES : policy->max_bytes;
    sb_json_put_int(&call->body, "maxCellBytes", (int64_t)most);
    limit_time(call);
    make_cancellable(call);
}

void sb_request_tables(sb_call *call) {
    if (sb_tool_is_studio(call->tool))
        wait_at_most(call, sb_arg_number(call, "timeout_ms"));
    int64_t offset = sb_bookmark_asked(call).table;
    if (offset)
        add_number(call, "offset", offset);
    if (!call->keeps_payload)
        add_number(call, "maxBytes",
                   (int64_t)call->toolbox->policy.max_bytes * TABLES_REPLY_FACTOR);
}

void sb_request_build(sb_call *call) {
    const sb_tool *tool = call->tool;
    const sb_route_template *route = chosen_route(call);
    bool slow = tool->slow || (tool->effect == SB_CHANGES_INDEXES && call->writes);
    int64_t timeout_ms = call->toolbox->policy.timeout_ms;
    call->stage = SB_AWAITS_REPLY;
    call->request = (sb_request){
        .method = route->method,
        .timeout_ms = slow && !timeout_ms ? SLOW_TIMEOUT_MS : timeout_ms,
        .repeatable = !call->writes && tool->effect != SB_ADDS_RECORD,
    };
    write_target(call, sb_str_from(route->target));
    if (route->body) {
        sb_json_open_object(&call->body, nullptr);
        write_members(call, sb_str_from(route->body));
    }
    if (tool->extend)
        tool->extend(call);
    if (route->body)
        sb_json_close_object(&call->body);
    call->request.target = sb_buf_str(&call->target);
    call->request.body = sb_buf_str(&call->body);
    if (call->target.len > TARGET_MAX_BYTES)
        sb_call_fail(call, SB_ERR_TOO_LARGE,
                     "the arguments are too long: they make a URL of %zu bytes, and the "
                     "limit is %d. Shorten them.",
                     call->target.len, TARGET_MAX_BYTES);
}
