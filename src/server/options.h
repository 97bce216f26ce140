/* What the operator has set, read from flags and variables. Text is NULL when unset. */
#pragma once

#include "sqlbridge/base/settings.h"

typedef struct {
    int64_t max; /* 0 for no limit */
    int64_t window_s;
} sb_rate;

/* What /api/mcp offers. */
typedef struct {
    bool enabled;
    const char *tools; /* for sb_toolset_parse */
    bool allow_index_changes;
    bool allow_writes;
    bool json;
    int64_t max_bytes;
} sb_mcp_options;

typedef struct {
    bool local; /* the shim's child: no tokens, roles or rate limit */
    const char *config_file;
    int64_t reload_ms;
    bool demo;
    const char *data_dir;
    const char *audit_file; /* "-" is stdout; NULL is no audit */
    int64_t advice_check_s; /* 0 for never */

    const char *listen_host; /* an IPv6 address has its brackets */
    int listen_port;
    bool on_loopback;
    const char *tls_cert_file;
    const char *tls_key_file;
    int64_t max_clients;
    int64_t client_timeout_s;
    int64_t stop_timeout_s;

    const char *url;       /* of /api/mcp, normalised */
    const char *base_path; /* empty, or like /sql */
    const char **hosts;    /* those that an Origin or Host header may name */
    size_t host_count;

    const char *token_label;
    const char *token_secret;
    int64_t token_days;
    sb_rate user_rate;
    sb_rate denial_rate; /* of audit lines, for each address */

    sb_mcp_options mcp;
} sb_server_options;

/* The rows of the settings table. Those before SB_SET_USER are for `serve`. */
typedef enum {
    SB_SET_CONFIG,
    SB_SET_RELOAD_MS,
    SB_SET_DEMO,
    SB_SET_DATA,
    SB_SET_AUDIT,
    SB_SET_ADVICE_CHECK,
    SB_SET_LISTEN,
    SB_SET_TLS_CERT,
    SB_SET_TLS_KEY,
    SB_SET_URL,
    SB_SET_BASE_PATH,
    SB_SET_ORIGINS,
    SB_SET_MAX_CLIENTS,
    SB_SET_CLIENT_TIMEOUT,
    SB_SET_STOP_TIMEOUT,
    SB_SET_RATE_MAX,
    SB_SET_RATE_WINDOW,
    SB_SET_DENIAL_MAX,
    SB_SET_DENIAL_WINDOW,
    SB_SET_TOKEN_LABEL,
    SB_SET_TOKEN_SECRET,
    SB_SET_TOKEN_DAYS,
    SB_SET_MCP,
    SB_SET_TOOLS,
    SB_SET_ALLOW_INDEX_CHANGES,
    SB_SET_ALLOW_WRITES,
    SB_SET_FORMAT,
    SB_SET_MAX_BYTES,
    SB_SET_VERBOSE,
    SB_SET_HELP,
    SB_SET_VERSION,
    SB_SET_USER,
    SB_SET_ROLE,
    SB_SET_NAME,
    SB_SET_JSON,
    SB_SETTING_COUNT,
} sb_setting_row;

extern const sb_setting sb_server_settings[SB_SETTING_COUNT];

/* The shared server's options, whose text lives in `settings`. They are whole once
 * sb_options_set_port has been told the port that was bound. */
[[nodiscard]] bool sb_options_read(sb_server_options *options, sb_settings *settings,
                                   sb_error *error);
void sb_options_set_port(sb_server_options *options, sb_settings *settings, int port);

/* What the token commands need too. */
const char *sb_options_data_dir(sb_settings *settings);
[[nodiscard]] bool sb_options_token_days(const sb_settings *settings, int64_t *days,
                                         sb_error *error);

const char *sb_default_data_dir(sb_arena *arena);
