/* The part of a schema that a request's `table`, `schema`, `studio` and paging parameters pick. */
#pragma once

#include "sqlbridge/server/route.h"

typedef struct {
    const sb_table *table; /* NULL for a routine */
    const sb_routine *routine;
} sb_object;

typedef struct {
    const char *schema_name; /* with `studio`, the one schema that was picked */
    sb_object *objects;      /* all that match, in the exchange's arena */
    size_t count;
    size_t offset;
    size_t end;       /* of the page by `limit`; may be before `offset` */
    size_t max_bytes; /* the page also ends once it has reached this */
} sb_selection;

/* SB_ERR_NOT_FOUND if `studio` is asked for a schema that is not there. */
[[nodiscard]] bool sb_select_objects(sb_exchange *exchange, const sb_schema *schema,
                                     bool with_routines, sb_selection *selection, sb_error *error);
