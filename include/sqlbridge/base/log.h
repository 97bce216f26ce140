/* One line on stderr for each event, from any thread. Control characters are made harmless. */
#pragma once

#include "sqlbridge/base/core.h"

/* Call once, before any thread starts. Debug lines are dropped unless `verbose`. */
void sb_log_init(const char *program, bool verbose);

SB_PRINTF(1, 2) void sb_log(const char *format, ...);
SB_PRINTF(1, 2) void sb_log_debug(const char *format, ...);
