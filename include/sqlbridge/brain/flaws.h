/* Faults in the design of a table, as far as its declarations and statistics show them. */
#pragma once

#include "sqlbridge/base/severity.h"
#include "sqlbridge/brain/brain.h"

typedef struct {
    const char *type; /* WIDE_TABLE, MISSING_PRIMARY_KEY and so on */
    sb_severity severity;
    const char *evidence;
    const char *impact;
    const char *fix;
    const char *fix_sql; /* NULL unless one statement does it */
    const char **columns;
    size_t column_count;
    const char **indexes;
    size_t index_count;
} sb_flaw;

typedef struct {
    sb_flaw *items; /* in a fixed order of types */
    size_t count;
} sb_flaws;

typedef struct {
    const sb_table *table;
    const double *null_shares; /* for each column, from 0 to 1; NULL without statistics */
    bool seeks;                /* the engine finds rows through indexes, so lacking one matters */
} sb_flaw_subject;

sb_flaws sb_table_flaws(const sb_brain *brain, const sb_flaw_subject *subject, sb_arena *arena);
