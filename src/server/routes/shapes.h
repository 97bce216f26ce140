/* A schema's parts in DeepSQL's shapes. Our own members are left out when they have no value. */
#pragma once

#include "sqlbridge/base/buf.h"
#include "sqlbridge/db/schema.h"

/* An entry of /schema's `tables`. */
void sb_shape_table(sb_buf *out, const sb_table *table);
/* Entries of its `relationships`: one for each column of each of the table's foreign keys. */
void sb_shape_relationships(sb_buf *out, const sb_schema *schema, const sb_table *table);

/* Entries of /objects. */
void sb_shape_table_object(sb_buf *out, const sb_table *table);
void sb_shape_routine_object(sb_buf *out, const sb_routine *routine);
