/* One value of a query's result, whichever backend sent it, as plain text. */
#pragma once

#include "sqlbridge/json/read.h"

typedef enum {
    SB_CELL_NULL,
    SB_CELL_BOOL,
    SB_CELL_NUMBER,
    SB_CELL_TEXT,
    SB_CELL_JSON,
    SB_CELL_BYTES, /* as 0x and hexadecimal digits */
} sb_cell_kind;

typedef struct {
    sb_cell_kind kind;
    sb_str text;       /* empty for NULL; may hold control characters and invalid UTF-8 */
    size_t full_len;   /* if the backend cut it, otherwise 0 */
    size_t byte_count; /* of SB_CELL_BYTES, cut or not */
} sb_cell;

/* Unwraps {type, value}. The text lasts as long as the JSON, and until `scratch` changes. */
sb_cell sb_cell_read(sb_json value, sb_buf *scratch);
