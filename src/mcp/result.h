/* The part of a result that depends on the revision. */
#pragma once

#include "sqlbridge/mcp/serve.h"

/* Opens a response and its result. */
void sb_mcp_result_open(sb_buf *out, sb_str id);
/* Closes both. The modern era wants to know how long a `listing` may be cached. */
void sb_mcp_result_close(sb_buf *out, sb_revision revision, bool listing);

void sb_result_put_server_info(sb_buf *out, const char *key);
