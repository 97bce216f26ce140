/* `sqlbridge`: reads the command line, runs the command and reports how it went. */
#include "commands.h"
#include "platform.h"
#include "session.h"
#include "sqlbridge/base/log.h"

#include <errno.h>

enum { EXIT_FAILED = 1, EXIT_UNKNOWN_COMMAND = 2 };

static bool no_such_command(sb_cli *cli) {
    if (cli->error.code == SB_ERR_NOT_FOUND)
        cli->status = EXIT_UNKNOWN_COMMAND;
    return false;
}

static bool run(sb_cli *cli) {
    const sb_settings *settings = &cli->settings;
    if (sb_cli_has(cli, SB_OPT_VERSION)) {
        sb_screen_text(&cli->out, SB_PLAIN, SB_STR("sqlbridge " SB_VERSION "\n"));
        return true;
    }
    size_t used = settings->word_count && strcmp(settings->words[0], "help") == 0;
    if (used || sb_cli_has(cli, SB_OPT_HELP))
        return sb_program_help(&sb_sqlbridge, used ? settings->words + 1 : settings->words,
                               settings->word_count - used, &cli->out.pending, &cli->error) ||
               no_such_command(cli);

    const sb_command *command =
        sb_program_find(&sb_sqlbridge, settings->words, settings->word_count, &used, &cli->error);
    if (!command)
        return no_such_command(cli);
    cli->arguments = used ? settings->words + used : NULL;
    cli->argument_count = settings->word_count - used;

    bool verbose = false;
    if (!sb_program_check(&sb_sqlbridge, command, settings, cli->argument_count, &cli->error) ||
        !sb_cli_bool(cli, SB_OPT_VERBOSE, &verbose))
        return false;
    sb_log_init(sb_sqlbridge.name, verbose);
    return command->run(cli);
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
    sb_cli cli = {0};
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
