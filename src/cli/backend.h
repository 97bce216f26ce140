/* From flags, variables and saved logins to the backend and what may be done to it. */
#pragma once

#include "cli.h"

typedef enum {
    SB_FOR_MCP,      /* the stdio server: with nothing named, DeepSQL on this machine */
    SB_FOR_TERMINAL, /* a command: with nothing named, an error */
} sb_purpose;

/* Fills cli->backend and cli->policy. It touches no network, and no file unless it must. */
SB_MUST_CHECK bool sb_backend_resolve(sb_cli *cli, sb_purpose purpose);

/* Whether a flag or variable names one. */
bool sb_backend_is_named(const sb_cli *cli);

/* The length of `url` less a final /mcp, or 0 if it is not an MCP endpoint's. */
size_t sb_backend_relay_base(const char *url);
