/* Our table in Codex's config.toml. This is no TOML parser: it changes a file only where the lines
 * leave no doubt. */
#pragma once

#include "entry.h"

/* Those of a key that needs no quotes. */
#define SB_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* Appends `text`, which ends in NUL, with [mcp_servers.NAME] added, or with that table's command
 * and args replaced. False if that cannot be done for certain. */
[[nodiscard]] bool sb_toml_set_server(sb_str text, const char *name, const sb_entry_line *line,
                                      sb_buf *out);
