/* Reads server-sent events from a body that is still arriving. A zeroed reader is at its start. */
#pragma once

#include "sqlbridge/base/buf.h"

typedef struct {
    sb_buf data;      /* of the event that sb_sse_next found */
    sb_buf last_id;   /* of the last whole event that had one: where to resume */
    int64_t retry_ms; /* how long the server asks us to wait first, or 0 */

    /* The rest is private. */
    sb_buf id;
    size_t line;     /* where the next line starts */
    size_t searched; /* where the search for its end goes on */
    bool after_cr;   /* so a line feed here ends no line */
    bool dispatched; /* `data` is the previous event's */
} sb_sse;

void sb_sse_fini(sb_sse *sse);

/* Finds the next event that has data. `body` is all that has come so far, and only ever grows. */
bool sb_sse_next(sb_sse *sse, sb_str body);

/* Starts on a new body, keeping `last_id` and `retry_ms`. */
void sb_sse_restart(sb_sse *sse);
