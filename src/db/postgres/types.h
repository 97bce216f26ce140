/* PostgreSQL's built-in types, and their text as our values. */
#pragma once

#include "sqlbridge/base/buf.h"
#include "sqlbridge/db/rows.h"

typedef struct {
    const char *name;   /* NULL for a type that a user or an extension made */
    sb_value_kind kind; /* of the elements, if it is an array */
    bool array;
} sb_pg_type;

sb_pg_type sb_pg_type_of(unsigned oid);

/* `text` ends in NUL. The value points into it or into `room`. An array becomes JSON. */
sb_value sb_pg_decode(sb_pg_type type, sb_str text, sb_buf *room);
