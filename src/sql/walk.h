/* One pass over a statement under one reading of its text, and what the pass has found. */
#pragma once

#include "sqlbridge/sql/filter.h"
#include "vocabulary.h"

/* Deeper than people or programs write, and shallow enough for a small stack. */
constexpr int SB_SQL_MAX_DEPTH = 1000;

typedef struct {
    sb_str sql;
    sb_lexer lexer;
    sb_token before, previous, token, next;
    bool is_label, was_label; /* the token, or the previous one, is a name whatever it spells */
    bool any_dialect;         /* every dialect's functions count */
    size_t depth;
    unsigned nesting; /* of SQL inside a string inside SQL */
    size_t effects;
    sb_sql_verdict verdict;
} sb_walk;

/* A statement, or the inside of a pair of parentheses. */
typedef struct {
    sb_token verb;   /* the statement's first word; SB_TOKEN_END in mere parentheses */
    sb_token opener; /* the token before the parenthesis */
    bool writes, has_select, has_where;
    size_t open_cases;
} sb_scope;

sb_walk sb_walk_start(sb_str sql, sb_dialect dialect, sb_sql_versions *versions);
void sb_walk_advance(sb_walk *walk);
/* Advances past the token if it is this word. */
bool sb_walk_accept(sb_walk *walk, const char *word);
sb_token sb_walk_after_next(const sb_walk *walk);

static inline bool sb_walk_follows(const sb_walk *walk, const char *keyword) {
    return !walk->was_label && sb_token_is(walk->previous, keyword);
}

static inline bool sb_token_in(sb_token token, const char *const *words) {
    return token.kind == SB_TOKEN_WORD && sb_listed(token.text, words);
}

/* Each records a finding at the token; a `%s` in `what` stands for its text. The first reason
 * stays, unless a later one makes the text invalid, which also ends the walk. */
void sb_walk_write(sb_walk *walk, const char *what);
void sb_walk_invalid(sb_walk *walk, const char *what);

/* statement.c: walks the whole text. */
void sb_walk_all_tokens(sb_walk *walk);
/* clause.c: judges a word or name that does not begin a statement. */
void sb_walk_check_word(sb_walk *walk, sb_scope *scope);
/* call.c: judges the token if it names a function. */
void sb_walk_check_call(sb_walk *walk);
