/* What commands need of the run: settings, input and paths. */
#include "cli.h"

#include "platform.h"
#include "sqlbridge/base/os.h"
#include "sqlbridge/base/utf8.h"

#include <stdlib.h>

enum { STDOUT = 1, STDERR = 2 };

static sb_screen open_screen(const sb_cli *cli, FILE *file, int fd) {
    sb_screen screen = {.file = file, .columns = sb_platform_columns(fd)};
    bool capable = screen.columns && !sb_str_is(sb_str_from(sb_env("TERM")), "dumb");
    bool forced = sb_str_is(sb_str_from(sb_cli_text(cli, SB_OPT_FORCE_COLOR)), "1");
    screen.colour = (capable || forced) && !sb_cli_has(cli, SB_OPT_NO_COLOR);
    return screen;
}

void sb_cli_init_screens(sb_cli *cli) {
    cli->out = open_screen(cli, stdout, STDOUT);
    cli->err = open_screen(cli, stderr, STDERR);
}

const char *sb_cli_text(const sb_cli *cli, sb_option option) {
    return sb_settings_text(&cli->settings, option);
}

bool sb_cli_has(const sb_cli *cli, sb_option option) {
    return cli->settings.values[option].origin > SB_FROM_DEFAULT;
}

bool sb_cli_typed(const sb_cli *cli, sb_option option) {
    return cli->settings.values[option].origin == SB_FROM_FLAG;
}

const char *sb_cli_argument(const sb_cli *cli, size_t index) {
    return index < cli->argument_count ? cli->arguments[index] : nullptr;
}

bool sb_cli_wants_json(const sb_cli *cli) {
    sb_str format = sb_str_trim(sb_str_from(sb_cli_text(cli, SB_OPT_FORMAT)));
    return sb_cli_has(cli, SB_OPT_JSON) ||
           (sb_cli_typed(cli, SB_OPT_FORMAT) && sb_str_is_nocase(format, "json"));
}

bool sb_cli_bool(sb_cli *cli, sb_option option, bool *value) {
    return sb_settings_bool(&cli->settings, option, value, &cli->error);
}

bool sb_cli_int(sb_cli *cli, sb_option option, int64_t min, int64_t max, int64_t *value) {
    return sb_settings_int(&cli->settings, option, min, max, value, &cli->error);
}

bool sb_cli_clamped(sb_cli *cli, sb_option option, int64_t min, int64_t max, int64_t *value) {
    int64_t typed;
    if (!sb_str_to_int(sb_str_from(sb_cli_text(cli, option)), &typed))
        return sb_cli_int(cli, option, min, max, value);
    *value = SB_MAX(min, SB_MIN(typed, max));
    return true;
}

const char *sb_cli_field(sb_cli *cli, sb_json object, const char *name) {
    const char *text = sb_json_dup(sb_json_path(object, name), &cli->arena);
    return text ? text : "";
}

static bool read_input(sb_cli *cli, size_t index, const char *what, size_t max_bytes,
                       sb_str *text) {
    const char *argument = sb_cli_argument(cli, index);
    if (argument && strcmp(argument, "-") != 0) {
        *text = sb_str_from(argument);
        return true;
    }
    if (!argument && uv_guess_handle(0) == UV_TTY)
        return SB_FAIL(&cli->error, SB_ERR_INVALID, "give the %s as an argument or on stdin.",
                       what);

    char *bytes = sb_arena_alloc(&cli->arena, max_bytes + 2, 1);
    size_t count = fread(bytes, 1, max_bytes + 1, stdin);
    if (ferror(stdin))
        return SB_FAIL(&cli->error, SB_ERR_IO, "cannot read the %s from stdin.", what);
    if (count > max_bytes)
        return SB_FAIL(&cli->error, SB_ERR_TOO_LARGE, "the %s on stdin is over %zu bytes.", what,
                       max_bytes);
    *text = sb_str_skip_bom((sb_str){bytes, count});
    return true;
}

/* Repairing the text instead would run another statement than the one that was meant. */
bool sb_cli_input(sb_cli *cli, size_t index, const char *what, size_t max_bytes, sb_str *text) {
    return read_input(cli, index, what, max_bytes, text) &&
           (sb_utf8_valid(*text) || SB_FAIL(&cli->error, SB_ERR_INVALID,
                                            "the %s is not UTF-8 text. Save it as UTF-8.", what));
}

const char *sb_cli_expand(sb_cli *cli, const char *path) {
    char *home = path && sb_str_starts(sb_str_from(path), "~/") ? sb_path_home() : nullptr;
    if (home)
        path = sb_arena_format(&cli->arena, "%s%s", home, path + 1);
    free(home);
    return path;
}

static const char *join(sb_cli *cli, const char *folder, const char *name) {
    const char *slash = sb_str_ends(sb_str_from(folder), "/") ? "" : "/";
    return sb_arena_format(&cli->arena, "%s%s%s", folder, slash, name);
}

const char *sb_cli_absolute(sb_cli *cli, const char *path) {
    char *here = sb_platform_is_absolute(path) ? nullptr : sb_path_real(".");
    if (here)
        path = join(cli, here, path + (sb_str_starts(sb_str_from(path), "./") ? 2 : 0));
    free(here);
    return path;
}

const char *sb_cli_config_path(sb_cli *cli, const char *folder, const char *name) {
    if (!folder)
        folder = sb_cli_text(cli, SB_OPT_XDG_CONFIG_HOME);
    return join(cli, sb_cli_expand(cli, folder ? folder : "~/.config"), name);
}

const char *sb_cli_failure(const sb_cli *cli) {
    return cli->tool_error ? cli->tool_error : cli->error.message;
}
