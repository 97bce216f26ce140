/* Turns a run's settings into arguments. */
#include "entry.h"

#include "../files.h"
#include "../logins.h"
#include "sqlbridge/base/encoding.h"
#include "sqlbridge/base/os.h"

#include <stdlib.h>

static void add(sb_cli *cli, sb_entry_line *line, const char *word) {
    *SB_ARENA_PUSH(&cli->arena, line->words, line->word_count) = word;
}

static void add_option(sb_cli *cli, sb_entry_line *line, sb_option option, const char *value) {
    if (!value)
        return;
    add(cli, line, sb_options[option].flag);
    if (sb_options[option].value)
        add(cli, line, value);
}

static bool add_existing_file(sb_cli *cli, sb_entry_line *line, sb_option option,
                              const char *path) {
    add_option(cli, line, option, path ? sb_cli_absolute(cli, path) : nullptr);
    return !path || sb_file_exists(path) ||
           SB_FAIL(&cli->error, SB_ERR_NOT_FOUND, "%s: there is no file %s.",
                   sb_settings_name(&cli->settings, option), path);
}

/* A link on PATH outlasts an upgrade; the file behind it, as under Homebrew, may not. */
static bool add_program(sb_cli *cli, sb_entry_line *line) {
    char *self = sb_path_self();
    if (!self)
        return SB_FAIL(&cli->error, SB_ERR_IO, "cannot find this program's own path.");
    const char *program = nullptr;
    for (sb_str rest = sb_str_from(sb_env("PATH")), folder;
         !program && sb_str_split(&rest, ':', &folder);) {
        const char *link = sb_arena_format(&cli->arena, "%.*s/sqlbridge", SB_STR_ARG(folder));
        char *real = sb_str_starts(folder, "/") ? sb_path_real(link) : nullptr;
        if (real && strcmp(real, self) == 0)
            program = link;
        free(real);
    }
    add(cli, line, program ? program : sb_arena_dup(&cli->arena, sb_str_from(self)));
    free(self);
    return true;
}

/* The length of a scheme that a path follows, as in sqlite:shop.db or file:///srv/shop.db. */
static size_t file_scheme_length(sb_str location) {
    static const char *const schemes[] = {"file", "sqlite", "duckdb", "jdbc:sqlite", "jdbc:duckdb"};
    for (size_t i = 0; i < SB_COUNT(schemes); i++) {
        const char *colon = sb_str_starts_nocase(location, schemes[i])
                                ? strchr(location.ptr + strlen(schemes[i]), ':')
                                : nullptr;
        if (colon)
            return (size_t)(colon + 1 - location.ptr) +
                   (sb_str_starts(sb_str_from(colon), "://") ? 2 : 0);
    }
    return 0;
}

/* In a URL, the folders that were added to `typed` need encoding as it has. */
static const char *absolute_in_url(sb_cli *cli, const char *typed) {
    sb_str added = sb_str_from(sb_cli_absolute(cli, sb_cli_expand(cli, typed)));
    const char *kept = typed + strlen(typed);
    for (; kept > typed && added.len && kept[-1] == added.ptr[added.len - 1]; added.len--)
        kept--;
    sb_buf url = {};
    for (sb_str folder; sb_str_split(&added, '/', &folder);) {
        sb_percent_encode(&url, folder);
        sb_buf_puts(&url, added.ptr ? "/" : kept);
    }
    const char *whole = sb_arena_dup(&cli->arena, sb_buf_str(&url));
    sb_buf_fini(&url);
    return whole;
}

/* A file gets its whole path. What may hold a password goes into `secrets`. */
static bool add_database(sb_cli *cli, sb_entry_line *line, const char *typed, sb_buf *secrets) {
    size_t name_length = strcspn(typed, "=:/\\");
    name_length = typed[name_length] == '=' ? name_length + 1 : 0;
    const char *location = sb_arena_dup(&cli->arena, sb_str_trim(sb_str_from(typed + name_length)));
    size_t scheme_length = file_scheme_length(sb_str_from(location));
    bool secret = strstr(location, scheme_length ? "?" : "://");
    if (scheme_length) {
        location = sb_arena_format(&cli->arena, "%.*s%s", (int)scheme_length, location,
                                   absolute_in_url(cli, location + scheme_length));
    } else if (!secret) {
        location = sb_cli_absolute(cli, sb_cli_expand(cli, location));
        if (!sb_file_exists(location))
            return SB_FAIL(&cli->error, SB_ERR_NOT_FOUND,
                           "a --db value is neither a URL such as postgres://user@host/name nor a "
                           "file that exists.");
    }
    const char *value = sb_arena_format(&cli->arena, "%.*s%s", (int)name_length, typed, location);
    if (!secret)
        add_option(cli, line, SB_OPT_DB, value);
    else if (strpbrk(value, "\r\n") || value[0] == '#')
        return SB_FAIL(&cli->error, SB_ERR_INVALID,
                       "a --db value cannot begin with # or hold a line break.");
    else
        sb_buf_printf(secrets, "%s\n", value);
    return true;
}

static bool add_local(sb_cli *cli, sb_entry_line *line, const char *secret_stem) {
    const sb_client_options *backend = &cli->backend;
    sb_buf secrets = {};
    bool ok = true;
    for (size_t i = 0; ok && i < backend->database_count; i++)
        ok = add_database(cli, line, backend->databases[i], &secrets);
    if (secrets.len) {
        line->secret = sb_str_from(sb_arena_dup(&cli->arena, sb_buf_str(&secrets)));
        line->secret_file = sb_arena_format(&cli->arena, "%s.databases", secret_stem);
    }
    if (secrets.len && sb_env("PGPASSWORD"))
        sb_screen_line(&cli->err, SB_YELLOW,
                       "Clients do not pass PGPASSWORD on. If it is needed, put the password in "
                       "the URL or in ~/.pgpass.");
    sb_buf_fini(&secrets);
    add_option(cli, line, SB_OPT_DB_FILE, line->secret_file);
    add_option(cli, line, SB_OPT_DEMO, backend->demo ? "" : nullptr);
    add_option(cli, line, SB_OPT_AUDIT,
               backend->audit_file ? sb_cli_absolute(cli, backend->audit_file) : nullptr);
    return ok && add_existing_file(cli, line, SB_OPT_CONFIG, backend->config_file);
}

/* Clients drop variables such as XDG_CONFIG_HOME, so a saved login's folder is spelt out. */
static bool add_remote(sb_cli *cli, sb_entry_line *line, const char *secret_stem) {
    const sb_client_options *backend = &cli->backend;
    add_option(cli, line, SB_OPT_URL, cli->endpoint.base);
    if (backend->token && !backend->token_file && !cli->token_is_saved) {
        line->secret = sb_str_from(sb_arena_format(&cli->arena, "%s\n", backend->token));
        line->secret_file = sb_arena_format(&cli->arena, "%s.token", secret_stem);
        add_option(cli, line, SB_OPT_TOKEN_FILE, line->secret_file);
    } else if (!backend->token_file) {
        add_option(cli, line, SB_OPT_LOGIN_DIR, sb_cli_absolute(cli, sb_logins_folder(cli)));
    }
    add_option(cli, line, SB_OPT_ALLOW_PLAIN_HTTP, backend->allow_plain_http ? "" : nullptr);
    return add_existing_file(cli, line, SB_OPT_TOKEN_FILE, backend->token_file) &&
           add_existing_file(cli, line, SB_OPT_CA_FILE, backend->ca_file) &&
           add_existing_file(cli, line, SB_OPT_CLIENT_CERT, backend->client_cert) &&
           add_existing_file(cli, line, SB_OPT_CLIENT_KEY, backend->client_key);
}

/* Only flags count: a variable of one shell must not open writes to a model for good. */
static void add_policy(sb_cli *cli, sb_entry_line *line) {
    static const sb_option options[] = {
        SB_OPT_TOOLS,     SB_OPT_ALLOW_INDEX_CHANGES, SB_OPT_ALLOW_WRITES, SB_OPT_FORMAT,
        SB_OPT_MAX_BYTES, SB_OPT_TIMEOUT_MS,          SB_OPT_CALLER_AGENT, SB_OPT_VERBOSE};
    for (size_t i = 0; i < SB_COUNT(options); i++)
        if (sb_cli_typed(cli, options[i]))
            add_option(cli, line, options[i], sb_cli_text(cli, options[i]));
}

bool sb_entry_line_make(sb_cli *cli, const char *secret_stem, sb_entry_line *line) {
    *line = (sb_entry_line){};
    if (!add_program(cli, line) ||
        !(cli->backend.url ? add_remote : add_local)(cli, line, secret_stem))
        return false;
    add_policy(cli, line);
    return true;
}
