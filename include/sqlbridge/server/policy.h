/* Whether a caller's SQL may run, and how. Every route that runs such SQL asks here first. */
#pragma once

#include "sqlbridge/server/route.h"
#include "sqlbridge/sql/filter.h"

typedef struct {
    sb_str sql;
    bool read_only; /* never write, whoever asks */
    bool confirmed; /* `mutationConfirmed` */
} sb_sql_request;

typedef struct {
    sb_sql_verdict verdict;
    sb_str statement; /* the SQL as sb_sql_statement gives it */
    sb_access access;
    sb_run_mode mode;
} sb_sql_permit;

/* A read may always run. A write needs an admin, a write login and a confirmation, and is never a
 * DROP, a TRUNCATE, or an UPDATE or DELETE without WHERE.
 *
 * On false the exchange's status and reply already hold the refusal or the request to confirm, so
 * the handler returns true. */
[[nodiscard]] bool sb_policy_permit(sb_exchange *exchange, const sb_sql_request *request,
                                    sb_sql_permit *permit);
