/* What differs between Windows, macOS and the rest. */
#pragma once

#include "sqlbridge/base/core.h"

/* Makes stdin and stdout carry bytes unchanged, writing to a closed pipe or stream an error, and
 * the arguments UTF-8. */
void sb_platform_init(int *argc, char ***argv);

/* The columns of the terminal on stdout or stderr, or 0 if that is not one. */
size_t sb_platform_columns(int fd);

/* The columns that a printable character takes: 0, 1 or 2. */
size_t sb_platform_char_width(uint32_t code_point);

/* Turns the echo of what is typed on or off. An interrupt leaves it on. */
void sb_platform_echo(bool on);

/* Whether the system would let other users at the file. */
bool sb_platform_is_exposed(const char *path);

bool sb_platform_is_absolute(const char *path);

/* Where desktop programs, and those run in a terminal, keep a user's settings. NULL stands for
 * ~/.config, and a path that starts with ~ is under the home folder. */
const char *sb_platform_desktop_config(void);
const char *sb_platform_terminal_config(void);
