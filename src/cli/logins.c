/* Reads and changes auth.json. */
#include "logins.h"

#include "document.h"
#include "files.h"
#include "platform.h"
#include "sqlbridge/base/clock.h"

const char *sb_logins_folder(sb_cli *cli) {
    if (sb_cli_has(cli, SB_OPT_LOGIN_DIR))
        return sb_cli_expand(cli, sb_cli_text(cli, SB_OPT_LOGIN_DIR));
    bool xdg = sb_cli_has(cli, SB_OPT_XDG_CONFIG_HOME);
    return sb_cli_config_path(cli, xdg ? nullptr : sb_platform_terminal_config(), "deepsql");
}

const char *sb_logins_path(sb_cli *cli) {
    return sb_arena_format(&cli->arena, "%s/auth.json", sb_logins_folder(cli));
}

/* A URL as DeepSQL keys it: without a final /api. Empty if it is not valid. */
static sb_str key_for(sb_cli *cli, const char *typed, bool drop_mcp) {
    sb_endpoint endpoint;
    sb_error unused;
    if (!typed || !sb_endpoint_parse(typed, &cli->arena, &endpoint, &unused))
        return SB_STR("");
    sb_str url = sb_str_from(endpoint.base);
    if (drop_mcp && sb_str_ends(url, "/api/mcp"))
        url.len -= strlen("/mcp");
    if (sb_str_ends(url, "/api"))
        url.len -= strlen("/api");
    return url;
}

/* Our server takes one token for both REST and MCP. */
static bool same_server(sb_cli *cli, const char *a, const char *b) {
    sb_str key = key_for(cli, a, true);
    return key.len && sb_str_eq_nocase(key, key_for(cli, b, true));
}

static bool read_logins(sb_cli *cli, sb_document *logins) {
    const char *path = sb_logins_path(cli);
    bool insecure = false;
    if (!sb_cli_bool(cli, SB_OPT_INSECURE_AUTH, &insecure))
        return false;
    if (!insecure && sb_platform_is_exposed(path))
        return SB_FAIL(&cli->error, SB_ERR_DENIED,
                       "%s has insecure permissions: other users can get at its tokens. Make it "
                       "private with chmod 600.",
                       path);
    return sb_document_read(logins, path, &cli->arena, &cli->error);
}

static bool write_logins(sb_cli *cli, const sb_document *logins) {
    return sb_private_file_write(sb_logins_path(cli), logins->text, &cli->error);
}

static const char *text_or_null(sb_cli *cli, sb_json value) {
    sb_str text = sb_str_trim(sb_str_from(sb_json_dup(value, &cli->arena)));
    return text.len ? sb_arena_dup(&cli->arena, text) : nullptr;
}

static const char *default_url(sb_cli *cli, const sb_document *logins) {
    return text_or_null(cli, sb_document_get(logins, SB_PATH("default")));
}

static sb_json_iter profiles_of(const sb_document *logins) {
    return sb_json_iterate(sb_document_get(logins, SB_PATH("profiles")));
}

/* The key of that server's profile, or NULL. */
static const char *find_key(sb_cli *cli, const sb_document *logins, const char *url) {
    for (sb_json_iter it = profiles_of(logins); url && sb_json_next(&it);) {
        const char *key = sb_json_dup(it.key, &cli->arena);
        if (same_server(cli, key, url))
            return key;
    }
    return nullptr;
}

bool sb_logins_find(sb_cli *cli, const char *url, sb_saved_login *login) {
    *login = (sb_saved_login){};
    sb_document logins;
    if (!read_logins(cli, &logins))
        return false;
    login->url = find_key(cli, &logins, url ? url : default_url(cli, &logins));
    if (login->url) {
        sb_json profile = sb_document_get(&logins, SB_PATH("profiles", login->url));
        login->token = text_or_null(cli, sb_json_get(profile, "token"));
        login->token_id = sb_json_int_or(sb_json_get(profile, "tokenId"), 0);
        login->connection = text_or_null(cli, sb_json_get(profile, "defaultConnection"));
    }
    return true;
}

static bool set_member(sb_cli *cli, sb_document *logins, const char *const *path, cJSON *value) {
    return sb_document_set(logins, path, value, &cli->error) ||
           SB_FAIL(&cli->error, SB_ERR_INVALID, "%s: %s.", sb_logins_path(cli), cli->error.message);
}

static bool set_text(sb_cli *cli, sb_document *logins, const char *const *path, const char *text) {
    return set_member(cli, logins, path, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

bool sb_logins_save(sb_cli *cli, const sb_saved_login *login) {
    sb_document logins;
    if (!read_logins(cli, &logins))
        return false;
    const char *key = find_key(cli, &logins, login->url);
    if (!key)
        key = sb_arena_dup(&cli->arena, key_for(cli, login->url, false));
    if (!find_key(cli, &logins, default_url(cli, &logins)) &&
        !set_text(cli, &logins, SB_PATH("default"), key))
        return false;

    sb_timestamp now = sb_timestamp_utc(sb_clock_unix_ms());
    const char *const members[][2] = {{"token", login->token},
                                      {"username", login->user},
                                      {"createdAt", now.text},
                                      {"expiresAt", login->expires}};
    for (size_t i = 0; i < SB_COUNT(members); i++)
        if (!set_text(cli, &logins, SB_PATH("profiles", key, members[i][0]), members[i][1]))
            return false;
    const char *id =
        login->token_id ? sb_arena_format(&cli->arena, "%lld", (long long)login->token_id) : "null";
    return set_member(cli, &logins, SB_PATH("profiles", key, "tokenId"), cJSON_CreateRaw(id)) &&
           write_logins(cli, &logins);
}

bool sb_logins_set_connection(sb_cli *cli, const char *url, const char *connection) {
    sb_document logins;
    return read_logins(cli, &logins) &&
           set_text(cli, &logins, SB_PATH("profiles", url, "defaultConnection"), connection) &&
           write_logins(cli, &logins);
}

bool sb_logins_remove(sb_cli *cli, const char *url) {
    sb_document logins;
    if (!read_logins(cli, &logins))
        return false;
    sb_document_remove(&logins, SB_PATH("profiles", url));
    if (same_server(cli, default_url(cli, &logins), url)) {
        sb_json_iter first = profiles_of(&logins);
        bool sole = sb_json_next(&first);
        const char *heir = sb_json_dup(first.key, &cli->arena);
        sole = sole && !sb_json_next(&first);
        if (!set_text(cli, &logins, SB_PATH("default"), sole ? heir : nullptr))
            return false;
    }
    return write_logins(cli, &logins);
}
