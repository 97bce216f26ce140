/* The settings table of sqlbridge-server, and the options that it yields. */
#include "options.h"

#include "url.h"

#include "sqlbridge/base/os.h"
#include "sqlbridge/tools/call.h"

#include <stdlib.h>

#define MCP_PATH "/api/mcp"

const sb_setting sb_server_settings[SB_SETTING_COUNT] = {
    [SB_SET_CONFIG] = {"--config", "FILE", "SEED_CONFIG_PATH", nullptr, "The connection file."},
    [SB_SET_RELOAD_MS] = {"--reload-ms", "N", "SEED_CACHE_TTL_MS", "1000",
                          "How often to look for changes to the connection file."},
    [SB_SET_DEMO] = {"--demo", nullptr, nullptr, nullptr, "Also serve the demo shop, as `demo`."},
    [SB_SET_DATA] = {"--data", "DIR", "SQLBRIDGE_DATA", nullptr,
                     "Where tokens, notes and index advice are kept. Without it, "
                     "~/.local/state/sqlbridge."},
    [SB_SET_AUDIT] = {"--audit", "FILE", "SQLBRIDGE_AUDIT", "-", "The audit log; - is stdout."},
    [SB_SET_ADVICE_CHECK] = {"--advice-check", "SECONDS", "SQLBRIDGE_ADVICE_CHECK", "300",
                             "How often to look for index advice that is six hours old, and "
                             "refresh it; 0 is never."},
    [SB_SET_LISTEN] = {"--listen", "HOST:PORT", "SQLBRIDGE_LISTEN", "127.0.0.1:8080",
                       "The address to listen on."},
    [SB_SET_TLS_CERT] = {"--tls-cert", "FILE", "SQLBRIDGE_TLS_CERT", nullptr,
                         "Serve HTTPS with this certificate chain, in PEM."},
    [SB_SET_TLS_KEY] = {"--tls-key", "FILE", "SQLBRIDGE_TLS_KEY", nullptr,
                        "The certificate's private key, in PEM."},
    [SB_SET_URL] = {"--url", "URL", "LIBREDB_MCP_URL", nullptr,
                    "Where clients reach /api/mcp, if not at --listen. Changing it revokes every "
                    "token."},
    [SB_SET_BASE_PATH] = {"--base-path", "PATH", "BASE_PATH", nullptr,
                          "What comes before /api behind a proxy. Without it, that of --url."},
    [SB_SET_ORIGINS] = {"--allowed-origins", "LIST", "ALLOWED_ORIGINS", nullptr,
                        "More hosts or origins that may reach /api/mcp, with commas between."},
    [SB_SET_MAX_CLIENTS] = {"--max-clients", "N", "SQLBRIDGE_MAX_CLIENTS", "512",
                            "The most HTTP connections at once."},
    [SB_SET_CLIENT_TIMEOUT] = {"--client-timeout", "SECONDS", "SQLBRIDGE_CLIENT_TIMEOUT", "30",
                               "How long a client may idle, or take to send a request."},
    [SB_SET_STOP_TIMEOUT] = {"--stop-timeout", "SECONDS", "SQLBRIDGE_STOP_TIMEOUT", "5",
                             "How long calls get to finish after SIGTERM."},
    [SB_SET_RATE_MAX] = {"--rate-limit", "N", "RATE_LIMIT_QUERY_MAX", "120",
                         "Requests for each user in a window; 0 is no limit."},
    [SB_SET_RATE_WINDOW] = {"--rate-window", "SECONDS", "RATE_LIMIT_QUERY_WINDOW_SEC", "60",
                            "The length of that window."},
    [SB_SET_DENIAL_MAX] = {"--denial-limit", "N", "RATE_LIMIT_ANON_MAX", "5",
                           "Audit lines about strangers, for each address in a window; 0 is no "
                           "limit."},
    [SB_SET_DENIAL_WINDOW] = {"--denial-window", "SECONDS", "RATE_LIMIT_ANON_WINDOW_SEC", "300",
                              "The length of that window."},
    [SB_SET_TOKEN_LABEL] = {"--token-label", "TEXT", "LIBREDB_MCP_TOKEN_LABEL", nullptr,
                            "Any text. Changing it revokes every token."},
    [SB_SET_TOKEN_SECRET] = {nullptr, "TEXT", "JWT_SECRET", nullptr,
                             "Not needed. Changing it revokes every token."},
    [SB_SET_TOKEN_DAYS] = {"--ttl-days", "N", "LIBREDB_MCP_TOKEN_TTL_DAYS", "30",
                           "How long a new token lasts, from 1 to 365."},
    [SB_SET_MCP] = {"--mcp", nullptr, "LIBREDB_MCP_ENABLED", nullptr, "Serve MCP at /api/mcp."},
    [SB_SET_TOOLS] = {"--tools", "SET", "SQLBRIDGE_TOOLS", "studio",
                      "The tools at /api/mcp: studio, core, all, or names with commas between."},
    [SB_SET_ALLOW_INDEX_CHANGES] = {"--allow-index-changes", nullptr,
                                    "SQLBRIDGE_ALLOW_INDEX_CHANGES", nullptr,
                                    "Let an admin apply index advice at /api/mcp."},
    [SB_SET_ALLOW_WRITES] = {"--allow-writes", nullptr, "SQLBRIDGE_ALLOW_WRITES", nullptr,
                             "Let an admin write at /api/mcp. Includes index changes."},
    [SB_SET_FORMAT] = {"--format", "text|json", "SQLBRIDGE_FORMAT", "text",
                       "The form of DeepSQL tools' answers at /api/mcp."},
    [SB_SET_MAX_BYTES] = {"--max-bytes", "N", "SQLBRIDGE_MAX_BYTES", "32768",
                          "The largest answer at /api/mcp."},
    [SB_SET_VERBOSE] = {"--verbose", nullptr, "SQLBRIDGE_VERBOSE", nullptr, "Log more on stderr."},
    [SB_SET_HELP] = {"--help", nullptr, nullptr, nullptr, "Show this help.", .letter = 'h'},
    [SB_SET_VERSION] = {"--version", nullptr, nullptr, nullptr, "Show the version."},
    [SB_SET_USER] = {"--user", "NAME", nullptr, nullptr,
                     "Whose token it is. A new one is yours unless set."},
    [SB_SET_ROLE] = {"--role", "admin|user", nullptr, "user", "The new token's role."},
    [SB_SET_NAME] = {"--name", "TEXT", nullptr, "command line", "What the new token is for."},
    [SB_SET_JSON] = {"--json", nullptr, nullptr, nullptr, "List tokens as JSON."},
};

static bool fail_setting(const sb_settings *settings, sb_setting_row row, const char *rule,
                         sb_error *error) {
    return SB_FAIL(error, SB_ERR_INVALID, "%s must be %s.", sb_settings_name(settings, row), rule);
}

static sb_str trimmed(const sb_settings *settings, sb_setting_row row) {
    return sb_str_trim(sb_str_from(sb_settings_text(settings, row)));
}

static char *lower_case(sb_arena *arena, sb_str text) {
    char *copy = sb_arena_dup(arena, text);
    for (char *c = copy; *c; c++)
        *c = sb_lower(*c);
    return copy;
}

const char *sb_default_data_dir(sb_arena *arena) {
    const char *state = sb_env("XDG_STATE_HOME");
    if (state && *state == '/')
        return sb_arena_format(arena, "%s/sqlbridge", state);
    char *home = sb_path_home();
    const char *dir = sb_arena_format(arena, "%s/.local/state/sqlbridge", home ? home : "");
    free(home);
    return dir;
}

const char *sb_options_data_dir(sb_settings *settings) {
    const char *dir = sb_settings_text(settings, SB_SET_DATA);
    return dir ? dir : sb_default_data_dir(&settings->arena);
}

bool sb_options_token_days(const sb_settings *settings, int64_t *days, sb_error *error) {
    return sb_settings_int(settings, SB_SET_TOKEN_DAYS, 1, 365, days, error);
}

static bool read_numbers(sb_server_options *options, const sb_settings *settings, sb_error *error) {
    const struct {
        sb_setting_row row;
        int64_t min;
        int64_t max;
        int64_t *value;
    } numbers[] = {
        {SB_SET_RELOAD_MS, 0, 86400000, &options->reload_ms},
        {SB_SET_ADVICE_CHECK, 0, 86400, &options->advice_check_s},
        {SB_SET_MAX_CLIENTS, 1, 10000, &options->max_clients},
        {SB_SET_CLIENT_TIMEOUT, 1, 3600, &options->client_timeout_s},
        {SB_SET_STOP_TIMEOUT, 0, 3600, &options->stop_timeout_s},
        {SB_SET_RATE_MAX, 0, INT32_MAX, &options->user_rate.max},
        {SB_SET_RATE_WINDOW, 1, 86400, &options->user_rate.window_s},
        {SB_SET_DENIAL_MAX, 0, INT32_MAX, &options->denial_rate.max},
        {SB_SET_DENIAL_WINDOW, 1, 86400, &options->denial_rate.window_s},
        {SB_SET_MAX_BYTES, SB_ANSWER_MIN_BYTES, 64 * SB_MIB, &options->mcp.max_bytes},
    };
    for (size_t i = 0; i < SB_COUNT(numbers); i++)
        if (!sb_settings_int(settings, numbers[i].row, numbers[i].min, numbers[i].max,
                             numbers[i].value, error))
            return false;
    return true;
}

static bool read_mcp(sb_mcp_options *mcp, const sb_settings *settings, sb_error *error) {
    mcp->tools = sb_settings_text(settings, SB_SET_TOOLS);
    sb_str format = trimmed(settings, SB_SET_FORMAT);
    mcp->json = sb_str_is_nocase(format, "json");
    if (!mcp->json && !sb_str_is_nocase(format, "text"))
        return fail_setting(settings, SB_SET_FORMAT, "text or json", error);
    return sb_settings_bool(settings, SB_SET_MCP, &mcp->enabled, error) &&
           sb_settings_bool(settings, SB_SET_ALLOW_WRITES, &mcp->allow_writes, error) &&
           sb_settings_bool(settings, SB_SET_ALLOW_INDEX_CHANGES, &mcp->allow_index_changes, error);
}

static bool read_listener(sb_server_options *options, sb_settings *settings, sb_error *error) {
    sb_url address;
    if (!sb_url_parse_authority(trimmed(settings, SB_SET_LISTEN), &address) || address.port < 0)
        return fail_setting(settings, SB_SET_LISTEN,
                            "HOST:PORT, such as 127.0.0.1:8080, 0.0.0.0:8080 or [::1]:8080", error);
    options->listen_host = lower_case(&settings->arena, address.host);
    options->listen_port = address.port;
    options->tls_cert_file = sb_settings_text(settings, SB_SET_TLS_CERT);
    options->tls_key_file = sb_settings_text(settings, SB_SET_TLS_KEY);
    return !options->tls_cert_file == !options->tls_key_file ||
           SB_FAIL(error, SB_ERR_INVALID, "--tls-cert and --tls-key go together: give both.");
}

static const char *normal_url(sb_arena *arena, sb_url url, const char *base_path) {
    bool usual_port = url.port < 0 || url.port == (url.https ? 443 : 80);
    return sb_arena_format(arena, "%s://%s%s%s" MCP_PATH, url.https ? "https" : "http",
                           lower_case(arena, url.host),
                           usual_port ? "" : sb_arena_format(arena, ":%d", url.port), base_path);
}

static void allow_host(sb_server_options *options, sb_arena *arena, sb_str host) {
    *SB_ARENA_PUSH(arena, options->hosts, options->host_count) = sb_arena_dup(arena, host);
}

static bool read_base_path(sb_server_options *options, sb_settings *settings, sb_error *error) {
    sb_str path = trimmed(settings, SB_SET_BASE_PATH);
    while (sb_str_ends(path, "/"))
        path.len--;
    options->base_path = sb_arena_format(&settings->arena, "%s%.*s",
                                         path.len && *path.ptr != '/' ? "/" : "", SB_STR_ARG(path));
    return sb_path_is_plain(path) ||
           fail_setting(settings, SB_SET_BASE_PATH, "a path such as /sql", error);
}

static bool read_url(sb_server_options *options, sb_settings *settings, sb_error *error) {
    sb_str text = trimmed(settings, SB_SET_URL);
    if (text.len == 0)
        return true;
    sb_url url;
    if (!sb_url_parse(text, &url) || !sb_str_ends(url.path, MCP_PATH))
        return fail_setting(settings, SB_SET_URL,
                            "an http or https URL that ends in " MCP_PATH
                            ", with no user name, query or fragment",
                            error);
    sb_arena *arena = &settings->arena;
    const char *base = sb_arena_dup(arena, (sb_str){url.path.ptr, url.path.len - strlen(MCP_PATH)});
    if (!*options->base_path)
        options->base_path = base;
    options->url = normal_url(arena, url, base);
    allow_host(options, arena, url.host);
    return true;
}

static bool read_origins(sb_server_options *options, sb_settings *settings, sb_error *error) {
    static const char *const loopback[] = {"localhost", "127.0.0.1", "[::1]"};
    for (size_t i = 0; i < SB_COUNT(loopback); i++) {
        allow_host(options, &settings->arena, sb_str_from(loopback[i]));
        options->on_loopback |= strcmp(options->listen_host, loopback[i]) == 0;
    }
    sb_str rest = trimmed(settings, SB_SET_ORIGINS);
    for (sb_str item; sb_str_split(&rest, ',', &item);) {
        item = sb_str_trim(item);
        sb_url url;
        if (sb_url_parse(item, &url) || sb_url_parse_authority(item, &url))
            allow_host(options, &settings->arena, url.host);
        else if (item.len && !sb_str_is(item, "*"))
            return fail_setting(settings, SB_SET_ORIGINS, "hosts or origins with commas between",
                                error);
    }
    return true;
}

void sb_options_set_port(sb_server_options *options, sb_settings *settings, int port) {
    options->listen_port = port;
    if (options->url)
        return;
    sb_url url = {options->tls_cert_file != nullptr, sb_str_from(options->listen_host), port};
    options->url = normal_url(&settings->arena, url, options->base_path);
    /* Some browsers let any page reach this machine at the wildcard address. */
    if (!sb_str_is(url.host, "0.0.0.0") && !sb_str_is(url.host, "[::]"))
        allow_host(options, &settings->arena, url.host);
}

bool sb_options_read(sb_server_options *options, sb_settings *settings, sb_error *error) {
    *options = (sb_server_options){
        .config_file = sb_settings_text(settings, SB_SET_CONFIG),
        .data_dir = sb_options_data_dir(settings),
        .audit_file = sb_settings_text(settings, SB_SET_AUDIT),
        .token_label = sb_arena_dup(&settings->arena, trimmed(settings, SB_SET_TOKEN_LABEL)),
        .token_secret = sb_settings_text(settings, SB_SET_TOKEN_SECRET),
    };
    return sb_settings_bool(settings, SB_SET_DEMO, &options->demo, error) &&
           sb_options_token_days(settings, &options->token_days, error) &&
           read_numbers(options, settings, error) && read_mcp(&options->mcp, settings, error) &&
           read_listener(options, settings, error) && read_base_path(options, settings, error) &&
           read_url(options, settings, error) && read_origins(options, settings, error);
}
