/* The one gate: where a request comes from, who sent it, how often, and what they may reach. */
#include "gate.h"

#include "auth.h"
#include "limiter.h"
#include "metrics.h"
#include "roster.h"
#include "url.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/log.h"

#include <inttypes.h>

/* The same for every bad token, so that it tells nothing about any. */
#define BAD_TOKEN "The bearer token is missing, wrong, expired or revoked."
constexpr int RECHECK_TOKEN_MS = 500;

static bool deny(sb_visit *visit, const char *reason) {
    sb_metrics_count(visit->server->metrics, SB_COUNT_DENIED);
    sb_audit_denied(visit, reason);
    return false;
}

static bool is_allowed_host(const sb_server_options *options, sb_str host) {
    for (size_t i = 0; i < options->host_count; i++)
        if (sb_str_is_nocase(host, options->hosts[i]))
            return true;
    return false;
}

bool sb_gate_origin(sb_visit *visit) {
    const char *origin = sb_http_header(visit->request, "Origin");
    sb_url url;
    if (!origin || (sb_url_parse(sb_str_trim(sb_str_from(origin)), &url) &&
                    is_allowed_host(visit->server->options, url.host)))
        return true;
    return deny(visit, "origin_mismatch");
}

bool sb_gate_host(sb_visit *visit) {
    const sb_server_options *options = visit->server->options;
    sb_str header = sb_str_trim(sb_str_from(sb_http_header(visit->request, "Host")));
    sb_url url;
    if (!options->on_loopback ||
        (sb_url_parse_authority(header, &url) && is_allowed_host(options, url.host)))
        return true;
    return deny(visit, "mcp_host_not_allowed");
}

static bool identify(sb_server *server, const sb_http_request *request, sb_bearer *token,
                     sb_error *error) {
    if (server->auth)
        return sb_auth_check(server->auth, sb_http_header(request, "Authorization"), token, error);
    *token = (sb_bearer){.user = "local", .admin = true};
    return true;
}

bool sb_gate_knows(sb_server *server, const sb_http_request *request) {
    sb_bearer token;
    sb_error error;
    return identify(server, request, &token, &error);
}

/* A token that merely expires lets its work finish. */
bool sb_gate_revoked(sb_visit *visit) {
    int64_t now = sb_clock_ms();
    if (!visit->token.id || now - visit->token_checked_ms < RECHECK_TOKEN_MS)
        return visit->token_revoked;
    visit->token_checked_ms = now;
    sb_bearer token;
    sb_error error;
    if (!identify(visit->server, visit->request, &token, &error) &&
        error.code == SB_ERR_NOT_FOUND && sb_clock_unix_ms() < visit->token.expires_ms)
        visit->token_revoked = true;
    return visit->token_revoked;
}

/* Leaves the body open. MCP's clients read `error`, and DeepSQL's read `message`. */
static sb_buf *open_refusal(const sb_visit *visit, sb_http_response *response, int status,
                            const char *error, const char *message) {
    sb_buf *body = &response->body;
    response->status = status;
    sb_json_open_object(body, nullptr);
    sb_json_put_text(body, "error", error ? error : message);
    if (strcmp(visit->route, SB_MCP_ROUTE) != 0) {
        sb_json_put_bool(body, "success", false);
        sb_json_put_text(body, "message", message);
    }
    return body;
}

bool sb_gate_token(sb_visit *visit, sb_http_response *response) {
    sb_error error;
    visit->token_checked_ms = sb_clock_ms();
    if (identify(visit->server, visit->request, &visit->token, &error))
        return true;
    if (error.code != SB_ERR_NOT_FOUND) {
        sb_log("%s", error.message);
        sb_json_close_object(
            open_refusal(visit, response, 503, nullptr, "The server cannot read its tokens."));
        return false;
    }
    sb_buf *body = open_refusal(visit, response, 401, "invalid_token", BAD_TOKEN);
    sb_json_put_text(body, "error_description", BAD_TOKEN);
    sb_json_close_object(body);
    sb_http_add_header(response, "WWW-Authenticate",
                       "Bearer error=\"invalid_token\", error_description=\"" BAD_TOKEN
                       "\", scope=\"mcp:read\"");
    return deny(visit, "mcp_token_invalid");
}

bool sb_gate_rate(sb_visit *visit, sb_http_response *response) {
    sb_server *server = visit->server;
    sb_allowance allowance =
        sb_limiter_spend(server->user_limiter, visit->token.user, sb_clock_ms());
    if (allowance.allowed)
        return true;
    sb_metrics_count(server->metrics, SB_COUNT_THROTTLED);
    if (allowance.first_refusal)
        sb_audit_throttled(visit);
    sb_rate rate = server->options->user_rate;
    sb_error why;
    sb_error_set(&why, SB_ERR_DENIED,
                 "Too many requests: each user has %" PRId64 " in %" PRId64
                 " s. Try again in %" PRId64 " s.",
                 rate.max, rate.window_s, allowance.retry_after_s);
    sb_buf *body = open_refusal(visit, response, 429, nullptr, why.message);
    sb_json_put_text(body, "code", "RATE_LIMITED");
    sb_json_put_int(body, "statusCode", 429);
    sb_json_put_bool(body, "retryable", true);
    sb_json_close_object(body);
    sb_http_add_header(response, "Retry-After", "%" PRId64, allowance.retry_after_s);
    return false;
}

bool sb_route_names_connection(const sb_route *route) {
    return route->locate || route->connection_in_body || strstr(route->path, "{connection}");
}

/* A stored thing of a hidden connection must look like one that was never stored. */
static const sb_entry *locate(const sb_route *route, const sb_roster *roster, sb_exchange *exchange,
                              sb_error *error) {
    const char *key = route->locate(exchange, error);
    const sb_entry *entry = key ? sb_roster_find_database(roster, key, &exchange->caller) : nullptr;
    if (!entry && (key || error->code == SB_ERR_NOT_FOUND))
        sb_error_set(error, SB_ERR_NOT_FOUND,
                     "Not found: nothing has that id. List them again for the current ids.");
    return entry;
}

static const sb_entry *find_connection(const sb_route *route, const sb_roster *roster,
                                       sb_exchange *exchange, sb_error *error) {
    if (route->locate)
        return locate(route, roster, exchange, error);
    if (!route->connection_in_body)
        return sb_roster_find(roster, sb_exchange_param(exchange, "connection"), &exchange->caller,
                              error);
    sb_json id = sb_json_get(exchange->body, "connectionId");
    if (!sb_json_is_set(id))
        id = sb_json_get(exchange->body, "id");
    return sb_roster_find(roster, sb_json_dup(id, &exchange->arena), &exchange->caller, error);
}

bool sb_gate_admit(sb_visit *visit, const sb_route *route, const sb_roster *roster,
                   sb_exchange *exchange, sb_error *error) {
    if (route->admin_only && !exchange->caller.admin) {
        sb_error_set(error, SB_ERR_DENIED, "This needs a token with the role admin.");
        sb_audit_refuse(visit, SB_AUDIT_ROLE_REFUSED);
        return false;
    }
    /* Reading the server's own state is audited at the end, before the result is given. */
    if (!sb_route_names_connection(route))
        return route->method == SB_GET || sb_audit_allow(visit, nullptr, error);

    const sb_entry *entry = find_connection(route, roster, exchange, error);
    if (!entry) {
        sb_audit_refuse(visit, error->code == SB_ERR_NOT_FOUND ? SB_AUDIT_CONNECTION_NOT_VISIBLE
                                                               : sb_audit_reason_for(error->code));
        return false;
    }
    exchange->connection = &entry->connection;
    if (!sb_audit_allow(visit, entry->connection.id, error))
        return false;
    if (!entry->problem)
        return true;
    sb_error_set(error, SB_ERR_INVALID, "Connection \"%s\": %s", entry->connection.id,
                 entry->problem);
    sb_error_set_hint(error, "No call on it can work until its settings are corrected.");
    return false;
}
