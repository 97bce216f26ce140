/* Shows a query's result as a table, or in DeepSQL's shape. */
#include "result.h"
#include "table.h"

#include "sqlbridge/json/write.h"
#include "sqlbridge/tools/cell.h"

static void write_row(sb_page *page, void *entry) {
    sb_result *result = entry;
    sb_json_iter cells = sb_json_iterate(result->row.value);
    sb_table_row(page, &cells);
    sb_json_resume(&result->row, &cells);
}

/* The count of a write that has no result set, or -1. */
static int64_t rows_affected(const sb_call *call, const sb_result *result) {
    if (call->verdict.class != SB_SQL_WRITE || sb_json_count(result->columns) != 1 ||
        !sb_json_is(sb_json_at(result->columns, 0), "affected_rows"))
        return -1;
    return sb_json_int_or(sb_json_at(sb_json_at(result->rows, 0), 0), -1);
}

static void finish(sb_call *call, sb_result *result, sb_page *page) {
    int64_t affected = rows_affected(call, result);
    result->extent.counted = affected < 0;
    if (affected >= 0)
        sb_page_note(page, "The write ran and was committed: %lld row%s affected.",
                     (long long)affected, affected == 1 ? "" : "s");
    else if (call->verdict.class == SB_SQL_WRITE)
        sb_page_note(page, "The write ran and was committed; these are the rows that it returned.");
    if (page->shortened && !call->writes)
        sb_page_note(page, "To read a long value, select it alone, or in parts with substr.");
    sb_answer_page(call, page, &result->extent);
}

void sb_show_rows(sb_call *call, sb_json data, sb_page *page) {
    sb_result result;
    if (!sb_result_open(call, data, &result))
        return;
    if (rows_affected(call, &result) < 0) {
        sb_json_iter names = sb_json_iterate(result.columns);
        sb_table_row(page, &names);
        sb_result_add_rows(call, data, &result, page, write_row, &result);
    }
    finish(call, &result, page);
}

static void write_row_json(sb_page *page, void *entry) {
    sb_result *result = entry;
    sb_json_iter cells = sb_json_iterate(result->row.value);
    sb_json_open_array(&page->body, nullptr);
    while (sb_json_next(&cells)) {
        sb_cell cell = {};
        if (sb_json_type_of(cells.value) == SB_JSON_OBJECT)
            cell = sb_cell_read(cells.value, &page->scratch);
        if (cell.full_len)
            sb_page_json_text(page, cell.text, cell.full_len);
        else
            sb_page_json(page, cells.value);
    }
    sb_json_close_array(&page->body);
    sb_json_resume(&result->row, &cells);
}

void sb_show_rows_json(sb_call *call, sb_json data, sb_page *page) {
    sb_buf *out = &page->body;
    sb_result result;
    if (!sb_result_open(call, data, &result))
        return;
    sb_json types = sb_member_before(data, "columnTypes", result.rows);
    sb_json_put_bool(out, "success", true);
    sb_json_open_object(out, "result");
    sb_json_put_value(out, "columns", result.columns);
    if (types.at)
        sb_json_put_value(out, "columnTypes", types);
    sb_page_json_scalars(page, data, "rowCount isLimited");
    sb_json_open_array(out, "rows");
    sb_result_add_rows(call, data, &result, page, write_row_json, &result);
    sb_json_close_array(out);
    int64_t affected = rows_affected(call, &result);
    sb_json_put_int(out, "rowCount", affected < 0 ? page->shown : affected);
    sb_json_put_raw(out, "isLimited", result.extent.more ? SB_STR("true") : SB_STR("null"));
    sb_json_close_object(out);
    finish(call, &result, page);
}
