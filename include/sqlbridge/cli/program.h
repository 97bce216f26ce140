/* A program's commands and settings. Look-up, --help, completions and the manual page all come
 * from these two tables. */
#pragma once

#include "sqlbridge/base/settings.h"

/* A set of settings has a bit for each row of their table. */
#define SB_SETTING(index) ((uint64_t)1 << (index))

typedef struct {
    const char *name;      /* "query", or a group and its member: "indexes top" */
    const char *arguments; /* "TOOL [JSON]", where brackets mean optional; or NULL */
    const char *summary;
    uint64_t settings; /* beyond the program's common ones */
    bool (*run)(void *context);
    bool is_default;     /* of its group, or of the program */
    const char *details; /* a paragraph for its own help, or NULL */
} sb_command;

typedef struct {
    const char *name;
    const char *summary;
    const char *examples; /* command lines, each ending in a newline */
    const char *notes;    /* a closing paragraph */
    const sb_setting *settings;
    size_t setting_count;
    uint64_t common_settings;   /* those that every command takes */
    const sb_command *commands; /* a group's members stand together */
    size_t command_count;
} sb_program;

/* The first word of a command's name, and the second or nothing. */
sb_str sb_command_group(const sb_command *command);
sb_str sb_command_member(const sb_command *command);

/* The command that `words` start with, and how many of them name it. An unknown first word is
 * SB_ERR_NOT_FOUND and an unknown second one SB_ERR_INVALID; both suggest the nearest. */
const sb_command *sb_program_find(const sb_program *program, const char *const *words, size_t count,
                                  size_t *used, sb_error *error);

/* What a command line asks for. */
typedef struct {
    const sb_command *command;    /* NULL if it asked for help or the version */
    const char *const *arguments; /* the words after the command's name */
    size_t argument_count;
} sb_order;

/* Answers --version, --help and `help` in `out`. Otherwise finds the command, as above, and refuses
 * flags that it does not take, and too few or too many arguments. */
[[nodiscard]] bool sb_program_read(const sb_program *program, const sb_settings *settings,
                                   sb_order *order, sb_buf *out, sb_error *error);

/* The position of `typed`, in any case, among "a|b|c". `what` names it in the error. */
[[nodiscard]] bool sb_choice_find(const char *choices, const char *typed, const char *what,
                                  size_t *index, sb_error *error);

/* Help on the command or group that `words` name; with none, on the program. */
[[nodiscard]] bool sb_program_help(const sb_program *program, const char *const *words,
                                   size_t count, sb_buf *out, sb_error *error);

#define SB_SHELLS "bash|zsh|fish"
/* A value or argument written "a|b|c" completes to those words, and one with FILE or DIR in it to
 * paths. */
[[nodiscard]] bool sb_program_completions(const sb_program *program, const char *shell, sb_buf *out,
                                          sb_error *error);

/* Section 1 of the manual, in roff. */
void sb_program_manual(const sb_program *program, sb_buf *out);
