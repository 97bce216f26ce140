/* Combines the verdicts of every way in which an engine could read the text. */
#include "walk.h"

#include <stdio.h>

static sb_sql_verdict refusal(sb_sql_class class, const char *reason) {
    sb_sql_verdict verdict = {.class = class};
    snprintf(verdict.reason, sizeof verdict.reason, "%s", reason);
    return verdict;
}

/* The worse verdict, with every danger of either and only the assurances of both. */
static sb_sql_verdict combine(sb_sql_verdict a, sb_sql_verdict b) {
    sb_sql_verdict worse = b.class > a.class ? b : a;
    worse.plain_dml = a.plain_dml && b.plain_dml;
    worse.ordered = a.ordered && b.ordered;
    worse.own_limit = a.own_limit || b.own_limit;
    worse.unbounded = a.unbounded || b.unbounded;
    worse.destructive = a.destructive || b.destructive;
    worse.session = a.session || b.session;
    return worse;
}

static sb_sql_verdict judge_as(sb_str sql, sb_dialect dialect) {
    sb_sql_versions versions = {};
    sb_walk walk = sb_walk_start(sql, dialect, &versions);
    sb_walk_all_tokens(&walk);
    sb_sql_verdict verdict = walk.verdict;
    /* Whichever of its executable comments a MySQL server skips, the rest must pass too. */
    while (verdict.class != SB_SQL_INVALID && ++versions.skipped < 1u << versions.count) {
        walk = sb_walk_start(sql, dialect, &versions);
        if (walk.token.kind == SB_TOKEN_END && walk.verdict.class == SB_SQL_READ)
            continue;
        sb_walk_all_tokens(&walk);
        verdict = combine(verdict, walk.verdict);
    }
    return verdict;
}

/* Whether it has no comment, escape, parameter or number form on which the dialects differ. */
static bool lexes_alike(sb_str sql) {
    bool in_number = false;
    char last = ' ';
    for (size_t i = 0; i < sql.len; last = sql.ptr[i++]) {
        char c = sql.ptr[i];
        bool letter = sb_is_alpha(c) || c == '_';
        if (letter ? in_number : !sb_is_digit(c) && !strchr(" ,.()'\n=*<>\"+-/%;!|\r\t", c))
            return false;
        if ((last == '-' && c == '-') || (last == '/' && c == '*'))
            return false;
        bool after_word = sb_is_alpha(last) || last == '_' || sb_is_digit(last);
        in_number = sb_is_digit(c) ? in_number || !after_word : in_number && c == '.';
    }
    return true;
}

/* T-SQL's rules for clauses are the strictest, so most reads need one walk instead of five. */
static bool reads_in_every_dialect(sb_str sql, sb_sql_verdict *verdict) {
    if (!lexes_alike(sql))
        return false;
    sb_walk walk = sb_walk_start(sql, SB_DIALECT_MSSQL, nullptr);
    walk.any_dialect = true;
    sb_walk_all_tokens(&walk);
    *verdict = walk.verdict;
    return verdict->class == SB_SQL_READ;
}

sb_sql_verdict sb_sql_judge(sb_str sql, sb_dialect dialect) {
    if (!sql.len)
        return refusal(SB_SQL_INVALID, "no statement");
    if (sql.len > SB_SQL_MAX_BYTES)
        return refusal(SB_SQL_INVALID, "more than the limit of 1 MiB of SQL");
    /* Some engines stop reading there. */
    if (memchr(sql.ptr, '\0', sql.len))
        return refusal(SB_SQL_INVALID, "a NUL character");
    if (dialect != SB_DIALECT_UNKNOWN)
        return judge_as(sql, dialect);

    sb_sql_verdict verdict;
    if (reads_in_every_dialect(sql, &verdict))
        return verdict;
    verdict = judge_as(sql, 0);
    for (dialect = 1; dialect < SB_DIALECT_UNKNOWN; dialect++) {
        sb_sql_verdict other = judge_as(sql, dialect);
        bool agree = other.class == verdict.class && other.plain_dml == verdict.plain_dml;
        verdict = combine(verdict, other);
        if (!agree) {
            verdict.class = SB_SQL_DEPENDS;
            break;
        }
    }
    return verdict;
}

sb_str sb_sql_statement(sb_str sql, sb_dialect dialect) {
    sb_lexer lexer = sb_lexer_start(sql, dialect);
    const char *start = lexer.at, *end = nullptr;
    for (sb_token token; (token = sb_lexer_next(&lexer)).kind != SB_TOKEN_END;) {
        const char *close = lexer.code_comment_end;
        if (!sb_token_is_symbol(token, ';'))
            end = close && close >= lexer.at ? close + 2 : lexer.at;
        else if (!end && !close)
            start = lexer.at;
    }
    while (end && start < end && sb_is_space(*start))
        start++;
    return (sb_str){start, end ? (size_t)(end - start) : 0};
}
