/* A table for people. On a terminal it fits the width: the widest columns are cut, and if that
 * would leave too little of each, every row becomes a list instead. A zeroed grid is empty. */
#pragma once

#include "screen.h"

typedef enum {
    SB_ALIGN_LEFT,
    SB_ALIGN_RIGHT,
    SB_ALIGN_WHOLE, /* left, and never cut: an id that is there to be copied */
} sb_alignment;

typedef struct {
    sb_arena arena;
    struct sb_grid_column *columns;
    size_t column_count;
    struct sb_grid_cell *cells; /* row by row, the titles first */
    size_t cell_count;
    size_t cell_capacity;
    sb_buf text;
} sb_grid;

/* All columns come before the first cell. */
void sb_grid_add_column(sb_grid *grid, sb_str title, sb_alignment alignment);
void sb_grid_add_cell(sb_grid *grid, sb_style style, sb_str text);

/* Draws it and releases it. False if some text had to be cut. */
bool sb_grid_draw(sb_grid *grid, sb_screen *screen);
