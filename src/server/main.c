/* sqlbridge-server: finds the command and runs it. */
#include "commands.h"

#include "sqlbridge/base/log.h"
#include "sqlbridge/base/os.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static bool run(sb_invocation *call) {
    sb_order order;
    if (!sb_program_read(&sb_server_program, &call->settings, &order, &call->out, &call->error))
        return false;
    if (!order.command)
        return true;
    bool verbose = false;
    if (!sb_settings_bool(&call->settings, SB_SET_VERBOSE, &verbose, &call->error))
        return false;
    sb_log_init(sb_server_program.name, verbose);
    call->argument = order.argument_count ? order.arguments[0] : nullptr;
    return order.command->run(call);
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
    sb_invocation call = {};
    bool ok = sb_settings_init(&call.settings, sb_server_settings, SB_SETTING_COUNT, argc, argv,
                               &call.error) &&
              run(&call) && print(&call);
    if (!ok)
        sb_log("%s", call.error.message);
    sb_buf_fini(&call.out);
    sb_settings_fini(&call.settings);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
