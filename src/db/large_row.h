/* Client libraries hold a row whole, and tell its size only afterwards. So while a large one
 * arrives the process's size is watched, which also bounds several at once. */
#pragma once

#include "sqlbridge/base/error.h"

/* Whether the process has room for more of one. */
bool sb_large_row_fits(void);
/* Always false. */
bool sb_large_row_refuse(sb_error *error);
