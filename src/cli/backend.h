/* From flags, variables and saved logins to the backend and what may be done to it. */
#pragma once

#include "cli.h"

typedef enum {
    SB_FOR_MCP,      /* the stdio server: with nothing named, DeepSQL on this machine */
    SB_FOR_TERMINAL, /* a command: with nothing named, an error */
    SB_FOR_CALL,     /* the same, but with the tools and words that a model would get */
} sb_purpose;

/* Fills cli->backend and cli->policy. It touches no network, and no file unless it must. */
[[nodiscard]] bool sb_backend_resolve(sb_cli *cli, sb_purpose purpose);

/* Whether a flag or variable names one. */
bool sb_backend_is_named(const sb_cli *cli);

/* The resolved backend in a few words, with no secret. */
const char *sb_backend_describe(sb_cli *cli);

/* What --token-file holds now, trimmed. */
[[nodiscard]] bool sb_backend_read_token_file(sb_cli *cli, sb_str *token);
