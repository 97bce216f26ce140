/* The commands. Each takes the run, an sb_cli, and is false if it failed. */
#pragma once

#include "cli.h"
#include "sqlbridge/cli/program.h"

extern const sb_program sb_sqlbridge;

bool sb_run_mcp(void *context);
bool sb_run_call(void *context);
