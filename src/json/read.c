/* Moves about in JSON that sb_json_parse has checked, and takes values from it. */
#include "sqlbridge/json/read.h"

#include "scan.h"
#include "sqlbridge/base/utf8.h"

#include <math.h>

sb_json_type sb_json_type_of(sb_json value) {
    switch (value.at ? *value.at : '\0') {
    case '\0':
        return SB_JSON_MISSING;
    case 'n':
        return SB_JSON_NULL;
    case 't':
    case 'f':
        return SB_JSON_BOOL;
    case '"':
        return SB_JSON_STRING;
    case '[':
        return SB_JSON_ARRAY;
    case '{':
        return SB_JSON_OBJECT;
    default:
        return SB_JSON_NUMBER;
    }
}

bool sb_json_is_set(sb_json value) {
    return value.at && *value.at != 'n';
}

sb_str sb_json_span(sb_json value) {
    if (!value.at)
        return SB_STR("");
    return (sb_str){value.at, (size_t)(sb_json_skip(value.at, value.limit) - value.at)};
}

/* An iterator's `resume` is where the last value ended, if that is known. At first it is the
 * opening bracket, which stands where a comma later will; at the end, the closing one. */
sb_json_iter sb_json_iterate(sb_json container) {
    sb_json_type type = sb_json_type_of(container);
    if (type != SB_JSON_ARRAY && type != SB_JSON_OBJECT)
        return (sb_json_iter){};
    return (sb_json_iter){.value.limit = container.limit,
                          .resume = container.at,
                          .in_object = type == SB_JSON_OBJECT};
}

static bool closes(char c) {
    return c == ']' || c == '}';
}

bool sb_json_next(sb_json_iter *iter) {
    const char *end = iter->value.limit;
    if (!iter->resume && !iter->value.at)
        return false;
    const char *at =
        skip_space(iter->resume ? iter->resume : sb_json_skip(iter->value.at, end), end);
    if (!closes(*at))
        at = skip_space(at + 1, end);
    if (closes(*at)) {
        *iter = (sb_json_iter){.value.limit = end, .resume = at};
        return false;
    }
    if (iter->in_object) {
        iter->key = (sb_json){at, end};
        at = skip_space(skip_space(skip_string(at, end), end) + 1, end);
    }
    iter->value.at = at;
    iter->resume = nullptr;
    return true;
}

void sb_json_resume(sb_json_iter *outer, const sb_json_iter *inner) {
    if (inner->resume && closes(*inner->resume))
        outer->resume = inner->resume + 1;
}

sb_str sb_json_take(sb_json_iter *iter) {
    iter->resume = sb_json_skip(iter->value.at, iter->value.limit);
    return (sb_str){iter->value.at, (size_t)(iter->resume - iter->value.at)};
}

sb_str sb_json_take_plain(sb_json_iter *iter) {
    const char *at = iter->value.at;
    if (*at != '"')
        return *at == '[' || *at == '{' ? SB_STR("") : sb_json_take(iter);
    const char *stop = find_special(at + 1, iter->value.limit, true);
    if (*stop != '"')
        return SB_STR("");
    iter->resume = stop + 1;
    return (sb_str){at, (size_t)(iter->resume - at)};
}

size_t sb_json_pass(sb_json_iter *iter, const sb_json_landmarks *landmarks) {
    for (size_t i = 0; i < landmarks->count; i++) {
        if (landmarks->arrays[i].start == iter->value.at) {
            iter->resume = landmarks->arrays[i].end;
            return landmarks->arrays[i].elements;
        }
    }
    return sb_json_count(iter->value);
}

void sb_json_pick(sb_json object, const char *const *names, size_t count, sb_json *values) {
    for (size_t i = 0; i < count; i++)
        values[i] = (sb_json){};
    if (sb_json_type_of(object) != SB_JSON_OBJECT)
        return;
    size_t wanted = count;
    for (sb_json_iter member = sb_json_iterate(object); wanted && sb_json_next(&member);) {
        for (size_t i = 0; i < count; i++) {
            if (!values[i].at && sb_json_is(member.key, names[i])) {
                values[i] = member.value;
                wanted--;
            }
        }
    }
}

static bool string_is(sb_json string, sb_str text) {
    const char *at = string.at + 1;
    size_t same = 0;
    while (same < text.len && at[same] == text.ptr[same] && at[same] != '"' && at[same] != '\\')
        same++;
    if (at[same] != '\\')
        return same == text.len && at[same] == '"';
    sb_buf scratch = {};
    bool equal = sb_str_eq(sb_json_view(string, &scratch), text);
    sb_buf_fini(&scratch);
    return equal;
}

bool sb_json_is(sb_json value, const char *text) {
    if (!value.at || *value.at != '"')
        return false;
    char first = value.at[1]; /* settles most comparisons of keys without measuring `text` */
    return (first == text[0] || first == '\\' || !text[0]) && string_is(value, sb_str_from(text));
}

static sb_json member_named(sb_json object, sb_str name) {
    for (sb_json_iter member = sb_json_iterate(object); member.in_object && sb_json_next(&member);)
        if (string_is(member.key, name))
            return member.value;
    return (sb_json){};
}

sb_json sb_json_get(sb_json object, const char *name) {
    return member_named(object, sb_str_from(name));
}

sb_json sb_json_path(sb_json object, const char *path) {
    for (sb_str rest = sb_str_from(path), name; sb_str_split(&rest, '.', &name);)
        object = member_named(object, name);
    return object;
}

sb_json sb_json_at(sb_json array, size_t index) {
    for (sb_json_iter item = sb_json_iterate(array); !item.in_object && sb_json_next(&item);)
        if (index-- == 0)
            return item.value;
    return (sb_json){};
}

size_t sb_json_count(sb_json array_or_object) {
    size_t count = 0;
    for (sb_json_iter item = sb_json_iterate(array_or_object); sb_json_next(&item);)
        count++;
    return count;
}

bool sb_json_is_true(sb_json value) {
    return value.at && *value.at == 't';
}

bool sb_json_to_int(sb_json value, int64_t *number) {
    if (sb_json_type_of(value) != SB_JSON_NUMBER)
        return false;
    if (sb_str_to_int(sb_json_span(value), number))
        return true;
    double real = sb_json_double_or(value, NAN);
    if (real != floor(real) || fabs(real) >= 0x1p53)
        return false;
    *number = (int64_t)real;
    return true;
}

int64_t sb_json_int_or(sb_json value, int64_t fallback) {
    int64_t number;
    return sb_json_to_int(value, &number) ? number : fallback;
}

double sb_json_double_or(sb_json value, double fallback) {
    double number;
    bool known =
        sb_json_type_of(value) == SB_JSON_NUMBER && sb_str_to_double(sb_json_span(value), &number);
    return known ? number : fallback;
}

static uint32_t hex_unit(const char *digits) {
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++)
        unit = unit << 4 | (uint32_t)sb_hex_value(digits[i]);
    return unit;
}

/* Appends what the escape at `at` stands for, and gives the place after it. */
static const char *unescape(const char *at, sb_buf *out) {
    static const char letters[] = "bfnrt";
    if (at[1] != 'u') {
        const char *letter = strchr(letters, at[1]);
        sb_buf_putc(out, letter ? "\b\f\n\r\t"[letter - letters] : at[1]);
        return at + 2;
    }
    uint32_t unit = hex_unit(at + 2);
    at += 6;
    if (unit >> 10 == 0xD800 >> 10 && at[0] == '\\' && at[1] == 'u' &&
        hex_unit(at + 2) >> 10 == 0xDC00 >> 10) {
        sb_utf8_encode(out, 0x10000 + ((unit & 0x3FF) << 10 | (hex_unit(at + 2) & 0x3FF)));
        return at + 6;
    }
    sb_utf8_encode(out, unit >= 0xD800 && unit <= 0xDFFF ? SB_UTF8_REPLACEMENT : unit);
    return at;
}

void sb_json_text(sb_json value, sb_buf *out) {
    if (sb_json_type_of(value) != SB_JSON_STRING) {
        if (sb_json_is_set(value))
            sb_buf_add(out, sb_json_span(value));
        return;
    }
    for (const char *at = value.at + 1;;) {
        const char *stop = find_special(at, value.limit, false);
        sb_buf_add(out, (sb_str){at, (size_t)(stop - at)});
        if (*stop == '"')
            return;
        at = unescape(stop, out);
    }
}

sb_str sb_json_view(sb_json value, sb_buf *scratch) {
    if (sb_json_type_of(value) != SB_JSON_STRING)
        return sb_json_is_set(value) ? sb_json_span(value) : SB_STR("");
    const char *stop = find_special(value.at + 1, value.limit, false);
    if (*stop == '"')
        return (sb_str){value.at + 1, (size_t)(stop - value.at - 1)};
    sb_buf_truncate(scratch, 0);
    sb_json_text(value, scratch);
    return sb_buf_str(scratch);
}

char *sb_json_dup(sb_json value, sb_arena *arena) {
    if (!sb_json_is_set(value))
        return nullptr;
    sb_buf scratch = {};
    char *copy = sb_arena_dup(arena, sb_json_view(value, &scratch));
    sb_buf_fini(&scratch);
    return copy;
}
