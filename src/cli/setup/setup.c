/* `setup`: puts our entry into an AI client's own file. */
#include "../backend.h"
#include "../commands.h"
#include "../document.h"
#include "../files.h"
#include "../platform.h"
#include "sqlbridge/base/map.h"
#include "sqlbridge/base/os.h"
#include "toml.h"

typedef struct {
    const char *title;
    const char *variable; /* that stands for `folder`, or NULL */
    const char *folder;   /* NULL for the system's place for settings */
    const char *file;
    const char *section; /* NULL for TOML */
    const char *type;    /* the entry's, or NULL */
    const char *expands; /* "a|b": what the client takes for a variable, with no way to escape */
    bool desktop;        /* its settings are where desktop programs keep theirs */
    bool one_list;       /* the program and its arguments are one array */
} client;

/* In the order of SB_CLIENTS. */
static const client clients[] = {
    {"Claude Desktop", nullptr, nullptr, "Claude/claude_desktop_config.json", "mcpServers",
     .desktop = true},
    {"Claude Code", "CLAUDE_CONFIG_DIR", "~/", ".claude.json", "mcpServers", "stdio", "${"},
    {"Codex", "CODEX_HOME", "~/.codex", "config.toml"},
    {"Cursor", nullptr, "~/.cursor", "mcp.json", "mcpServers", "stdio", "${"},
    {"Gemini CLI", "GEMINI_CLI_HOME", "~/", ".gemini/settings.json", "mcpServers", nullptr, "$"},
    {"OpenCode", nullptr, nullptr, "opencode/opencode.json", "mcp", "local",
     "{env:|{file:", .one_list = true},
    {"VS Code", nullptr, nullptr, "Code/User/mcp.json", "servers", "stdio", "${", .desktop = true},
};

static const char *file_of(sb_cli *cli, const client *chosen) {
    if (sb_cli_has(cli, SB_OPT_FILE))
        return sb_cli_expand(cli, sb_cli_text(cli, SB_OPT_FILE));
    const char *folder = chosen->desktop ? sb_platform_desktop_config() : chosen->folder;
    if (chosen->variable && sb_env(chosen->variable))
        folder = sb_env(chosen->variable);
    const char *path = sb_cli_config_path(cli, folder, chosen->file);
    /* OpenCode reads this one too, and lets it win. */
    const char *commented = sb_arena_format(&cli->arena, "%sc", path);
    return chosen->one_list && sb_file_exists(commented) ? commented : path;
}

static bool check_words(sb_cli *cli, const client *chosen, const sb_entry_line *line) {
    for (sb_str rest = sb_str_from(chosen->expands), mark;
         chosen->expands && sb_str_split(&rest, '|', &mark);)
        for (size_t i = 0; i < line->word_count; i++)
            if (sb_str_find(sb_str_from(line->words[i]), mark))
                return SB_FAIL(
                    &cli->error, SB_ERR_INVALID,
                    "%s would take the %.*s in %s for a variable. Use a path or value without it.",
                    chosen->title, SB_STR_ARG(mark), line->words[i]);
    return true;
}

/* Only what says how to start us is set: an entry's other members are the user's. */
static bool set_in_json(sb_cli *cli, const client *chosen, const sb_entry_line *line,
                        sb_str *text) {
    const char *section = chosen->section, *name = sb_cli_text(cli, SB_OPT_NAME);
    sb_error *error = &cli->error;
    sb_document file;
    if (!sb_document_parse(&file, *text, &cli->arena, error))
        return false;
    sb_json entry = sb_document_get(&file, SB_PATH(section, name));
    if (sb_json_is_set(sb_json_get(entry, "url")) || sb_json_is_set(sb_json_get(entry, "httpUrl")))
        return SB_FAIL(error, SB_ERR_INVALID,
                       "\"%s\" is a remote server there (--name gives ours another name)", name);
    if (chosen->type && !sb_document_set(&file, SB_PATH(section, name, "type"),
                                         cJSON_CreateString(chosen->type), error))
        return false;
    int skipped = !chosen->one_list;
    bool ok =
        (chosen->one_list || sb_document_set(&file, SB_PATH(section, name, "command"),
                                             cJSON_CreateString(line->words[0]), error)) &&
        sb_document_set(
            &file, SB_PATH(section, name, chosen->one_list ? "command" : "args"),
            cJSON_CreateStringArray(line->words + skipped, (int)line->word_count - skipped), error);
    *text = file.text;
    return ok;
}

static bool set_entry(sb_cli *cli, const client *chosen, const sb_entry_line *line, sb_str *text) {
    if (chosen->section)
        return set_in_json(cli, chosen, line, text);
    sb_buf out = {};
    bool ok = sb_toml_set_server(*text, sb_cli_text(cli, SB_OPT_NAME), line, &out);
    *text = sb_str_from(sb_arena_dup(&cli->arena, sb_buf_str(&out)));
    sb_buf_fini(&out);
    return ok ||
           SB_FAIL(&cli->error, SB_ERR_INVALID,
                   "it is not valid TOML, or has its servers in a form that could be damaged");
}

static bool print_entry(sb_cli *cli, const client *chosen, const sb_entry_line *line) {
    sb_str text = SB_STR("");
    if (!set_entry(cli, chosen, line, &text))
        return false;
    sb_screen_data(&cli->out, text);
    return true;
}

static bool write_secret(sb_cli *cli, const sb_entry_line *line) {
    if (!line->secret_file)
        return true;
    if (!sb_private_file_write(line->secret_file, line->secret, &cli->error))
        return false;
    sb_screen_line(&cli->err, SB_DIM, "Its credentials are in %s, which only you can read.",
                   line->secret_file);
    return true;
}

static bool install(sb_cli *cli, const client *chosen, const char *path,
                    const sb_entry_line *line) {
    sb_str before;
    if (!sb_user_file_read(path, &cli->arena, &before, &cli->error))
        return false;
    sb_str after = before;
    bool possible = set_entry(cli, chosen, line, &after);
    const char *obstacle = sb_arena_dup(&cli->arena, sb_str_from(cli->error.message)),
               *backup = nullptr;
    if (!write_secret(cli, line))
        return false;
    if (!possible)
        return print_entry(cli, chosen, line) &&
               SB_FAIL(&cli->error, SB_ERR_INVALID,
                       "%s was left as it is: %s. Put the entry above into it by hand.", path,
                       obstacle);
    bool changed = !sb_str_eq(before, after);
    if (changed && !sb_user_file_write(path, after, &cli->arena, &backup, &cli->error))
        return false;
    sb_screen_line(&cli->out, SB_PLAIN, "%s is %s in %s. Restart %s to use it.",
                   sb_cli_text(cli, SB_OPT_NAME), changed ? "set up" : "already set up", path,
                   chosen->title);
    if (backup)
        sb_screen_line(&cli->out, SB_DIM, "The file as it was is %s.", backup);
    return true;
}

bool sb_run_setup(void *context) {
    sb_cli *cli = context;
    const char *name = sb_cli_text(cli, SB_OPT_NAME);
    size_t index;
    if (!sb_choice_find(SB_CLIENTS, cli->arguments[0], "the client", &index, &cli->error))
        return false;
    if (!*name || name[strspn(name, SB_NAME_CHARACTERS)])
        return SB_FAIL(&cli->error, SB_ERR_INVALID,
                       "--name can have letters, digits, - and _ only.");
    const client *chosen = &clients[index];
    const char *path = sb_cli_absolute(cli, file_of(cli, chosen));
    /* Each entry has its own secrets, so that setting one up never repoints another. */
    const char *stem = sb_arena_format(&cli->arena, "sqlbridge/%s-%08x", name,
                                       (unsigned)sb_hash(sb_str_from(path)));
    stem = sb_cli_absolute(cli, sb_cli_config_path(cli, sb_platform_terminal_config(), stem));
    sb_entry_line line;
    if (!sb_backend_resolve(cli, SB_FOR_TERMINAL) || !sb_entry_line_make(cli, stem, &line) ||
        !check_words(cli, chosen, &line))
        return false;
    if (!sb_cli_has(cli, SB_OPT_PRINT))
        return install(cli, chosen, path, &line);
    sb_screen_line(&cli->err, SB_DIM, "For %s:", path);
    if (line.secret_file)
        sb_screen_line(&cli->err, SB_DIM, "%s is written only without --print.", line.secret_file);
    sb_screen_flush(&cli->err);
    return print_entry(cli, chosen, &line);
}
