/* Reads the forms that a result's value takes on the wire. */
#include "sqlbridge/tools/cell.h"

#include "sqlbridge/json/write.h"

static sb_cell read_container(sb_json value, sb_buf *scratch) {
    sb_json type = sb_json_get(value, "type");
    sb_json inner = sb_json_get(value, "value");
    if (sb_json_type_of(type) != SB_JSON_STRING || sb_json_type_of(inner) != SB_JSON_STRING) {
        sb_buf_truncate(scratch, 0);
        sb_json_put_value(scratch, NULL, value);
        return (sb_cell){SB_CELL_JSON, sb_buf_str(scratch)};
    }
    bool document = sb_json_is(type, "json") || sb_json_is(type, "jsonb");
    int64_t length = sb_json_is(type, "cut") ? sb_json_int_or(sb_json_get(value, "length"), 0) : 0;
    return (sb_cell){document ? SB_CELL_JSON : SB_CELL_TEXT, sb_json_view(inner, scratch),
                     (size_t)SB_MAX(length, 0)};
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
