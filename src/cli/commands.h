/* The commands. Each takes the run, an sb_cli, and is false if it failed. */
#pragma once

#include "cli.h"
#include "sqlbridge/cli/program.h"

#define SB_CLIENTS "claude-desktop|claude-code|codex|cursor|gemini|opencode|vscode"

extern const sb_program sb_sqlbridge;

bool sb_run_mcp(void *context);
bool sb_run_call(void *context);
bool sb_run_setup(void *context);
bool sb_run_doctor(void *context);
bool sb_run_connections_list(void *context);
bool sb_run_connections_use(void *context);
bool sb_run_schema(void *context);
bool sb_run_query(void *context);
bool sb_run_explain(void *context);
bool sb_run_indexes_top(void *context);
bool sb_run_indexes_list(void *context);
bool sb_run_indexes_show(void *context);
bool sb_run_indexes_refresh(void *context);
bool sb_run_indexes_apply(void *context);
bool sb_run_indexes_dismiss(void *context);
bool sb_run_indexes_missing(void *context);
bool sb_run_indexes_health(void *context);
bool sb_run_indexes_unused(void *context);
bool sb_run_indexes_duplicates(void *context);
bool sb_run_indexes_usage(void *context);
bool sb_run_tokens_list(void *context);
bool sb_run_tokens_create(void *context);
bool sb_run_tokens_revoke(void *context);
bool sb_run_login(void *context);
bool sb_run_logout(void *context);
bool sb_run_whoami(void *context);
