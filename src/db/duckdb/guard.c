/* Two things that DuckDB's statement types do not show. It makes several statements of one PIVOT,
 * so only the text says whether a caller sent several; and EXPLAIN ANALYZE runs whatever follows.
 */
#include "link.h"

static bool begins_read(sb_token token) {
    static const char *const words[] = {"select", "with",    "from",      "values",   "table",
                                        "pivot",  "unpivot", "summarize", "describe", "show"};
    bool found = sb_token_is_symbol(token, '(');
    for (size_t i = 0; i < SB_COUNT(words); i++)
        found |= sb_token_is(token, words[i]);
    return found;
}

/* The lexer stands after EXPLAIN. Next may come ANALYZE, or options in parentheses. */
static bool explains_read(sb_lexer lexer) {
    sb_token token = sb_lexer_next(&lexer);
    if (sb_token_is(token, "analyze") || sb_token_is(token, "analyse"))
        return begins_read(sb_lexer_next(&lexer));
    if (!sb_token_is_symbol(token, '('))
        return begins_read(token);
    token = sb_lexer_next(&lexer);
    if (!sb_token_is(token, "analyze") && !sb_token_is(token, "format"))
        return begins_read(token);
    while (token.kind != SB_TOKEN_END && !sb_token_is_symbol(token, ')')) {
        if (sb_token_is_symbol(token, '('))
            return false;
        token = sb_lexer_next(&lexer);
    }
    return begins_read(sb_lexer_next(&lexer));
}

bool sb_duckdb_check_statement(sb_str sql, sb_error *error) {
    sb_lexer lexer = sb_lexer_start(sql, SB_DIALECT_DUCKDB);
    sb_token token = sb_lexer_next(&lexer);
    if (sb_token_is(token, "explain") && !explains_read(lexer))
        return SB_FAIL(error, SB_ERR_DENIED,
                       "DuckDB is read-only here: only a read can be explained.");
    for (; token.kind != SB_TOKEN_END; token = sb_lexer_next(&lexer)) {
        if (token.kind == SB_TOKEN_BROKEN)
            return SB_FAIL(error, SB_ERR_SQL, "The statement cannot be read: %s.", lexer.problem);
        if (sb_token_is_symbol(token, ';'))
            return SB_FAIL(error, SB_ERR_DENIED, "Send one statement at a time.");
    }
    return true;
}
