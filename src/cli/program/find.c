/* Finds the command that was typed, and checks what came with it. */
#include "sqlbridge/cli/program.h"

typedef struct {
    sb_str name;
    size_t distance;
} suggestion;

static void consider(suggestion *best, const char *typed, sb_str name) {
    size_t distance = sb_str_typo_distance(sb_str_from(typed), name);
    if (distance != SIZE_MAX && (!best->name.len || distance < best->distance))
        *best = (suggestion){name, distance};
}

sb_str sb_command_group(const sb_command *command) {
    return (sb_str){command->name, strcspn(command->name, " ")};
}

sb_str sb_command_member(const sb_command *command) {
    return sb_str_trim(sb_str_from(command->name + sb_command_group(command).len));
}

static const sb_command *default_command(const sb_program *program) {
    const sb_command *command = program->commands;
    while (!command->is_default || sb_command_member(command).len)
        command++;
    return command;
}

static void refuse_command(const sb_program *program, const char *const *words, size_t count,
                           bool in_group, sb_error *error) {
    suggestion best = {};
    for (size_t i = 0; i < program->command_count; i++) {
        const sb_command *command = &program->commands[i];
        if (!in_group)
            consider(&best, words[0], sb_command_group(command));
        else if (count > 1 && sb_str_is(sb_command_group(command), words[0]))
            consider(&best, words[1], sb_command_member(command));
    }

    /* It may hold a password, so it is not repeated. */
    if (strstr(words[in_group && count > 1], "://"))
        sb_error_set(error, SB_ERR_INVALID, "a URL is no command: it goes after a flag.");
    else if (!in_group)
        sb_error_set(error, SB_ERR_NOT_FOUND, "unknown command '%s'.", words[0]);
    else if (count > 1)
        sb_error_set(error, SB_ERR_INVALID, "unknown %s subcommand '%s'.", words[0], words[1]);
    else
        sb_error_set(error, SB_ERR_INVALID, "%s needs a subcommand.", words[0]);

    if (best.name.len)
        sb_error_set(error, error->code, "%s Did you mean '%.*s'?", error->message,
                     SB_STR_ARG(best.name));
    else
        sb_error_set(error, error->code, "%s See '%s %s%s--help'.", error->message, program->name,
                     in_group ? words[0] : "", in_group ? " " : "");
}

const sb_command *sb_program_find(const sb_program *program, const char *const *words, size_t count,
                                  size_t *used, sb_error *error) {
    *used = 0;
    if (count == 0)
        return default_command(program);

    bool in_group = false;
    for (size_t i = 0; i < program->command_count; i++) {
        const sb_command *command = &program->commands[i];
        if (!sb_str_is(sb_command_group(command), words[0]))
            continue;
        in_group = true;
        sb_str member = sb_command_member(command);
        *used = member.len && count > 1 ? 2 : 1;
        if (!member.len || (count > 1 ? sb_str_is(member, words[1]) : command->is_default))
            return command;
    }
    refuse_command(program, words, count, in_group, error);
    return nullptr;
}

static bool check_command(const sb_program *program, const sb_command *command,
                          const sb_settings *settings, size_t argument_count, sb_error *error) {
    uint64_t taken = program->common_settings | command->settings;
    for (size_t i = 0; i < program->setting_count; i++)
        if (settings->values[i].origin == SB_FROM_FLAG && !(taken & SB_SETTING(i)))
            return SB_FAIL(error, SB_ERR_INVALID, "%s does not take %s. See '%s %s --help'.",
                           command->name, program->settings[i].flag, program->name, command->name);

    size_t least = 0, most = 0;
    sb_str rest = sb_str_from(command->arguments);
    for (sb_str word; command->arguments && sb_str_split(&rest, ' ', &word); most++)
        least += !sb_str_starts(word, "[");
    if (argument_count >= least && argument_count <= most)
        return true;
    return SB_FAIL(error, SB_ERR_INVALID, "%s. Usage: %s %s%s%s [options]",
                   argument_count < least ? "an argument is missing"
                   : most                 ? "too many arguments (quote one that has spaces)"
                                          : "too many arguments",
                   program->name, command->name, most ? " " : "", most ? command->arguments : "");
}

static bool has_flag(const sb_program *program, const sb_settings *settings, const char *flag) {
    for (size_t i = 0; i < program->setting_count; i++)
        if (sb_str_is(sb_str_from(program->settings[i].flag), flag))
            return settings->values[i].origin == SB_FROM_FLAG;
    return false;
}

bool sb_program_read(const sb_program *program, const sb_settings *settings, sb_order *order,
                     sb_buf *out, sb_error *error) {
    *order = (sb_order){};
    const char *const *words = settings->words;
    size_t count = settings->word_count, used;
    if (has_flag(program, settings, "--version")) {
        sb_buf_printf(out, "%s " SB_VERSION "\n", program->name);
        return true;
    }
    if (count && strcmp(words[0], "help") == 0)
        return sb_program_help(program, words + 1, count - 1, out, error);
    if (has_flag(program, settings, "--help"))
        return sb_program_help(program, words, count, out, error);

    const sb_command *command = sb_program_find(program, words, count, &used, error);
    if (!command || !check_command(program, command, settings, count - used, error))
        return false;
    *order = (sb_order){command, used ? words + used : nullptr, count - used};
    return true;
}

bool sb_choice_find(const char *choices, const char *typed, const char *what, size_t *index,
                    sb_error *error) {
    suggestion best = {};
    sb_str rest = sb_str_from(choices), choice;
    for (*index = 0; sb_str_split(&rest, '|', &choice); ++*index) {
        if (sb_str_eq_nocase(choice, sb_str_trim(sb_str_from(typed))))
            return true;
        consider(&best, typed, choice);
    }
    sb_error_set(error, SB_ERR_INVALID, "%s must be one of %s, not '%s'.", what, choices, typed);
    if (best.name.len)
        sb_error_set(error, SB_ERR_INVALID, "%s Did you mean '%.*s'?", error->message,
                     SB_STR_ARG(best.name));
    return false;
}
