/* A result as CSV, as PostgreSQL's COPY writes it: NULL is an empty field, and empty text is "". */
#pragma once

#include "screen.h"

/* Zeroed but for its screen, it is at the start. */
typedef struct {
    sb_screen *screen;
    size_t row_count;
    size_t cut_cells; /* those that the backend shortened */

    /* The rest is private. */
    bool has_heading;
    sb_buf lines, scratch;
} sb_csv;

/* Writes the next rows, and before the first ones the columns. */
void sb_csv_write(sb_csv *csv, sb_json columns, sb_json rows);
void sb_csv_fini(sb_csv *csv);
