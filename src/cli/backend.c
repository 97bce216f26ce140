/* Precedence: a flag beats a variable, which beats a saved login. */
#include "backend.h"

#include "files.h"
#include "logins.h"
#include "sqlbridge/base/log.h"
#include "sqlbridge/base/os.h"
#include "sqlbridge/cli/program.h"

#define DEFAULT_URL "http://localhost:8080/api/"
constexpr size_t DB_FILE_MAX_BYTES = SB_MIB;
constexpr size_t ANSWER_MAX_BYTES = 64 * SB_MIB;
enum { MIN_TIMEOUT_MS = 1000, MAX_TIMEOUT_MS = 600000 };

/* The settings that name a backend. The local ones add up to one. */
static const struct {
    sb_option option;
    bool local;
} namers[] = {
    {SB_OPT_URL, false},    {SB_OPT_RELAY_URL, false}, {SB_OPT_DB, true},
    {SB_OPT_DB_FILE, true}, {SB_OPT_CONFIG, true},     {SB_OPT_DEMO, true},
};

static sb_origin origin_of(const sb_cli *cli, sb_option option) {
    return cli->settings.values[option].origin;
}

static sb_origin strongest_origin(const sb_cli *cli) {
    sb_origin strongest = SB_FROM_NOWHERE;
    for (size_t i = 0; i < SB_COUNT(namers); i++)
        strongest = SB_MAX(strongest, origin_of(cli, namers[i].option));
    return strongest;
}

bool sb_backend_is_named(const sb_cli *cli) {
    return strongest_origin(cli) != SB_FROM_NOWHERE;
}

/* The winner among `namers`, or SIZE_MAX if none is set. */
static bool choose(sb_cli *cli, size_t *chosen) {
    sb_origin level = strongest_origin(cli);
    *chosen = SIZE_MAX;
    for (size_t i = 0; level != SB_FROM_NOWHERE && i < SB_COUNT(namers); i++) {
        if (origin_of(cli, namers[i].option) != level)
            continue;
        const char *name = sb_settings_name(&cli->settings, namers[i].option);
        if (!sb_str_trim(sb_str_from(sb_cli_text(cli, namers[i].option))).len)
            return SB_FAIL(&cli->error, SB_ERR_INVALID, "%s is empty.", name);
        if (*chosen == SIZE_MAX) {
            *chosen = i;
            cli->backend_source = name;
        } else if (!namers[*chosen].local) {
            return SB_FAIL(&cli->error, SB_ERR_INVALID,
                           "%s and %s each name a backend. Keep one of them.", cli->backend_source,
                           name);
        }
    }
    return true;
}

static const char *path_setting(sb_cli *cli, sb_option option) {
    return sb_cli_expand(cli, sb_cli_text(cli, option));
}

static bool read_db_file(sb_cli *cli, const char ***databases, size_t *count) {
    const char *path = path_setting(cli, SB_OPT_DB_FILE);
    const char *name = sb_settings_name(&cli->settings, SB_OPT_DB_FILE);
    size_t before = *count;
    sb_buf file = {.limit = DB_FILE_MAX_BYTES};
    bool ok = sb_file_read(path, &file, &cli->error);
    for (size_t i = 0; i < file.len; i++)
        if (file.data[i] == '\r')
            file.data[i] = '\n';
    for (sb_str rest = sb_buf_str(&file), line; ok && sb_str_split(&rest, '\n', &line);) {
        line = sb_str_trim(line);
        if (line.len && line.ptr[0] != '#')
            *SB_ARENA_PUSH(&cli->arena, *databases, *count) = sb_arena_dup(&cli->arena, line);
    }
    sb_buf_fini(&file);
    if (!ok)
        return SB_FAIL(&cli->error, cli->error.code, "%s: %s", name, cli->error.message);
    return *count > before ||
           SB_FAIL(&cli->error, SB_ERR_INVALID, "%s: %s names no database.", name, path);
}

static bool resolve_local(sb_cli *cli) {
    sb_origin level = strongest_origin(cli);
    const char **databases = nullptr;
    size_t count = 0;
    const sb_setting_value *typed = &cli->settings.values[SB_OPT_DB];
    for (size_t i = 0; typed->origin == level && i < typed->count; i++)
        *SB_ARENA_PUSH(&cli->arena, databases, count) = sb_cli_expand(cli, typed->texts[i]);
    if (origin_of(cli, SB_OPT_DB_FILE) == level && !read_db_file(cli, &databases, &count))
        return false;

    sb_client_options *backend = &cli->backend;
    backend->databases = databases;
    backend->database_count = count;
    if (origin_of(cli, SB_OPT_CONFIG) == level)
        backend->config_file = path_setting(cli, SB_OPT_CONFIG);
    backend->demo = sb_cli_has(cli, SB_OPT_DEMO);
    backend->audit_file = path_setting(cli, SB_OPT_AUDIT);
    backend->local_writes = cli->policy.allow_index_changes;
    cli->policy.own_server = true;
    return true;
}

/* Each of the two sets of variables is for its own server, so a token stays with its URL. */
static void choose_token(sb_cli *cli, bool by_relay_variable) {
    sb_client_options *backend = &cli->backend;
    sb_origin token = origin_of(cli, SB_OPT_TOKEN), file = origin_of(cli, SB_OPT_TOKEN_FILE);
    bool relay_token =
        by_relay_variable || (sb_cli_has(cli, SB_OPT_RELAY_TOKEN) && cli->endpoint.relay);
    sb_origin least = relay_token ? SB_FROM_FLAG : SB_FROM_VARIABLE;
    if (token >= least)
        backend->token = sb_cli_text(cli, SB_OPT_TOKEN);
    else if (relay_token)
        backend->token = sb_cli_text(cli, SB_OPT_RELAY_TOKEN);
    if (file >= least && file >= token)
        backend->token_file = path_setting(cli, SB_OPT_TOKEN_FILE);
}

static bool use_url(sb_cli *cli, const char *url, const char *source) {
    cli->backend.url = url;
    cli->backend_source = source;
    return sb_endpoint_parse(url, &cli->arena, &cli->endpoint, &cli->error) ||
           (!sb_cli_typed(cli, SB_OPT_URL) &&
            SB_FAIL(&cli->error, SB_ERR_INVALID, "%s: %s", source, cli->error.message));
}

static bool use_saved_login(sb_cli *cli, sb_purpose purpose) {
    sb_client_options *backend = &cli->backend;
    bool has_token = backend->token || backend->token_file;
    if (backend->url && has_token && purpose == SB_FOR_MCP)
        return true;

    sb_saved_login login;
    if (!sb_logins_find(cli, backend->url, &login)) {
        if (!backend->url || (!has_token && purpose != SB_FOR_MCP))
            return false;
        sb_log("saved logins are not used: %s", cli->error.message);
    }
    if (!has_token && login.token) {
        backend->token = login.token;
        cli->token_is_saved = true;
    }
    cli->saved_connection = login.connection;
    return backend->url || !login.url || use_url(cli, login.url, "the saved login");
}

static bool resolve_remote(sb_cli *cli, sb_option option, sb_purpose purpose) {
    sb_client_options *backend = &cli->backend;
    if (sb_cli_has(cli, option) && !use_url(cli, sb_cli_text(cli, option), cli->backend_source))
        return false;
    if (option == SB_OPT_RELAY_URL && !cli->endpoint.relay)
        return SB_FAIL(&cli->error, SB_ERR_INVALID, "LIBREDB_MCP_URL must end in /mcp.");
    if (sb_cli_typed(cli, SB_OPT_AUDIT))
        return SB_FAIL(&cli->error, SB_ERR_INVALID,
                       "--audit is for --db, --config and --demo. A server keeps its own log.");
    backend->ca_file = path_setting(cli, SB_OPT_CA_FILE);
    backend->client_cert = path_setting(cli, SB_OPT_CLIENT_CERT);
    backend->client_key = path_setting(cli, SB_OPT_CLIENT_KEY);
    choose_token(cli, option == SB_OPT_RELAY_URL);
    if (!sb_cli_bool(cli, SB_OPT_ALLOW_PLAIN_HTTP, &backend->allow_plain_http) ||
        !use_saved_login(cli, purpose))
        return false;
    if (backend->url)
        return true;
    if (purpose != SB_FOR_MCP && !backend->token && !backend->token_file)
        return SB_FAIL(&cli->error, SB_ERR_INVALID,
                       "no backend is set. Name a database with --db, try --demo, or reach a "
                       "server with --url or 'sqlbridge login --url URL'.");
    return use_url(cli, DEFAULT_URL, "the default");
}

static bool resolve_policy(sb_cli *cli, sb_purpose purpose) {
    sb_tool_policy *policy = &cli->policy;
    const sb_settings *settings = &cli->settings;
    bool confirmed = policy->allow_index_changes;
    /* --tools is about what a model is offered, so a command has all, whatever it says. */
    bool every_tool =
        purpose == SB_FOR_TERMINAL || (purpose == SB_FOR_CALL && !sb_cli_typed(cli, SB_OPT_TOOLS));
    if (!sb_toolset_parse(sb_str_from(sb_cli_text(cli, SB_OPT_TOOLS)), &policy->tools,
                          &cli->error) ||
        (every_tool && !sb_toolset_parse(SB_STR("all"), &policy->tools, &cli->error)))
        return SB_FAIL(&cli->error, SB_ERR_INVALID, "%s: %s",
                       sb_settings_name(settings, SB_OPT_TOOLS), cli->error.message);
    size_t format;
    int64_t max_bytes = 0;
    if (!sb_choice_find(sb_options[SB_OPT_FORMAT].value, sb_cli_text(cli, SB_OPT_FORMAT),
                        sb_settings_name(settings, SB_OPT_FORMAT), &format, &cli->error) ||
        !sb_cli_int(cli, SB_OPT_MAX_BYTES, SB_ANSWER_MIN_BYTES, ANSWER_MAX_BYTES, &max_bytes) ||
        !sb_cli_bool(cli, SB_OPT_ALLOW_INDEX_CHANGES, &policy->allow_index_changes) ||
        !sb_cli_bool(cli, SB_OPT_ALLOW_WRITES, &policy->allow_writes) ||
        !sb_cli_clamped(cli, SB_OPT_TIMEOUT_MS, MIN_TIMEOUT_MS, MAX_TIMEOUT_MS,
                        &policy->timeout_ms))
        return false;
    policy->json = format == 1;
    policy->for_person = purpose == SB_FOR_TERMINAL;
    policy->max_bytes = (size_t)max_bytes;
    policy->allow_index_changes |= policy->allow_writes || confirmed;
    return true;
}

static const char *caller_agent(const sb_cli *cli, sb_purpose purpose) {
    const char *agent = sb_cli_text(cli, SB_OPT_CALLER_AGENT);
    if (purpose != SB_FOR_MCP)
        return agent ? agent : "terminal";
    bool by_flag = sb_cli_typed(cli, SB_OPT_CALLER_AGENT);
    return !by_flag && sb_cli_has(cli, SB_OPT_USER_ID) ? sb_cli_text(cli, SB_OPT_USER_ID) : agent;
}

/* Errors name a file that cannot be read, and so would repeat a secret that was given for one. */
static bool check_paths(sb_cli *cli) {
    for (sb_option option = 0; option < SB_OPT_COUNT; option++) {
        sb_str kind = sb_str_from(sb_options[option].value);
        sb_str text = sb_str_from(sb_cli_text(cli, option));
        if ((sb_str_is(kind, "FILE") || sb_str_is(kind, "DIR")) &&
            (sb_str_find(text, SB_STR("://")) || sb_str_starts(text, SB_TOKEN_PREFIX)) &&
            !sb_file_exists(text.ptr))
            return SB_FAIL(&cli->error, SB_ERR_INVALID, "%s takes a path, not a URL or a token.",
                           sb_settings_name(&cli->settings, option));
    }
    return true;
}

bool sb_backend_resolve(sb_cli *cli, sb_purpose purpose) {
    size_t chosen;
    if (!check_paths(cli) || !resolve_policy(cli, purpose) || !choose(cli, &chosen))
        return false;
    cli->backend = (sb_client_options){
        .client_type = purpose == SB_FOR_MCP ? "mcp" : "cli",
        .client_agent = caller_agent(cli, purpose),
        .timeout_ms = cli->policy.timeout_ms,
    };
    if (chosen == SIZE_MAX)
        return resolve_remote(cli, SB_OPT_URL, purpose);
    return namers[chosen].local ? resolve_local(cli)
                                : resolve_remote(cli, namers[chosen].option, purpose);
}

const char *sb_backend_describe(sb_cli *cli) {
    const char *url = cli->endpoint.base;
    return sb_arena_format(&cli->arena, "%s, from %s", url ? url : "local mode",
                           cli->backend_source);
}

bool sb_backend_read_token_file(sb_cli *cli, sb_str *token) {
    const char *path = path_setting(cli, SB_OPT_TOKEN_FILE);
    if (!sb_user_file_read(path, &cli->arena, token, &cli->error))
        return false;
    *token = sb_str_trim(*token);
    return token->len || SB_FAIL(&cli->error, SB_ERR_INVALID, "%s: %s is missing or empty.",
                                 sb_settings_name(&cli->settings, SB_OPT_TOKEN_FILE), path);
}
