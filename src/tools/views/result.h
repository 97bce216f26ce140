/* Walks a query's result once, whichever backend sent it and however it is shown. */
#pragma once

#include "views.h"

typedef struct {
    sb_json columns, rows;
    sb_json_iter member; /* of the result, standing at the rows */
    sb_json_iter row;    /* standing at the row being written */
    sb_extent extent;    /* these two once the rows are added */
    sb_json elapsed_ms;
} sb_result;

/* False if it is not a result, which fails the call. */
[[nodiscard]] bool sb_result_open(sb_call *call, sb_json data, sb_result *result);

/* Adds the page's rows. `write` gets `entry`, and finds its row in result->row. */
void sb_result_add_rows(sb_call *call, sb_json data, sb_result *result, sb_page *page,
                        sb_entry_writer write, void *entry);
