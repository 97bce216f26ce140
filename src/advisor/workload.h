/* The statements that a database has counted, less our own. */
#pragma once

#include "sqlbridge/base/core.h"

typedef struct sb_tuning sb_tuning;
typedef struct sb_shape sb_shape;

/* Totals over the period. A figure that the engine lacks is NAN, and a time 0. */
typedef struct {
    const char *fingerprint;
    const char *sql; /* with placeholders for constants */
    bool cut;        /* the database kept only its start */
    double calls;
    double total_ms;
    double min_ms;
    double max_ms;
    double deviation_ms;
    double rows; /* sent or changed */
    double rows_examined;
    double pages_cached;
    double pages_read;
    int64_t first_seen_ms;
    int64_t last_seen_ms;
    sb_shape *shape; /* NULL until parsed, and if it cannot be */
} sb_tracked;

/* Sets its shape. The catalogue must have been read. */
void sb_tracked_parse(sb_tuning *tuning, sb_tracked *statement);

/* Of one call; NAN if the engine does not count them. */
static inline double sb_tracked_pages(const sb_tracked *statement) {
    return (statement->pages_cached + statement->pages_read) / statement->calls;
}

typedef struct {
    const char *database;
    sb_tracked *items; /* most total time first */
    size_t count;
    double total_ms;
    int64_t since_ms; /* when counting began; 0 if unknown */
    const char *gap;  /* what is left out, and what to run; or NULL */
} sb_workload;

/* SB_ERR_UNSUPPORTED or SB_ERR_DENIED, with what to run, if the database does not count them or
 * the login may not look. */
[[nodiscard]] bool sb_workload_read(sb_tuning *tuning);
/* Gives each statement its shape. It needs the catalogue. */
[[nodiscard]] bool sb_workload_parse(sb_tuning *tuning);

/* A sentence on the period that the figures cover. */
const char *sb_workload_period(sb_tuning *tuning);
