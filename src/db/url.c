/* Reads a database URL, or the path of a database file.
 *
 * Errors never quote the text: in a URL that is not well formed, any part may be the password. */
#include "driver.h"

#include "sqlbridge/base/encoding.h"
#include "sqlbridge/base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

constexpr size_t PEM_MAX_BYTES = 4 * SB_MIB;
#define SCHEME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-"

typedef struct {
    sb_db_config *config;
    sb_arena *arena;
    sb_error *error;
} parser;

static bool malformed(const parser *p, const char *problem) {
    return SB_FAIL(p->error, SB_ERR_INVALID,
                   "The database URL %s. Write ENGINE://USER:PASSWORD@HOST:PORT/DATABASE, and "
                   "percent-encode punctuation in the password and options: @ as %%40, / as %%2F, "
                   "# as %%23, ? as %%3F and %% as %%25.",
                   problem);
}

/* Takes off what stands before the first `separator`, and the separator itself. */
static sb_str take_until(sb_str *rest, char separator) {
    const char *found = memchr(rest->ptr, separator, rest->len);
    sb_str piece = {rest->ptr, found ? (size_t)(found - rest->ptr) : rest->len};
    *rest = sb_str_skip(*rest, piece.len + (found != nullptr));
    return piece;
}

/* Leaves `field` alone if the text is empty. */
static bool decode(const parser *p, sb_str text, const char **field) {
    sb_buf plain = {};
    bool ok = sb_percent_decode(&plain, text) && !memchr(sb_buf_cstr(&plain), '\0', plain.len);
    if (ok && plain.len > 0)
        *field = sb_arena_dup(p->arena, sb_buf_str(&plain));
    sb_buf_fini(&plain);
    return ok || malformed(p, "has a % that does not begin an encoded character");
}

static bool set_port(const parser *p, sb_str text) {
    int64_t port;
    if (!sb_str_to_int(text, &port) || port < 1 || port > UINT16_MAX)
        return malformed(p, "has a port that is not a number from 1 to 65535");
    p->config->port = (int)port;
    return true;
}

static bool read_pem(const parser *p, const char *path, const char **field) {
    sb_buf pem = {.limit = PEM_MAX_BYTES};
    bool ok = sb_file_read(path, &pem, p->error);
    *field = sb_arena_dup(p->arena, sb_buf_str(&pem));
    sb_buf_fini(&pem);
    return ok;
}

static bool set_option(const parser *p, const char *name, const char *value) {
    sb_db_config *config = p->config;
    sb_str key = sb_str_from(name);
    if (sb_str_among(key, "sslmode ssl-mode ssl"))
        return sb_tls_mode_parse(sb_str_from(value), &config->tls.mode) ||
               SB_FAIL(p->error, SB_ERR_INVALID,
                       "The database URL's sslmode must be disable, prefer, require, verify-ca, "
                       "verify-full or verify-system.");
    if (sb_str_among(key, "port"))
        return set_port(p, sb_str_from(value));
    if (sb_str_among(key, "sslrootcert") && strcmp(value, "system") == 0)
        config->tls.mode = SB_TLS_VERIFY_SYSTEM;
    else if (sb_str_among(key, "sslrootcert ssl-ca"))
        return read_pem(p, value, &config->tls.ca_cert);
    else if (sb_str_among(key, "sslcert ssl-cert"))
        return read_pem(p, value, &config->tls.client_cert);
    else if (sb_str_among(key, "sslkey ssl-key"))
        return read_pem(p, value, &config->tls.client_key);
    else if (sb_str_among(key, "host socket unix_socket"))
        config->host = value;
    else if (sb_str_among(key, "dbname"))
        config->database = value;
    else if (sb_str_among(key, "user"))
        config->login.user = value;
    else if (sb_str_among(key, "password"))
        config->login.password = value;
    else
        *SB_ARENA_PUSH(p->arena, config->options, config->option_count) =
            (sb_db_option){name, value};
    return true;
}

static bool parse_options(const parser *p, sb_str query) {
    while (query.len > 0) {
        sb_str pair = take_until(&query, '&');
        if (pair.len > 0 && !memchr(pair.ptr, '=', pair.len))
            return malformed(p, "has an option without a value");
        const char *name = nullptr, *value = nullptr;
        if (!decode(p, take_until(&pair, '='), &name) || !decode(p, pair, &value))
            return false;
        if (name && value && !set_option(p, name, value))
            return false;
    }
    return true;
}

static bool parse_host(const parser *p, sb_str text) {
    sb_str host;
    if (sb_str_starts(text, "[")) {
        host = sb_str_skip(take_until(&text, ']'), 1);
        if (take_until(&text, ':').len > 0)
            return malformed(p, "has text between its address and its port");
    } else {
        host = take_until(&text, ':');
    }
    return decode(p, host, &p->config->host) && (text.len == 0 || set_port(p, text));
}

/* The login ends at the last @. If a / ? or # comes before that, there is no telling a password's
 * punctuation from the URL's own, and a guess could send the password to the wrong host. */
static bool parse_server(const parser *p, const char *text) {
    const char *at = strrchr(text, '@');
    if (at) {
        sb_str login = {text, (size_t)(at - text)};
        if (strcspn(text, "/?#") < login.len)
            return malformed(p, "has a /, ? or # before its last @");
        if (!decode(p, take_until(&login, ':'), &p->config->login.user) ||
            !decode(p, login, &p->config->login.password))
            return false;
        text = at + 1;
    }
    sb_str query = sb_str_from(text);
    sb_str path = take_until(&query, '?');
    path.len -= sb_str_ends(path, "/");
    return parse_host(p, take_until(&path, '/')) && decode(p, path, &p->config->database) &&
           parse_options(p, query);
}

static bool recognise_file(const parser *p, const char *path) {
    char head[SB_FILE_HEAD_BYTES];
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    ssize_t count = file < 0 ? -1 : read(file, head, sizeof head);
    int cause = errno;
    if (file >= 0)
        close(file);
    if (count < 0 && strpbrk(path, "@=:"))
        return malformed(p, "is not a URL, nor the path of a file that can be read");
    if (count < 0)
        return SB_FAIL(p->error, SB_ERR_NOT_FOUND, "Cannot read the database file %s: %s.", path,
                       strerror(cause));
    for (const sb_driver *const *driver = sb_drivers; *driver; driver++) {
        if ((*driver)->recognises && (*driver)->recognises((sb_str){head, (size_t)count})) {
            p->config->engine = (*driver)->name;
            return true;
        }
    }
    return SB_FAIL(p->error, SB_ERR_INVALID, "%s is not a SQLite or DuckDB database file.", path);
}

/* Client configs are not read by a shell, so nothing else expands the ~. */
static bool parse_file(const parser *p, const char *path) {
    char *home = strncmp(path, "~/", 2) == 0 ? sb_path_home() : nullptr;
    p->config->database = home ? sb_arena_format(p->arena, "%s%s", home, path + 1) : path;
    free(home);
    return p->config->engine || recognise_file(p, p->config->database);
}

static bool parse_file_url(const parser *p, const char *text) {
    sb_str rest = sb_str_from(strncmp(text, "//", 2) == 0 ? text + 2 : text);
    const char *path = "";
    return decode(p, take_until(&rest, '?'), &path) && parse_file(p, path);
}

/* A line of a .env file keeps its quotes wherever no shell reads it. */
static sb_str unquoted(sb_str text) {
    bool quoted = text.len > 1 && strchr("\"'", *text.ptr) && text.ptr[text.len - 1] == *text.ptr;
    return quoted ? (sb_str){text.ptr + 1, text.len - 2} : text;
}

bool sb_db_config_parse(sb_db_config *config, const char *url_or_file, sb_arena *arena,
                        sb_error *error) {
    parser p = {config, arena, error};
    sb_str trimmed = unquoted(sb_str_trim(sb_str_skip_bom(sb_str_from(url_or_file))));
    const char *text =
        sb_arena_dup(arena, sb_str_skip(trimmed, sb_str_starts_nocase(trimmed, "jdbc:") ? 5 : 0));
    size_t scheme_len = strspn(text, SCHEME_CHARACTERS);
    if (scheme_len == 0 || text[scheme_len] != ':')
        return parse_file(&p, text);

    /* SQLAlchemy names its own driver after a +. */
    sb_str engine = take_until(&(sb_str){text, scheme_len}, '+');
    const char *rest = text + scheme_len + 1;
    if (sb_str_is_nocase(engine, "file"))
        return parse_file_url(&p, rest);
    const sb_driver *driver = sb_driver_named(engine);
    bool is_file = driver && (driver->capabilities & SB_IS_FILE);
    if (!is_file && strncmp(rest, "//", 2) != 0)
        return parse_file(&p, text);
    if (!config->engine)
        config->engine = sb_arena_dup(arena, engine);
    return is_file ? parse_file_url(&p, rest) : parse_server(&p, rest + 2);
}
