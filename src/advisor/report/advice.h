/* The ledger's rows in answers. */
#pragma once

#include "sqlbridge/advisor/advisor.h"
#include "sqlbridge/json/write.h"

const char *sb_priority_name(sb_priority priority);

/* Null for 0. */
void sb_put_time(sb_buf *out, const char *key, int64_t unix_ms);
/* From -100 to 100, and positive if `after` is less; NAN unless both are known. */
double sb_reduction_percent(double before, double after);

/* Writes an array of the first `limit` rows, and gives how many that was. */
size_t sb_advice_write_list(const sb_advisor *advisor, const char *key, sb_advice_list list,
                            size_t limit);
/* The pending rows of the ledger, the best first. */
[[nodiscard]] bool sb_advice_read_pending(const sb_advisor *advisor, sb_arena *arena,
                                          sb_advice_list *list, sb_error *error);
