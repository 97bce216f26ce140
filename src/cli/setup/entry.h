/* The command line that a client is to run: the same backend and policy as this run, from any
 * folder, with no variables, and with no secret in it. */
#pragma once

#include "../cli.h"

typedef struct {
    const char **words; /* the program, then its arguments */
    size_t word_count;
    const char *secret_file; /* which the words name, or NULL */
    sb_str secret;           /* what it is to hold */
} sb_entry_line;

/* The backend must be resolved. `secret_stem` is a path that lacks only its extension. */
[[nodiscard]] bool sb_entry_line_make(sb_cli *cli, const char *secret_stem, sb_entry_line *line);
