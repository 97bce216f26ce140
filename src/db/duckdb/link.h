/* A link to DuckDB is a worker process, so that no statement can crash the server or fill its
 * memory, and any can be stopped at once. */
#pragma once

#include "driver.h"
#include "frames.h"

#include <sys/types.h>

typedef struct {
    sb_link base;
    pid_t worker; /* 0 once it has ended */
    int socket;
    char *path;
} sb_duckdb_link;

/* process.c */

sb_link *sb_duckdb_open(const sb_target *target, const sb_job *job, sb_error *error);
void sb_duckdb_close(sb_link *base);
/* Ends the worker if it still runs, and gives its wait status. */
int sb_duckdb_end_worker(sb_duckdb_link *link);

/* guard.c */

/* Refuses what the worker cannot tell from a read once DuckDB has parsed it. */
[[nodiscard]] bool sb_duckdb_check_statement(sb_str sql, sb_error *error);

/* run.c */

bool sb_duckdb_run(sb_link *base, const sb_statement *statement, sb_row_sink *sink,
                   const sb_job *job, sb_error *error);

/* schema.c */

bool sb_duckdb_read_schema(sb_builder *builder, sb_error *error);
