#include "gaps.h"

#include "sqlbridge/base/utf8.h"

/* Every supported server runs an executable comment that names an earlier version than this. */
constexpr int FIRST_OPTIONAL_VERSION = 50700;

static const char UNTERMINATED[] = "an unterminated comment";

static bool is_duckdb_space(uint32_t c) {
    return c == 0xA0 || (c >= 0x2000 && c <= 0x200F) || c == 0x202F || c == 0x205F || c == 0x2060 ||
           c == 0x3000 || c == 0xFEFF;
}

/* Spaces, punctuation and the currency signs that begin a money literal. */
static bool ends_mssql_word(uint32_t c) {
    return (c < 0xC0 && c != 0xAA && c != 0xB5 && c != 0xBA) || (c >= 0x2000 && c <= 0x20CF) ||
           c == 0x9F2 || c == 0x9F3 || c == 0xE3F || c == 0x1680 || c == 0x17DB || c == 0x180E ||
           c == 0x3000 || c == 0xFDFC || c == 0xFE69 || c == 0xFEFF || c == 0xFF04 || c >= 0xFFE0;
}

size_t sb_lexer_wide_gap(const sb_lexer *lexer, const char *at) {
    if ((unsigned char)*at < 0xC0)
        return 0;
    uint32_t c = 0;
    size_t len = sb_utf8_decode((sb_str){at, (size_t)(lexer->end - at)}, &c);
    bool gap = lexer->dialect == SB_DIALECT_DUCKDB
                   ? is_duckdb_space(c)
                   : lexer->dialect == SB_DIALECT_MSSQL && ends_mssql_word(c);
    return gap ? len : 0;
}

/* DuckDB replaces wide spaces in a pass that a quote in a comment misleads. One that it leaves
 * joins the words around it, and what looks like the start of a string after it is then none. */
static bool could_swallow_a_quote(const sb_lexer *lexer, const char *at) {
    for (; at < lexer->end && sb_is_name_byte(*at) && !sb_lexer_wide_gap(lexer, at); at++) {
    }
    return at < lexer->end && (*at == '$' || (*at == '\'' && sb_lower(at[-1]) == 'e'));
}

static bool at_line_comment(const sb_lexer *lexer) {
    bool dashes = *lexer->at == '-' && sb_lexer_peek(lexer, 1) == '-';
    if (lexer->dialect != SB_DIALECT_MYSQL)
        return dashes;
    unsigned char next = (unsigned char)sb_lexer_peek(lexer, 2);
    return *lexer->at == '#' || (dashes && (next <= ' ' || next == 0x7F));
}

static const char *skip_line_comment(sb_lexer *lexer) {
    const char *at = lexer->at;
    for (; at < lexer->end && *at != '\n'; at++) {
        if (*at != '\r')
            continue;
        if (sb_lexer_like_postgres(lexer))
            break;
        if (lexer->dialect == SB_DIALECT_MSSQL && at + 1 < lexer->end && !strchr("\r\n", at[1]))
            return "a comment that a lone carriage return may or may not end";
    }
    lexer->at = at;
    return nullptr;
}

static const char *skip_block_comment(sb_lexer *lexer) {
    bool nests = lexer->dialect != SB_DIALECT_MYSQL && lexer->dialect != SB_DIALECT_SQLITE;
    size_t depth = 1;
    for (const char *at = lexer->at + 2; at + 1 < lexer->end; at++) {
        if (nests && at[0] == '/' && at[1] == '*') {
            depth++;
            at++;
        } else if (at[0] == '*' && at[1] == '/') {
            at++;
            if (--depth == 0) {
                lexer->at = at + 1;
                return nullptr;
            }
        }
    }
    return UNTERMINATED;
}

/* The place of `name` among the versions met, or SB_SQL_MAX_VERSIONS if there is no room. */
static size_t version_index(sb_sql_versions *versions, sb_str name) {
    size_t index = 0;
    while (index < versions->count && !sb_str_eq(versions->names[index], name))
        index++;
    if (index == versions->count && index < SB_SQL_MAX_VERSIONS)
        versions->names[versions->count++] = name;
    return index;
}

/* A server that skips such a comment ends it at the first close, so it must end there for one that
 * runs it too. */
static const char *enter_code_comment(sb_lexer *lexer, size_t opener) {
    sb_str body = sb_str_skip(sb_lexer_rest(lexer), opener);
    const char *close = sb_str_find(body, SB_STR("*/"));
    if (!close)
        return UNTERMINATED;
    if (sb_str_find((sb_str){body.ptr, (size_t)(close - body.ptr) + 1}, SB_STR("/*")))
        return "a comment inside an executable comment";

    size_t digits = 0;
    int version = 0;
    for (; digits < 6 && sb_is_digit(body.ptr[digits]); digits++)
        version = version * 10 + body.ptr[digits] - '0';
    if (digits < 5)
        digits = 0;
    bool optional = opener > 3 || digits == 6 || version >= FIRST_OPTIONAL_VERSION;
    if (optional && lexer->versions) {
        size_t index = version_index(lexer->versions, (sb_str){lexer->at, opener + digits});
        if (index == SB_SQL_MAX_VERSIONS)
            return "executable comments for too many server versions";
        if (lexer->versions->skipped >> index & 1) {
            lexer->at = close + 2;
            return nullptr;
        }
    }
    lexer->at = body.ptr + digits;
    lexer->code_comment_end = close;
    return nullptr;
}

static const char *open_comment(sb_lexer *lexer) {
    if (lexer->dialect == SB_DIALECT_MYSQL) {
        if (sb_lexer_peek(lexer, 2) == '!')
            return enter_code_comment(lexer, 3);
        if (sb_lexer_peek(lexer, 2) == 'M' && sb_lexer_peek(lexer, 3) == '!')
            return enter_code_comment(lexer, 4);
    }
    return skip_block_comment(lexer);
}

const char *sb_lexer_skip_gaps(sb_lexer *lexer) {
    const char *problem = nullptr;
    while (!problem) {
        size_t wide;
        if (lexer->code_comment_end && lexer->at >= lexer->code_comment_end) {
            if (lexer->at > lexer->code_comment_end)
                return "an executable comment that ends inside a quote or comment";
            lexer->at += 2;
            lexer->code_comment_end = nullptr;
        } else if (lexer->at == lexer->end || sb_is_alpha(*lexer->at)) {
            return nullptr;
        } else if (sb_is_space(*lexer->at) ||
                   (lexer->dialect == SB_DIALECT_MSSQL && (unsigned char)*lexer->at < ' ')) {
            lexer->at++;
        } else if (at_line_comment(lexer)) {
            problem = skip_line_comment(lexer);
        } else if (*lexer->at == '/' && sb_lexer_peek(lexer, 1) == '*') {
            problem = open_comment(lexer);
        } else if ((wide = sb_lexer_wide_gap(lexer, lexer->at))) {
            if (lexer->dialect == SB_DIALECT_DUCKDB &&
                could_swallow_a_quote(lexer, lexer->at + wide))
                return "a special space character before a quote";
            lexer->at += wide;
        } else if (lexer->dialect == SB_DIALECT_SQLITE && *lexer->at == '\xEF' &&
                   sb_str_skip_bom(sb_lexer_rest(lexer)).ptr != lexer->at) {
            lexer->at += 3;
        } else {
            break;
        }
    }
    return problem;
}
