/* Turns libpq's results into columns, values and errors. */
#pragma once

#include "postgres.h"
#include "types.h"

typedef struct {
    sb_row_sink *sink;
    int64_t row_count; /* handed over so far */
    /* Private, and zero at first. */
    size_t count;
    sb_pg_type *types;
    sb_value *values;
    sb_buf *decoded; /* for each column, a value that differs from the server's text */
    sb_arena arena;
} sb_pg_reader;

/* Hands one of a statement's results to the sink. False once that wants no more. */
bool sb_pg_reader_take(sb_pg_reader *reader, PGresult *result);
void sb_pg_reader_fini(sb_pg_reader *reader);

void sb_pg_read_error(const PGresult *result, sb_error *error);
