/* The caller's own tokens. */
#include "../auth.h"
#include "../exchange.h"

#include "sqlbridge/base/clock.h"

static bool require_tokens(const sb_exchange *exchange, sb_error *error) {
    return exchange->server->auth ||
           SB_FAIL(error, SB_ERR_UNSUPPORTED, "Local mode has no tokens, and needs none.");
}

static bool list_tokens(sb_exchange *exchange, sb_error *error) {
    if (!require_tokens(exchange, error))
        return false;
    sb_auth_record_uses(exchange->server->auth, exchange->store);
    sb_bearer_filter own = {.user = exchange->caller.user};
    sb_bearer_record *records = nullptr;
    size_t count = 0;
    if (!sb_bearers_list(exchange->store, &own, &exchange->arena, &records, &count, error))
        return false;
    sb_bearers_describe(records, count, exchange->reply);
    return true;
}

/* Each role can have connections that the other lacks, so neither may mint the other. */
static bool check_role(sb_exchange *exchange, sb_error *error) {
    sb_str role = sb_str_from(sb_json_dup(sb_json_get(exchange->body, "role"), &exchange->arena));
    bool admin = exchange->caller.admin;
    return role.len == 0 || sb_str_is_nocase(role, sb_role_name(admin)) ||
           (!admin && sb_str_is_nocase(role, "developer")) ||
           SB_FAIL(error, SB_ERR_DENIED, "A token can only make tokens of its own role, %s.",
                   sb_role_name(admin));
}

static bool read_expiry(sb_exchange *exchange, int64_t *expires_ms, sb_error *error) {
    const char *text = sb_json_dup(sb_json_get(exchange->body, "expiresAt"), &exchange->arena);
    int64_t now = sb_clock_unix_ms();
    *expires_ms = now + exchange->server->options->token_days * SB_DAY_MS;
    return !text || (sb_timestamp_parse(sb_str_from(text), expires_ms) && *expires_ms > now) ||
           SB_FAIL(error, SB_ERR_INVALID,
                   "expiresAt must be a time in the future, in UTC, like 2031-05-14T18:00:00.");
}

static bool create_token(sb_exchange *exchange, sb_error *error) {
    const sb_bearer *parent = &sb_exchange_routed(exchange)->visit->token;
    int64_t wanted_ms = 0;
    if (!require_tokens(exchange, error) || !check_role(exchange, error) ||
        !read_expiry(exchange, &wanted_ms, error))
        return false;
    sb_bearer_record record = {
        .access = *parent,
        .name = sb_json_dup(sb_json_get(exchange->body, "name"), &exchange->arena),
        .parent_id = parent->id,
    };
    record.access.expires_ms = SB_MIN(wanted_ms, parent->expires_ms);
    record.access.last_used_ms = 0;
    sb_bearer_text token;
    if (!sb_bearer_mint(exchange->store, &record, &exchange->arena, &token, error))
        return false;
    sb_buf *out = exchange->reply;
    sb_json_open_object(out, nullptr);
    sb_bearer_describe(&record, out);
    sb_json_put_text(out, "token", token.text);
    sb_json_put_format(out, "message", "Copy the token now: it is not kept.%s",
                       wanted_ms > parent->expires_ms ? " It expires with the token that made it."
                                                      : "");
    sb_json_close_object(out);
    return true;
}

static bool revoke_token(sb_exchange *exchange, sb_error *error) {
    sb_bearer_filter own = {.user = exchange->caller.user};
    if (!require_tokens(exchange, error))
        return false;
    if (!sb_str_to_int(sb_str_from(sb_exchange_param(exchange, "id")), &own.id) || own.id < 1)
        return SB_FAIL(error, SB_ERR_INVALID, "A token's id is a number from the list of tokens.");
    int64_t revoked = 0;
    if (!sb_bearers_revoke(exchange->store, &own, &revoked, error))
        return false;
    sb_json_open_object(exchange->reply, nullptr);
    sb_json_put_text(exchange->reply, "status", "revoked");
    sb_json_put_int(exchange->reply, "tokenId", own.id);
    sb_json_close_object(exchange->reply);
    return true;
}

const sb_route sb_routes_tokens[] = {
    {SB_GET, "/auth/mcp-tokens", "list_tokens", list_tokens},
    {SB_POST, "/auth/mcp-tokens", "mint_token", create_token},
    {SB_DELETE, "/auth/mcp-tokens/{id}", "revoke_token", revoke_token},
    {0},
};
