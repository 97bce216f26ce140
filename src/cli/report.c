/* Fields as text with units, in tables and lists. */
#include "report.h"

#include "grid.h"
#include "session.h"

#include <math.h>

static sb_json first_set(sb_cli *cli, sb_json object, const char *paths) {
    sb_json value = {};
    for (sb_str rest = sb_str_from(paths), path;
         !sb_json_is_set(value) && sb_str_split(&rest, '|', &path);)
        value = sb_json_path(object, rest.ptr ? sb_arena_dup(&cli->arena, path) : path.ptr);
    return value;
}

typedef struct {
    const char *name;
    double per_next; /* 0 for the largest */
} unit;

static const unit byte_units[] = {
    {" B", 1024}, {" KiB", 1024}, {" MiB", 1024}, {" GiB", 1024}, {" TiB"}};
static const unit time_units[] = {{" ms", 1000}, {" s", 60}, {" min", 60}, {" h"}};
static const unit percent = {"%"}, no_unit = {""};

const char *sb_report_number(sb_cli *cli, double number, sb_form form) {
    const unit *in = form == SB_AS_BYTES     ? byte_units
                     : form == SB_AS_MS      ? time_units
                     : form == SB_AS_PERCENT ? &percent
                                             : &no_unit;
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the last unit has no `per_next` */
    for (; in->per_next > 0 && fabs(number) >= in->per_next; in++)
        number /= in->per_next;
    char *digits = sb_arena_format(&cli->arena, "%.*f", fabs(number) < 1 ? 3 : 1, number);
    size_t length = strlen(digits);
    while (digits[length - 1] == '0')
        length--;
    length -= digits[length - 1] == '.';
    return sb_arena_format(&cli->arena, "%.*s%s", (int)length, digits, in->name);
}

static const char *joined(sb_cli *cli, sb_json list) {
    sb_buf text = {};
    for (sb_json_iter item = sb_json_iterate(list); sb_json_next(&item);) {
        sb_buf_puts(&text, text.len ? ", " : "");
        sb_json_text(item.value, &text);
    }
    const char *kept = sb_arena_dup(&cli->arena, sb_buf_str(&text));
    sb_buf_fini(&text);
    return kept;
}

const char *sb_report_text(sb_cli *cli, sb_json object, const char *paths, sb_form form) {
    sb_json value = first_set(cli, object, paths);
    if (form == SB_AS_MARK)
        return sb_json_is_true(value) ? "yes" : "";
    if (sb_json_type_of(value) == SB_JSON_ARRAY)
        return joined(cli, value);
    char *text = sb_json_dup(value, &cli->arena);
    if (!text)
        return "";
    bool measure = form == SB_AS_BYTES || form == SB_AS_MS || form == SB_AS_PERCENT ||
                   (form == SB_AS_NUMBER && strpbrk(text, ".eE"));
    if (measure && sb_json_type_of(value) == SB_JSON_NUMBER)
        return sb_report_number(cli, sb_json_double_or(value, 0), form);
    if (form == SB_AS_TIME && strlen(text) > strlen("2030-01-31T12:00"))
        return sb_arena_format(&cli->arena, "%.10s %.5s", text, text + strlen("2030-01-31T"));
    return text;
}

sb_style sb_grade_style(const char *grade) {
    static const struct {
        const char *grade;
        sb_style style;
    } styles[] = {{"CRITICAL", SB_RED},  {"HIGH", SB_RED},    {"FAILED", SB_RED},
                  {"MEDIUM", SB_YELLOW}, {"OK", SB_GREEN},    {"ACTIVE", SB_GREEN},
                  {"APPLIED", SB_GREEN}, {"REVOKED", SB_DIM}, {"DISMISSED", SB_DIM}};
    for (size_t i = 0; i < SB_COUNT(styles); i++)
        if (strcmp(grade, styles[i].grade) == 0)
            return styles[i].style;
    return SB_PLAIN;
}

static sb_style style_of(const sb_view_field *field, const char *text) {
    return field->form == SB_AS_GRADE ? sb_grade_style(text) : SB_PLAIN;
}

static sb_alignment alignment_of(sb_form form) {
    if (form == SB_AS_TEXT)
        return SB_ALIGN_LEFT;
    bool figure =
        form == SB_AS_NUMBER || form == SB_AS_BYTES || form == SB_AS_MS || form == SB_AS_PERCENT;
    return figure ? SB_ALIGN_RIGHT : SB_ALIGN_WHOLE;
}

static bool any_has(sb_cli *cli, sb_json objects, const sb_view_field *field) {
    for (sb_json_iter row = sb_json_iterate(objects); sb_json_next(&row);)
        if (*sb_report_text(cli, row.value, field->paths, field->form))
            return true;
    return false;
}

void sb_report_table(sb_cli *cli, sb_json objects, const sb_view_field *fields, const char *none) {
    sb_grid grid = {};
    const sb_view_field **shown = nullptr;
    size_t count = 0;
    for (const sb_view_field *field = fields; field->title; field++) {
        if (any_has(cli, objects, field)) {
            *SB_ARENA_PUSH(&cli->arena, shown, count) = field;
            sb_grid_add_column(&grid, sb_str_from(field->title), alignment_of(field->form));
        }
    }
    if (count == 0)
        sb_screen_line(&cli->out, SB_PLAIN, "%s", none);
    for (sb_json_iter row = sb_json_iterate(objects); sb_json_next(&row);) {
        for (size_t i = 0; i < count; i++) {
            const char *text = sb_report_text(cli, row.value, shown[i]->paths, shown[i]->form);
            sb_grid_add_cell(&grid, style_of(shown[i], text), sb_str_from(text));
        }
    }
    sb_grid_draw(&grid, &cli->out);
}

void sb_report_further_table(sb_cli *cli, sb_json objects, const sb_view_field *fields) {
    if (!sb_json_at(objects, 0).at)
        return;
    sb_screen_text(&cli->out, SB_PLAIN, SB_STR("\n"));
    sb_report_table(cli, objects, fields, "");
}

void sb_report_details(sb_cli *cli, sb_json object, const sb_view_field *fields, size_t indent) {
    size_t titles = 0;
    for (const sb_view_field *field = fields; field->title; field++)
        titles = SB_MAX(titles, strlen(field->title) + 2);
    for (const sb_view_field *field = fields; field->title; field++) {
        const char *text = sb_report_text(cli, object, field->paths, field->form);
        if (!sb_str_trim(sb_str_from(text)).len)
            continue;
        sb_screen_spaces(&cli->out, indent);
        sb_screen_printf(&cli->out, SB_DIM, "%-*s", (int)titles, field->title);
        sb_screen_hanging(&cli->out, style_of(field, text), indent + titles, sb_str_from(text));
    }
}

bool sb_report_tool(sb_cli *cli, const char *tool, const sb_view_field *fields, const char *none) {
    sb_json items;
    if (!sb_session_list(cli, tool, nullptr, &items))
        return false;
    if (!sb_report_json(cli, items))
        sb_report_table(cli, items, fields, none);
    return true;
}

sb_json sb_report_array(sb_cli *cli, sb_buf *items) {
    const char *text = sb_arena_format(&cli->arena, "[%s]", sb_buf_cstr(items));
    sb_buf_fini(items);
    return (sb_json){text, text + strlen(text)};
}

bool sb_report_json(sb_cli *cli, sb_json payload) {
    bool wanted = sb_cli_wants_json(cli);
    if (wanted && payload.at)
        sb_screen_json(&cli->out, payload);
    return wanted;
}
