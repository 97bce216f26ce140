/* Every flag and variable of `sqlbridge`. */
#pragma once

#include "sqlbridge/base/settings.h"

typedef enum {
    /* Those of every command. */
    SB_OPT_URL,
    SB_OPT_RELAY_URL,
    SB_OPT_DB,
    SB_OPT_DB_FILE,
    SB_OPT_CONFIG,
    SB_OPT_DEMO,
    SB_OPT_AUDIT,
    SB_OPT_TOOLS,
    SB_OPT_ALLOW_INDEX_CHANGES,
    SB_OPT_ALLOW_WRITES,
    SB_OPT_FORMAT,
    SB_OPT_MAX_BYTES,
    SB_OPT_TOKEN,
    SB_OPT_RELAY_TOKEN,
    SB_OPT_TOKEN_FILE,
    SB_OPT_CA_FILE,
    SB_OPT_CLIENT_CERT,
    SB_OPT_CLIENT_KEY,
    SB_OPT_ALLOW_PLAIN_HTTP,
    SB_OPT_TIMEOUT_MS,
    SB_OPT_CALLER_AGENT,
    SB_OPT_USER_ID,
    SB_OPT_LOGIN_DIR,
    SB_OPT_XDG_CONFIG_HOME,
    SB_OPT_INSECURE_AUTH,
    SB_OPT_NO_COLOR,
    SB_OPT_FORCE_COLOR,
    SB_OPT_PROJECT_ID,
    SB_OPT_NO_BANNER,
    SB_OPT_VERBOSE,
    SB_OPT_HELP,
    SB_OPT_VERSION,

    /* Those that a command names in its own entry. */
    SB_OPT_CONNECTION,
    SB_OPT_JSON,
    SB_OPT_CSV,
    SB_OPT_LIMIT,
    SB_OPT_TIMEOUT_SECONDS,
    SB_OPT_SCHEMA,
    SB_OPT_ANALYZE,
    SB_OPT_ALL,
    SB_OPT_STATUS,
    SB_OPT_MODE,
    SB_OPT_CONFIRM,
    SB_OPT_NO_CONCURRENT,
    SB_OPT_EXPIRES,
    SB_OPT_DEVICE,
    SB_OPT_LABEL,
    SB_OPT_NAME,
    SB_OPT_FILE,
    SB_OPT_PRINT,
    SB_OPT_COUNT,
} sb_option;

#define SB_OPT_COMMON_COUNT SB_OPT_CONNECTION

extern const sb_setting sb_options[SB_OPT_COUNT];
