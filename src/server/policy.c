/* Whether a caller's SQL may run, and how. */
#include "sqlbridge/server/policy.h"

#define FORBIDDEN "EDITOR_MUTATION_FORBIDDEN"
#define UNSAFE "UNSAFE_MUTATION_BLOCKED"
#define UNCONFIRMED "EDITOR_MUTATION_CONFIRMATION_REQUIRED"

typedef struct {
    int status; /* 0 if there is no objection */
    const char *code;
    const char *why;
} objection;

static objection forbid_write(const sb_exchange *exchange, const sb_sql_request *request) {
    const sb_source *source = exchange->connection->source;
    if (request->read_only)
        return (objection){400, FORBIDDEN, "This call only reads."};
    if (!exchange->caller.admin)
        return (objection){403, FORBIDDEN, "Only a token with the role admin may write."};
    if (!sb_source_can(source, SB_CAN_WRITE))
        return (objection){403, FORBIDDEN, "This kind of database is only ever read."};
    if (!sb_source_config(source)->writable)
        return (objection){403, FORBIDDEN,
                           "This connection has no write login: its entry in the connection file "
                           "needs `write`."};
    return (objection){0};
}

static const char *danger_of(const sb_sql_verdict *verdict) {
    if (verdict->destructive)
        return "DROP and TRUNCATE are never run.";
    if (verdict->unbounded)
        return "An UPDATE or DELETE needs a WHERE clause.";
    if (verdict->session)
        return "Each call has its own session and transaction, so this would have no effect.";
    /* Its body is a string, in which the rules above would see nothing. */
    if (strcmp(verdict->verb, "DO") == 0)
        return "A DO block is never run. Send its statements one at a time.";
    return nullptr;
}

static objection object_to(const sb_exchange *exchange, const sb_sql_request *request,
                           const sb_sql_verdict *verdict) {
    if (verdict->class == SB_SQL_INVALID)
        return (objection){400, UNSAFE, "Send one complete statement."};
    if (verdict->class != SB_SQL_WRITE)
        return (objection){0};
    objection forbidden = forbid_write(exchange, request);
    if (forbidden.status)
        return forbidden;
    if (danger_of(verdict))
        return (objection){400, UNSAFE, danger_of(verdict)};
    if (!request->confirmed)
        return (objection){200, UNCONFIRMED, "It runs only once it is confirmed."};
    return (objection){0};
}

static void write_objection(sb_exchange *exchange, objection found, const sb_sql_verdict *verdict) {
    sb_buf *out = exchange->reply;
    bool asks = found.status == 200;
    const char *finding = verdict->class == SB_SQL_WRITE ? "is not read-only" : "was refused";
    exchange->status = found.status;
    sb_json_open_object(out, nullptr);
    sb_json_put_bool(out, "success", false);
    sb_json_put_format(out, "message", "The statement %s: %s. %s", finding, verdict->reason,
                       found.why);
    sb_json_put_text(out, "errorCode", found.code);
    sb_json_put_text(out, "queryType", verdict->verb);
    sb_json_put_bool(out, "requiresConfirmation", asks);
    sb_json_open_array(out, "warnings");
    if (asks)
        sb_json_put_format(out, nullptr, "It is committed on \"%s\" at once, and cannot be undone.",
                           exchange->connection->name);
    if (asks && verdict->plain_dml && strcmp(verdict->verb, "INSERT") != 0)
        sb_json_put_text(out, nullptr, "Check with a SELECT which rows the WHERE clause picks.");
    sb_json_close_array(out);
    sb_json_close_object(out);
}

bool sb_policy_permit(sb_exchange *exchange, const sb_sql_request *request, sb_sql_permit *permit) {
    sb_dialect dialect = sb_source_dialect(exchange->connection->source);
    permit->verdict = sb_sql_judge(request->sql, dialect);
    objection found = object_to(exchange, request, &permit->verdict);
    if (found.status) {
        write_objection(exchange, found, &permit->verdict);
        return false;
    }
    bool writes = permit->verdict.class == SB_SQL_WRITE;
    permit->statement = sb_sql_statement(request->sql, dialect);
    permit->access = writes ? SB_WRITE_LOGIN : SB_READ_LOGIN;
    permit->mode = writes ? SB_RUN_WRITE : SB_RUN_GUARDED;
    return true;
}
