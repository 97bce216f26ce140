/* From a request to its route, through the gate, and from a handler's error to a status. */
#include "router.h"

#include "exchange.h"
#include "mcp/endpoint.h"
#include "metrics.h"
#include "url.h"

#include "sqlbridge/base/encoding.h"
#include "sqlbridge/base/log.h"
#include "sqlbridge/base/utf8.h"

static const sb_route *const groups[] = {
    sb_routes_query, sb_routes_identity, sb_routes_schema, sb_routes_brain,
    sb_routes_plan,  sb_routes_advisor,  sb_routes_tokens, sb_routes_operation,
};

/* Where DeepSQL has routes. One of them that we lack is 501, and any other path 404. */
static const char *const deepsql_areas[] = {
    "/admin/",
    "/advisor/",
    "/auth/",
    "/brain/",
    "/business-rules/",
    "/connections",
    "/explain/",
    "/growth-monitoring/",
    "/index-advisor/",
    "/index-recommendations/",
    "/mcp/",
    "/slow-queries/",
    "/slow-query-analytics/",
    "/training/",
};

static const int statuses[] = {
    [SB_OK] = 500,
    [SB_ERR_INVALID] = 400,
    [SB_ERR_TOO_LARGE] = 413,
    [SB_ERR_NOT_FOUND] = 404,
    [SB_ERR_DENIED] = 403,
    [SB_ERR_UNSUPPORTED] = 501,
    [SB_ERR_SQL] = 400,
    [SB_ERR_UNAVAILABLE] = 503,
    [SB_ERR_TIMEOUT] = 400,
    [SB_ERR_CANCELLED] = 400,
    [SB_ERR_IO] = 500,
    [SB_ERR_INTERNAL] = 500,
};

const sb_route *sb_router_route(size_t index) {
    for (size_t i = 0; i < SB_COUNT(groups); i++)
        for (const sb_route *route = groups[i]; route->path; route++)
            if (index-- == 0)
                return route;
    return nullptr;
}

/* Where two routes fit, a fixed segment beats a {name}. */
static bool more_exact(const sb_route *route, const sb_route *other) {
    return !other || strcspn(route->path, "{") > strcspn(other->path, "{");
}

/* Sets the path, query and route. */
static void find_route(sb_routed *routed, const char *method, sb_str target) {
    const char *mark = sb_str_find(target, SB_STR("?"));
    routed->path = (sb_str){target.ptr, mark ? (size_t)(mark - target.ptr) : target.len};
    routed->query = sb_str_skip(target, routed->path.len + (mark != nullptr));
    if (routed->path.len > 1 && sb_str_ends(routed->path, "/"))
        routed->path.len--;
    routed->route = nullptr;
    for (size_t i = 0; i < SB_COUNT(groups); i++)
        for (const sb_route *route = groups[i]; route->path; route++)
            if (sb_path_matches(route->path, routed->path) && more_exact(route, routed->route) &&
                strcmp(method, sb_method_name(route->method)) == 0)
                routed->route = route;
}

static int write_error(sb_buf *reply, const sb_error *error) {
    sb_buf_fini(reply);
    sb_json_open_object(reply, nullptr);
    sb_json_put_bool(reply, "success", false);
    sb_json_put_text(reply, "message", error->message);
    if (error->code == SB_ERR_TIMEOUT || error->code == SB_ERR_CANCELLED)
        sb_json_put_text(reply, "errorCode",
                         error->code == SB_ERR_TIMEOUT ? "QUERY_TIMEOUT" : "QUERY_CANCELLED");
    if (*error->hint)
        sb_json_put_text(reply, "hint", error->hint);
    if (error->position)
        sb_json_put_int(reply, "position", (int64_t)error->position);
    if (*error->sqlstate)
        sb_json_put_text(reply, "sqlState", error->sqlstate);
    sb_json_close_object(reply);
    return statuses[error->code];
}

static int write_unrouted(sb_buf *reply, sb_str path) {
    sb_error error;
    sb_error_set(&error, SB_ERR_NOT_FOUND, "There is no such route.");
    for (size_t i = 0; i < SB_COUNT(deepsql_areas); i++)
        if (sb_str_starts(path, deepsql_areas[i]))
            sb_error_set(&error, SB_ERR_UNSUPPORTED,
                         "sqlbridge-server does not have this part of DeepSQL's API. It needs a "
                         "DeepSQL backend.");
    return write_error(reply, &error);
}

static bool check_encoding(sb_str text, sb_error *error) {
    sb_buf decoded = {};
    bool ok = sb_percent_decode(&decoded, text) && sb_utf8_valid(sb_buf_str(&decoded)) &&
              strlen(sb_buf_cstr(&decoded)) == decoded.len;
    sb_buf_fini(&decoded);
    return ok || SB_FAIL(error, SB_ERR_INVALID, "The URL is not percent-encoded UTF-8 text.");
}

static bool read_body(sb_str text, sb_json *body, sb_error *error) {
    text = sb_str_trim(sb_str_skip_bom(text));
    if (text.len == 0)
        return true;
    if (!sb_utf8_valid(text))
        return SB_FAIL(error, SB_ERR_INVALID, "The request's body is not UTF-8.");
    if (!sb_json_parse(text, body, error))
        return SB_FAIL(error, SB_ERR_INVALID, "The request's body: %s", error->message);
    return sb_json_type_of(*body) == SB_JSON_OBJECT ||
           SB_FAIL(error, SB_ERR_INVALID, "The request's body must be a JSON object.");
}

static bool check_size(sb_exchange *exchange, sb_error *error) {
    if (exchange->reply->overflowed)
        return SB_FAIL(error, SB_ERR_TOO_LARGE,
                       "The request was run, but its reply would pass %zu MiB. Ask for less.",
                       SB_REPLY_MAX_BYTES / SB_MIB);
    return sb_exchange_make_room(exchange, exchange->reply->len, error);
}

static bool handle(sb_exchange *exchange, const sb_route *route, sb_error *error) {
    if (route->handle(exchange, error))
        return true;
    /* A fault of the server's own files is for its operator, and so are their paths. */
    if (error->code == SB_ERR_IO && !exchange->server->options->local) {
        sb_log("%s: %s", route->action, error->message);
        return SB_FAIL(error, SB_ERR_IO,
                       "The server cannot use its own files. Ask its operator to look at the "
                       "server's log.");
    }
    if (error->code == SB_ERR_UNAVAILABLE && exchange->connection) {
        sb_error cause = *error;
        sb_error_set(error, cause.code, "Connection \"%s\": %s", exchange->connection->id,
                     cause.message);
        sb_error_set_hint(error, "%s", cause.hint);
    }
    return false;
}

/* Gives the status, with the reply or the error in `reply`, and how the audit should put it. */
static int run(sb_routed *routed, sb_str body, sb_buf *reply, sb_audit_reason *reason) {
    sb_error error;
    sb_exchange *exchange = &routed->exchange;
    sb_routed_init(routed, reply);
    bool ok = check_encoding(routed->path, &error) && check_encoding(routed->query, &error) &&
              read_body(body, &exchange->body, &error) &&
              sb_gate_admit(routed->visit, routed->route, routed->roster, exchange, &error) &&
              handle(exchange, routed->route, &error) && check_size(exchange, &error);
    int status = ok ? exchange->status : write_error(reply, &error);
    if (!ok)
        *reason = sb_audit_reason_for(error.code);
    else if (status >= 400)
        *reason = status < 500 ? SB_AUDIT_STATEMENT_REFUSED : SB_AUDIT_EXECUTION_FAILED;
    sb_routed_fini(routed);
    return status;
}

int sb_router_carry(sb_visit *visit, const sb_request *request, sb_buf *reply) {
    sb_routed routed = {.visit = visit, .timeout_ms = request->timeout_ms};
    find_route(&routed, sb_method_name(request->method), request->target);
    sb_buf_truncate(reply, 0);
    reply->limit = SB_REPLY_MAX_BYTES;
    sb_audit_reason reason;
    return routed.route ? run(&routed, request->body, reply, &reason)
                        : write_unrouted(reply, routed.path);
}

static void serve_route(sb_routed *routed, sb_http_response *response) {
    sb_visit *visit = routed->visit;
    const sb_route *route = routed->route;
    sb_buf *reply = &response->body;
    sb_error error;
    sb_audit_reason reason = SB_AUDIT_SUCCESS;
    sb_audit_begin(visit, "rest", route->action);
    if (visit->request->body_too_large) {
        sb_error_set(&error, SB_ERR_TOO_LARGE, "The request's body is over %zu MiB.",
                     SB_HTTP_MAX_BODY_BYTES / SB_MIB);
        response->status = write_error(reply, &error);
        reason = SB_AUDIT_INVALID_ARGUMENTS;
    } else {
        response->status = run(routed, visit->request->body, reply, &reason);
    }
    if (!sb_audit_end(visit, reason, &error))
        response->status = write_error(reply, &error);
    else if (response->status == 200 && route->content_type)
        response->content_type = route->content_type;
}

/* A proxy may pass the base path on or strip it. */
static bool strip_to_api(const char *base_path, sb_str *target) {
    sb_str inside =
        sb_str_starts(*target, base_path) ? sb_str_skip(*target, strlen(base_path)) : *target;
    if (sb_str_starts(inside, "/api/"))
        *target = inside;
    else if (!sb_str_starts(*target, "/api/"))
        return false;
    *target = sb_str_skip(*target, strlen("/api"));
    return true;
}

static void serve(sb_server *server, const sb_http_request *request, sb_http_response *response) {
    response->body.limit = SB_REPLY_MAX_BYTES;
    sb_error error;
    sb_str target = request->target;
    if (!strip_to_api(server->options->base_path, &target)) {
        sb_error_set(&error, SB_ERR_NOT_FOUND,
                     "This is sqlbridge-server. Its routes are under /api.");
        response->status = write_error(&response->body, &error);
        return;
    }
    sb_visit visit = {.server = server, .request = request, .route = SB_MCP_ROUTE};
    sb_routed routed = {.visit = &visit, .takes_parts = sb_http_takes_parts(request)};
    bool head = strcmp(request->method, "HEAD") == 0;
    find_route(&routed, head ? "GET" : request->method, target);
    if (sb_str_is(routed.path, SB_MCP_ROUTE)) {
        sb_mcp_endpoint_serve(&visit, response);
        return;
    }
    const sb_route *route = routed.route;
    visit.route = route ? route->path : "/*";
    if (route && route->open) {
        sb_audit_reason unaudited;
        response->status = run(&routed, SB_STR(""), &response->body, &unaudited);
        return;
    }
    if (!sb_gate_token(&visit, response) ||
        (!(route && route->unmetered) && !sb_gate_rate(&visit, response)))
        return;
    if (route)
        serve_route(&routed, response);
    else
        response->status = write_unrouted(&response->body, routed.path);
}

void sb_router_serve(void *context, const sb_http_request *request, sb_http_response *response) {
    sb_server *server = context;
    sb_metrics_enter(server->metrics);
    serve(server, request, response);
    sb_metrics_leave(server->metrics);
}
