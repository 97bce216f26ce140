/* Where a database is and how to log in. Text is NULL when unset. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/base/error.h"

typedef struct {
    const char *user;
    const char *password;
    const char *password_file; /* read at each connect */
} sb_login;

typedef enum {
    SB_TLS_DEFAULT, /* encrypted if the server offers it, unverified */
    SB_TLS_DISABLE,
    SB_TLS_REQUIRE,
    SB_TLS_VERIFY_CA,
    SB_TLS_VERIFY_FULL,
    SB_TLS_VERIFY_SYSTEM,
} sb_tls_mode;

typedef struct {
    sb_tls_mode mode;
    /* PEM text, not paths. */
    const char *ca_cert;
    const char *client_cert;
    const char *client_key;
} sb_tls;

/* A parameter of the URL that only the driver knows. It refuses those that it does not. */
typedef struct {
    const char *name;
    const char *value;
} sb_db_option;

typedef struct {
    const char *engine; /* as typed: postgres, mariadb, sqlite, or one that we lack */
    const char *host;
    int port;             /* 0 for the engine's own */
    const char *database; /* a name, or a file's path */
    sb_login login;
    bool writable;
    sb_login write_login; /* if writable; a file engine needs none */
    bool many_users;      /* its users may be others than those of another login to it */
    sb_tls tls;
    sb_db_option *options;
    size_t option_count;
} sb_db_config;

/* Fills in what a URL or a file's path says, leaving the rest of `config` alone. A file's engine,
 * unless already set, is told by its first bytes. No part of a password reaches the error. */
[[nodiscard]] bool sb_db_config_parse(sb_db_config *config, const char *url_or_file,
                                      sb_arena *arena, sb_error *error);

bool sb_db_config_equal(const sb_db_config *a, const sb_db_config *b);

/* A copy whose text lives in `arena`. */
sb_db_config sb_db_config_copy(const sb_db_config *config, sb_arena *arena);

/* Reads a mode in Studio's, libpq's or MySQL's spelling, in any case. */
[[nodiscard]] bool sb_tls_mode_parse(sb_str text, sb_tls_mode *mode);
