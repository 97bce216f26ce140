/* Files in a user's home: other programs' settings, and our secrets. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/base/error.h"

/* NUL-terminated text, which is empty if the file does not exist. */
[[nodiscard]] bool sb_user_file_read(const char *path, sb_arena *arena, sb_str *text,
                                     sb_error *error);

/* Replaces a file whole or not at all, for its owner alone, making its folder if need be. */
[[nodiscard]] bool sb_private_file_write(const char *path, sb_str text, sb_error *error);

/* The same, but a file that exists keeps its mode and is first copied to a new `backup`, which
 * is otherwise NULL. */
[[nodiscard]] bool sb_user_file_write(const char *path, sb_str text, sb_arena *arena,
                                      const char **backup, sb_error *error);

bool sb_file_exists(const char *path);
