/* Reads and changes auth.json. */
#include "logins.h"

#include "document.h"
#include "platform.h"

#define LOGINS_MAX_BYTES SB_MIB

const char *sb_logins_folder(sb_cli *cli) {
    if (sb_cli_has(cli, SB_OPT_LOGIN_DIR))
        return sb_cli_expand(cli, sb_cli_text(cli, SB_OPT_LOGIN_DIR));
    bool xdg = sb_cli_has(cli, SB_OPT_XDG_CONFIG_HOME);
    return sb_cli_config_path(cli, xdg ? NULL : sb_platform_terminal_config(), "deepsql");
}

const char *sb_logins_path(sb_cli *cli) {
    return sb_arena_format(&cli->arena, "%s/auth.json", sb_logins_folder(cli));
}

sb_str sb_logins_key(sb_str url) {
    url = sb_str_trim(url);
    while (sb_str_ends(url, "/"))
        url.len--;
    if (sb_str_ends(url, "/api/mcp"))
        url.len -= strlen("/mcp");
    if (sb_str_ends(url, "/api") && !sb_str_ends(url, "//api"))
        url.len -= strlen("/api");
    return url;
}

/* Leaves `root` missing if nothing is saved. */
static bool read_logins(sb_cli *cli, sb_json *root) {
    const char *path = sb_logins_path(cli);
    bool insecure = false;
    if (!sb_cli_bool(cli, SB_OPT_INSECURE_AUTH, &insecure))
        return false;
    if (!insecure && sb_platform_is_exposed(path))
        return SB_FAIL(&cli->error, SB_ERR_DENIED,
                       "%s has insecure permissions: other users can get at its tokens. Run: chmod "
                       "600 '%s'",
                       path, path);
    return sb_document_read(cli, path, LOGINS_MAX_BYTES, root);
}

static const char *text_or_null(sb_cli *cli, sb_json value) {
    sb_str text = sb_str_trim(sb_str_from(sb_json_dup(value, &cli->arena)));
    return text.len ? sb_arena_dup(&cli->arena, text) : NULL;
}

bool sb_logins_find(sb_cli *cli, const char *url, sb_saved_login *login) {
    *login = (sb_saved_login){0};
    sb_json root;
    if (!read_logins(cli, &root))
        return false;
    if (!url && !(url = text_or_null(cli, sb_json_get(root, "default"))))
        return true;

    sb_str wanted = sb_logins_key(sb_str_from(url));
    for (sb_json_iter it = sb_json_iterate(sb_json_get(root, "profiles")); sb_json_next(&it);) {
        const char *key = sb_json_dup(it.key, &cli->arena);
        if (!key || !sb_str_eq_nocase(sb_logins_key(sb_str_from(key)), wanted))
            continue;
        *login = (sb_saved_login){
            .url = key,
            .token = text_or_null(cli, sb_json_get(it.value, "token")),
            .token_id = text_or_null(cli, sb_json_get(it.value, "tokenId")),
            .connection = text_or_null(cli, sb_json_get(it.value, "defaultConnection")),
        };
        break;
    }
    return true;
}
