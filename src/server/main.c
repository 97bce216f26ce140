/* sqlbridge-server: finds the command and runs it. */
#include "commands.h"
#include "router.h"

#include "sqlbridge/base/log.h"

#include <signal.h>
#include <stdio.h>

static bool run(sb_settings *settings, sb_error *error) {
    sb_str first = sb_str_from(settings->word_count ? settings->words[0] : "serve");
    sb_str second = sb_str_from(settings->word_count > 1 ? settings->words[1] : NULL);
    if (sb_str_is(first, "serve"))
        return sb_command_serve(settings, error);
    if (sb_str_is(first, "token") && sb_str_is(second, "create"))
        return sb_command_token_create(settings, error);
    if (sb_str_is(first, "token") && sb_str_is(second, "list"))
        return sb_command_token_list(settings, error);
    if (sb_str_is(first, "token") && sb_str_is(second, "revoke"))
        return sb_command_token_revoke(settings, error);
    return SB_FAIL(error, SB_ERR_INVALID, "The commands are serve and token create|list|revoke.");
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sb_log_init("sqlbridge-server", sb_env("SQLBRIDGE_VERBOSE"));
    if (argc == 2 && strcmp(argv[1], "local") == 0)
        return sb_command_local();
    sb_settings settings;
    sb_error error;
    bool ok =
        sb_settings_init(&settings, sb_server_settings, SB_SETTING_COUNT, argc, argv, &error) &&
        run(&settings, &error);
    if (!ok)
        sb_log("%s", error.message);
    sb_settings_fini(&settings);
    return !ok;
}
