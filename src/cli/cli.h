/* One run of `sqlbridge`: what was typed, where output goes, and why it failed. */
#pragma once

#include "options.h"
#include "screen.h"
#include "sqlbridge/client/client.h"
#include "sqlbridge/client/endpoint.h"

typedef struct {
    sb_settings settings;
    const char *const *arguments; /* those after the command's name */
    size_t argument_count;
    sb_screen out;
    sb_screen err;
    sb_arena arena; /* lasts for the run */

    /* Filled by sb_backend_resolve. */
    sb_client_options backend;
    sb_endpoint endpoint; /* zeroed in local mode */
    sb_tool_policy policy;
    const char *backend_source;   /* the setting that chose it, for people */
    const char *saved_connection; /* the saved login's default, or NULL */
    bool token_is_saved;

    sb_buf request;             /* what sb_session_arguments gives */
    struct sb_session *session; /* NULL until the first request */

    /* A command that fails sets `error`; a tool's own words, which may be longer, are kept too. */
    sb_error error;
    const char *tool_error;
    int status; /* the exit status, if the outcome alone does not give it */
} sb_cli;

void sb_cli_init_screens(sb_cli *cli);

/* A setting's value, or NULL; whether it has one; whether from a flag; an argument, or NULL. */
const char *sb_cli_text(const sb_cli *cli, sb_option option);
bool sb_cli_has(const sb_cli *cli, sb_option option);
bool sb_cli_typed(const sb_cli *cli, sb_option option);
const char *sb_cli_argument(const sb_cli *cli, size_t index);

/* Whether --json or --format json was typed. */
bool sb_cli_wants_json(const sb_cli *cli);

/* These leave `value` alone if the setting has none. */
[[nodiscard]] bool sb_cli_bool(sb_cli *cli, sb_option option, bool *value);
[[nodiscard]] bool sb_cli_int(sb_cli *cli, sb_option option, int64_t min, int64_t max,
                              int64_t *value);
/* For DeepSQL's settings, where a number out of range means the nearest one within it. */
[[nodiscard]] bool sb_cli_clamped(sb_cli *cli, sb_option option, int64_t min, int64_t max,
                                  int64_t *value);

/* A string, number or boolean as text that lasts for the run; otherwise "". */
const char *sb_cli_field(sb_cli *cli, sb_json object, const char *name);

/* The argument, or all of stdin if it is "-" or missing, which must be UTF-8. `what` names it in
 * errors. */
[[nodiscard]] bool sb_cli_input(sb_cli *cli, size_t index, const char *what, size_t max_bytes,
                                sb_str *text);

/* `path`, with a leading ~ replaced by the home folder. */
const char *sb_cli_expand(sb_cli *cli, const char *path);
/* `path` from the root, whether or not it exists. */
const char *sb_cli_absolute(sb_cli *cli, const char *path);
/* `name` under XDG_CONFIG_HOME or ~/.config, unless the platform names another `folder`. */
const char *sb_cli_config_path(sb_cli *cli, const char *folder, const char *name);

/* Why the last step failed. */
const char *sb_cli_failure(const sb_cli *cli);
