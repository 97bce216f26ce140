/* Saved logins, in DeepSQL's auth.json: a profile for each server, and a default. */
#pragma once

#include "cli.h"

/* What is unknown is NULL or 0. */
typedef struct {
    const char *url; /* the profile's key; NULL if there is no such login */
    const char *token;
    int64_t token_id; /* of a token that was issued for this login alone */
    const char *user;
    const char *expires;
    const char *connection;
} sb_saved_login;

const char *sb_logins_folder(sb_cli *cli);
const char *sb_logins_path(sb_cli *cli);

/* The login for `url`, or the default one if that is NULL. Having none is no failure. */
[[nodiscard]] bool sb_logins_find(sb_cli *cli, const char *url, sb_saved_login *login);

/* The first login becomes the default. A profile's connection and unknown members stay. */
[[nodiscard]] bool sb_logins_save(sb_cli *cli, const sb_saved_login *login);

/* These take a key that sb_logins_find gave. */
[[nodiscard]] bool sb_logins_set_connection(sb_cli *cli, const char *url, const char *connection);
[[nodiscard]] bool sb_logins_remove(sb_cli *cli, const char *url);
