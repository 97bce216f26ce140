/* What a handler can ask of its exchange. */
#include "exchange.h"

#include "registry.h"
#include "url.h"

#include "sqlbridge/base/encoding.h"

#include <uv.h>

constexpr int DEFAULT_TIMEOUT_MS = 120000;
/* Parts run this far ahead of their readers, so that a pause in reading seldom holds a statement.
 */
constexpr size_t MAX_AHEAD_BYTES = 96 * SB_MIB;
/* While this much is held for other clients, only small replies may join it. */
constexpr size_t MAX_BACKLOG_BYTES = 256 * SB_MIB;
constexpr size_t SMALL_REPLY_BYTES = SB_MIB;

static bool abandoned(void *context) {
    sb_visit *visit = context;
    return sb_http_abandoned(visit->request) || sb_gate_revoked(visit);
}

void sb_routed_init(sb_routed *routed, sb_buf *reply) {
    sb_visit *visit = routed->visit;
    routed->roster = sb_registry_roster(visit->server->registry);
    routed->exchange = (sb_exchange){
        .server = visit->server,
        .store = visit->server->store,
        .caller = {visit->token.user, visit->token.admin},
        .job = {.cancelled = &visit->cancelled, .abandoned = abandoned, .context = visit},
        .status = 200,
        .reply = reply,
        .takes_parts = routed->takes_parts,
    };
    int64_t most_ms = routed->route->timeout_ms ? routed->route->timeout_ms : DEFAULT_TIMEOUT_MS;
    sb_job_limit(&routed->exchange.job,
                 routed->timeout_ms ? SB_MIN(routed->timeout_ms, most_ms) : most_ms);
}

void sb_routed_fini(sb_routed *routed) {
    sb_cancels_leave(routed->visit->server->cancels, routed->cancellable);
    sb_arena_fini(&routed->exchange.arena);
    sb_roster_unref(routed->roster);
}

bool sb_exchange_make_room(sb_exchange *exchange, size_t size, sb_error *error) {
    const sb_http_request *request = sb_exchange_routed(exchange)->visit->request;
    if (size <= SMALL_REPLY_BYTES)
        return true;
    bool fits = sb_http_backlog(request) < MAX_BACKLOG_BYTES;
    sb_http_count_reply(request, fits ? size : 0);
    return fits || SB_FAIL(error, SB_ERR_UNAVAILABLE,
                           "The request was run, but the server has no room for so large a reply "
                           "while it holds those of other clients. Ask for less, or later.");
}

void sb_exchange_send_part(sb_exchange *exchange, sb_buf *line) {
    const sb_http_request *request = sb_exchange_routed(exchange)->visit->request;
    sb_error ended; /* which the driver will see for itself */
    while (sb_http_lags(request) && sb_http_backlog(request) >= MAX_AHEAD_BYTES &&
           sb_job_alive(&exchange->job, &ended))
        uv_sleep(1);
    sb_http_send_part(request, line);
}

const char *sb_exchange_param(sb_exchange *exchange, const char *name) {
    const sb_routed *routed = sb_exchange_routed(exchange);
    sb_str encoded;
    bool in_path = sb_path_param(routed->route->path, routed->path, name, &encoded);
    if (!in_path && !sb_query_param(routed->query, name, &encoded))
        return nullptr;
    char *value = sb_arena_dup(&exchange->arena, encoded);
    for (char *plus = value; !in_path && (plus = strchr(plus, '+'));)
        *plus = ' ';
    /* The router has refused a target that does not decode, and decoding never lengthens. */
    sb_buf decoded = {};
    if (strchr(value, '%') && sb_percent_decode(&decoded, sb_str_from(value)))
        memcpy(value, sb_buf_cstr(&decoded), decoded.len + 1);
    sb_buf_fini(&decoded);
    return value;
}

/* No user's name holds a line break, so no id can reach into another user's keys. */
static sb_str cancel_key(sb_exchange *exchange, sb_str execution_id) {
    return sb_str_from(sb_arena_format(&exchange->arena, "\n%s\n%.*s", exchange->caller.user,
                                       SB_STR_ARG(execution_id)));
}

void sb_exchange_cancellable(sb_exchange *exchange, sb_str execution_id) {
    sb_routed *routed = sb_exchange_routed(exchange);
    sb_cancels *cancels = exchange->server->cancels;
    sb_cancels_leave(cancels, routed->cancellable);
    routed->cancellable =
        sb_cancels_enter(cancels, cancel_key(exchange, execution_id), exchange->job.cancelled);
}

bool sb_exchange_cancel(sb_exchange *exchange, sb_str execution_id) {
    return sb_cancels_fire(exchange->server->cancels, cancel_key(exchange, execution_id), true);
}
