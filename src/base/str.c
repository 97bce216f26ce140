/* Comparing, cutting and converting borrowed text. */
#include "sqlbridge/base/str.h"

#include "sqlbridge/base/buf.h"

#include <math.h>
#include <stdckdint.h>
#include <stdlib.h>

/* Nobody types a longer number or name by hand. */
enum { MAX_NUMBER_BYTES = 400, MAX_TYPO_BYTES = 64 };

int sb_hex_value(char c) {
    if (sb_is_digit(c))
        return c - '0';
    c = sb_lower(c);
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

bool sb_str_eq_nocase(sb_str a, sb_str b) {
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++)
        if (sb_lower(a.ptr[i]) != sb_lower(b.ptr[i]))
            return false;
    return true;
}

bool sb_str_is_nocase(sb_str text, const char *other) {
    return sb_str_eq_nocase(text, sb_str_from(other));
}

bool sb_str_starts(sb_str text, const char *prefix) {
    return sb_str_is((sb_str){text.ptr, SB_MIN(text.len, strlen(prefix))}, prefix);
}

bool sb_str_starts_nocase(sb_str text, const char *prefix) {
    return sb_str_is_nocase((sb_str){text.ptr, SB_MIN(text.len, strlen(prefix))}, prefix);
}

bool sb_str_ends(sb_str text, const char *suffix) {
    size_t len = strlen(suffix);
    return text.len >= len && sb_str_is(sb_str_skip(text, text.len - len), suffix);
}

bool sb_str_among(sb_str text, const char *words) {
    for (sb_str rest = sb_str_from(words), word; sb_str_split(&rest, ' ', &word);)
        if (sb_str_eq_nocase(text, word))
            return true;
    return false;
}

bool sb_names_hold(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

const char *sb_str_find(sb_str text, sb_str needle) {
    if (!needle.len)
        return text.ptr;
    for (const char *at; text.len >= needle.len &&
                         (at = memchr(text.ptr, *needle.ptr, text.len - needle.len + 1));) {
        if (memcmp(at, needle.ptr, needle.len) == 0)
            return at;
        text = sb_str_skip(text, (size_t)(at - text.ptr) + 1);
    }
    return nullptr;
}

const char *sb_str_find_nocase(sb_str text, sb_str needle) {
    for (size_t i = 0; i + needle.len <= text.len; i++) {
        sb_str here = {sb_str_skip(text, i).ptr, needle.len};
        if (sb_str_eq_nocase(here, needle))
            return here.ptr;
    }
    return nullptr;
}

sb_str sb_str_skip(sb_str text, size_t count) {
    count = SB_MIN(count, text.len);
    return count ? (sb_str){text.ptr + count, text.len - count} : text;
}

sb_str sb_str_trim(sb_str text) {
    while (text.len && sb_is_space(text.ptr[0]))
        text = sb_str_skip(text, 1);
    while (text.len && sb_is_space(text.ptr[text.len - 1]))
        text.len--;
    return text;
}

sb_str sb_str_skip_bom(sb_str text) {
    return sb_str_starts(text, "\xEF\xBB\xBF") ? sb_str_skip(text, 3) : text;
}

bool sb_str_split(sb_str *rest, char separator, sb_str *piece) {
    if (!rest->ptr)
        return false;
    const char *found = memchr(rest->ptr, separator, rest->len);
    *piece = (sb_str){rest->ptr, found ? (size_t)(found - rest->ptr) : rest->len};
    *rest = found ? sb_str_skip(*rest, piece->len + 1) : (sb_str){};
    return true;
}

bool sb_str_to_int(sb_str text, int64_t *value) {
    bool negative = sb_str_starts(text, "-");
    text = sb_str_skip(text, negative || sb_str_starts(text, "+"));
    if (!text.len)
        return false;
    int64_t sum = 0;
    for (size_t i = 0; i < text.len; i++) {
        int digit = text.ptr[i] - '0';
        if (!sb_is_digit(text.ptr[i]) || ckd_mul(&sum, sum, 10) ||
            ckd_add(&sum, sum, negative ? -digit : digit))
            return false;
    }
    *value = sum;
    return true;
}

bool sb_str_to_double(sb_str text, double *value) {
    char copy[MAX_NUMBER_BYTES];
    if (!text.len || text.len >= sizeof copy)
        return false;
    memcpy(copy, text.ptr, text.len);
    copy[text.len] = '\0';
    char *end;
    double number = strtod(copy, &end);
    if (strspn(copy, "0123456789+-.eE") != text.len || *end || !isfinite(number))
        return false;
    *value = number;
    return true;
}

bool sb_str_to_bool(sb_str text, bool *value) {
    static const char *const words[] = {"false", "true", "off", "on", "no", "yes", "0", "1"};
    for (size_t i = 0; i < SB_COUNT(words); i++) {
        if (sb_str_is_nocase(text, words[i])) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

/* Edit distance, where swapping two neighbours is one slip. */
size_t sb_str_typo_distance(sb_str typed, sb_str name) {
    if (typed.len >= MAX_TYPO_BYTES || name.len >= MAX_TYPO_BYTES)
        return SIZE_MAX;
    uint8_t slips[MAX_TYPO_BYTES][MAX_TYPO_BYTES];
    for (size_t i = 0; i <= typed.len; i++) {
        for (size_t j = 0; j <= name.len; j++) {
            int best = (int)(i + j);
            if (i && j) {
                bool differ = sb_lower(typed.ptr[i - 1]) != sb_lower(name.ptr[j - 1]);
                best = SB_MIN(slips[i - 1][j], slips[i][j - 1]) + 1;
                best = SB_MIN(best, slips[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && typed.ptr[i - 1] == name.ptr[j - 2] &&
                typed.ptr[i - 2] == name.ptr[j - 1])
                best = SB_MIN(best, slips[i - 2][j - 2] + 1);
            slips[i][j] = (uint8_t)best;
        }
    }
    size_t distance = slips[typed.len][name.len];
    return distance <= (name.len > 4 ? 2U : 1U) ? distance : SIZE_MAX;
}

char *sb_str_dup(sb_str text) {
    char *copy = sb_alloc(text.len + 1, 1);
    if (text.len)
        memcpy(copy, text.ptr, text.len);
    return copy;
}

char *sb_strdup(const char *text) {
    return text ? sb_str_dup(sb_str_from(text)) : nullptr;
}

char *sb_format(const char *format, ...) {
    sb_buf text = {};
    va_list args;
    va_start(args, format);
    sb_buf_vprintf(&text, format, args);
    va_end(args);
    return sb_buf_take(&text);
}
