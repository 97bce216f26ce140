/* Writes names and text into SQL so that they stay names and text. */
#pragma once

#include "sqlbridge/sql/lexer.h"

void sb_sql_quote_name(sb_buf *out, sb_str name, sb_dialect dialect);
/* Quotes only if the engine would read the bare name otherwise: for SQL that people read. */
void sb_sql_write_name(sb_buf *out, sb_str name, sb_dialect dialect);
void sb_sql_quote_text(sb_buf *out, sb_str text, sb_dialect dialect);
