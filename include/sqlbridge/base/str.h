/* A borrowed run of bytes. It need not end in NUL and may hold one. Letter case is ASCII's. */
#pragma once

#include "sqlbridge/base/core.h"

#include <string.h>

typedef struct {
    const char *ptr;
    size_t len;
} sb_str;

#define SB_STR(literal) ((sb_str){"" literal, sizeof(literal) - 1})
/* The two arguments of a "%.*s". */
#define SB_STR_ARG(text) (int)(text).len, (text).ptr ? (text).ptr : ""

/* NULL gives the empty string. */
static inline sb_str sb_str_from(const char *text) {
    return (sb_str){text ? text : "", text ? strlen(text) : 0};
}

static inline bool sb_str_eq(sb_str a, sb_str b) {
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool sb_str_is(sb_str text, const char *other) {
    return sb_str_eq(text, sb_str_from(other));
}

static inline char sb_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline char sb_upper(char c) {
    return (char)(c >= 'a' && c <= 'z' ? c - ('a' - 'A') : c);
}

static inline bool sb_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool sb_is_alpha(char c) {
    return sb_lower(c) >= 'a' && sb_lower(c) <= 'z';
}

static inline bool sb_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* The value of a hexadecimal digit, or -1. */
int sb_hex_value(char c);

bool sb_str_eq_nocase(sb_str a, sb_str b);
bool sb_str_is_nocase(sb_str text, const char *other);
bool sb_str_starts(sb_str text, const char *prefix);
bool sb_str_starts_nocase(sb_str text, const char *prefix);
bool sb_str_ends(sb_str text, const char *suffix);

/* Whether `text` is, in any case, one of the words of "a b c". */
bool sb_str_among(sb_str text, const char *words);
/* Whether `name` is exactly one of `names`. */
bool sb_names_hold(const char *const *names, size_t count, const char *name);

/* Where `needle` first stands in `text`, or NULL. */
const char *sb_str_find(sb_str text, sb_str needle);
const char *sb_str_find_nocase(sb_str text, sb_str needle);

/* All but the first `count` bytes. */
sb_str sb_str_skip(sb_str text, size_t count);
sb_str sb_str_trim(sb_str text);
sb_str sb_str_skip_bom(sb_str text);

/* Takes the next piece off `rest`; false once the last was taken. "a,,b" has three pieces. */
bool sb_str_split(sb_str *rest, char separator, sb_str *piece);

/* Whole-text conversions: no spaces, nothing trailing, no overflow, nothing infinite. */
[[nodiscard]] bool sb_str_to_int(sb_str text, int64_t *value);
[[nodiscard]] bool sb_str_to_double(sb_str text, double *value);
/* true, on, yes, 1 and their opposites, in any case. */
[[nodiscard]] bool sb_str_to_bool(sb_str text, bool *value);

/* Whether `typed` is within a slip or two of `name`, and how many: SIZE_MAX if it is not. */
size_t sb_str_typo_distance(sb_str typed, sb_str name);

/* NUL-terminated copies, released with free(). sb_strdup(NULL) is NULL. */
char *sb_str_dup(sb_str text);
char *sb_strdup(const char *text);
SB_PRINTF(1, 2) char *sb_format(const char *format, ...);
