/* The table of commands, and those that only describe the program. */
#include "commands.h"

#include "router.h"

#define COMMON                                                                                     \
    (SB_SETTING(SB_SET_DATA) | SB_SETTING(SB_SET_VERBOSE) | SB_SETTING(SB_SET_HELP) |              \
     SB_SETTING(SB_SET_VERSION))

static const char *connection_place(const sb_route *route) {
    if (route->locate)
        return "stored";
    if (route->connection_in_body)
        return "body";
    return sb_route_names_connection(route) ? "path" : "-";
}

static bool list_routes(void *context) {
    sb_buf *out = &((sb_invocation *)context)->out;
    sb_buf_printf(out, "METHOD %-58s NEEDS CONNECTION ACTION\n", "PATH");
    const sb_route *route;
    for (size_t i = 0; (route = sb_router_route(i)); i++) {
        const char *needs = route->admin_only ? "admin" : "token";
        sb_buf_printf(out, "%-6s /api%-54s %-5s %-10s %s\n", sb_method_name(route->method),
                      route->path, route->open ? "-" : needs, connection_place(route),
                      route->action);
    }
    return true;
}

static bool write_completions(void *context) {
    sb_invocation *call = context;
    return sb_program_completions(&sb_server_program, call->argument, &call->out, &call->error);
}

static bool write_manual(void *context) {
    sb_program_manual(&sb_server_program, &((sb_invocation *)context)->out);
    return true;
}

static const sb_command commands[] = {
    {"serve", nullptr, "Serve the connection file's databases",
     (SB_SETTING(SB_SET_USER) - 1) & ~COMMON, sb_command_serve, .is_default = true,
     .details = "SIGHUP reloads the connection file at once. SIGTERM stops the server when the "
                "calls in flight are answered."},
    {"token create", nullptr, "Make a token and print it, once",
     SB_SETTING(SB_SET_USER) | SB_SETTING(SB_SET_ROLE) | SB_SETTING(SB_SET_NAME) |
         SB_SETTING(SB_SET_TOKEN_DAYS),
     sb_command_token_create},
    {"token list", nullptr, "List tokens, newest first",
     SB_SETTING(SB_SET_USER) | SB_SETTING(SB_SET_JSON), sb_command_token_list},
    {"token revoke", "[ID_OR_PREFIX]", "Revoke a token, or all of one --user",
     SB_SETTING(SB_SET_USER), sb_command_token_revoke,
     .details = "The tokens that it has made are revoked too. A running server refuses them from "
                "the next call on."},
    {"routes", nullptr, "List the REST routes, and what each needs", 0, list_routes},
    {"completions", SB_SHELLS, "Print a shell's completion script", 0, write_completions},
    {"manual", nullptr, "Print the manual page, in roff", 0, write_manual},
};

const sb_program sb_server_program = {
    .name = "sqlbridge-server",
    .summary = "one URL for a team's databases, with tokens, roles and an audit log",
    .examples = "sqlbridge-server token create --user NAME --role admin\n"
                "sqlbridge-server --demo --mcp\n"
                "sqlbridge-server --config connections.yaml --mcp --audit audit.jsonl\n",
    .notes = "A flag beats its variable. For one person's own databases no server is needed: see "
             "sqlbridge --db.",
    .settings = sb_server_settings,
    .setting_count = SB_SETTING_COUNT,
    .common_settings = COMMON,
    .commands = commands,
    .command_count = SB_COUNT(commands),
};
