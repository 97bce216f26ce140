/* Failed answers and replies as the run's error. */
#include "wording.h"

#include "session.h"

bool sb_fail_as_tool(sb_cli *cli, const sb_answer *answer) {
    cli->tool_error = sb_arena_dup(&cli->arena, sb_str_trim(answer->text));
    sb_error_set(&cli->error, answer->code, "%s", cli->tool_error);
    if (cli->endpoint.relay && (answer->status == SB_STATUS_UNAUTHORIZED || answer->status == 404 ||
                                answer->status == 405))
        sb_error_set_hint(&cli->error,
                          "Commands need the REST API of DeepSQL or sqlbridge-server. A server "
                          "with only MCP, such as LibreDB Studio, is for AI clients.");
    return false;
}

bool sb_fail_as_reply(sb_cli *cli, int status, sb_json body) {
    if (status < 300)
        return SB_FAIL(&cli->error, SB_ERR_UNAVAILABLE,
                       "the reply is not the JSON that was expected. Check that the URL is that of "
                       "a DeepSQL or sqlbridge server, and that no login page stands before it.");
    const char *message = sb_cli_field(cli, body, "message");
    if (!*message)
        message = sb_cli_field(cli, body, "error");
    sb_error_set(&cli->error, SB_ERR_UNAVAILABLE, "%s%s(HTTP %d)", message,
                 *message ? " " : "the server refused ", status);
    if (status == SB_STATUS_UNAUTHORIZED)
        sb_error_set_hint(&cli->error,
                          "The token is missing, wrong, expired or revoked. Get a new one, and "
                          "give it to 'sqlbridge login' or DEEPSQL_AUTH_TOKEN.");
    return false;
}
