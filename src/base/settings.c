/* Reads a command line and the environment by a table of settings. */
#include "sqlbridge/base/settings.h"

#include "sqlbridge/base/os.h"

#include <inttypes.h>

enum { HELP_INDENT = 28, HELP_WIDTH = 80 };

static void add_value(sb_settings *settings, size_t index, sb_origin origin, const char *text) {
    sb_setting_value *value = &settings->values[index];
    value->origin = origin;
    *SB_ARENA_PUSH(&settings->arena, value->texts, value->count) = text;
}

static bool find_flag(const sb_setting *table, size_t count, sb_str flag, size_t *index,
                      sb_error *error) {
    const char *nearest = nullptr;
    size_t least = SIZE_MAX;
    for (*index = 0; *index < count; ++*index) {
        const sb_setting *setting = &table[*index];
        if (!setting->flag)
            continue;
        if (sb_str_is(flag, setting->flag) || (flag.len == 2 && flag.ptr[1] == setting->letter))
            return true;
        size_t distance = sb_str_typo_distance(flag, sb_str_from(setting->flag));
        if (distance < least) {
            least = distance;
            nearest = setting->flag;
        }
    }
    if (nearest)
        return SB_FAIL(error, SB_ERR_INVALID, "unknown flag %.*s; did you mean %s?",
                       SB_STR_ARG(flag), nearest);
    return SB_FAIL(error, SB_ERR_INVALID, "unknown flag %.*s; see --help", SB_STR_ARG(flag));
}

/* Not "-" alone, a negative number, or SQL that opens with a comment. */
static bool is_flag(const char *word) {
    const char *name = word + (word[0] == '-') + sb_str_starts(sb_str_from(word), "--");
    return name != word && sb_is_alpha(name[0]) && !memchr(word, '\n', strcspn(word, "="));
}

/* Reads the flag at argv[*at], and moves past its value if that is the next word. */
static bool read_flag(sb_settings *settings, size_t count, int argc, char **argv, int *at,
                      sb_error *error) {
    sb_str rest = sb_str_from(argv[*at]);
    sb_str flag;
    size_t index;
    sb_str_split(&rest, '=', &flag);
    if (!find_flag(settings->table, count, flag, &index, error))
        return false;
    const sb_setting *setting = &settings->table[index];
    const char *text = rest.ptr;
    if (!setting->value && text)
        return SB_FAIL(error, SB_ERR_INVALID, "%s takes no value", setting->flag);
    if (setting->value && !text) {
        if (*at + 1 == argc || is_flag(argv[*at + 1]))
            return SB_FAIL(error, SB_ERR_INVALID, "%s needs a value: %s %s", setting->flag,
                           setting->flag, setting->value);
        text = argv[++*at];
    }
    if (setting->value && settings->values[index].count && !setting->repeatable)
        return SB_FAIL(error, SB_ERR_INVALID, "%s was given twice", setting->flag);
    add_value(settings, index, SB_FROM_FLAG, text ? text : "true");
    return true;
}

bool sb_settings_init(sb_settings *settings, const sb_setting *table, size_t count, int argc,
                      char **argv, sb_error *error) {
    *settings = (sb_settings){.table = table};
    settings->values = SB_ARENA_NEW(&settings->arena, sb_setting_value, count);
    bool flags_ended = false;
    for (int at = 1; at < argc; at++) {
        if (!flags_ended && strcmp(argv[at], "--") == 0)
            flags_ended = true;
        else if (flags_ended || !is_flag(argv[at]))
            *SB_ARENA_PUSH(&settings->arena, settings->words, settings->word_count) = argv[at];
        else if (!read_flag(settings, count, argc, argv, &at, error))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (settings->values[i].count)
            continue;
        const char *text = table[i].variable ? sb_env(table[i].variable) : nullptr;
        if (text)
            add_value(settings, i, SB_FROM_VARIABLE,
                      sb_arena_dup(&settings->arena, sb_str_trim(sb_str_from(text))));
        else if (table[i].fallback)
            add_value(settings, i, SB_FROM_DEFAULT, table[i].fallback);
    }
    return true;
}

void sb_settings_fini(sb_settings *settings) {
    sb_arena_fini(&settings->arena);
}

const char *sb_settings_text(const sb_settings *settings, size_t index) {
    const sb_setting_value *value = &settings->values[index];
    return value->count ? value->texts[0] : nullptr;
}

const char *sb_settings_name(const sb_settings *settings, size_t index) {
    const sb_setting *setting = &settings->table[index];
    bool variable = settings->values[index].origin == SB_FROM_VARIABLE || !setting->flag;
    return variable ? setting->variable : setting->flag;
}

bool sb_settings_int(const sb_settings *settings, size_t index, int64_t min, int64_t max,
                     int64_t *value, sb_error *error) {
    const char *text = sb_settings_text(settings, index);
    int64_t number;
    if (!text)
        return true;
    if (!sb_str_to_int(sb_str_trim(sb_str_from(text)), &number) || number < min || number > max)
        return SB_FAIL(error, SB_ERR_INVALID,
                       "%s must be a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                       sb_settings_name(settings, index), min, max, text);
    *value = number;
    return true;
}

bool sb_settings_bool(const sb_settings *settings, size_t index, bool *value, sb_error *error) {
    const char *text = sb_settings_text(settings, index);
    return !text || sb_str_to_bool(sb_str_from(text), value) ||
           SB_FAIL(error, SB_ERR_INVALID, "%s must be true or false, not \"%s\"",
                   sb_settings_name(settings, index), text);
}

/* Goes on from the line that began at `line`, keeping to the help column. */
static void add_wrapped(sb_buf *out, size_t line, sb_str text) {
    sb_str word;
    for (bool first = true; sb_str_split(&text, ' ', &word); first = false) {
        size_t column = out->len - line;
        if (first ? column + 2 > HELP_INDENT : column + 1 + word.len > HELP_WIDTH) {
            sb_buf_putc(out, '\n');
            line = out->len;
            column = 0;
        }
        int gap = column < HELP_INDENT ? (int)(HELP_INDENT - column) : 1;
        sb_buf_printf(out, "%*s%.*s", gap, "", SB_STR_ARG(word));
    }
    sb_buf_putc(out, '\n');
}

void sb_setting_describe(const sb_setting *setting, sb_buf *out) {
    size_t line = out->len;
    sb_buf_puts(out, "  ");
    if (setting->letter)
        sb_buf_printf(out, "-%c, ", setting->letter);
    sb_buf_puts(out, setting->flag ? setting->flag : setting->variable);
    if (setting->flag && setting->value)
        sb_buf_printf(out, " %s", setting->value);
    sb_buf help = {};
    sb_buf_puts(&help, setting->help);
    if (setting->fallback)
        sb_buf_printf(&help, " (default %s)", setting->fallback);
    if (setting->flag && setting->variable)
        sb_buf_printf(&help, " [%s]", setting->variable);
    add_wrapped(out, line, sb_buf_str(&help));
    sb_buf_fini(&help);
}
