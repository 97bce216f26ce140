/* The byte scans that reading and writing share. */
#pragma once

#include "sqlbridge/base/str.h"

static inline bool is_json_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static inline const char *skip_space(const char *at, const char *end) {
    while (at < end && (unsigned char)*at <= ' ' && is_json_space(*at))
        at++;
    return at;
}

constexpr uint64_t EACH_BYTE = 0x0101010101010101;

/* Eight bytes, the first lowest. */
static inline uint64_t load_word(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* False unless the eight bytes at `at` are printable ASCII, in which no sum below carries. Then
 * `marks` has a 1 in each byte that is a quote or a backslash. */
static inline bool mark_quotes(const char *at, uint64_t *marks) {
    const uint64_t ones = EACH_BYTE, word = load_word(at);
    *marks =
        ~(((word ^ ones * '"') + ones * 0x7F) & ((word ^ ones * '\\') + ones * 0x7F)) >> 7 & ones;
    return !((word | ~(word + ones * 0x60)) & ones * 0x80);
}

/* The first quote, backslash or control character, or with `ascii_only` the first byte past ASCII
 * too; else `end`. It tests eight bytes at a time. A borrow in the subtractions can mark a byte
 * wrongly only above one that is marked rightly, so the lowest mark is exact. */
static inline const char *find_special(const char *at, const char *end, bool ascii_only) {
    const uint64_t ones = EACH_BYTE;
    for (; end - at >= 8; at += 8) {
        uint64_t word = load_word(at);
        /* Flipping one bit puts the quote directly after the control characters. */
        uint64_t marks = ((word ^ ones * 2) - ones * 0x21) | ((word ^ ones * '\\') - ones);
        marks = (ascii_only ? marks | word : marks & ~word) & ones * 0x80;
        if (marks)
            return at + __builtin_ctzll(marks) / 8;
    }
    for (; at < end; at++) {
        unsigned char c = (unsigned char)*at;
        if (c == '"' || c == '\\' || c < 0x20 || (ascii_only && c >= 0x80))
            break;
    }
    return at;
}

/* Past the string whose opening quote is at `at`, in text that was checked. */
static inline const char *skip_string(const char *at, const char *end) {
    at = find_special(at + 1, end, false);
    while (*at == '\\')
        at = find_special(at + 2, end, false);
    return at + 1;
}

/* Past the value at `at`, in text that was checked. */
const char *sb_json_skip(const char *at, const char *end);
