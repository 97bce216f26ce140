/* `mcp` and `call`: the tools as a model gets them. */
#include "backend.h"
#include "commands.h"
#include "session.h"
#include "sqlbridge/client/stdio.h"
#include "sqlbridge/mcp/message.h"

static void say_how_to_begin(sb_screen *screen) {
    sb_screen_paragraph(screen, SB_PLAIN, 0,
                        SB_STR("sqlbridge is an MCP server: an AI client starts it and talks to it "
                               "on stdin. To begin, try one of these, or 'sqlbridge --help':"));
    sb_screen_text(screen, SB_PLAIN, SB_STR("\n"));
    sb_screen_paragraph(screen, SB_CYAN, 2, sb_str_from(sb_sqlbridge.examples));
}

bool sb_run_mcp(void *context) {
    sb_cli *cli = context;
    if (uv_guess_handle(0) == UV_TTY) {
        bool meant = cli->settings.word_count || sb_backend_is_named(cli);
        say_how_to_begin(meant ? &cli->err : &cli->out);
        if (!meant)
            return true;
        sb_screen_text(&cli->err, SB_DIM, SB_STR("\nWaiting for MCP messages; Ctrl-D ends.\n"));
        sb_screen_flush(&cli->err);
    }
    if (!sb_backend_resolve(cli, SB_FOR_MCP))
        return false;
    cli->status = sb_stdio_serve(&cli->backend, &cli->policy);
    return true;
}

static bool read_arguments(sb_cli *cli, sb_json *arguments) {
    sb_str text = SB_STR("{}");
    if (cli->argument_count > 1 && !sb_cli_input(cli, 1, "JSON", SB_MCP_MAX_MESSAGE_BYTES, &text))
        return false;
    if (!sb_json_parse(text, arguments, &cli->error))
        return SB_FAIL(&cli->error, SB_ERR_INVALID, "the arguments are not JSON: %s",
                       cli->error.message);
    return sb_json_type_of(*arguments) == SB_JSON_OBJECT ||
           SB_FAIL(&cli->error, SB_ERR_INVALID,
                   "the arguments must be a JSON object, such as {\"query\":\"SELECT 1\"}.");
}

static void show_block(sb_screen *screen, sb_str text) {
    sb_screen_data(screen, text);
    if (text.len && !sb_str_ends(text, "\n"))
        sb_screen_data(screen, SB_STR("\n"));
}

bool sb_run_call(void *context) {
    sb_cli *cli = context;
    sb_json arguments;
    if (!read_arguments(cli, &arguments) || !sb_backend_resolve(cli, SB_FOR_CALL))
        return false;
    const sb_answer *answer = sb_session_answer(cli, cli->arguments[0], arguments);
    if (!answer)
        return false;

    bool as_json = cli->policy.json && answer->structured.len;
    if (as_json)
        show_block(&cli->out, answer->structured);
    if (answer->code != SB_OK) {
        show_block(&cli->err, answer->text);
        cli->status = 1;
    } else if (!as_json) {
        show_block(&cli->out, answer->notice);
        show_block(&cli->out, answer->text);
    }
    return true;
}
