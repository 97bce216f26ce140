/* Calls of built-in functions that have side effects, however the name is written. */
#include "walk.h"

/* SQL in a string in SQL in a string: past this it is refused, which also bounds the work. */
constexpr int MAX_NESTING = 2;

static bool string_reads(const sb_walk *outer, sb_token string) {
    /* Escapes in E'…' are not decoded, so what it holds is not known. */
    if (outer->nesting == MAX_NESTING || sb_is_alpha(*string.text.ptr))
        return false;
    sb_buf sql = {};
    sb_token_name(string, &sql);
    sb_walk walk = sb_walk_start(sb_buf_str(&sql), outer->lexer.dialect, nullptr);
    walk.nesting = outer->nesting + 1;
    sb_walk_all_tokens(&walk);
    sb_buf_fini(&sql);
    return walk.verdict.class == SB_SQL_READ;
}

/* Whether each argument is a constant, and each text among them is a read or too short to be SQL,
 * such as query_to_xml's '' or ts_stat's 'ab'. */
static bool arguments_only_read(const sb_walk *walk) {
    sb_lexer ahead = walk->lexer;
    sb_token separator;
    do {
        sb_token argument = sb_lexer_next(&ahead);
        bool harmless = argument.kind == SB_TOKEN_STRING
                            ? argument.text.len <= sizeof "'abc'" || string_reads(walk, argument)
                            : argument.kind == SB_TOKEN_NUMBER ||
                                  sb_token_in(argument, SB_WORDS("true", "false", "null"));
        if (!harmless)
            return false;
        separator = sb_lexer_next(&ahead);
    } while (sb_token_is_symbol(separator, ','));
    return sb_token_is_symbol(separator, ')');
}

static bool may_be(const sb_walk *walk, sb_dialect dialect) {
    return walk->any_dialect || walk->lexer.dialect == dialect;
}

/* PostgreSQL reads (x).f and t.f as f(x) and f(t). After a table's name it is far more likely a
 * column, unless the name is one that only the system would use. */
static bool is_field_call(const sb_walk *walk, sb_str name) {
    return may_be(walk, SB_DIALECT_POSTGRES) && sb_token_is_symbol(walk->previous, '.') &&
           (walk->before.kind == SB_TOKEN_SYMBOL || walk->before.kind == SB_TOKEN_PARAMETER ||
            sb_listed(name, SB_WORDS("pg_*", "lo_*", "dblink*", "ts_stat")));
}

/* SQLite's pragma functions need no parentheses, and a string may name a table. */
static bool is_pragma_table(const sb_walk *walk, sb_str name) {
    return may_be(walk, SB_DIALECT_SQLITE) && sb_str_starts_nocase(name, "pragma_") &&
           (walk->token.kind != SB_TOKEN_STRING || sb_token_is_symbol(walk->previous, '.') ||
            sb_token_in(walk->previous, SB_WORDS("from", "join", "in")));
}

static void check_name(sb_walk *walk, sb_str name) {
    bool called = sb_token_is_symbol(walk->next, '(') && !sb_walk_follows(walk, "as");
    if (!called && !is_field_call(walk, name) && !is_pragma_table(walk, name))
        return;
    sb_function_effect effect =
        sb_function_effect_of(name, walk->any_dialect ? SB_DIALECT_UNKNOWN : walk->lexer.dialect);
    if (effect == SB_FUNCTION_RUNS_SQL) {
        /* DuckDB's x.f() passes x as the first argument. */
        bool chained =
            walk->lexer.dialect == SB_DIALECT_DUCKDB && sb_token_is_symbol(walk->previous, '.');
        if (!called || chained || walk->any_dialect || !arguments_only_read(walk))
            sb_walk_write(walk, "a call of %s() with SQL that is not a literal read");
    } else if (effect == SB_FUNCTION_WRITES ||
               (effect == SB_FUNCTION_WRITES_WITH_ARGUMENT &&
                !sb_token_is_symbol(sb_walk_after_next(walk), ')'))) {
        sb_walk_write(walk, "a call of %s(), which has side effects,");
    }
}

void sb_walk_check_call(sb_walk *walk) {
    if (walk->token.kind == SB_TOKEN_WORD) {
        check_name(walk, walk->token.text);
    } else if (walk->token.kind == SB_TOKEN_NAME || may_be(walk, SB_DIALECT_SQLITE) ||
               sb_token_is_symbol(walk->next, '(')) {
        sb_buf name = {};
        sb_token_name(walk->token, &name);
        check_name(walk, sb_buf_str(&name));
        sb_buf_fini(&name);
    }
}
