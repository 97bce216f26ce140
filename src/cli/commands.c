/* The commands table. */
#include "commands.h"

#define WITH(option) SB_SETTING(SB_OPT_##option)
#define TOOL_POLICY                                                                                \
    (WITH(TOOLS) | WITH(ALLOW_INDEX_CHANGES) | WITH(ALLOW_WRITES) | WITH(FORMAT) | WITH(MAX_BYTES))

static const sb_command commands[] = {
    {"mcp", NULL, "Serve MCP on stdin and stdout", TOOL_POLICY, sb_run_mcp, .is_default = true},
    {"call", "TOOL [JSON]", "Call one tool, and show what a model would see", TOOL_POLICY,
     sb_run_call, .details = "JSON is an object of arguments, or - to read one from stdin."},
};

const sb_program sb_sqlbridge = {
    .name = "sqlbridge",
    .summary = "let AI clients read and tune SQL databases, safely",
    .examples = "sqlbridge query --demo 'SELECT * FROM products LIMIT 5'\n"
                "sqlbridge setup claude-desktop --db postgres://reader@localhost/shop\n"
                "sqlbridge login --url https://deepsql.example\n",
    .notes = "A flag beats a variable, which beats a saved login. The exit status is 0 on success, "
             "1 on failure, 2 for an unknown command and 130 after Ctrl-C.",
    .settings = sb_options,
    .setting_count = SB_OPT_COUNT,
    .common_settings = SB_SETTING(SB_OPT_COMMON_COUNT) - 1,
    .commands = commands,
    .command_count = SB_COUNT(commands),
};
