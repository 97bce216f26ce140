/* Splits SQL into tokens as each engine does under its default settings. */
#pragma once

#include "sqlbridge/base/buf.h"

typedef enum {
    SB_DIALECT_POSTGRES,
    SB_DIALECT_MYSQL,
    SB_DIALECT_SQLITE,
    SB_DIALECT_DUCKDB,
    SB_DIALECT_MSSQL,
    SB_DIALECT_UNKNOWN, /* also the number of known ones */
} sb_dialect;

/* From a `dbType` or a connection file's `type`, aliases included, in any case. */
sb_dialect sb_dialect_named(sb_str name);

typedef enum {
    SB_TOKEN_END,
    SB_TOKEN_WORD,      /* a keyword or a bare name */
    SB_TOKEN_NAME,      /* a quoted name */
    SB_TOKEN_STRING,    /* in any quoting */
    SB_TOKEN_NUMBER,    /* without a sign */
    SB_TOKEN_PARAMETER, /* $1, ?, @name */
    SB_TOKEN_SYMBOL,    /* one character of punctuation or of an operator */
    SB_TOKEN_BROKEN,    /* unterminated, or not safely readable; the text ends here */
} sb_token_kind;

typedef struct {
    sb_token_kind kind;
    sb_str text; /* as written, quotes included */
} sb_token;

constexpr int SB_SQL_MAX_VERSIONS = 4;

/* The versions named by those of MySQL's executable comments that only some servers run. */
typedef struct {
    sb_str names[SB_SQL_MAX_VERSIONS]; /* in the order met */
    size_t count;
    unsigned skipped; /* a bit for each one whose comments are to be read as mere comments */
} sb_sql_versions;

/* Borrows the SQL. Copy a lexer to look ahead. */
typedef struct {
    const char *at;
    const char *end;
    sb_dialect dialect;
    const char *code_comment_end; /* inside an executable comment, where it closes */
    sb_sql_versions *versions;    /* if NULL, every executable comment is code */
    const char *problem;          /* why the last token was broken */
} sb_lexer;

sb_lexer sb_lexer_start(sb_str sql, sb_dialect dialect);
/* Passes over white space and comments. */
sb_token sb_lexer_next(sb_lexer *lexer);

/* Whether the token is this bare word, given in lower case, or this symbol. */
static inline bool sb_token_is(sb_token token, const char *word) {
    return token.kind == SB_TOKEN_WORD && sb_lower(*token.text.ptr) == *word &&
           sb_str_is_nocase(token.text, word);
}

static inline bool sb_token_is_symbol(sb_token token, char symbol) {
    return token.kind == SB_TOKEN_SYMBOL && *token.text.ptr == symbol;
}

/* Appends the name that a word or quoted name stands for, in its written case. A string gives its
 * content, with any backslashes as they stand. */
void sb_token_name(sb_token token, sb_buf *out);
