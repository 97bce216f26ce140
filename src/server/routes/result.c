/* Gathers one page of a statement's rows as JSON. */
#include "result.h"

#include "sqlbridge/json/write.h"

constexpr size_t PART_BYTES = 64 * SB_KIB;

static void take_columns(sb_row_sink *sink, const sb_result_column *columns, size_t count) {
    sb_buf *out = &((sb_result *)sink)->heading;
    sb_json_open_array(out, "columns");
    for (size_t i = 0; i < count; i++)
        sb_json_put_str(out, nullptr, columns[i].name);
    sb_json_close_array(out);
    sb_json_open_array(out, "columnTypes");
    for (size_t i = 0; i < count; i++) {
        if (columns[i].type.len)
            sb_json_put_str(out, nullptr, columns[i].type);
        else
            sb_json_put_null(out, nullptr);
    }
    sb_json_close_array(out);
}

/* A document travels as text, so that no reader on the way rounds its numbers. */
static void put_cell(sb_buf *out, sb_value value) {
    bool bytes = value.kind == SB_VALUE_BYTES;
    if (!bytes && !value.full_len && value.kind != SB_VALUE_JSON) {
        sb_value_put_json(out, value);
        return;
    }
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "type", bytes ? "bytes" : value.full_len ? "cut" : "json");
    sb_json_put_key(out, SB_STR("value"));
    sb_value_put_json(out, bytes ? value : (sb_value){SB_VALUE_TEXT, value.text});
    if (bytes || value.full_len)
        sb_json_put_int(out, "length", (int64_t)SB_MAX(value.full_len, value.text.len));
    sb_json_close_object(out);
}

static void send_part(sb_result *result) {
    sb_buf line = {};
    sb_buf_reserve(&line, result->heading.len + result->rows.len + sizeof "{,\"rows\":[]}");
    sb_json_open_object(&line, nullptr);
    sb_buf_add(&line, sb_buf_str(&result->heading));
    sb_json_open_array(&line, "rows");
    sb_buf_add(&line, sb_buf_str(&result->rows));
    sb_buf_puts(&line, "]}\n");
    sb_exchange_send_part(result->exchange, &line);
    sb_buf_truncate(&result->rows, 0);
}

static bool take_row(sb_row_sink *sink, const sb_value *values, size_t count) {
    sb_result *result = (sb_result *)sink;
    if (sink->skipped + result->seen++ < result->offset)
        return true;
    if (result->in_parts && result->rows.len >= SB_MIN(PART_BYTES, result->max_bytes))
        send_part(result);
    if (result->row_count == result->limit || result->rows.len >= result->max_bytes) {
        result->limited_by = result->row_count == result->limit ? "limit" : "maxBytes";
        return false;
    }
    if (!sb_exchange_make_room(result->exchange, result->rows.len, &result->refusal)) {
        sb_buf_fini(&result->rows);
        return false;
    }
    sb_json_open_array(&result->rows, nullptr);
    for (size_t i = 0; i < count; i++)
        put_cell(&result->rows, values[i]);
    sb_json_close_array(&result->rows);
    result->row_count++;
    return !result->rows.overflowed;
}

sb_row_sink *sb_result_sink(sb_result *result) {
    result->sink = (sb_row_sink){take_columns, take_row};
    return &result->sink;
}

void sb_result_fini(sb_result *result) {
    sb_buf_fini(&result->heading);
    sb_buf_fini(&result->rows);
}

void sb_result_write(const sb_result *result, sb_buf *out) {
    bool has_rows = result->heading.len > 0;
    sb_json_put_int(out, "offset", result->offset);
    sb_json_put_int(out, "rowCount", has_rows ? result->row_count : result->sink.affected);
    sb_json_put_null(out, "totalRowCount");
    sb_json_put_raw(out, "isLimited", result->limited_by ? SB_STR("true") : SB_STR("null"));
    if (result->limited_by)
        sb_json_put_text(out, "limitedBy", result->limited_by);
    sb_json_put_raw(out, nullptr,
                    has_rows ? sb_buf_str(&result->heading)
                             : SB_STR("\"columns\":[\"affected_rows\"],\"columnTypes\":[null]"));
    sb_json_open_array(out, "rows");
    if (has_rows)
        sb_buf_add(out, sb_buf_str(&result->rows));
    else
        sb_buf_printf(out, "[%lld]", (long long)result->sink.affected);
    sb_json_close_array(out);
    out->overflowed |= result->rows.overflowed;
}
