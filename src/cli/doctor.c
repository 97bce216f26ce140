/* `doctor`: walks the chain from the settings to each database, and gives the fix for the first
 * broken link. */
#include "backend.h"
#include "commands.h"
#include "session.h"
#include "sqlbridge/json/write.h"

enum { FINDING_COLUMN = 18 };

typedef enum { SOUND, LACKING, BROKEN } verdict;

static bool say(sb_cli *cli, verdict outcome, const char *link, const char *finding) {
    static const char *const marks[] = {"ok", "note", "FAIL"};
    static const sb_style styles[] = {SB_GREEN, SB_YELLOW, SB_RED};
    sb_screen_printf(&cli->out, styles[outcome], "%-6s", marks[outcome]);
    sb_screen_printf(&cli->out, SB_BOLD, "%-12s", link);
    sb_screen_hanging(&cli->out, SB_PLAIN, FINDING_COLUMN, sb_str_from(finding));
    if (outcome == BROKEN && !cli->status)
        cli->status = 1;
    return outcome != BROKEN;
}

static void advise(sb_cli *cli, const char *fix) {
    sb_screen_paragraph(&cli->out, SB_CYAN, FINDING_COLUMN, sb_str_from(fix));
}

static bool say_broken(sb_cli *cli, const char *link) {
    say(cli, BROKEN, link, sb_cli_failure(cli));
    advise(cli, cli->error.hint);
    return false;
}

static bool check_settings(sb_cli *cli) {
    sb_str unused;
    if (!sb_backend_resolve(cli, SB_FOR_TERMINAL) ||
        (cli->backend.token_file && !cli->backend.token &&
         !sb_backend_read_token_file(cli, &unused)))
        return say_broken(cli, "Settings");
    return say(cli, SOUND, "Settings", sb_backend_describe(cli));
}

/* A proxy may know a name that this machine does not, so the request has the last word. */
static void check_name(sb_cli *cli) {
    sb_str host = sb_str_from(cli->endpoint.host);
    if (sb_str_starts(host, "["))
        host = (sb_str){host.ptr + 1, host.len - 2};
    uv_loop_t loop;
    uv_getaddrinfo_t request = {};
    int status = uv_loop_init(&loop);
    if (status == 0) {
        status = uv_getaddrinfo(&loop, &request, nullptr, sb_arena_dup(&cli->arena, host), nullptr,
                                nullptr);
        uv_loop_close(&loop);
    }
    char address[INET6_ADDRSTRLEN] = "";
    if (status == 0)
        uv_ip_name(request.addrinfo->ai_addr, address, sizeof address);
    uv_freeaddrinfo(request.addrinfo);
    say(cli, status ? LACKING : SOUND, "Name",
        sb_arena_format(&cli->arena, status ? "%s is not found here (%s)" : "%s is %s",
                        cli->endpoint.host, status ? uv_strerror(status) : address));
}

static const char *link_without_reply(sb_code code) {
    return code == SB_ERR_NO_HOST ? "Name"
           : code == SB_ERR_TLS   ? "TLS"
           : code == SB_ERR_TOKEN ? "Token"
                                  : "Server";
}

static void describe_encryption(sb_cli *cli) {
    if (cli->endpoint.secure)
        say(cli, SOUND, "TLS",
            cli->backend.ca_file ? "trusted by --ca-file" : "trusted by this system");
    else if (cli->endpoint.loopback)
        say(cli, SOUND, "TLS", "not needed on this machine");
    else
        say(cli, LACKING, "TLS", "none: others on the network can read the token and the rows");
}

static bool check_server(sb_cli *cli, sb_response *caller) {
    bool remote = cli->backend.url;
    if (remote)
        check_name(cli);
    bool ok = sb_session_identify(cli, caller);
    if (!caller->status)
        return say_broken(cli, link_without_reply(cli->error.code));
    if (remote)
        describe_encryption(cli);
    if (!ok && caller->status != SB_STATUS_UNAUTHORIZED)
        return say_broken(cli, "Server");
    say(cli, SOUND, "Server", remote ? "answers" : "sqlbridge-server starts");
    if (!ok)
        return say_broken(cli, "Token");
    if (!remote)
        return true;
    const char *user = sb_cli_field(cli, caller->body, "username");
    return say(cli, SOUND, "Token",
               *user ? sb_arena_format(&cli->arena, "%s, %s", user,
                                       sb_cli_field(cli, caller->body, "role"))
                     : "accepted");
}

static void check_privileges(sb_cli *cli, sb_json privileges) {
    for (sb_json_iter it = sb_json_iterate(privileges); sb_json_next(&it);) {
        bool granted = sb_json_is_true(sb_json_get(it.value, "granted"));
        const char *name = sb_cli_field(cli, it.value, "name");
        bool extension =
            sb_str_is_nocase(sb_str_from(sb_cli_field(cli, it.value, "scope")), "extension");
        say(cli, granted ? SOUND : LACKING, extension ? "Extension" : "Privilege",
            granted ? name
                    : sb_arena_format(&cli->arena, "%s is missing: %s", name,
                                      sb_cli_field(cli, it.value, "reason")));
        if (!granted)
            advise(cli, sb_cli_field(cli, it.value, "error"));
    }
}

static void check_connection(sb_cli *cli, const char *id, const char *name) {
    sb_json_put_text(sb_session_arguments(cli), "connectionId", id);
    sb_json test;
    bool ok = sb_session_tool(cli, "test_connection", &test);
    bool tested = sb_json_is_set(sb_json_get(test, "connectionSuccessful"));
    /* DeepSQL lets only its owner test a connection; anyone who may use it can read from it. */
    if (!ok && !tested && cli->error.code == SB_ERR_DENIED) {
        sb_json_put_text(sb_session_arguments(cli), "connectionId", id);
        sb_json_put_text(sb_session_arguments(cli), "query", "SELECT 1");
        ok = sb_session_tool(cli, "execute_sql", &test);
    }
    ok |= sb_json_is_true(sb_json_get(test, "connectionSuccessful"));
    const char *version = sb_cli_field(cli, test, "version");
    const char *finding = !ok ? tested ? sb_cli_field(cli, test, "message") : sb_cli_failure(cli)
                          : *version ? version
                                     : "connects";
    say(cli, ok ? SOUND : BROKEN, "Database",
        sb_arena_format(&cli->arena, "%s: %s", name, finding));
    if (tested)
        advise(cli, sb_cli_field(cli, test, "hint"));
    check_privileges(cli, sb_json_get(test, "privileges"));
}

static void check_connections(sb_cli *cli) {
    sb_json connections;
    if (!sb_session_tool(cli, "list_connections", &connections)) {
        say_broken(cli, "Connections");
        return;
    }
    size_t count = sb_json_count(connections);
    if (!say(cli, count ? SOUND : BROKEN, "Connections",
             sb_arena_format(&cli->arena, "%zu open to you", count)))
        advise(
            cli,
            "An operator must add one. In a connection file it needs `mcp: true` and your role.");
    const char *chosen = sb_cli_text(cli, SB_OPT_CONNECTION);
    if (chosen)
        check_connection(cli, chosen, chosen);
    for (sb_json_iter it = sb_json_iterate(connections);
         !chosen && cli->error.code != SB_ERR_CANCELLED && sb_json_next(&it);)
        check_connection(cli, sb_cli_field(cli, it.value, "id"),
                         sb_cli_field(cli, it.value, "connectionName"));
}

bool sb_run_doctor(void *context) {
    sb_cli *cli = context;
    sb_response caller;
    if (!check_settings(cli) || !check_server(cli, &caller))
        return true;
    if (caller.body.at)
        check_connections(cli);
    else
        say(cli, LACKING, "Connections", "not checked: this server has only the MCP endpoint");
    return true;
}
