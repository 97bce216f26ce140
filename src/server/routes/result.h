/* Gathers one page of a statement's rows as JSON. */
#pragma once

#include "sqlbridge/db/rows.h"
#include "sqlbridge/server/route.h"

typedef struct {
    sb_row_sink sink;
    int64_t offset;
    int64_t limit;
    size_t max_bytes; /* no row is added once the rows have reached it */
    sb_exchange *exchange;
    bool in_parts;    /* rows go ahead of the reply, and so never reach max_bytes */
    sb_error refusal; /* its code is set if the server had no room for the rows */
    /* Private, and zero at first. */
    int64_t seen;
    int64_t row_count;
    const char *limited_by; /* the request's field that kept a further row out, or NULL */
    sb_buf heading;
    sb_buf rows;
} sb_result;

/* Call after setting the fields above. */
sb_row_sink *sb_result_sink(sb_result *result);
void sb_result_fini(sb_result *result);

/* Appends the members of DeepSQL's `result` that come from the rows, with `rows` last. */
void sb_result_write(const sb_result *result, sb_buf *out);
