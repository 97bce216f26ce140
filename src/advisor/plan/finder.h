/* The read that finds the rows of a write, for a login that may not plan the write itself. */
#pragma once

#include "tokens.h"

/* Appends it; false if the statement is not an INSERT, UPDATE or DELETE. */
bool sb_plan_row_finder(const sb_tokens *write, sb_buf *out);
/* Whether it is one of those. */
bool sb_plan_is_write(const sb_tokens *statement);
