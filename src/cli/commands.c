/* The commands table. */
#include "commands.h"

#define WITH(option) SB_SETTING(SB_OPT_##option)
#define REPORT (WITH(CONNECTION) | WITH(JSON))

static bool run_completions(void *context) {
    sb_cli *cli = context;
    return sb_program_completions(&sb_sqlbridge, cli->arguments[0], &cli->out.pending, &cli->error);
}

static bool run_manual(void *context) {
    sb_cli *cli = context;
    sb_program_manual(&sb_sqlbridge, &cli->out.pending);
    return true;
}

static const sb_command commands[] = {
    {"mcp", nullptr, "Serve MCP on stdin and stdout", 0, sb_run_mcp, .is_default = true},
    {"call", "TOOL [JSON]", "Call one tool, and show what a model would see", 0, sb_run_call,
     .details = "JSON is an object of arguments, or - to read one from stdin."},
    {"setup", SB_CLIENTS, "Add sqlbridge to an AI client", WITH(NAME) | WITH(FILE) | WITH(PRINT),
     sb_run_setup,
     .details =
         "The entry has the backend that this command is given. All else in the client's file "
         "stays, a copy of it is kept, and passwords and tokens go into a private file."},
    {"doctor", nullptr, "Find what keeps a backend from working", WITH(CONNECTION), sb_run_doctor},

    {"connections list", nullptr, "List the databases open to you", WITH(JSON),
     sb_run_connections_list, .is_default = true},
    {"connections use", "NAME", "Choose the saved login's usual connection", 0,
     sb_run_connections_use},
    {"schema", "[TABLE]", "List the tables, or describe some", REPORT | WITH(SCHEMA), sb_run_schema,
     .details = "TABLE is a name, part of one, a pattern with *, or several with commas between."},
    {"query", "[SQL]", "Run one statement",
     REPORT | WITH(CSV) | WITH(LIMIT) | WITH(TIMEOUT_SECONDS) | WITH(CONFIRM), sb_run_query,
     .details =
         "Without SQL it reads stdin. A table on a terminal has 100 rows unless --limit is given; "
         "any other output has all of them. A write needs --allow-writes and --confirm."},
    {"explain", "[SQL]", "Draw a statement's plan, and where the time goes",
     REPORT | WITH(ANALYZE) | WITH(CONFIRM), sb_run_explain,
     .details = "Without SQL it reads stdin. --analyze really runs a write, and so needs "
                "--allow-writes and --confirm for one."},

    {"indexes list", nullptr, "List pending recommendations", REPORT | WITH(ALL) | WITH(STATUS),
     sb_run_indexes_list, .is_default = true},
    {"indexes top", nullptr, "Show the best ones, with their evidence", REPORT | WITH(LIMIT),
     sb_run_indexes_top, .details = "It shows 5 unless --limit is given, and 50 at most."},
    {"indexes show", "ID", "Show one recommendation", REPORT, sb_run_indexes_show},
    {"indexes refresh", nullptr, "Look for recommendations now", REPORT, sb_run_indexes_refresh},
    {"indexes apply", "ID", "Try a recommendation, or carry it out",
     REPORT | WITH(MODE) | WITH(CONFIRM) | WITH(NO_CONCURRENT), sb_run_indexes_apply,
     .details = "Every mode but dry-run changes the database, and needs --confirm."},
    {"indexes dismiss", "ID", "Set a recommendation aside", REPORT, sb_run_indexes_dismiss},
    {"indexes missing", nullptr, "List indexes that the schema suggests", REPORT,
     sb_run_indexes_missing},
    {"indexes health", nullptr, "Grade the indexes as a whole", REPORT, sb_run_indexes_health},
    {"indexes unused", nullptr, "List indexes that nothing reads", REPORT, sb_run_indexes_unused},
    {"indexes duplicates", nullptr, "List indexes that others make needless", REPORT,
     sb_run_indexes_duplicates},
    {"indexes usage", "TABLE", "Show how a table's indexes are used", REPORT, sb_run_indexes_usage},

    {"login", nullptr, "Save a token for the server of --url", WITH(DEVICE) | WITH(LABEL),
     sb_run_login,
     .details = "It asks for the token, or reads it from stdin, and saves it once the server has "
                "accepted it."},
    {"logout", nullptr, "Forget a saved login", 0, sb_run_logout,
     .details = "A token that --device issued is revoked too."},
    {"whoami", nullptr, "Show whose token is in use", WITH(JSON), sb_run_whoami},
    {"tokens list", nullptr, "List your tokens", WITH(JSON), sb_run_tokens_list,
     .is_default = true},
    {"tokens create", "NAME", "Make a token, and print it once", WITH(JSON) | WITH(EXPIRES),
     sb_run_tokens_create},
    {"tokens revoke", "ID", "End a token", WITH(JSON), sb_run_tokens_revoke},

    {"completions", SB_SHELLS, "Print a shell's completion script", 0, run_completions},
    {"manual", nullptr, "Print the manual page, in roff", 0, run_manual},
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
