/* What the routes that take a caller's SQL have in common. */
#pragma once

#include "sqlbridge/server/policy.h"

/* Reads the SQL and its confirmation from the body, and applies the time limit and execution id.
 * The SQL may live in `room`. */
[[nodiscard]] bool sb_query_read(sb_exchange *exchange, sb_sql_request *sql, sb_buf *room,
                                 sb_error *error);

/* Adds what helps to the database's error. True if that has answered the request. */
[[nodiscard]] bool sb_query_explain_failure(sb_exchange *exchange, sb_str sql,
                                            const sb_sql_permit *permit, sb_error *error);
