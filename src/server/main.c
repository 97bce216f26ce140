/* sqlbridge-server: finds the command and runs it. */
#include "commands.h"

#include "sqlbridge/base/log.h"
#include "sqlbridge/base/os.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static bool run_command(sb_invocation *call) {
    const sb_program *program = &sb_server_program;
    const sb_settings *settings = &call->settings;
    size_t used = 0;
    const sb_command *command =
        sb_program_find(program, settings->words, settings->word_count, &used, &call->error);
    bool verbose = false;
    if (!command ||
        !sb_program_check(program, command, settings, settings->word_count - used, &call->error) ||
        !sb_settings_bool(settings, SB_SET_VERBOSE, &verbose, &call->error))
        return false;
    sb_log_init(program->name, verbose);
    call->argument = used < settings->word_count ? settings->words[used] : NULL;
    return command->run(call);
}

static bool run(sb_invocation *call) {
    const sb_settings *settings = &call->settings;
    if (sb_settings_text(settings, SB_SET_VERSION)) {
        sb_buf_printf(&call->out, "%s " SB_VERSION "\n", sb_server_program.name);
        return true;
    }
    size_t help = settings->word_count && strcmp(settings->words[0], "help") == 0;
    if (!help && !sb_settings_text(settings, SB_SET_HELP))
        return run_command(call);
    return sb_program_help(&sb_server_program, help ? settings->words + 1 : settings->words,
                           settings->word_count - help, &call->out, &call->error);
}

static bool print(sb_invocation *call) {
    return (fputs(sb_buf_cstr(&call->out), stdout) >= 0 && fflush(stdout) == 0) ||
           SB_FAIL(&call->error, SB_ERR_IO, "Cannot write to stdout: %s.", strerror(errno));
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sb_log_init(sb_server_program.name, sb_env(sb_server_settings[SB_SET_VERBOSE].variable));
    if (argc == 2 && strcmp(argv[1], "local") == 0)
        return sb_command_local();
    sb_invocation call = {0};
    bool ok = sb_settings_init(&call.settings, sb_server_settings, SB_SETTING_COUNT, argc, argv,
                               &call.error) &&
              run(&call) && print(&call);
    if (!ok)
        sb_log("%s", call.error.message);
    sb_buf_fini(&call.out);
    sb_settings_fini(&call.settings);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
