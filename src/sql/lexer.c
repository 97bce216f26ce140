/* Each scanner starts at its token's first byte and leaves the lexer after the last. Where engines
 * of one dialect would read text in different ways, it is a broken token. */
#include "gaps.h"

sb_lexer sb_lexer_start(sb_str sql, sb_dialect dialect) {
    sql = sql.len ? sb_str_skip_bom(sql) : SB_STR("");
    return (sb_lexer){.at = sql.ptr, .end = sql.ptr + sql.len, .dialect = dialect};
}

static sb_token_kind broken(sb_lexer *lexer, const char *problem) {
    lexer->problem = problem;
    lexer->at = lexer->end;
    lexer->code_comment_end = nullptr;
    return SB_TOKEN_BROKEN;
}

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static void skip_name(sb_lexer *lexer, const char *also) {
    while (lexer->at < lexer->end && (sb_is_name_byte(*lexer->at) || is_one_of(*lexer->at, also)) &&
           ((unsigned char)*lexer->at < 0x80 || !sb_lexer_wide_gap(lexer, lexer->at)))
        lexer->at++;
}

typedef enum { DOUBLED, DOUBLED_OR_BACKSLASH, NO_ESCAPE } escaping;

static sb_token_kind scan_quoted(sb_lexer *lexer, sb_token_kind kind, escaping escapes) {
    char close = *lexer->at == '[' ? ']' : *lexer->at;
    for (lexer->at++; lexer->at < lexer->end; lexer->at++) {
        bool escaped = *lexer->at == close
                           ? escapes != NO_ESCAPE && sb_lexer_peek(lexer, 1) == close
                           : escapes == DOUBLED_OR_BACKSLASH && *lexer->at == '\\';
        if (escaped && lexer->at + 1 < lexer->end) {
            lexer->at++;
        } else if (*lexer->at == close) {
            lexer->at++;
            return kind;
        }
    }
    return broken(lexer,
                  kind == SB_TOKEN_NAME ? "an unterminated quoted name" : "an unterminated string");
}

/* PostgreSQL joins strings that only white space with a newline and line comments part. */
static bool skip_to_continuation(sb_lexer *lexer) {
    bool newline = false, comment = false;
    for (const char *at = lexer->at; at < lexer->end; at++) {
        if (*at == '\n' || *at == '\r') {
            newline = true;
            comment = false;
        } else if (*at == '-' && at + 1 < lexer->end && at[1] == '-') {
            comment = true;
        } else if (!comment && !sb_is_space(*at)) {
            if (*at != '\'' || !newline)
                break;
            lexer->at = at;
            return true;
        }
    }
    return false;
}

static sb_token_kind scan_escape_string(sb_lexer *lexer) {
    sb_token_kind kind;
    lexer->at++;
    do
        kind = scan_quoted(lexer, SB_TOKEN_STRING, DOUBLED_OR_BACKSLASH);
    while (skip_to_continuation(lexer));
    return kind;
}

/* U&"…" takes its UESCAPE clause with it, so that the name is still next to what follows. */
static sb_token_kind scan_unicode_name(sb_lexer *lexer) {
    lexer->at += 2;
    sb_token_kind kind = scan_quoted(lexer, SB_TOKEN_NAME, DOUBLED);
    sb_lexer ahead = *lexer;
    if (sb_lexer_skip_gaps(&ahead))
        return kind;
    const char *word = ahead.at;
    skip_name(&ahead, "$");
    if (!sb_str_is_nocase((sb_str){word, (size_t)(ahead.at - word)}, "uescape"))
        return kind;
    if (sb_lexer_skip_gaps(&ahead) || sb_lexer_peek(&ahead, 0) != '\'' ||
        is_one_of(sb_lexer_peek(&ahead, 1), "'\"") || sb_lexer_peek(&ahead, 2) != '\'')
        return broken(lexer, "a UESCAPE that is not one quoted character");
    ahead.at += 3;
    lexer->at = ahead.at;
    if (sb_lexer_peek(&ahead, 0) == '\'' || skip_to_continuation(&ahead))
        return broken(lexer, "a UESCAPE that is not one quoted character");
    return kind;
}

static sb_token_kind scan_dollar(sb_lexer *lexer) {
    const char *start = lexer->at++;
    if (sb_is_digit(sb_lexer_peek(lexer, 0))) {
        while (sb_is_digit(sb_lexer_peek(lexer, 0)))
            lexer->at++;
        return SB_TOKEN_PARAMETER;
    }
    skip_name(lexer, "");
    if (sb_lexer_peek(lexer, 0) != '$') {
        lexer->at = start + 1;
        return SB_TOKEN_SYMBOL;
    }
    lexer->at++;
    sb_str tag = {start, (size_t)(lexer->at - start)};
    const char *close = sb_str_find(sb_lexer_rest(lexer), tag);
    if (!close)
        return broken(lexer, "an unterminated dollar-quoted string");
    lexer->at = close + tag.len;
    return SB_TOKEN_STRING;
}

static void skip_digits(sb_lexer *lexer) {
    bool separators = lexer->dialect != SB_DIALECT_MYSQL && lexer->dialect != SB_DIALECT_MSSQL;
    while (sb_is_digit(sb_lexer_peek(lexer, 0)) ||
           (separators && sb_lexer_peek(lexer, 0) == '_' && sb_is_digit(sb_lexer_peek(lexer, 1))))
        lexer->at++;
}

static sb_token_kind scan_number(sb_lexer *lexer) {
    if (*lexer->at == '0' && sb_lower(sb_lexer_peek(lexer, 1)) == 'x' &&
        !sb_lexer_like_postgres(lexer)) {
        for (lexer->at += 2; sb_hex_value(sb_lexer_peek(lexer, 0)) >= 0;)
            lexer->at++;
        return SB_TOKEN_NUMBER;
    }
    skip_digits(lexer);
    bool fraction = sb_lexer_peek(lexer, 0) == '.';
    if (fraction) {
        lexer->at++;
        skip_digits(lexer);
    }
    if (sb_lower(sb_lexer_peek(lexer, 0)) != 'e')
        return SB_TOKEN_NUMBER;
    size_t digits_at = is_one_of(sb_lexer_peek(lexer, 1), "+-") ? 2 : 1;
    if (sb_is_digit(sb_lexer_peek(lexer, digits_at))) {
        lexer->at += digits_at;
        skip_digits(lexer);
    } else if (lexer->dialect == SB_DIALECT_MSSQL ||
               (lexer->dialect == SB_DIALECT_MYSQL && fraction)) {
        /* SQL Server takes the e off the next word, and some MySQL servers drop the number. */
        return broken(lexer, "a number with an empty exponent");
    }
    return SB_TOKEN_NUMBER;
}

/* SQLite also has Tcl's forms: $a::b, and $a(…) with anything but a space in the parentheses. */
static sb_token_kind scan_sqlite_parameter(sb_lexer *lexer) {
    lexer->at++;
    skip_name(lexer, "$:");
    if (sb_lexer_peek(lexer, 0) == '(')
        return broken(lexer, "a parameter with a suffix in parentheses");
    return SB_TOKEN_PARAMETER;
}

static sb_token_kind scan_word(sb_lexer *lexer) {
    char first = sb_lower(*lexer->at), second = sb_lexer_peek(lexer, 1);
    if (sb_lexer_like_postgres(lexer)) {
        if (first == 'e' && second == '\'')
            return scan_escape_string(lexer);
        if (first == 'u' && second == '&' && sb_lexer_peek(lexer, 2) == '"')
            return scan_unicode_name(lexer);
    }
    lexer->at++;
    skip_name(lexer, lexer->dialect == SB_DIALECT_MSSQL ? "$#@" : "$");
    return SB_TOKEN_WORD;
}

static sb_token_kind scan(sb_lexer *lexer) {
    sb_dialect dialect = lexer->dialect;
    bool mysql = dialect == SB_DIALECT_MYSQL, sqlite = dialect == SB_DIALECT_SQLITE,
         mssql = dialect == SB_DIALECT_MSSQL;
    char c = *lexer->at, next = sb_lexer_peek(lexer, 1);

    if (sb_is_digit(c) || (c == '.' && sb_is_digit(next)))
        return scan_number(lexer);
    if (sb_is_name_byte(c) || (c == '#' && mssql) || (c == '$' && mysql))
        return scan_word(lexer);
    if (c == '\'' || (c == '"' && mysql))
        return scan_quoted(lexer, SB_TOKEN_STRING, mysql ? DOUBLED_OR_BACKSLASH : DOUBLED);
    if (c == '"' || (c == '`' && (mysql || sqlite)) || (c == '[' && mssql))
        return scan_quoted(lexer, SB_TOKEN_NAME, DOUBLED);
    if (c == '[' && sqlite)
        return scan_quoted(lexer, SB_TOKEN_NAME, NO_ESCAPE);
    if (c == '$' && sb_lexer_like_postgres(lexer))
        return scan_dollar(lexer);
    if (sqlite && is_one_of(c, "$@:#"))
        return scan_sqlite_parameter(lexer);

    lexer->at++;
    if (c == '@' && (mysql || mssql)) {
        skip_name(lexer, mssql ? "$#@" : "$@");
        return SB_TOKEN_PARAMETER;
    }
    if (c == '?' && dialect != SB_DIALECT_POSTGRES) {
        while (!mysql && sb_is_digit(sb_lexer_peek(lexer, 0)))
            lexer->at++;
        return SB_TOKEN_PARAMETER;
    }
    if (c == '\\' && next == 'N' && mysql) {
        /* This spelling of NULL needs no space before a keyword. */
        lexer->at++;
        return SB_TOKEN_NUMBER;
    }
    return SB_TOKEN_SYMBOL;
}

sb_token sb_lexer_next(sb_lexer *lexer) {
    const char *problem = sb_lexer_skip_gaps(lexer);
    const char *start = lexer->at;
    sb_token_kind kind = problem               ? broken(lexer, problem)
                         : start == lexer->end ? SB_TOKEN_END
                                               : scan(lexer);
    return (sb_token){kind, {start, (size_t)(lexer->at - start)}};
}
