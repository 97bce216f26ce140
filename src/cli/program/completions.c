/* Shell completion. Each shell's script is only a hook: it runs `PROGRAM completions SHELL` again
 * with the line so far in a variable, and gets a line for each candidate. */
#include "sqlbridge/base/os.h"
#include "sqlbridge/cli/program.h"

#define LINE_VARIABLE "SQLBRIDGE_COMPLETING"
#define FILES "/files" /* the only candidate, where the shell should offer paths */

enum { BASH, ZSH, FISH, MAX_WORDS = 3 };

/* In the order of SB_SHELLS. ~ stands for the program's name. */
static const char *const hooks[] = {
    "_~() {\n"
    "    COMPREPLY=($(" LINE_VARIABLE "=\"${COMP_LINE:0:COMP_POINT}\" ~ completions bash))\n"
    "    if [[ ${COMPREPLY[0]-} == " FILES " ]]; then\n"
    "        COMPREPLY=()\n"
    "        compopt -o default\n"
    "    fi\n"
    "}\n"
    "complete -F _~ ~\n",

    "#compdef ~\n"
    "_~() {\n"
    "    local line=\"${words[1,CURRENT-1]} $PREFIX\"\n"
    "    local -a found=(${(f)\"$(" LINE_VARIABLE "=$line ~ completions zsh)\"})\n"
    "    if [[ $found[1] == " FILES " ]]; then\n"
    "        compset -P '*='\n"
    "        _files\n"
    "    else\n"
    "        _describe ~ found\n"
    "    fi\n"
    "}\n"
    "if [[ $funcstack[1] == _~ ]]; then _~; else compdef _~ ~; fi\n",

    "function _~\n"
    "    set -lx " LINE_VARIABLE " (commandline -cp | string join ' ')\n"
    "    set -l found (~ completions fish)\n"
    "    if test \"$found[1]\" = " FILES "\n"
    "        __fish_complete_path (commandline -ct)\n"
    "    else\n"
    "        string join \\n -- $found\n"
    "    end\n"
    "end\n"
    "complete -c ~ -f -a '(_~)'\n",
};

typedef struct {
    const sb_program *program;
    size_t shell;
    sb_buf *out;
    const char *words[MAX_WORDS]; /* the first whole ones that are neither flag nor value */
    size_t word_count;
    const sb_setting *valued; /* the flag whose value is being typed */
    sb_str lead;              /* "--flag=", if the shell takes that as part of the word */
    sb_str typed;
} request;

/* Quotes and backslashes hold a word together. */
static sb_str take_word(sb_str *line) {
    char quote = 0;
    size_t end = 0;
    for (; end < line->len && (quote || !sb_is_space(line->ptr[end])); end++) {
        char c = line->ptr[end];
        if (c == '\\' && end + 1 < line->len)
            end++;
        else if (quote ? c == quote : c == '\'' || c == '"')
            quote = quote ? 0 : c;
    }
    sb_str word = {line->ptr, end};
    *line = sb_str_skip(*line, end);
    return word;
}

static const sb_setting *flag_with_value(const sb_program *program, sb_str word) {
    for (size_t i = 0; i < program->setting_count; i++) {
        const sb_setting *setting = &program->settings[i];
        bool by_letter = word.len == 2 && word.ptr[0] == '-' && word.ptr[1] == setting->letter;
        if (setting->flag && setting->value && (by_letter || sb_str_is(word, setting->flag)))
            return setting;
    }
    return nullptr;
}

static void read_line(request *self, sb_str line, sb_arena *arena) {
    take_word(&line);
    for (;;) {
        while (line.len && sb_is_space(line.ptr[0]))
            line = sb_str_skip(line, 1);
        self->typed = take_word(&line);
        if (line.len == 0)
            break;
        if (!self->valued && !sb_str_starts(self->typed, "-") && self->word_count < MAX_WORDS)
            self->words[self->word_count++] = sb_arena_dup(arena, self->typed);
        self->valued = flag_with_value(self->program, self->typed);
    }
    sb_str value = self->typed, flag;
    sb_str_split(&value, '=', &flag);
    if (value.ptr && flag_with_value(self->program, flag)) {
        self->valued = flag_with_value(self->program, flag);
        self->lead = (sb_str){flag.ptr, self->shell == BASH ? 0 : flag.len + 1};
        self->typed = value;
    }
}

static void offer(const request *self, sb_str word, const char *summary) {
    if (word.len < self->typed.len || !sb_str_eq((sb_str){word.ptr, self->typed.len}, self->typed))
        return;
    sb_buf_printf(self->out, "%.*s%.*s", SB_STR_ARG(self->lead), SB_STR_ARG(word));
    if (summary && self->shell != BASH)
        sb_buf_printf(self->out, "%c%s", self->shell == ZSH ? ':' : '\t', summary);
    sb_buf_putc(self->out, '\n');
}

static void offer_values(const request *self, sb_str form) {
    if (sb_str_find(form, SB_STR("FILE")) || sb_str_find(form, SB_STR("DIR")))
        sb_buf_puts(self->out, FILES "\n");
    else if (sb_str_find(form, SB_STR("|")))
        for (sb_str choice; sb_str_split(&form, '|', &choice);)
            if (!sb_str_find(choice, SB_STR(",")))
                offer(self, choice, nullptr);
}

static void offer_flags(const request *self, const sb_command *command) {
    const sb_program *program = self->program;
    uint64_t taken = program->common_settings | (command ? command->settings : 0);
    for (size_t i = 0; i < program->setting_count; i++)
        if (program->settings[i].flag && (taken & SB_SETTING(i)))
            offer(self, sb_str_from(program->settings[i].flag), program->settings[i].help);
}

static void offer_commands(const request *self) {
    sb_str previous = {};
    for (size_t i = 0; i < self->program->command_count; i++) {
        const sb_command *command = &self->program->commands[i];
        sb_str group = sb_command_group(command), member = sb_command_member(command);
        if (self->word_count == 0 && !sb_str_eq(group, previous))
            offer(self, group, member.len ? nullptr : command->summary);
        if (self->word_count == 1 && member.len && sb_str_is(group, self->words[0]))
            offer(self, member, command->summary);
        previous = group;
    }
}

static void offer_candidates(const request *self) {
    size_t used;
    sb_error unused;
    const sb_command *command =
        sb_program_find(self->program, self->words, self->word_count, &used, &unused);
    if (self->valued)
        offer_values(self, sb_str_from(self->valued->value));
    else if (sb_str_starts(self->typed, "-"))
        offer_flags(self, command);
    else if (command && command->arguments && used && used == self->word_count)
        offer_values(self, sb_str_from(command->arguments));
    else
        offer_commands(self);
}

bool sb_program_completions(const sb_program *program, const char *shell, sb_buf *out,
                            sb_error *error) {
    request self = {.program = program, .out = out};
    if (!sb_choice_find(SB_SHELLS, shell, "the shell", &self.shell, error))
        return false;
    sb_str line = sb_str_from(sb_env(LINE_VARIABLE));
    if (line.len) {
        sb_arena arena = {};
        read_line(&self, line, &arena);
        offer_candidates(&self);
        sb_arena_fini(&arena);
        return true;
    }
    for (const char *c = hooks[self.shell]; *c; c++)
        sb_buf_add(out, *c == '~' ? sb_str_from(program->name) : (sb_str){c, 1});
    return true;
}
