/* Makes a statement as pg_stat_statements wrote it into one that PREPARE accepts. */
#pragma once

#include "sqlbridge/base/error.h"
#include "tokens.h"

typedef struct {
    size_t token;     /* its place in the statement */
    size_t slot;      /* which of the caller's values it takes */
    size_t character; /* where it stands in the text last written, from 1 */
    size_t number;    /* its $n in that text; 0 if a literal took its place */
    sb_str literal;   /* that literal */
    const char *cast; /* a type that the database could not work out */
} sb_pg_param;

typedef struct {
    const sb_tokens *statement;
    sb_pg_param *items; /* one for each placeholder */
    size_t count;
} sb_pg_params;

sb_pg_params sb_pg_params_read(const sb_tokens *statement, sb_arena *arena);
/* Appends the statement, with a number of its own for each placeholder that remains. */
void sb_pg_params_write(sb_pg_params *params, sb_buf *out);
/* Learns from PREPARE's refusal of the text last written. False if there is nothing left to try. */
bool sb_pg_params_repair(sb_pg_params *params, const sb_error *refusal);
