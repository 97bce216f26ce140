/* What a POST's body and headers must be before its message is served. */
#include "post.h"

#include "sqlbridge/mcp/headers.h"

#define VERSION_HEADER "MCP-Protocol-Version"
#define METHOD_HEADER "Mcp-Method"
#define NAME_HEADER "Mcp-Name"

sb_str sb_post_header(const sb_mcp_post *post, const char *name) {
    return sb_str_trim(sb_str_from(sb_http_header(post->visit->request, name)));
}

bool sb_post_refuse(sb_mcp_post *post, int status, int code, const char *why) {
    sb_str id = post->message.id.len ? post->message.id : SB_STR("null");
    post->response->status = status;
    sb_mcp_put_error(&post->response->body, id, code, "%s", why);
    return false;
}

/* Without parameters such as charset or q. */
static sb_str media_type(sb_str text) {
    sb_str type = text;
    sb_str_split(&text, ';', &type);
    return sb_str_trim(type);
}

bool sb_post_has_json_type(const sb_mcp_post *post) {
    return sb_str_is_nocase(media_type(sb_post_header(post, "Content-Type")), "application/json");
}

bool sb_post_read(sb_mcp_post *post) {
    const sb_http_request *request = post->visit->request;
    sb_json root;
    sb_error error;
    if (!sb_post_has_json_type(post))
        return sb_post_refuse(post, 415, SB_RPC_HTTP_REFUSAL,
                              "Content-Type must be application/json");
    if (request->body_too_large) {
        sb_error_set(&error, SB_ERR_TOO_LARGE, "The body is over %zu MiB",
                     SB_HTTP_MAX_BODY_BYTES / SB_MIB);
        return sb_post_refuse(post, 413, SB_RPC_HTTP_REFUSAL, error.message);
    }
    if (!sb_mcp_parse(request->body, &root, &error))
        return sb_post_refuse(post, 400, SB_RPC_PARSE_ERROR, error.message);
    if (sb_json_type_of(root) == SB_JSON_ARRAY)
        return sb_post_refuse(post, 400, SB_RPC_INVALID_REQUEST,
                              "Batches are not served: send one message in each POST");
    return sb_mcp_read(root, &post->message, &error) ||
           sb_post_refuse(post, 400, SB_RPC_INVALID_REQUEST, error.message);
}

static bool refuse_header(sb_mcp_post *post, const char *name, const char *fault) {
    sb_error why;
    sb_error_set(&why, SB_ERR_INVALID, "The %s header %s", name, fault);
    return sb_post_refuse(post, 400, SB_RPC_HEADER_MISMATCH, why.message);
}

static bool check_characters(sb_mcp_post *post, const char *name) {
    sb_str value = sb_post_header(post, name);
    for (size_t i = 0; i < value.len; i++)
        if ((value.ptr[i] < ' ' || value.ptr[i] > '~') && value.ptr[i] != '\t')
            return refuse_header(post, name, "may hold only visible ASCII, spaces and tabs");
    return true;
}

/* A body that lacks the value is refused later, for that. */
static bool check_repeats(sb_mcp_post *post, const char *name, sb_json value) {
    if (sb_json_type_of(value) != SB_JSON_STRING)
        return true;
    if (!sb_http_header(post->visit->request, name))
        return refuse_header(post, name, "is missing");
    sb_str header = sb_post_header(post, name);
    sb_buf unwrapped = {};
    sb_buf scratch = {};
    bool wraps = strcmp(name, NAME_HEADER) == 0;
    bool same = (!wraps || sb_mcp_unwrap_header(&unwrapped, header)) &&
                sb_str_eq(wraps ? sb_buf_str(&unwrapped) : header, sb_json_view(value, &scratch));
    sb_buf_fini(&unwrapped);
    sb_buf_fini(&scratch);
    return same || refuse_header(post, name, "differs from the body");
}

static bool check_modern(sb_mcp_post *post) {
    const sb_mcp_message *message = &post->message;
    if (message->kind != SB_MCP_REQUEST)
        return true;
    if (!message->version.at)
        return sb_post_refuse(post, 400, SB_RPC_INVALID_PARAMS,
                              "`_meta` needs the string " SB_MCP_META "protocolVersion");
    return check_repeats(post, VERSION_HEADER, message->version) &&
           check_repeats(post, METHOD_HEADER, message->method) &&
           (!sb_json_is(message->method, "tools/call") ||
            check_repeats(post, NAME_HEADER, message->name));
}

static bool accepts(const sb_mcp_post *post, const char *type) {
    sb_str rest = sb_post_header(post, "Accept");
    if (rest.len == 0)
        return true;
    for (sb_str item; sb_str_split(&rest, ',', &item);)
        if (sb_str_is_nocase(media_type(item), type) || sb_str_is(media_type(item), "*/*"))
            return true;
    return false;
}

static bool check_legacy(sb_mcp_post *post, bool version_served) {
    if (!accepts(post, "application/json") || !accepts(post, "text/event-stream"))
        return sb_post_refuse(post, 406, SB_RPC_HTTP_REFUSAL,
                              "Accept must allow both application/json and text/event-stream");
    return version_served ||
           sb_post_refuse(post, 400, SB_RPC_HTTP_REFUSAL,
                          "Unsupported " VERSION_HEADER
                          ": this endpoint serves 2025-06-18, 2025-11-25 and 2026-07-28");
}

bool sb_post_check_headers(sb_mcp_post *post) {
    const sb_mcp_message *message = &post->message;
    sb_str version = sb_post_header(post, VERSION_HEADER);
    bool served =
        sb_revision_parse(version, &post->revision) && post->revision >= SB_MCP_OLDEST_OVER_HTTP;
    if (message->version.at)
        post->revision = SB_MCP_MODERN;
    else if (!served)
        post->revision = SB_MCP_LAST_LEGACY;
    bool modern = post->revision >= SB_MCP_MODERN;
    /* Gemini CLI never sends the version, but its session shows that it agreed on one with us. */
    bool exempt = sb_json_is(message->method, "initialize") ||
                  (version.len == 0 && sb_post_header(post, SB_MCP_SESSION_HEADER).len);

    if (modern && !(check_characters(post, VERSION_HEADER) &&
                    check_characters(post, METHOD_HEADER) && check_characters(post, NAME_HEADER)))
        return false;
    if (!modern && !exempt && version.len == 0)
        return refuse_header(post, VERSION_HEADER, "is needed on everything after initialize");
    if (message->kind == SB_MCP_REQUEST && sb_json_is(message->method, "subscriptions/listen"))
        return sb_post_refuse(post, 404, SB_RPC_UNKNOWN_METHOD,
                              "Method not found: the list of tools never changes");
    return modern ? check_modern(post) : check_legacy(post, served || exempt);
}
