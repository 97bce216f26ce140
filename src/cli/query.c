/* `query`: a result as a table, CSV or JSON. */
#include "commands.h"
#include "csv.h"
#include "grid.h"
#include "report.h"
#include "session.h"
#include "sqlbridge/json/write.h"
#include "sqlbridge/sql/filter.h"
#include "sqlbridge/tools/cell.h"

#include <inttypes.h>

constexpr int ALL_ROWS = INT32_MAX - 1;
enum { TERMINAL_ROWS = 100, MAX_TIMEOUT_SECONDS = 600 };

typedef struct {
    sb_json columns, rows;
    sb_buf scratch;
    size_t row_count;
    size_t cut_cells; /* those that the backend shortened */
} result;

static sb_cell read_cell(result *self, sb_json value) {
    sb_cell cell = sb_cell_read(value, &self->scratch);
    self->cut_cells += cell.full_len > 0;
    return cell;
}

static void count_cut_cells(result *self) {
    for (sb_json_iter row = sb_json_iterate(self->rows); sb_json_next(&row);) {
        sb_json_iter cells = sb_json_iterate(row.value);
        while (sb_json_next(&cells))
            if (sb_json_type_of(cells.value) == SB_JSON_OBJECT)
                read_cell(self, cells.value);
        sb_json_resume(&row, &cells);
    }
}

/* Decimals come as strings, so a column is judged by the look of its first values. */
static void find_text_columns(result *self, bool *is_text, size_t count) {
    size_t looked = 0;
    for (sb_json_iter row = sb_json_iterate(self->rows);
         looked++ < TERMINAL_ROWS && sb_json_next(&row);) {
        sb_json_iter cells = sb_json_iterate(row.value);
        for (size_t i = 0; i < count && sb_json_next(&cells); i++) {
            sb_cell cell = sb_cell_read(cells.value, &self->scratch);
            double unused;
            is_text[i] |= cell.kind != SB_CELL_NULL && !sb_str_to_double(cell.text, &unused);
        }
    }
}

static void add_table_cell(sb_grid *grid, sb_cell cell) {
    if (cell.kind == SB_CELL_NULL)
        sb_grid_add_cell(grid, SB_DIM, SB_STR("NULL"));
    else
        sb_grid_add_cell(grid, SB_PLAIN,
                         sb_str_eq(cell.text, SB_STR("NULL")) ? SB_STR("'NULL'") : cell.text);
}

static bool write_table(sb_screen *screen, result *self) {
    sb_grid grid = {};
    size_t count = sb_json_count(self->columns);
    bool *is_text = SB_ARENA_NEW(&grid.arena, bool, count);
    find_text_columns(self, is_text, count);
    for (sb_json_iter name = sb_json_iterate(self->columns); sb_json_next(&name);)
        sb_grid_add_column(&grid, sb_json_view(name.value, &self->scratch),
                           is_text[grid.column_count] ? SB_ALIGN_LEFT : SB_ALIGN_RIGHT);
    for (sb_json_iter row = sb_json_iterate(self->rows); sb_json_next(&row); self->row_count++) {
        sb_json_iter cells = sb_json_iterate(row.value);
        for (size_t i = 0; i < grid.column_count; i++)
            add_table_cell(&grid,
                           read_cell(self, sb_json_next(&cells) ? cells.value : (sb_json){}));
        if (!sb_json_next(&cells))
            sb_json_resume(&row, &cells);
    }
    return sb_grid_draw(&grid, screen);
}

/* Notes go to stderr, so that stdout holds the rows alone. Rows that are missing unasked are a
 * failure: a script must not take part of an export for all of it. */
static bool show_result(sb_cli *cli, sb_json payload, int64_t limit, sb_csv *csv) {
    enum { COLUMNS, ROWS, COUNT, LIMITED, TOOK, MEMBER_COUNT };
    static const char *const names[] = {"columns", "rows", "rowCount", "isLimited",
                                        "executionTimeMs"};
    sb_json members[MEMBER_COUNT];
    sb_json_pick(sb_json_get(payload, "result"), names, MEMBER_COUNT, members);
    result self = {members[COLUMNS], members[ROWS]};
    bool fitted = true, table = false;
    if (sb_cli_has(cli, SB_OPT_CSV)) {
        sb_csv_write(csv, self.columns, self.rows);
        self.row_count = csv->row_count;
        self.cut_cells = csv->cut_cells;
    } else if ((table = !sb_report_json(cli, payload))) {
        fitted = write_table(&cli->out, &self);
    } else {
        count_cut_cells(&self);
    }
    sb_buf_fini(&self.scratch);

    int64_t count = sb_json_int_or(members[COUNT], (int64_t)self.row_count);
    bool limited = sb_json_is_true(members[LIMITED]);
    if (table && cli->out.columns)
        sb_screen_line(&cli->err, SB_DIM, "%" PRId64 " row%s in %s.%s", count,
                       count == 1 ? "" : "s",
                       sb_report_number(cli, sb_json_double_or(members[TOOK], 0), SB_AS_MS),
                       fitted ? "" : " Values are cut to fit; --csv shows them whole.");
    if (limited && count < limit)
        return SB_FAIL(&cli->error, SB_ERR_TOO_LARGE,
                       "the result is incomplete: one reply holds only its first %" PRId64
                       " rows. Fetch it in parts, with ORDER BY and WHERE%s.",
                       count, sb_cli_has(cli, SB_OPT_CSV) ? "" : ", or try --csv");
    if (limited)
        sb_screen_line(&cli->err, SB_YELLOW,
                       "There are more rows than these %" PRId64 "; --limit sets how many.", count);
    return self.cut_cells == 0 ||
           SB_FAIL(&cli->error, SB_ERR_TOO_LARGE,
                   "the result is incomplete: the server shortened %zu of its values. Fetch those "
                   "in parts, with substr().",
                   self.cut_cells);
}

static void write_part(void *csv, sb_json part) {
    sb_csv_write(csv, sb_json_get(part, "columns"), sb_json_get(part, "rows"));
}

bool sb_run_query(void *context) {
    sb_cli *cli = context;
    bool csv = sb_cli_has(cli, SB_OPT_CSV), json = sb_cli_wants_json(cli);
    if (csv && json)
        return SB_FAIL(&cli->error, SB_ERR_INVALID, "choose one of --csv and --json.");
    int64_t limit = cli->out.columns && !csv && !json ? TERMINAL_ROWS : ALL_ROWS, seconds = 0;
    sb_str sql;
    if (!sb_cli_int(cli, SB_OPT_LIMIT, 1, ALL_ROWS, &limit) ||
        !sb_cli_int(cli, SB_OPT_TIMEOUT_SECONDS, 1, MAX_TIMEOUT_SECONDS, &seconds) ||
        !sb_cli_input(cli, 0, "SQL", SB_SQL_MAX_BYTES, &sql))
        return false;

    sb_buf *arguments = sb_session_arguments(cli);
    sb_json_put_str(arguments, "query", sql);
    sb_json_put_int(arguments, "limit", limit);
    sb_json_put_bool(arguments, "confirmMutation", sb_cli_has(cli, SB_OPT_CONFIRM));
    if (seconds)
        sb_json_put_int(arguments, "timeoutSeconds", seconds);
    sb_json payload;
    sb_csv export = {&cli->out};
    /* On a terminal, rows that came ahead would be drawn over by the elapsed time. */
    bool ok = (!csv || cli->out.columns || sb_session_take_parts(cli, write_part, &export)) &&
              sb_session_list(cli, "execute_sql", "result.rows", &payload) &&
              show_result(cli, payload, limit, &export);
    if (!ok && export.row_count && cli->error.code != SB_ERR_TOO_LARGE)
        sb_error_set_hint(&cli->error, "The output is incomplete: it ends after %zu rows.",
                          export.row_count);
    sb_csv_fini(&export);
    return ok || cli->out.failure; /* which main reports */
}
