/* Turns the connection file into entries of a roster. */
#include "connection_file.h"

#include "audit.h"
#include "document.h"

#include "sqlbridge/base/log.h"
#include "sqlbridge/base/map.h"
#include "sqlbridge/base/utf8.h"

#include <stdlib.h>

constexpr int MAX_NAME_CHARACTERS = 128;
#define ENGINES "postgres, mysql, sqlite or duckdb"

enum {
    ID,
    NAME,
    TYPE,
    ROLES,
    MCP,
    ENVIRONMENT,
    HOST,
    PORT,
    DATABASE,
    URL,
    SSL,
    WRITE,
    RULES,
    LOGIN
};
enum { USER, PASSWORD, PASSWORD_FILE };

static const char *const entry_keys[] = {
    "id", "name", "type", "roles", "mcp", "environment", "host", "port", "database",
    "connectionString", "ssl", "write", "rules", "user", "password", "passwordFile",
    /* For LibreDB Studio's editor, and for engines that we lack. */
    "managed", "readOnly", "skipObjectScan", "group", "color", "schema", "instanceName",
    "authSource"};

typedef struct {
    sb_document document;
    const sb_registry_options *options;
    const sb_roster *previous;
    sb_roster *roster;
    sb_map ids;
    const char *default_environment;
    sb_tls default_tls;
    const char *unset_variable; /* of the entry being read */
} reader;

static bool is_variable_name(sb_str name) {
    for (size_t i = 0; i < name.len; i++)
        if (sb_upper(name.ptr[i]) != name.ptr[i] ||
            !(sb_is_alpha(name.ptr[i]) || name.ptr[i] == '_' || (i && sb_is_digit(name.ptr[i]))))
            return false;
    return name.len > 0;
}

/* Replaces a value that is wholly ${NAME}. */
static bool substitute(reader *in, sb_field field, const char **value) {
    sb_str text = sb_str_trim(sb_str_from(*value));
    if (sb_str_starts_nocase(text, "${vault:"))
        return sb_field_fail(&in->document, field,
                             "${vault:...} is not supported. Have Vault's agent write the secret "
                             "to a file, and name that as `passwordFile`.");
    if (!sb_str_starts(text, "${") || !sb_str_ends(text, "}"))
        return true;
    sb_str name = {text.ptr + 2, text.len - 3};
    if (!is_variable_name(name))
        return true;
    const char *variable = sb_arena_dup(in->document.arena, name);
    *value = getenv(variable);
    if (!*value)
        in->unset_variable = variable;
    return true;
}

static bool read_setting(reader *in, sb_field field, const char **value) {
    return sb_field_text(&in->document, field, value) && substitute(in, field, value);
}

/* A relative path counts from the file, wherever the server was started. */
static const char *beside_file(reader *in, const char *path) {
    const char *file = in->options->file;
    const char *slash = strrchr(file, '/');
    if (!path || !slash || strchr("/~:", *path))
        return path;
    return sb_arena_format(in->document.arena, "%.*s/%s", (int)(slash - file), file, path);
}

static bool read_login(reader *in, const sb_field *fields, sb_login *login) {
    if (fields[PASSWORD].node && fields[PASSWORD_FILE].node)
        return sb_field_fail(&in->document, fields[PASSWORD_FILE],
                             "give `password` or `passwordFile`, not both.");
    bool ok = read_setting(in, fields[USER], &login->user) &&
              sb_field_exact(&in->document, fields[PASSWORD], &login->password) &&
              substitute(in, fields[PASSWORD], &login->password) &&
              read_setting(in, fields[PASSWORD_FILE], &login->password_file);
    login->password_file = beside_file(in, login->password_file);
    return ok;
}

/* `write: true` suits a file, which has no logins, or a login that is to do both. */
static bool read_write_login(reader *in, sb_field field, sb_db_config *config) {
    if (sb_field_is_scalar(field))
        return sb_field_bool(&in->document, field, &config->writable);
    sb_field fields[PASSWORD_FILE + 1];
    config->writable = field.node != nullptr;
    return sb_field_members(&in->document, field, entry_keys + LOGIN, SB_COUNT(fields), fields) &&
           read_login(in, fields, &config->write_login);
}

static bool read_pem(sb_document *document, sb_field field, const char **pem) {
    return sb_field_exact(document, field, pem) &&
           (!field.node || strstr(*pem, "-----BEGIN ") ||
            sb_field_fail(document, field,
                          "`%s` must be the PEM text itself, after a `|`, not a path.", field.key));
}

static bool read_tls(sb_document *document, sb_field field, sb_tls *tls) {
    static const char *const keys[] = {"mode", "rejectUnauthorized", "caCert", "clientCert",
                                       "clientKey"};
    enum { MODE, REJECT, CA, CERT, KEY };
    static const char *const modes[] = {"disable", "require", "verify-ca", "verify-full",
                                        "verify-system"};
    static const sb_tls_mode meanings[] = {SB_TLS_DISABLE, SB_TLS_REQUIRE, SB_TLS_VERIFY_CA,
                                           SB_TLS_VERIFY_FULL, SB_TLS_VERIFY_SYSTEM};
    if (!field.node)
        return true;
    *tls = (sb_tls){};
    sb_field fields[SB_COUNT(keys)] = {[MODE] = field};
    size_t mode = SIZE_MAX;
    bool verify = false;
    if ((!sb_field_is_scalar(field) &&
         !sb_field_members(document, field, keys, SB_COUNT(keys), fields)) ||
        !sb_field_choice(document, fields[MODE], modes, SB_COUNT(modes), &mode) ||
        !sb_field_bool(document, fields[REJECT], &verify) ||
        !read_pem(document, fields[CA], &tls->ca_cert) ||
        !read_pem(document, fields[CERT], &tls->client_cert) ||
        !read_pem(document, fields[KEY], &tls->client_key))
        return false;
    tls->mode = mode == SIZE_MAX ? SB_TLS_REQUIRE : meanings[mode];
    /* Where the keys disagree, the stricter wins. */
    if (tls->mode == SB_TLS_REQUIRE && (verify || (mode == SIZE_MAX && tls->ca_cert)))
        tls->mode = tls->ca_cert ? SB_TLS_VERIFY_FULL : SB_TLS_VERIFY_SYSTEM;
    return true;
}

static bool read_environment(sb_document *document, sb_field field, const char **environment) {
    static const char *const names[] = {"production", "staging", "development", "local", "other"};
    size_t place = SIZE_MAX;
    bool ok = sb_field_choice(document, field, names, SB_COUNT(names), &place);
    *environment = place == SIZE_MAX ? *environment : names[place];
    return ok;
}

static bool read_port(sb_document *document, sb_field field, int *port) {
    const char *text = nullptr;
    int64_t number = 0;
    if (field.node && (!sb_field_text(document, field, &text) ||
                       !sb_str_to_int(sb_str_from(text), &number) || number < 1 || number > 65535))
        return sb_field_fail(document, field, "`port` must be a number from 1 to 65535.");
    *port = (int)number;
    return true;
}

static bool read_roles(reader *in, sb_field field, sb_entry *entry) {
    static const char *const roles[] = {"admin", "user", "*"};
    enum { ADMINS, USERS, EVERYONE };
    entry->for_admin = in->options->local;
    for (size_t i = 0; i < sb_field_count(field); i++) {
        size_t role = SIZE_MAX;
        if (!sb_field_choice(&in->document, sb_field_item(&in->document, field, i), roles,
                             SB_COUNT(roles), &role))
            return false;
        entry->for_admin |= role == ADMINS || role == EVERYONE;
        entry->for_user |= role == USERS || role == EVERYONE;
    }
    return entry->for_admin || entry->for_user ||
           sb_field_fail(&in->document, field,
                         "`roles` must say who may use it: [\"*\"], [admin] or [user].");
}

static bool read_rules(sb_document *document, sb_field field, sb_connection *connection) {
    const char **rules = SB_ARENA_NEW(document->arena, const char *, sb_field_count(field));
    connection->rules = rules;
    for (size_t i = 0; i < sb_field_count(field); i++) {
        const char *rule = "";
        if (!sb_field_text(document, sb_field_item(document, field, i), &rule))
            return false;
        if (*rule)
            rules[connection->rule_count++] = rule;
    }
    return true;
}

static bool read_names(reader *in, const sb_field *fields, sb_connection *connection) {
    sb_document *document = &in->document;
    const char *id = "";
    if (!sb_field_text(document, fields[ID], &id))
        return false;
    if (!*id || strlen(id) > SB_CONNECTION_ID_MAX ||
        id[strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        return sb_field_fail(document, fields[ID],
                             "`id` must be 1 to %d lower-case letters, digits or hyphens.",
                             SB_CONNECTION_ID_MAX);
    if (sb_map_get(&in->ids, sb_str_from(id)))
        return sb_field_fail(document, fields[ID], "the id `%s` is used twice.", id);
    sb_map_put(&in->ids, sb_str_from(id), in);
    connection->id = connection->name = id;
    if (!sb_field_text(document, fields[NAME], &connection->name))
        return false;
    size_t length = sb_utf8_count(sb_str_from(connection->name));
    return (length > 0 && length <= MAX_NAME_CHARACTERS) ||
           sb_field_fail(document, fields[NAME], "`name` must be 1 to %d characters.",
                         MAX_NAME_CHARACTERS);
}

static bool names_a_file(const char *engine) {
    sb_source *probe = sb_source_new(&(sb_db_config){.engine = engine, .database = ""});
    bool is_file = sb_source_can(probe, SB_IS_FILE);
    sb_source_unref(probe);
    return is_file;
}

/* A URL that cannot be read spoils only its own connection, since it may come from a variable. */
static void apply_url(reader *in, sb_field field, const char *url, sb_db_config *config,
                      sb_entry *entry) {
    sb_error error;
    sb_db_config merged = *config;
    if (sb_db_config_parse(&merged, url, in->document.arena, &error))
        *config = merged;
    else if (sb_dialect_named(sb_str_from(config->engine)) != SB_DIALECT_UNKNOWN)
        entry->problem = sb_arena_format(in->document.arena, "`connectionString` at line %zu: %s",
                                         field.line, error.message);
}

static bool read_database(reader *in, const sb_field *fields, sb_db_config *config,
                          sb_entry *entry) {
    sb_document *document = &in->document;
    const char *url = nullptr;
    *config =
        (sb_db_config){.engine = "", .many_users = !in->options->local, .tls = in->default_tls};
    if (!sb_field_text(document, fields[TYPE], &config->engine) ||
        !read_setting(in, fields[HOST], &config->host) ||
        !read_port(document, fields[PORT], &config->port) ||
        !read_setting(in, fields[DATABASE], &config->database) ||
        !read_setting(in, fields[URL], &url) || !read_login(in, fields + LOGIN, &config->login) ||
        !read_write_login(in, fields[WRITE], config) ||
        !read_tls(document, fields[SSL], &config->tls))
        return false;
    if (!*config->engine)
        return sb_field_fail(document, fields[TYPE], "`type` is needed: " ENGINES ".");
    if (sb_dialect_named(sb_str_from(config->engine)) == SB_DIALECT_UNKNOWN)
        sb_log("%s, line %zu: calls will fail, as this `type` is not " ENGINES ".", document->path,
               fields[TYPE].line);
    if (url && *url)
        apply_url(in, fields[URL], url, config, entry);
    if (names_a_file(config->engine))
        config->database = beside_file(in, config->database);
    if (sb_field_is_scalar(fields[WRITE]))
        config->write_login = config->login;
    config->writable &= !in->options->local || in->options->writes;
    return true;
}

static bool read_entry(reader *in, sb_field item) {
    sb_document *document = &in->document;
    sb_field fields[SB_COUNT(entry_keys)];
    sb_entry entry = {.connection.environment = in->default_environment};
    sb_db_config config;
    bool opted_in = false;
    in->unset_variable = nullptr;
    if (!sb_field_members(document, item, entry_keys, SB_COUNT(entry_keys), fields) ||
        !read_names(in, fields, &entry.connection) || !read_database(in, fields, &config, &entry) ||
        !read_roles(in, fields[ROLES], &entry) ||
        !sb_field_bool(document, fields[MCP], &opted_in) ||
        !read_environment(document, fields[ENVIRONMENT], &entry.connection.environment) ||
        !read_rules(document, fields[RULES], &entry.connection))
        return false;

    const char *id = entry.connection.id;
    if (!fields[MCP].node)
        sb_log("%s, line %zu: `%s` is left out, as it lacks `mcp: true`.", document->path,
               item.line, id);
    else if (opted_in && in->unset_variable)
        sb_log("%s, line %zu: `%s` is left out, as the variable %s is not set.", document->path,
               item.line, id, in->unset_variable);
    else if (opted_in)
        sb_roster_add(in->roster, entry, &config, in->previous);
    return true;
}

static bool read_defaults(reader *in, sb_field field) {
    static const char *const keys[] = {"environment", "ssl", "mcp", "managed"};
    enum { DEFAULT_ENVIRONMENT, DEFAULT_SSL, DEFAULT_MCP };
    sb_document *document = &in->document;
    sb_field fields[SB_COUNT(keys)];
    if (!sb_field_members(document, field, keys, SB_COUNT(keys), fields))
        return false;
    if (fields[DEFAULT_MCP].key)
        return sb_field_fail(document, fields[DEFAULT_MCP],
                             "`defaults.mcp` is refused: opt each connection in by itself.");
    return read_environment(document, fields[DEFAULT_ENVIRONMENT], &in->default_environment) &&
           read_tls(document, fields[DEFAULT_SSL], &in->default_tls);
}

static bool read_root(reader *in, sb_field root) {
    static const char *const keys[] = {"connections", "version", "defaults"};
    enum { CONNECTIONS, VERSION, DEFAULTS };
    static const char *const versions[] = {"1"};
    sb_document *document = &in->document;
    sb_field fields[SB_COUNT(keys)];
    size_t version = 0;
    if (!sb_field_members(document, root, keys, SB_COUNT(keys), fields) ||
        !sb_field_choice(document, fields[VERSION], versions, SB_COUNT(versions), &version) ||
        !read_defaults(in, fields[DEFAULTS]))
        return false;
    sb_field list = fields[CONNECTIONS];
    if (!list.node)
        return sb_field_fail(document, list,
                             "there is no list of `connections`. For none, write "
                             "`connections: []`.");
    if (sb_field_count(list) > SB_CONNECTION_FILE_MAX_ENTRIES)
        return sb_field_fail(document, list, "there are more than %d connections.",
                             SB_CONNECTION_FILE_MAX_ENTRIES);
    for (size_t i = 0; i < sb_field_count(list); i++)
        if (!read_entry(in, sb_field_item(document, list, i)))
            return false;
    return true;
}

bool sb_connection_file_read(sb_str text, const sb_registry_options *options,
                             const sb_roster *previous, sb_roster *roster, sb_error *error) {
    reader in = {.document = {.path = options->file, .arena = &roster->arena, .error = error},
                 .options = options,
                 .previous = previous,
                 .roster = roster};
    sb_field root;
    if (!sb_document_load(&in.document, text, &root))
        return false;
    bool ok = read_root(&in, root);
    sb_map_fini(&in.ids);
    sb_document_fini(&in.document);
    return ok;
}
