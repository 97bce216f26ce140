/* --help for a program, a group of commands, or one command. */
#include "sqlbridge/cli/program.h"

enum { SUMMARY_COLUMN = 28, HELP_WIDTH = 80 };

static void add_paragraph(sb_buf *out, const char *text) {
    size_t column = 0;
    sb_buf_putc(out, '\n');
    for (sb_str rest = sb_str_from(text), word; sb_str_split(&rest, ' ', &word);) {
        if (column) {
            bool fits = column + 1 + word.len <= HELP_WIDTH;
            sb_buf_putc(out, fits ? ' ' : '\n');
            column = fits ? column + 1 : 0;
        }
        sb_buf_add(out, word);
        column += word.len;
    }
    sb_buf_putc(out, '\n');
}

/* Those of one group, or all if `group` is NULL. */
static void add_commands(const sb_program *program, const char *group, sb_buf *out) {
    sb_buf_puts(out, "\nCommands:\n");
    for (size_t i = 0; i < program->command_count; i++) {
        const sb_command *command = &program->commands[i];
        if (group && !sb_str_is(sb_command_group(command), group))
            continue;
        const char *arguments = command->arguments ? command->arguments : "";
        size_t start = out->len;
        sb_buf_printf(out, "  %s %s", command->name, arguments);
        int width = (int)(out->len - start);
        if (width >= SUMMARY_COLUMN) {
            sb_buf_putc(out, '\n');
            width = 0;
        }
        sb_buf_printf(out, "%*s%s%s\n", SUMMARY_COLUMN - width, "", command->summary,
                      command->is_default ? " (default)" : "");
    }
}

static void add_settings(const sb_program *program, const char *title, uint64_t set, sb_buf *out) {
    if (set)
        sb_buf_printf(out, "\n%s:\n", title);
    for (size_t i = 0; i < program->setting_count; i++)
        if (set & SB_SETTING(i))
            sb_setting_describe(&program->settings[i], out);
}

static void describe_program(const sb_program *program, sb_buf *out) {
    sb_buf_printf(out, "%s: %s\n\nUsage: %s [COMMAND] [options]\n\nTo begin:\n", program->name,
                  program->summary, program->name);
    for (sb_str rest = sb_str_trim(sb_str_from(program->examples)), line;
         sb_str_split(&rest, '\n', &line);)
        sb_buf_printf(out, "  %.*s\n", SB_STR_ARG(line));
    add_commands(program, nullptr, out);

    size_t used;
    const sb_command *usual = sb_program_find(program, nullptr, 0, &used, nullptr);
    add_settings(program, "Options of the default command", usual->settings, out);
    add_settings(program, "Options and variables of every command", program->common_settings, out);
    add_paragraph(out, program->notes);
}

static void describe_command(const sb_program *program, const sb_command *command, sb_buf *out) {
    sb_buf_printf(out, "Usage: %s %s%s%s [options]\n\n%s.\n", program->name, command->name,
                  command->arguments ? " " : "", command->arguments ? command->arguments : "",
                  command->summary);
    if (command->details)
        add_paragraph(out, command->details);
    add_settings(program, "Options", command->settings, out);
}

/* The settings that any member takes, if `name` is a group's. */
static bool find_group(const sb_program *program, const char *name, uint64_t *settings) {
    bool found = false;
    for (size_t i = 0; i < program->command_count; i++) {
        const sb_command *command = &program->commands[i];
        if (sb_command_member(command).len && sb_str_is(sb_command_group(command), name)) {
            found = true;
            *settings |= command->settings;
        }
    }
    return found;
}

bool sb_program_help(const sb_program *program, const char *const *words, size_t count, sb_buf *out,
                     sb_error *error) {
    if (count == 0) {
        describe_program(program, out);
        return true;
    }
    uint64_t settings = 0;
    if (count == 1 && find_group(program, words[0], &settings)) {
        sb_buf_printf(out, "Usage: %s %s COMMAND [options]\n", program->name, words[0]);
        add_commands(program, words[0], out);
        add_settings(program, "Options", settings, out);
    } else {
        size_t used;
        const sb_command *command = sb_program_find(program, words, count, &used, error);
        if (!command)
            return false;
        describe_command(program, command, out);
    }
    sb_buf_printf(out, "\n'%s --help' has the options of every command.\n", program->name);
    return true;
}
