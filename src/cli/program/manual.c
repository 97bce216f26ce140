/* The manual page, in roff. */
#include "sqlbridge/cli/program.h"

static void add_text(sb_buf *out, const char *text) {
    for (const char *c = text ? text : ""; *c; c++) {
        if (*c == '.' && sb_str_ends(sb_buf_str(out), "\n"))
            sb_buf_puts(out, "\\&");
        const char *escape = *c == '-'    ? "\\-"
                             : *c == '\\' ? "\\e"
                             : *c == '\'' ? "\\(aq"
                                          : nullptr;
        sb_buf_add(out, escape ? sb_str_from(escape) : (sb_str){c, 1});
    }
}

static void add_between(sb_buf *out, const char *before, const char *text, const char *after) {
    if (!text)
        return;
    sb_buf_puts(out, before);
    add_text(out, text);
    sb_buf_puts(out, after);
}

static void add_command(const sb_program *program, const sb_command *command, sb_buf *out) {
    add_between(out, ".TP\n\\fB", command->name, "\\fR");
    add_between(out, " \\fI", command->arguments, "\\fR");
    add_between(out, "\n", command->summary, command->is_default ? " (default).\n" : ".\n");
    add_between(out, "", command->details, "\n");
    const char *before = ".br\nOptions: \\fB";
    for (size_t i = 0; i < program->setting_count; i++) {
        if (program->settings[i].flag && (command->settings & SB_SETTING(i))) {
            add_between(out, before, program->settings[i].flag, "\\fR");
            before = ", \\fB";
        }
    }
    if (!sb_str_ends(sb_buf_str(out), "\n"))
        sb_buf_putc(out, '\n');
}

static void add_setting(const sb_setting *setting, sb_buf *out) {
    sb_buf_puts(out, ".TP\n");
    if (setting->letter)
        sb_buf_printf(out, "\\fB\\-%c\\fR, ", setting->letter);
    add_between(out, "\\fB", setting->flag ? setting->flag : setting->variable, "\\fR");
    add_between(out, setting->flag ? " \\fI" : "=\\fI", setting->value, "\\fR");
    add_between(out, "\n", setting->help, "\n");
    add_between(out, "The default is ", setting->fallback, ".\n");
    if (setting->flag)
        add_between(out, "Its variable is \\fB", setting->variable, "\\fR.\n");
}

static void add_settings(const sb_program *program, const char *heading, bool flags, sb_buf *out) {
    for (size_t i = 0; i < program->setting_count; i++) {
        if ((program->settings[i].flag != nullptr) != flags)
            continue;
        add_between(out, ".SH ", heading, "\n");
        heading = nullptr;
        add_setting(&program->settings[i], out);
    }
}

void sb_program_manual(const sb_program *program, sb_buf *out) {
    sb_buf_puts(out, ".TH ");
    for (const char *c = program->name; *c; c++)
        sb_buf_putc(out, sb_upper(*c));
    sb_buf_puts(out, " 1 \"\" \"sqlbridge " SB_VERSION "\" \"User Commands\"\n.nh\n.ad l\n");
    add_between(out, ".SH NAME\n", program->name, " \\- ");
    add_between(out, "", program->summary, "\n");
    add_between(out, ".SH SYNOPSIS\n\\fB", program->name,
                "\\fR [\\fICOMMAND\\fR] [\\fIoptions\\fR]\n");
    add_between(out, ".SH DESCRIPTION\n", program->notes, "\n");
    sb_buf_puts(out, ".SH COMMANDS\n");
    for (size_t i = 0; i < program->command_count; i++)
        add_command(program, &program->commands[i], out);
    add_settings(program, "OPTIONS", true, out);
    add_settings(program, "ENVIRONMENT", false, out);
    add_between(out, ".SH EXAMPLES\n.nf\n", program->examples, ".fi\n");
}
