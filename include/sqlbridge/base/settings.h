/* A program's flags and variables, read by one table that also yields its help.
 *
 * A flag beats a variable, which beats the default. A setting is named by its index in the table,
 * so a table is best written with designated initialisers over an enum. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/base/buf.h"
#include "sqlbridge/base/error.h"

typedef struct {
    const char *flag;     /* "--url"; NULL if there is only a variable */
    const char *value;    /* "URL" in help; NULL for a switch, whose flag takes no value */
    const char *variable; /* or NULL */
    const char *fallback; /* the default, or NULL */
    const char *help;
    char letter;     /* a short flag such as 'h', or 0 */
    bool repeatable; /* otherwise a second flag is an error */
} sb_setting;

/* In rising order of precedence. */
typedef enum { SB_FROM_NOWHERE, SB_FROM_DEFAULT, SB_FROM_VARIABLE, SB_FROM_FLAG } sb_origin;

typedef struct {
    sb_origin origin;
    const char **texts; /* trimmed if from a variable; a switch's flag gives "true" */
    size_t count;
} sb_setting_value;

typedef struct {
    const sb_setting *table;
    sb_setting_value *values; /* one for each row of the table */
    const char **words;       /* the arguments that are not flags, in order */
    size_t word_count;
    sb_arena arena;
} sb_settings;

/* Reads `--flag value`, `--flag=value` and `--` from argv[1] on. An unknown flag is an error that
 * suggests the nearest. Call sb_settings_fini whatever the outcome. */
[[nodiscard]] bool sb_settings_init(sb_settings *settings, const sb_setting *table, size_t count,
                                    int argc, char **argv, sb_error *error);
void sb_settings_fini(sb_settings *settings);

/* The value, or NULL. */
const char *sb_settings_text(const sb_settings *settings, size_t index);
/* The flag or variable that the value came from, for messages. */
const char *sb_settings_name(const sb_settings *settings, size_t index);

/* These leave `value` alone if the setting has none. An error names the setting. */
[[nodiscard]] bool sb_settings_int(const sb_settings *settings, size_t index, int64_t min,
                                   int64_t max, int64_t *value, sb_error *error);
[[nodiscard]] bool sb_settings_bool(const sb_settings *settings, size_t index, bool *value,
                                    sb_error *error);

/* Appends the setting's entry in --help. */
void sb_setting_describe(const sb_setting *setting, sb_buf *out);
