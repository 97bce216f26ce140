/* Enum labels, on engines that spell them out in a column's type. */
#pragma once

#include "sqlbridge/db/schema.h"
#include "sqlbridge/sql/lexer.h"

/* Fills in the column's labels if its type reads ENUM('a', 'it''s'). */
void sb_read_enum_labels(sb_column *column, sb_dialect dialect, sb_arena *arena);
