/* Measures, fits and draws a table. */
#include "grid.h"

#include "sqlbridge/base/utf8.h"

#include <stdlib.h>

#define ELLIPSIS "\xe2\x80\xa6"
enum {
    GAP = 2,
    NARROWEST_CUT = 12,  /* less of a value says little */
    WIDEST_PADDED = 120, /* in a pipe, or one huge value would be the width of every row */
};

typedef struct sb_grid_column {
    sb_alignment alignment;
    size_t width;
} column;

typedef struct sb_grid_cell {
    size_t end; /* in the grid's text */
    uint32_t width;
    sb_style style;
} cell;

void sb_grid_add_column(sb_grid *grid, sb_str title, sb_alignment alignment) {
    SB_ARENA_PUSH(&grid->arena, grid->columns, grid->column_count)->alignment = alignment;
    sb_grid_add_cell(grid, SB_BOLD, title);
}

void sb_grid_add_cell(sb_grid *grid, sb_style style, sb_str text) {
    if (grid->cell_count == grid->cell_capacity) {
        grid->cell_capacity = 2 * grid->cell_capacity + 64;
        grid->cells = sb_realloc(grid->cells, grid->cell_capacity, sizeof(cell));
    }
    size_t start = grid->text.len;
    grid->text.limit = SIZE_MAX / 2; /* bounded by the reply that the cells come from */
    sb_utf8_printable(&grid->text, text);
    size_t width = sb_text_width(sb_str_skip(sb_buf_str(&grid->text), start));
    column *owner = &grid->columns[grid->cell_count % grid->column_count];
    owner->width = SB_MAX(owner->width, width);
    grid->cells[grid->cell_count++] = (cell){grid->text.len, (uint32_t)width, style};
}

static sb_str text_of(const sb_grid *grid, size_t index) {
    size_t start = index ? grid->cells[index - 1].end : 0;
    return (sb_str){sb_buf_str(&grid->text).ptr + start, grid->cells[index].end - start};
}

/* A number that is cut would be another number. */
static size_t capped_width(const column *each, size_t cap) {
    return each->alignment == SB_ALIGN_LEFT ? SB_MIN(each->width, cap) : each->width;
}

static size_t total_width(const sb_grid *grid, size_t cap) {
    size_t total = GAP * (grid->column_count - 1);
    for (size_t i = 0; i < grid->column_count; i++)
        total += capped_width(&grid->columns[i], cap);
    return total;
}

/* False if no cut makes the columns fit. */
static bool fit_columns(sb_grid *grid, size_t room) {
    size_t cap = room ? room : WIDEST_PADDED;
    while (room && total_width(grid, cap) > room)
        if (cap-- <= NARROWEST_CUT)
            return false;
    for (size_t i = 0; i < grid->column_count; i++) {
        column *each = &grid->columns[i];
        each->width = room ? capped_width(each, cap) : SB_MIN(each->width, cap);
    }
    return true;
}

/* Gives the columns that it took. */
static size_t draw_text(const sb_grid *grid, size_t index, size_t room, sb_screen *screen) {
    const cell *each = &grid->cells[index];
    sb_str text = text_of(grid, index);
    if (!screen->columns || each->width <= room) {
        sb_screen_printable(screen, each->style, text);
        return each->width;
    }
    text = sb_text_fit(text, room - 1);
    sb_screen_printable(screen, each->style, text);
    sb_screen_printable(screen, SB_DIM, SB_STR(ELLIPSIS));
    return sb_text_width(text) + 1;
}

static void draw_rule(const sb_grid *grid, sb_screen *screen) {
    sb_buf rule = {};
    for (size_t i = 0; i < grid->column_count; i++) {
        sb_buf_printf(&rule, "%*s", i ? GAP : 0, "");
        for (size_t dash = 0; dash < grid->columns[i].width; dash++)
            sb_buf_puts(&rule, screen->columns ? "\xe2\x94\x80" : "-");
    }
    sb_screen_line(screen, SB_DIM, "%s", sb_buf_cstr(&rule));
    sb_buf_fini(&rule);
}

/* Spaces are owed until there is text to follow them, so no line ends in any. */
static bool draw_row(const sb_grid *grid, size_t first, sb_screen *screen) {
    bool whole = true;
    size_t owed = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        const column *each = &grid->columns[i];
        size_t width = grid->cells[first + i].width, taken = 0;
        if (text_of(grid, first + i).len) {
            if (each->alignment == SB_ALIGN_RIGHT && width < each->width)
                taken = each->width - width;
            sb_screen_spaces(screen, owed + taken);
            taken += draw_text(grid, first + i, each->width, screen);
            owed = 0;
        }
        owed += each->width - SB_MIN(taken, each->width) + GAP;
        whole &= !screen->columns || width <= each->width;
    }
    sb_screen_printable(screen, SB_PLAIN, SB_STR("\n"));
    return whole;
}

static bool draw_as_lists(const sb_grid *grid, sb_screen *screen) {
    size_t titles = 0;
    for (size_t i = 0; i < grid->column_count; i++)
        titles = SB_MAX(titles, grid->cells[i].width);
    size_t columns = SB_MAX(screen->columns, 2 * NARROWEST_CUT);
    titles = SB_MIN(titles, columns / 2);
    bool whole = true;
    for (size_t index = grid->column_count; index < grid->cell_count; index++) {
        size_t i = index % grid->column_count;
        if (i == 0 && index > grid->column_count)
            sb_screen_text(screen, SB_PLAIN, SB_STR("\n"));
        sb_screen_spaces(screen, titles - draw_text(grid, i, titles, screen) + GAP);
        size_t room =
            grid->columns[i].alignment == SB_ALIGN_LEFT ? columns - titles - GAP : SIZE_MAX;
        draw_text(grid, index, room, screen);
        sb_screen_text(screen, SB_PLAIN, SB_STR("\n"));
        whole &= grid->cells[index].width <= room;
    }
    return whole;
}

bool sb_grid_draw(sb_grid *grid, sb_screen *screen) {
    bool whole = true;
    if (grid->column_count && fit_columns(grid, screen->columns)) {
        for (size_t first = 0; first < grid->cell_count; first += grid->column_count) {
            whole &= draw_row(grid, first, screen);
            if (first == 0)
                draw_rule(grid, screen);
        }
    } else if (grid->column_count) {
        whole = draw_as_lists(grid, screen);
    }
    free(grid->cells);
    sb_buf_fini(&grid->text);
    sb_arena_fini(&grid->arena);
    return whole;
}
