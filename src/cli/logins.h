/* Saved logins, in DeepSQL's auth.json: a profile for each server, and a default. */
#pragma once

#include "cli.h"

typedef struct {
    const char *url; /* the profile's key; NULL if there is no such login */
    const char *token;
    const char *token_id;   /* of a token that was issued for this login, or NULL */
    const char *connection; /* or NULL */
} sb_saved_login;

const char *sb_logins_folder(sb_cli *cli);
const char *sb_logins_path(sb_cli *cli);

/* A server's URL without the endings that make no difference: /, /api and /api/mcp. */
sb_str sb_logins_key(sb_str url);

/* The login for `url`, or the default one if that is NULL. Having none is no failure. */
SB_MUST_CHECK bool sb_logins_find(sb_cli *cli, const char *url, sb_saved_login *login);
