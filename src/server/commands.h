/* What sqlbridge-server can be asked to do. */
#pragma once

#include "options.h"

#include "sqlbridge/cli/program.h"

/* The context of a command. */
typedef struct {
    sb_settings settings;
    const char *argument; /* the word after the command's name, or NULL */
    sb_buf out;           /* goes to stdout if the command succeeds */
    sb_error error;
} sb_invocation;

extern const sb_program sb_server_program;

[[nodiscard]] bool sb_command_serve(void *invocation);
[[nodiscard]] bool sb_command_token_create(void *invocation);
[[nodiscard]] bool sb_command_token_list(void *invocation);
[[nodiscard]] bool sb_command_token_revoke(void *invocation);

/* The shim's child. It answers on stdout whether or not it starts, and gives the exit status. */
int sb_command_local(void);
