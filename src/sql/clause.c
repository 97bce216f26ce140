/* Words that matter in mid-statement: INTO, locks, sequences, and T-SQL's next statement. */
#include "walk.h"

static bool at_row_lock(const sb_walk *walk, const sb_scope *scope) {
    if (sb_token_is(walk->token, "lock"))
        return sb_token_is(walk->next, "in") && sb_token_is(sb_walk_after_next(walk), "share");
    if (!sb_token_is(walk->token, "for") ||
        !sb_token_in(walk->next, SB_WORDS("update", "share", "key", "no")))
        return false;
    /* A column may have such a name: substring(a FROM 1 FOR share), [key FOR key IN list]. */
    sb_token then = sb_walk_after_next(walk);
    if (sb_token_in(walk->next, SB_WORDS("key", "no")))
        return sb_token_in(then, SB_WORDS("share", "key"));
    return !sb_token_is(then, "in") &&
           (scope->has_select || !sb_token_in(scope->opener, SB_WORDS("substring", "overlay")));
}

static bool at_select_into(const sb_walk *walk, const sb_scope *scope) {
    bool unpivot = walk->lexer.dialect == SB_DIALECT_DUCKDB && !scope->has_select &&
                   sb_token_is(walk->next, "name");
    return sb_token_is(walk->token, "into") && !scope->writes && !unpivot;
}

static bool at_loss_of_data(const sb_walk *walk, const sb_scope *scope) {
    if (sb_token_is(scope->verb, "create"))
        return sb_walk_follows(walk, "replace") &&
               sb_token_in(walk->token, SB_WORDS("table", "database", "schema"));
    return sb_token_is(scope->verb, "alter") &&
           sb_token_in(walk->token, SB_WORDS("drop", "truncate")) &&
           !sb_token_in(walk->next, SB_WORDS("default", "not"));
}

static bool continues_mssql_write(const sb_walk *walk, const sb_scope *scope) {
    if (sb_token_is(walk->token, "set"))
        return !scope->has_where || sb_token_is(scope->verb, "merge");
    if (sb_token_is(walk->token, "select"))
        return !scope->has_select &&
               sb_token_in(scope->verb, SB_WORDS("insert", "create", "alter"));
    if (sb_token_in(walk->token, SB_WORDS("add", "if", "trigger")))
        return sb_token_in(scope->verb, SB_WORDS("create", "alter", "drop", "enable", "disable"));
    return sb_token_is_symbol(walk->previous, ',') ||
           sb_token_in(walk->previous, SB_WORDS("then", "grant", "revoke", "deny", "or")) ||
           (sb_token_is(walk->previous, "on") &&
            sb_token_in(walk->next, SB_WORDS("cascade", "no", "set"))) ||
           sb_token_in(walk->next, SB_WORDS("column", "constraint"));
}

/* T-SQL needs no semicolon between statements, and never takes a reserved word as a name. */
static bool at_next_mssql_statement(const sb_walk *walk, sb_scope *scope) {
    sb_token token = walk->token;
    scope->open_cases += sb_token_is(token, "case");
    if (sb_token_is(token, "end"))
        return scope->open_cases-- == 0;
    if (sb_token_is(token, "select")) {
        if (walk->depth ||
            sb_token_in(walk->previous, SB_WORDS("union", "all", "except", "intersect")))
            return false;
    } else if (!sb_begins_mssql_statement(token.text)) {
        return false;
    }
    bool is_clause =
        (sb_token_is(token, "fetch") && sb_token_in(walk->previous, SB_WORDS("row", "rows")) &&
         sb_token_in(walk->next, SB_WORDS("first", "next")) &&
         !sb_token_is(sb_walk_after_next(walk), "from")) ||
        (sb_token_is(token, "merge") && sb_token_in(walk->next, SB_WORDS("join", "union"))) ||
        (sb_token_is(token, "use") && sb_token_is(scope->opener, "option"));
    return !is_clause && !(scope->writes && continues_mssql_write(walk, scope));
}

static void check_mssql_word(sb_walk *walk, sb_scope *scope) {
    if (at_next_mssql_statement(walk, scope))
        sb_walk_invalid(walk, "a second statement (%s)");
    else if (sb_token_is(walk->token, "holdlock") ||
             (!scope->has_select && !scope->writes && sb_is_mssql_lock_hint(walk->token.text)))
        sb_walk_write(walk, "the locking hint %s");
}

static void note_shape(sb_walk *walk, sb_scope *scope) {
    sb_token token = walk->token;
    scope->has_where |= sb_token_is(token, "where");
    scope->has_select |= sb_token_is(token, "select");
    if (walk->depth)
        return;
    walk->verdict.ordered |= sb_token_is(token, "order") && sb_token_is(walk->next, "by") &&
                             !sb_walk_follows(walk, "for");
    walk->verdict.own_limit |=
        sb_token_is(token, "limit") || sb_token_is(token, "fetch") ||
        (walk->lexer.dialect == SB_DIALECT_MSSQL && sb_token_is(token, "top"));
}

void sb_walk_check_word(sb_walk *walk, sb_scope *scope) {
    if (walk->lexer.dialect == SB_DIALECT_MSSQL)
        check_mssql_word(walk, scope);
    else if (walk->is_label)
        return;
    note_shape(walk, scope);
    if (at_select_into(walk, scope))
        sb_walk_write(walk, "SELECT ... INTO");
    else if (at_row_lock(walk, scope))
        sb_walk_write(walk, "a locking clause");
    else if (sb_token_is(walk->token, "next") && sb_token_is(walk->next, "value") &&
             sb_token_is(sb_walk_after_next(walk), "for"))
        sb_walk_write(walk, "NEXT VALUE FOR");
    else if (scope->writes && at_loss_of_data(walk, scope))
        walk->verdict.destructive = true;
}
