/* The audit trail: a decision before anything is reached or changed, and an outcome after.
 *
 *     sb_audit_begin(visit, "mcp", "run_read_query");
 *     ... any number of sb_router_carry, the first to reach a database writing the decision ...
 *     if (!sb_audit_end(visit, reason, &error))
 *         withhold the result
 *
 * An operation that was refused, or that only read the server's own state, has just a decision. */
#pragma once

#include "sqlbridge/base/error.h"
#include "sqlbridge/base/os.h"

constexpr int SB_CONNECTION_ID_MAX = 64;

typedef enum {
    SB_AUDIT_SUCCESS,
    SB_AUDIT_INVALID_ARGUMENTS,
    SB_AUDIT_ROLE_REFUSED,
    SB_AUDIT_CONNECTION_NOT_VISIBLE,
    SB_AUDIT_STATEMENT_REFUSED,
    SB_AUDIT_SCHEMA_NOT_FOUND,
    SB_AUDIT_CANCELLED,
    SB_AUDIT_TIMEOUT,
    SB_AUDIT_RESULT_TOO_LARGE,
    SB_AUDIT_EXECUTION_FAILED,
} sb_audit_reason;

/* The reason that best fits an error. */
sb_audit_reason sb_audit_reason_for(sb_code code);

/* One operation's place in the audit. Private to audit.c. */
typedef struct {
    const char *channel;
    const char *action;
    enum { SB_TRAIL_OPEN, SB_TRAIL_ALLOWED, SB_TRAIL_REFUSED, SB_TRAIL_BROKEN } state;
    char connection[SB_CONNECTION_ID_MAX + 1];
    sb_uuid correlation;
    int64_t started_us;
} sb_trail;

struct sb_visit;

/* `channel` is "rest" or "mcp". Both texts must last as long as the server. */
void sb_audit_begin(struct sb_visit *visit, const char *channel, const char *action);
/* Writes the outcome, or the decision if there is none yet, and counts the operation in the
 * metrics. False if this or the decision could not be written. */
[[nodiscard]] bool sb_audit_end(struct sb_visit *visit, sb_audit_reason reason, sb_error *error);

/* For the gate. `connection` may be NULL. After a false, nothing may run. */
[[nodiscard]] bool sb_audit_allow(struct sb_visit *visit, const char *connection, sb_error *error);
void sb_audit_refuse(struct sb_visit *visit, sb_audit_reason reason);
void sb_audit_denied(struct sb_visit *visit, const char *reason);
void sb_audit_throttled(struct sb_visit *visit);

/* `path` is a file, or "-" for stdout. */
struct sb_audit *sb_audit_new(const char *path, sb_error *error);
void sb_audit_free(struct sb_audit *audit);
