/* A statement, or a condition from a plan, as an array of tokens. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/sql/lexer.h"

typedef struct {
    sb_str sql;
    sb_dialect dialect;
    sb_token *items;
    size_t count;
    size_t placeholder_count;
} sb_tokens;

/* A ? that stands where a value must is a placeholder in every dialect. */
sb_tokens sb_tokens_read(sb_str sql, sb_dialect dialect, sb_arena *arena);

/* The end token for any place outside the array, so `at - 1` and `at + 1` need no check. */
sb_token sb_tokens_at(const sb_tokens *tokens, size_t at);
/* Whether it is one of the words, which are in lower case with a space between them. */
bool sb_token_among(sb_token token, const char *words);
/* The first of `words` outside parentheses from `from` on, or else the count. */
size_t sb_tokens_find(const sb_tokens *tokens, size_t from, const char *words);
/* Whether one of `words` stands anywhere in it. */
bool sb_tokens_have(const sb_tokens *tokens, const char *words);
/* The parenthesis that closes the one at `open`, or else the count. */
size_t sb_tokens_closing(const sb_tokens *tokens, size_t open);
/* The text from one token up to, and without, another. */
sb_str sb_tokens_text(const sb_tokens *tokens, size_t from, size_t to);
/* What stands between a token and the one before it. */
sb_str sb_tokens_gap(const sb_tokens *tokens, size_t at);

/* Which value a placeholder takes, from 0: by its number, or else as the `ordinal`th of them. */
size_t sb_placeholder_slot(sb_token token, size_t ordinal);

/* A word or a quoted name. */
bool sb_token_is_name(sb_token token);
/* Whether it is this name, quoted or not, in any letter case. */
bool sb_token_names(sb_token token, const char *name);
const char *sb_token_dup_name(sb_token token, sb_arena *arena);
