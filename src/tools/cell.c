/* Reads the forms that a result's value takes on the wire. */
#include "sqlbridge/tools/cell.h"

#include "sqlbridge/base/encoding.h"
#include "sqlbridge/json/write.h"

static size_t stated_length(sb_json wrapper) {
    int64_t length = sb_json_int_or(sb_json_get(wrapper, "length"), 0);
    return length > 0 ? (size_t)length : 0;
}

static sb_cell read_bytes(sb_json wrapper, sb_json base64, sb_buf *scratch) {
    sb_buf bytes = {};
    sb_cell cell = {SB_CELL_TEXT, sb_json_view(base64, scratch)};
    if (sb_base64_decode(&bytes, cell.text)) {
        size_t count = SB_MAX(stated_length(wrapper), bytes.len);
        sb_buf_truncate(scratch, 0);
        sb_buf_puts(scratch, "0x");
        sb_hex_encode(scratch, sb_buf_str(&bytes));
        cell = (sb_cell){SB_CELL_BYTES, sb_buf_str(scratch), count > bytes.len ? count : 0, count};
    }
    sb_buf_fini(&bytes);
    return cell;
}

static sb_cell read_container(sb_json value, sb_buf *scratch) {
    sb_json type = sb_json_get(value, "type");
    sb_json inner = sb_json_get(value, "value");
    if (sb_json_type_of(type) != SB_JSON_STRING || sb_json_type_of(inner) != SB_JSON_STRING) {
        sb_buf_truncate(scratch, 0);
        sb_json_put_value(scratch, nullptr, value);
        return (sb_cell){SB_CELL_JSON, sb_buf_str(scratch)};
    }
    if (sb_json_is(type, "bytes"))
        return read_bytes(value, inner, scratch);
    bool document = sb_json_is(type, "json") || sb_json_is(type, "jsonb");
    return (sb_cell){document ? SB_CELL_JSON : SB_CELL_TEXT, sb_json_view(inner, scratch),
                     sb_json_is(type, "cut") ? stated_length(value) : 0};
}

sb_cell sb_cell_read(sb_json value, sb_buf *scratch) {
    switch (sb_json_type_of(value)) {
    case SB_JSON_STRING:
        return (sb_cell){SB_CELL_TEXT, sb_json_view(value, scratch)};
    case SB_JSON_NUMBER:
        return (sb_cell){SB_CELL_NUMBER, sb_json_span(value)};
    case SB_JSON_BOOL:
        return (sb_cell){SB_CELL_BOOL, sb_json_span(value)};
    case SB_JSON_ARRAY:
    case SB_JSON_OBJECT:
        return read_container(value, scratch);
    default:
        return (sb_cell){SB_CELL_NULL, SB_STR("")};
    }
}
