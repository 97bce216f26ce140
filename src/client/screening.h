/* The SQL filter and the write flags, for calls to another server's tools. */
#pragma once

#include "sqlbridge/sql/lexer.h"
#include "sqlbridge/tools/call.h"

typedef enum {
    SB_SCREENING_READS,
    SB_SCREENING_WRITES, /* and may */
    SB_SCREENING_NEEDS_DIALECT,
    SB_SCREENING_REFUSED,
} sb_screening;

/* The error is set for the last two. */
sb_screening sb_screening_of(const sb_tool_policy *policy, sb_str tool, sb_json arguments,
                             sb_dialect dialect, sb_error *error);

/* The dialect of the call's connection, if it is among these entries of list_connections. */
sb_dialect sb_screening_dialect(sb_json connections, sb_json arguments);
