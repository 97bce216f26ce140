/* Turns arrays of cells into lines of fields. */
#include "csv.h"

#include "sqlbridge/tools/cell.h"

constexpr size_t WRITE_BYTES = 64 * SB_KIB;

static bool needs_quotes(sb_str text) {
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] == ',' || text.ptr[i] == '"' || text.ptr[i] == '\n' || text.ptr[i] == '\r')
            return true;
    return text.len == 0;
}

static void add_field(sb_buf *out, sb_str text) {
    if (!needs_quotes(text)) {
        sb_buf_add(out, text);
        return;
    }
    sb_buf_putc(out, '"');
    for (sb_str piece; sb_str_split(&text, '"', &piece);) {
        sb_buf_add(out, piece);
        sb_buf_puts(out, text.ptr ? "\"\"" : "\"");
    }
}

/* Most cells need no reading: JSON escapes all that CSV quotes, but for the comma. */
static bool add_as_it_stands(sb_buf *out, sb_str json) {
    if (json.ptr[0] == '"' && json.len > 2 && !memchr(json.ptr, '\\', json.len) &&
        !memchr(json.ptr, ',', json.len))
        sb_buf_add(out, (sb_str){json.ptr + 1, json.len - 2});
    else if (sb_is_digit(json.ptr[0]))
        sb_buf_add(out, json);
    else
        return false;
    return true;
}

static void add_line(sb_csv *csv, sb_json_iter *cells) {
    for (bool first = true; sb_json_next(cells); first = false) {
        if (!first)
            sb_buf_putc(&csv->lines, ',');
        if (add_as_it_stands(&csv->lines, sb_json_take(cells)))
            continue;
        sb_cell cell = sb_cell_read(cells->value, &csv->scratch);
        csv->cut_cells += cell.full_len > 0;
        if (cell.kind != SB_CELL_NULL)
            add_field(&csv->lines, cell.text);
    }
    sb_buf_putc(&csv->lines, '\n');
}

static void send_lines(sb_csv *csv) {
    sb_screen_data(csv->screen, sb_buf_str(&csv->lines));
    sb_buf_truncate(&csv->lines, 0);
}

void sb_csv_write(sb_csv *csv, sb_json columns, sb_json rows) {
    sb_json_iter cells = sb_json_iterate(columns);
    if (!csv->has_heading)
        add_line(csv, &cells);
    csv->has_heading = true;
    for (sb_json_iter row = sb_json_iterate(rows); !csv->screen->failure && sb_json_next(&row);
         csv->row_count++) {
        cells = sb_json_iterate(row.value);
        add_line(csv, &cells);
        sb_json_resume(&row, &cells);
        if (csv->lines.len >= WRITE_BYTES)
            send_lines(csv);
    }
    send_lines(csv);
    sb_screen_flush(csv->screen);
}

void sb_csv_fini(sb_csv *csv) {
    sb_buf_fini(&csv->lines);
    sb_buf_fini(&csv->scratch);
}
