/* `connections list|use`. */
#include "commands.h"
#include "logins.h"
#include "report.h"
#include "session.h"
#include "sqlbridge/json/write.h"

bool sb_run_connections_list(void *context) {
    static const sb_view_field fields[] = {{"name", "connectionName", SB_AS_ID},
                                           {"type", "dbType"},
                                           {"database", "database"},
                                           {"host", "host"},
                                           {"environment", "environment"},
                                           {"access", "accessLevel"},
                                           {"id", "id"},
                                           {0}};
    sb_cli *cli = context;
    sb_json connections;
    if (!sb_session_tool(cli, "list_connections", &connections))
        return false;
    if (!sb_report_json(cli, connections))
        sb_report_table(cli, connections, fields, "No connections.");
    return true;
}

bool sb_run_connections_use(void *context) {
    sb_cli *cli = context;
    const char *name = cli->arguments[0];
    sb_json unused;
    sb_json_put_text(sb_session_arguments(cli), "connectionId", name);
    sb_saved_login login = {};
    if (!sb_session_tool(cli, "show_connection", &unused) ||
        (cli->backend.url && !sb_logins_find(cli, cli->backend.url, &login)))
        return false;
    if (!login.url)
        return SB_FAIL(&cli->error, SB_ERR_INVALID,
                       "the choice is kept with a saved login, and this backend has none. Run "
                       "'sqlbridge login', or set DEEPSQL_CONNECTION.");
    if (!sb_logins_set_connection(cli, login.url, name))
        return false;
    sb_screen_line(&cli->out, SB_PLAIN, "Commands on %s now use %s.", login.url, name);
    return true;
}
