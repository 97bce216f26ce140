/* What stands between tokens: white space and comments. */
#pragma once

#include "sqlbridge/sql/lexer.h"

/* The byte `ahead` of the lexer, or 0 past the end. */
static inline char sb_lexer_peek(const sb_lexer *lexer, size_t ahead) {
    return ahead < (size_t)(lexer->end - lexer->at) ? lexer->at[ahead] : '\0';
}

static inline sb_str sb_lexer_rest(const sb_lexer *lexer) {
    return (sb_str){lexer->at, (size_t)(lexer->end - lexer->at)};
}

static inline bool sb_lexer_like_postgres(const sb_lexer *lexer) {
    return lexer->dialect == SB_DIALECT_POSTGRES || lexer->dialect == SB_DIALECT_DUCKDB;
}

static inline bool sb_is_name_byte(char c) {
    return sb_is_alpha(c) || sb_is_digit(c) || c == '_' || (unsigned char)c >= 0x80;
}

/* The length of the character at `at` if it is outside ASCII and ends a word, otherwise 0. */
size_t sb_lexer_wide_gap(const sb_lexer *lexer, const char *at);

/* Moves to the next token. Gives NULL, or what is wrong with the gap at which it stopped. */
const char *sb_lexer_skip_gaps(sb_lexer *lexer);
