/* Changes JSON by splicing its text. The reader works on a copy of the same length, so a value's
 * place in the copy is its place in the file. */
#include "document.h"

#include "files.h"
#include "sqlbridge/json/write.h"

#include <assert.h>

#define SPACES " \t\r\n"

/* The offset after the string that opens at `at`. */
static size_t skip_string(sb_str text, size_t at) {
    for (at++; at < text.len && text.ptr[at] != '"'; at++)
        at += text.ptr[at] == '\\';
    return at + 1;
}

static size_t back_over_spaces(sb_str text, size_t at) {
    while (at && strchr(SPACES, text.ptr[at - 1]))
        at--;
    return at;
}

static size_t comment_length(sb_str whole, size_t at) {
    sb_str text = sb_str_skip(whole, at);
    if (sb_str_starts(text, "//"))
        return strcspn(text.ptr, "\r\n");
    const char *end =
        sb_str_starts(text, "/*") ? sb_str_find(sb_str_skip(text, 2), SB_STR("*/")) : nullptr;
    return end ? (size_t)(end + 2 - text.ptr) : 0;
}

static size_t trailing_comma_length(sb_str text, size_t at) {
    size_t before = back_over_spaces(text, at);
    char next = text.ptr[at + 1 + strspn(text.ptr + at + 1, SPACES)];
    return before && !strchr("{[", text.ptr[before - 1]) && (next == '}' || next == ']');
}

/* A copy with spaces for what `measure` finds at each `mark` outside strings. Lines stay. A slash
 * that opens no comment ends the search: the text is not JSON anyway. */
static sb_str blank(sb_arena *arena, sb_str text, char mark, size_t (*measure)(sb_str, size_t)) {
    char *copy = sb_arena_dup(arena, text);
    for (size_t at = 0; at < text.len;) {
        size_t length = copy[at] == mark ? measure(text, at) : 0;
        if (length == 0 && copy[at] == '/')
            break;
        if (length == 0)
            at = copy[at] == '"' ? skip_string(text, at) : at + 1;
        for (; length; length--, at++)
            copy[at] = copy[at] == '\n' ? '\n' : ' ';
    }
    return (sb_str){copy, text.len};
}

bool sb_document_parse(sb_document *document, sb_str text, sb_arena *arena, sb_error *error) {
    sb_str bare = blank(arena, text, '/', comment_length);
    if (sb_str_trim(bare).len == 0) {
        text = sb_str_trim(text);
        const char *filled =
            sb_arena_format(arena, "%.*s%s{}\n", SB_STR_ARG(text), text.len ? "\n" : "");
        return sb_document_parse(document, sb_str_from(filled), arena, error);
    }
    *document = (sb_document){arena, text, bare};
    if (!sb_json_parse(blank(arena, bare, ',', trailing_comma_length), &document->root, error))
        return false;
    return sb_json_type_of(document->root) == SB_JSON_OBJECT ||
           SB_FAIL(error, SB_ERR_INVALID, "it does not hold an object");
}

bool sb_document_read(sb_document *document, const char *file, sb_arena *arena, sb_error *error) {
    sb_str text;
    if (!sb_user_file_read(file, arena, &text, error))
        return false;
    return sb_document_parse(document, text, arena, error) ||
           SB_FAIL(error, SB_ERR_INVALID, "%s cannot be read as JSON: %s", file, error->message);
}

/* Both parts are missing if there is no such member. */
static sb_json_iter find_member(sb_json object, const char *name) {
    sb_json_iter found = {};
    for (sb_json_iter it = sb_json_iterate(object); sb_json_next(&it);)
        if (sb_json_is(it.key, name))
            found = it;
    return found;
}

sb_json sb_document_get(const sb_document *document, const char *const *path) {
    sb_json value = document->root;
    for (; *path; path++)
        value = find_member(value, *path).value;
    return value;
}

static size_t start_of(const sb_document *document, sb_json value) {
    return document->text.len - (size_t)(value.limit - value.at);
}

static size_t end_of(const sb_document *document, sb_json value) {
    return start_of(document, value) + sb_json_span(value).len;
}

/* What the line that holds `at` is indented by. */
static sb_str indent_at(const sb_document *document, size_t at) {
    const char *text = document->text.ptr;
    while (at && text[at - 1] != '\n')
        at--;
    return (sb_str){text + at, strspn(text + at, " \t")};
}

static sb_str indent_step(const sb_document *document) {
    sb_json_iter first = sb_json_iterate(document->root);
    sb_str step =
        sb_json_next(&first) ? indent_at(document, start_of(document, first.key)) : SB_STR("");
    return step.len ? step : SB_STR("  ");
}

static void add_line_break(const sb_document *document, sb_str indent, size_t steps, sb_buf *out) {
    sb_buf_puts(out, sb_str_find(document->text, SB_STR("\r\n")) ? "\r\n" : "\n");
    sb_buf_add(out, indent);
    while (steps--)
        sb_buf_add(out, indent_step(document));
}

/* Lays compact JSON out as the file does, from a line that has `indent` and so many steps. */
static void add_value(const sb_document *document, sb_str json, sb_str indent, size_t steps,
                      sb_buf *out) {
    sb_json value = {json.ptr, json.ptr + json.len};
    sb_buf pretty = {};
    sb_json_pretty(&pretty, value);
    sb_str rest = sb_str_trim(sb_buf_str(&pretty)), line;
    for (bool first = true; sb_str_split(&rest, '\n', &line); first = false) {
        sb_str content = sb_str_trim(line);
        if (!first)
            add_line_break(document, indent, steps + (line.len - content.len) / 2, out);
        sb_buf_add(out, content);
    }
    sb_buf_fini(&pretty);
}

static void splice(sb_document *document, size_t start, size_t end, sb_str insertion) {
    sb_str text = document->text;
    const char *changed = sb_arena_format(document->arena, "%.*s%.*s%s", (int)start, text.ptr,
                                          SB_STR_ARG(insertion), text.ptr + end);
    sb_error unused;
    bool parsed = sb_document_parse(document, sb_str_from(changed), document->arena, &unused);
    assert(parsed);
    (void)parsed;
}

static void replace_value(sb_document *document, sb_json old, sb_str json) {
    sb_buf out = {};
    sb_json_put_value(&out, nullptr, old);
    if (!sb_str_eq(sb_buf_str(&out), json)) {
        size_t start = start_of(document, old);
        sb_buf_truncate(&out, 0);
        add_value(document, json, indent_at(document, start), 0, &out);
        splice(document, start, end_of(document, old), sb_buf_str(&out));
    }
    sb_buf_fini(&out);
}

/* The comma goes straight after the last member, and the new one after any comments on it. */
static void append_member(sb_document *document, sb_json object, const char *name, sb_str json) {
    size_t close = end_of(document, object) - 1;
    size_t after_code = back_over_spaces(document->bare, close);
    size_t after_comments = back_over_spaces(document->text, close);
    sb_str indent = indent_at(document, start_of(document, object));
    sb_buf out = {};
    if (!strchr("{,", document->bare.ptr[after_code - 1]))
        sb_buf_putc(&out, ',');
    sb_buf_add(&out, (sb_str){document->text.ptr + after_code, after_comments - after_code});
    add_line_break(document, indent, 1, &out);
    sb_buf_putc(&out, '"');
    sb_json_escape(&out, sb_str_from(name));
    sb_buf_puts(&out, "\": ");
    add_value(document, json, indent, 1, &out);
    if (!memchr(document->text.ptr + after_comments, '\n', close - after_comments))
        add_line_break(document, indent, 0, &out);
    splice(document, after_code, after_comments, sb_buf_str(&out));
    sb_buf_fini(&out);
}

/* `value` inside an object for each name of `path`. */
static cJSON *nest(const char *const *path, cJSON *value) {
    if (!*path)
        return value;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, *path, nest(path + 1, value));
    return object;
}

bool sb_document_set(sb_document *document, const char *const *path, cJSON *value,
                     sb_error *error) {
    sb_json object = document->root, member = find_member(object, *path).value;
    while (path[1] && sb_json_type_of(member) == SB_JSON_OBJECT) {
        object = member;
        member = find_member(object, *++path).value;
    }
    value = nest(path + 1, value);
    char *json = cJSON_PrintUnformatted(value);
    bool possible = !path[1] || !sb_json_is_set(member);
    if (possible && member.at)
        replace_value(document, member, sb_str_from(json));
    else if (possible)
        append_member(document, object, *path, sb_str_from(json));
    cJSON_free(json);
    cJSON_Delete(value);
    return possible || SB_FAIL(error, SB_ERR_INVALID, "\"%s\" is not an object", *path);
}

/* A member goes with the comma before it; the first, with the one after. */
static void remove_member(sb_document *document, sb_json_iter member) {
    sb_str bare = document->bare;
    size_t start = back_over_spaces(bare, start_of(document, member.key));
    size_t end = end_of(document, member.value);
    size_t next = end + strspn(bare.ptr + end, SPACES);
    if (bare.ptr[start - 1] == ',')
        start--;
    else
        end = next + (bare.ptr[next] == ',');
    splice(document, start, end, SB_STR(""));
}

void sb_document_remove(sb_document *document, const char *const *path) {
    sb_json_iter member = {.value = document->root};
    for (const char *const *name = path; *name; name++)
        member = find_member(member.value, *name);
    if (!member.key.at)
        return;
    remove_member(document, member);
    sb_document_remove(document, path); /* an earlier one of that name would now count */
}
