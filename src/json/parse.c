/* Checks a whole text against the JSON grammar.
 *
 * Each check takes the place where its piece should start and gives the place after it. On a fault
 * it gives NULL and leaves the place and the expectation in the parser. */
#include "sqlbridge/json/read.h"

#include "scan.h"
#include "sqlbridge/base/utf8.h"

enum { LANDMARK_DEPTH = 3 };

typedef struct {
    sb_json_landmarks *landmarks;
    const char *end;
    const char *fault;
    const char *expected; /* NULL if the fault is the depth */
} parser;

static const char *expect(parser *p, const char *at, const char *what) {
    p->fault = at;
    p->expected = what;
    return nullptr;
}

static inline bool stands(const char *at, const char *end, char c) {
    return at < end && *at == c;
}

static const char *check_escape(parser *p, const char *at) {
    if (at < p->end && *at && strchr("\"\\/bfnrt", *at))
        return at + 1;
    if (!stands(at, p->end, 'u'))
        return expect(p, at, "a valid escape after the backslash");
    for (int i = 1; i <= 4; i++)
        if (at + i == p->end || sb_hex_value(at[i]) < 0)
            return expect(p, at + i, "four hexadecimal digits");
    return at + 5;
}

static inline const char *check_string(parser *p, const char *at, const char *end) {
    for (at++; at; at = check_escape(p, at + 1)) {
        at = find_special(at, end, false);
        if (stands(at, end, '"'))
            return at + 1;
        if (!stands(at, end, '\\'))
            return expect(p, at, "a closing quote");
    }
    return nullptr;
}

static inline const char *check_digits(parser *p, const char *at, const char *end) {
    const char *start = at;
    while (at < end && sb_is_digit(*at))
        at++;
    return at > start ? at : expect(p, at, "a digit");
}

static inline const char *check_number(parser *p, const char *at, const char *end) {
    at += *at == '-';
    at = stands(at, end, '0') ? at + 1 : check_digits(p, at, end);
    if (at && stands(at, end, '.'))
        at = check_digits(p, at + 1, end);
    if (at && at < end && sb_lower(*at) == 'e') {
        at++;
        at = check_digits(p, at + (stands(at, end, '+') || stands(at, end, '-')), end);
    }
    return at;
}

static inline const char *check_word(parser *p, const char *at, sb_str word) {
    bool found = (size_t)(p->end - at) >= word.len && memcmp(at, word.ptr, word.len) == 0;
    return found ? at + word.len : expect(p, at, "a value");
}

static const char *check_container(parser *p, const char *at, int depth);

static inline const char *check_value(parser *p, const char *at, const char *end, int depth) {
    char first = at < end ? *at : '\0';
    if (first == '"')
        return check_string(p, at, end);
    if (sb_is_digit(first) || first == '-')
        return check_number(p, at, end);
    if (first == '{' || first == '[')
        return check_container(p, at, depth + 1);
    if (first == 't')
        return check_word(p, at, SB_STR("true"));
    if (first == 'f')
        return check_word(p, at, SB_STR("false"));
    return check_word(p, at, SB_STR("null"));
}

static inline const char *check_key(parser *p, const char *at, const char *end) {
    if (!stands(at, end, '"'))
        return expect(p, at, "a quoted name");
    if (!(at = check_string(p, at, end)))
        return nullptr;
    at = skip_space(at, end);
    return stands(at, end, ':') ? skip_space(at + 1, end) : expect(p, at, "a colon");
}

static const char *check_container(parser *p, const char *at, int depth) {
    const char *start = at, *end = p->end;
    size_t elements = 1;
    bool object = *at == '{';
    char closer = object ? '}' : ']';
    if (depth > SB_JSON_MAX_DEPTH)
        return expect(p, at, nullptr);
    at = skip_space(at + 1, end);
    if (stands(at, end, closer))
        return at + 1;
    for (;; at = skip_space(at + 1, end), elements++) {
        if ((object && !(at = check_key(p, at, end))) || !(at = check_value(p, at, end, depth)))
            return nullptr;
        at = skip_space(at, end);
        if (!stands(at, end, ','))
            break;
    }
    if (!stands(at, end, closer))
        return expect(p, at, object ? "a comma or }" : "a comma or ]");
    sb_json_landmarks *noted = p->landmarks;
    if (depth <= LANDMARK_DEPTH && !object && noted->count < SB_COUNT(noted->arrays))
        noted->arrays[noted->count++] = (struct sb_json_landmark){start, at + 1, elements};
    return at + 1;
}

static bool report(const parser *p, sb_str text, sb_error *error) {
    if (!p->expected)
        return SB_FAIL(error, SB_ERR_TOO_LARGE, "the JSON is nested more than %d deep",
                       SB_JSON_MAX_DEPTH);
    sb_place place = sb_utf8_place(text, (size_t)(p->fault - text.ptr));
    return SB_FAIL(error, SB_ERR_INVALID, "not valid JSON: expected %s at line %zu, column %zu%s",
                   p->expected, place.line, place.column,
                   p->fault == p->end ? ", where the text ends" : "");
}

bool sb_json_parse(sb_str text, sb_json *root, sb_error *error) {
    sb_json_landmarks unused;
    return sb_json_survey(text, root, &unused, error);
}

bool sb_json_survey(sb_str text, sb_json *root, sb_json_landmarks *landmarks, sb_error *error) {
    landmarks->count = 0;
    if (!text.ptr)
        text = SB_STR("");
    parser p = {landmarks, .end = text.ptr + text.len};
    const char *start = skip_space(text.ptr, p.end);
    const char *at = check_value(&p, start, p.end, 0);
    if (at && (at = skip_space(at, p.end)) != p.end)
        at = expect(&p, at, "nothing more");
    *root = at ? (sb_json){start, p.end} : (sb_json){};
    return at || report(&p, text, error);
}
