/* Words the audit log's events, and keeps each operation to one decision and one outcome. */
#include "gate.h"
#include "journal.h"
#include "limiter.h"
#include "metrics.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/log.h"
#include "sqlbridge/base/utf8.h"

#include <stdlib.h>

/* It keeps a line under the size that a pipe takes whole. */
constexpr int MAX_HEADER_BYTES = 120;

struct sb_audit {
    sb_journal *journal;
    sb_uuid first_id;
    atomic_uint_fast64_t ids;
    atomic_bool failing;
};

static const char *const reason_names[] = {
    [SB_AUDIT_SUCCESS] = "success",
    [SB_AUDIT_INVALID_ARGUMENTS] = "invalid_arguments",
    [SB_AUDIT_ROLE_REFUSED] = "role_refused",
    [SB_AUDIT_CONNECTION_NOT_VISIBLE] = "connection_not_visible",
    [SB_AUDIT_STATEMENT_REFUSED] = "statement_refused",
    [SB_AUDIT_SCHEMA_NOT_FOUND] = "schema_not_found",
    [SB_AUDIT_CANCELLED] = "cancelled",
    [SB_AUDIT_TIMEOUT] = "timeout",
    [SB_AUDIT_RESULT_TOO_LARGE] = "result_too_large",
    [SB_AUDIT_EXECUTION_FAILED] = "execution_failed",
};

sb_audit_reason sb_audit_reason_for(sb_code code) {
    switch (code) {
    case SB_OK:
        return SB_AUDIT_SUCCESS;
    case SB_ERR_INVALID:
        return SB_AUDIT_INVALID_ARGUMENTS;
    case SB_ERR_TOO_LARGE:
        return SB_AUDIT_RESULT_TOO_LARGE;
    case SB_ERR_TIMEOUT:
        return SB_AUDIT_TIMEOUT;
    case SB_ERR_CANCELLED:
        return SB_AUDIT_CANCELLED;
    default:
        return SB_AUDIT_EXECUTION_FAILED;
    }
}

struct sb_audit *sb_audit_new(const char *path, sb_error *error) {
    sb_journal *journal = sb_journal_open(path, error);
    if (!journal) {
        sb_error_set(error, error->code, "--audit: %s", error->message);
        return nullptr;
    }
    struct sb_audit *audit = SB_NEW(struct sb_audit);
    audit->journal = journal;
    audit->first_id = sb_uuid_random();
    return audit;
}

void sb_audit_free(struct sb_audit *audit) {
    if (audit)
        sb_journal_close(audit->journal);
    free(audit);
}

/* Ids need only be unique, so they count on from a random one instead of each costing a system
 * call. */
static sb_uuid next_id(struct sb_audit *audit) {
    sb_uuid id = audit->first_id;
    uint64_t count = audit->ids++;
    for (char *digit = id.text + sizeof id.text - 2; count && *digit != '-'; digit--, count >>= 4)
        *digit = "0123456789abcdef"[sb_hex_value(*digit) ^ (count & 15)];
    return id;
}

static void put_joined(sb_buf *line, const char *key, const char *first, char joint,
                       const char *second) {
    sb_json_put_raw(line, key, SB_STR("\""));
    sb_buf_puts(line, first);
    sb_buf_putc(line, joint);
    sb_buf_puts(line, second);
    sb_buf_putc(line, '"');
}

static void put_header(sb_buf *line, const char *key, const sb_visit *visit, const char *name) {
    sb_str value = sb_str_trim(sb_str_from(sb_http_header(visit->request, name)));
    if (value.len)
        sb_json_put_str(line, key, sb_utf8_prefix(value, MAX_HEADER_BYTES));
}

static void open_line(sb_buf *line, const sb_visit *visit) {
    sb_buf_reserve(line, SB_KIB);
    sb_json_open_object(line, nullptr);
    sb_json_put_text(line, "schema", "libredb.audit.v1");
    sb_json_put_text(line, "ts", sb_timestamp_utc(sb_clock_unix_ms()).text);
    sb_json_put_text(line, "id", next_id(visit->server->audit).text);
}

static void put_deed(sb_buf *line, const sb_visit *visit, const char *action, bool succeeded) {
    sb_json_put_text(line, "action", action);
    sb_json_put_text(line, "outcome", succeeded ? "success" : "failure");
    sb_json_put_text(line, "actor", *visit->token.user ? visit->token.user : "anonymous");
}

/* The operator hears once when writing begins to fail, and once when it works again. */
static bool send_line(sb_buf *line, const sb_visit *visit) {
    if (*visit->request->address)
        sb_json_put_text(line, "ip", visit->request->address);
    if (visit->token.id)
        sb_json_put_int(line, "token_id", visit->token.id);
    put_header(line, "client_type", visit, "X-DeepSQL-Client-Type");
    put_header(line, "client_agent", visit, "X-DeepSQL-Client-Agent");
    put_header(line, "client_version", visit, "X-DeepSQL-Client-Version");
    put_header(line, "user_agent", visit, "User-Agent");
    put_header(line, "forwarded_for", visit, "X-Forwarded-For");
    sb_json_close_object(line);
    sb_buf_putc(line, '\n');

    struct sb_audit *audit = visit->server->audit;
    sb_error error;
    bool ok = sb_journal_append(audit->journal, sb_buf_str(line), &error);
    sb_buf_fini(line);
    if (!ok)
        sb_metrics_count(visit->server->metrics, SB_COUNT_AUDIT_FAILURES);
    if (audit->failing == ok && atomic_exchange(&audit->failing, !ok) == ok)
        sb_log("audit: %s", ok ? "The log can be written again." : error.message);
    return ok;
}

static bool record(sb_visit *visit, sb_audit_reason reason) {
    sb_trail *trail = &visit->trail;
    if (!visit->server->audit)
        return true;
    bool decision = trail->state == SB_TRAIL_OPEN;
    if (decision)
        trail->correlation = next_id(visit->server->audit);
    sb_buf line = {};
    open_line(&line, visit);
    put_joined(&line, "event", trail->channel, '_', "operation");
    put_deed(&line, visit, trail->action, reason == SB_AUDIT_SUCCESS);
    put_joined(&line, "route", trail->channel, '/', decision ? "decision" : "execution");
    if (reason != SB_AUDIT_SUCCESS)
        put_joined(&line, "reason", trail->channel, '_', reason_names[reason]);
    if (*trail->connection)
        sb_json_put_text(&line, "connection", trail->connection);
    sb_json_put_text(&line, "correlation_id", trail->correlation.text);
    if (!decision)
        sb_json_put_int(&line, "duration_ms", (sb_clock_us() - trail->started_us) / 1000);
    return send_line(&line, visit);
}

static bool fail_unwritten(sb_error *error, const char *consequence) {
    return SB_FAIL(error, SB_ERR_IO,
                   "The server cannot write its audit log, so %s. Ask its operator to look at the "
                   "server's log.",
                   consequence);
}

void sb_audit_begin(sb_visit *visit, const char *channel, const char *action) {
    visit->trail = (sb_trail){.channel = channel, .action = action, .started_us = sb_clock_us()};
}

/* An operation of several requests is decided by its first. */
static void decide(sb_visit *visit, sb_audit_reason reason) {
    sb_trail *trail = &visit->trail;
    if (trail->state != SB_TRAIL_OPEN)
        return;
    if (!record(visit, reason))
        trail->state = SB_TRAIL_BROKEN;
    else
        trail->state = reason == SB_AUDIT_SUCCESS ? SB_TRAIL_ALLOWED : SB_TRAIL_REFUSED;
}

bool sb_audit_allow(sb_visit *visit, const char *connection, sb_error *error) {
    sb_trail *trail = &visit->trail;
    sb_str id = sb_utf8_prefix(sb_str_from(connection), SB_CONNECTION_ID_MAX);
    /* A later request that goes where the first did not is decided anew. */
    if (trail->state == SB_TRAIL_REFUSED ||
        (trail->state == SB_TRAIL_ALLOWED && !sb_str_is(id, trail->connection)))
        trail->state = SB_TRAIL_OPEN;
    memcpy(trail->connection, id.ptr, id.len);
    trail->connection[id.len] = '\0';
    decide(visit, SB_AUDIT_SUCCESS);
    return trail->state == SB_TRAIL_ALLOWED || fail_unwritten(error, "nothing was run");
}

void sb_audit_refuse(sb_visit *visit, sb_audit_reason reason) {
    decide(visit, reason);
}

bool sb_audit_end(sb_visit *visit, sb_audit_reason reason, sb_error *error) {
    sb_trail *trail = &visit->trail;
    sb_metrics_observe(visit->server->metrics, trail->channel, trail->action,
                       reason == SB_AUDIT_SUCCESS, sb_clock_us() - trail->started_us);
    if (trail->state == SB_TRAIL_ALLOWED)
        return record(visit, reason) ||
               fail_unwritten(error, "the result is withheld, although the request was run");
    decide(visit, reason);
    return trail->state != SB_TRAIL_BROKEN || fail_unwritten(error, "nothing was run");
}

static void record_refusal(sb_visit *visit, const char *event, const char *action,
                           const char *reason, const char *bucket) {
    if (!visit->server->audit)
        return;
    sb_buf line = {};
    open_line(&line, visit);
    sb_json_put_text(&line, "event", event);
    put_deed(&line, visit, action, false);
    sb_json_put_format(&line, "route", "%.16s /api%s", visit->request->method, visit->route);
    sb_json_put_text(&line, "reason", reason);
    if (bucket)
        sb_json_put_text(&line, "bucket", bucket);
    send_line(&line, visit);
}

void sb_audit_denied(sb_visit *visit, const char *reason) {
    sb_server *server = visit->server;
    if (sb_limiter_spend(server->denial_limiter, visit->request->address, sb_clock_ms()).allowed)
        record_refusal(visit, "permission_denied", "denied", reason, nullptr);
}

void sb_audit_throttled(sb_visit *visit) {
    record_refusal(visit, "rate_limit_exceeded", "throttled", "rate_limited", "query");
}
