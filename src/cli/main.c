/* `sqlbridge`: reads the command line, runs the command and reports how it went. */
#include "commands.h"
#include "platform.h"
#include "session.h"
#include "sqlbridge/base/log.h"

#include <errno.h>

enum { EXIT_FAILED = 1, EXIT_UNKNOWN_COMMAND = 2 };

static bool run(sb_cli *cli) {
    sb_order order;
    if (!sb_program_read(&sb_sqlbridge, &cli->settings, &order, &cli->out.pending, &cli->error)) {
        cli->status = cli->error.code == SB_ERR_NOT_FOUND ? EXIT_UNKNOWN_COMMAND : EXIT_FAILED;
        if (cli->status == EXIT_UNKNOWN_COMMAND && sb_cli_typed(cli, SB_OPT_DB))
            sb_error_set_hint(&cli->error, "If it is a database, give it a --db of its own.");
        return false;
    }
    if (!order.command)
        return true;
    cli->arguments = order.arguments;
    cli->argument_count = order.argument_count;
    bool verbose = false;
    if (!sb_cli_bool(cli, SB_OPT_VERBOSE, &verbose))
        return false;
    sb_log_init(sb_sqlbridge.name, verbose);
    return order.command->run(cli);
}

static void report_failure(sb_cli *cli) {
    sb_screen_text(&cli->err, SB_RED, SB_STR("Error: "));
    sb_screen_printf(&cli->err, SB_PLAIN, "%s\n", sb_cli_failure(cli));
    if (cli->error.hint[0])
        sb_screen_printf(&cli->err, SB_PLAIN, "%s\n", cli->error.hint);
    if (!cli->status)
        cli->status = EXIT_FAILED;
}

int main(int argc, char **argv) {
    sb_platform_init(&argc, &argv);
    sb_cli cli = {};
    bool ok = sb_settings_init(&cli.settings, sb_options, SB_OPT_COUNT, argc, argv, &cli.error);
    sb_cli_init_screens(&cli);
    ok = ok && run(&cli);

    /* A reader that has had enough, as `head` does, is no failure. */
    if (!sb_screen_flush(&cli.out) && ok && cli.out.failure != EPIPE)
        ok = SB_FAIL(&cli.error, SB_ERR_IO, "cannot write the output: %s",
                     strerror(cli.out.failure));
    if (!ok)
        report_failure(&cli);
    sb_screen_flush(&cli.err);

    sb_session_close(&cli);
    sb_buf_fini(&cli.request);
    sb_screen_fini(&cli.out);
    sb_screen_fini(&cli.err);
    sb_arena_fini(&cli.arena);
    sb_settings_fini(&cli.settings);
    return cli.status;
}
