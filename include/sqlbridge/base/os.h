/* Files, folders and randomness, alike on every system. Calls block and suit any thread. */
#pragma once

#include "sqlbridge/base/buf.h"
#include "sqlbridge/base/error.h"

/* Appends a text file, less any byte order mark. SB_ERR_NOT_FOUND if it does not exist;
 * SB_ERR_TOO_LARGE past the buffer's ceiling. */
[[nodiscard]] bool sb_file_read(const char *path, sb_buf *out, sb_error *error);

/* Replaces a file whole or not at all, through a symbolic link if it is one. */
[[nodiscard]] bool sb_file_replace(const char *path, sb_str content, int mode, sb_error *error);

/* Makes a folder and its missing parents, for the owner alone. */
[[nodiscard]] bool sb_dir_make(const char *path, sb_error *error);

/* Each is released with free(), and NULL if there is none. */
char *sb_path_real(const char *path);
char *sb_path_home(void);
char *sb_path_self(void);
char *sb_path_beside_self(const char *program); /* adds .exe on Windows */

/* A variable's value; NULL if it is unset or blank. */
const char *sb_env(const char *name);

/* From the system's secure source. */
void sb_random(void *bytes, size_t count);

typedef struct {
    char text[37];
} sb_uuid;

sb_uuid sb_uuid_random(void);
