/* A file that only grows, by whole lines. Any thread may use it. */
#pragma once

#include "sqlbridge/base/error.h"
#include "sqlbridge/base/str.h"

typedef struct sb_journal sb_journal;

/* `path` is a file, made if it is missing, or "-" for stdout. */
sb_journal *sb_journal_open(const char *path, sb_error *error);
void sb_journal_close(sb_journal *journal);

/* On success the system has all of `line`, so killing the process cannot lose it; on failure a file
 * keeps none of it. A file that was renamed or removed is begun anew. */
[[nodiscard]] bool sb_journal_append(sb_journal *journal, sb_str line, sb_error *error);
