/* Follows just enough grammar to know where statements begin: at the start, after EXPLAIN, and in
 * and after the queries of a WITH. Anywhere else UPDATE or DELETE is only a name. */
#include "walk.h"

static void walk_statement(sb_walk *walk);
static void walk_rest(sb_walk *walk, sb_scope *scope);

static bool at_open(const sb_walk *walk) {
    return sb_token_is_symbol(walk->token, '(');
}

static bool ends_scope(sb_token token) {
    return token.kind == SB_TOKEN_END || sb_token_is_symbol(token, ')') ||
           sb_token_is_symbol(token, ';');
}

static bool is_name(sb_token token) {
    return token.kind == SB_TOKEN_WORD || token.kind == SB_TOKEN_NAME ||
           token.kind == SB_TOKEN_STRING;
}

static bool accept_symbol(sb_walk *walk, char symbol) {
    bool found = sb_token_is_symbol(walk->token, symbol);
    if (found)
        sb_walk_advance(walk);
    return found;
}

static void descend(sb_walk *walk) {
    if (++walk->depth > SB_SQL_MAX_DEPTH)
        sb_walk_invalid(walk, "more than 1,000 levels of nesting");
}

static void walk_parentheses(sb_walk *walk, bool hold_statement) {
    sb_scope scope = {.opener = walk->previous};
    sb_token open = walk->token;
    descend(walk);
    sb_walk_advance(walk);
    if (hold_statement)
        walk_statement(walk);
    else
        walk_rest(walk, &scope);
    walk->depth--;
    if (!accept_symbol(walk, ')')) {
        walk->token = open;
        sb_walk_invalid(walk, "a parenthesis that is not closed");
    }
}

static void step(sb_walk *walk, sb_scope *scope) {
    if (at_open(walk)) {
        walk_parentheses(walk, false);
        return;
    }
    if (walk->token.kind == SB_TOKEN_WORD)
        sb_walk_check_word(walk, scope);
    if (is_name(walk->token))
        sb_walk_check_call(walk);
    sb_walk_advance(walk);
}

/* Whether a WITH in mid-statement begins a query, unlike WITH TIME ZONE or WITH ORDINALITY AS t. */
static bool at_with_query(const sb_walk *walk, const sb_scope *scope) {
    if (!sb_token_is(walk->token, "with") || !is_name(walk->next))
        return false;
    if (sb_token_is_symbol(walk->previous, ')') && sb_token_is(walk->next, "ordinality") &&
        !scope->writes)
        return false;
    if (sb_token_is(walk->next, "recursive") || sb_token_is_symbol(walk->previous, '('))
        return true;
    sb_lexer ahead = walk->lexer;
    sb_token token = sb_lexer_next(&ahead);
    if (sb_token_is_symbol(token, '(')) {
        do
            token = sb_lexer_next(&ahead);
        while (is_name(token) || sb_token_is_symbol(token, ','));
        token = sb_lexer_next(&ahead);
    }
    if (!sb_token_is(token, "as"))
        return false;
    token = sb_lexer_next(&ahead);
    return sb_token_is_symbol(token, '(') || sb_token_in(token, SB_WORDS("not", "materialized"));
}

static void walk_rest(sb_walk *walk, sb_scope *scope) {
    while (!ends_scope(walk->token)) {
        if (!at_with_query(walk, scope)) {
            step(walk, scope);
        } else if (scope->verb.kind == SB_TOKEN_END || scope->writes) {
            descend(walk);
            walk_statement(walk);
            walk->depth--;
        } else {
            sb_walk_invalid(walk, "a second statement (%s)");
        }
    }
}

static void skip_names(sb_walk *walk) {
    do
        sb_walk_advance(walk);
    while (accept_symbol(walk, ','));
}

/* SEARCH … FIRST BY a, b SET c; CYCLE a, b SET c [TO x DEFAULT y] USING d; CYCLE a, b RESTRICT */
static void skip_recursion_clauses(sb_walk *walk) {
    if (sb_walk_accept(walk, "search")) {
        sb_walk_advance(walk);
        if (sb_walk_accept(walk, "first") && sb_walk_accept(walk, "by"))
            skip_names(walk);
        if (sb_walk_accept(walk, "set"))
            sb_walk_advance(walk);
    }
    if (!sb_walk_accept(walk, "cycle"))
        return;
    skip_names(walk);
    if (sb_walk_accept(walk, "restrict"))
        return;
    sb_scope scope = {};
    while (!ends_scope(walk->token) && (walk->is_label || !sb_token_is(walk->token, "using")))
        step(walk, &scope);
    if (sb_walk_accept(walk, "using"))
        sb_walk_advance(walk);
}

/* name [(columns)] [USING KEY (columns)] AS [[NOT] MATERIALIZED] (statement) */
static void walk_named_query(sb_walk *walk) {
    bool namespaces = sb_token_is(walk->token, "xmlnamespaces");
    if (is_name(walk->token))
        sb_walk_advance(walk);
    if (at_open(walk))
        walk_parentheses(walk, false);
    if (sb_walk_accept(walk, "using") && sb_walk_accept(walk, "key") && at_open(walk))
        walk_parentheses(walk, false);
    bool named = sb_walk_accept(walk, "as");
    if (namespaces && !named)
        return;
    sb_walk_accept(walk, "not");
    sb_walk_accept(walk, "materialized");
    if (!named || !at_open(walk)) {
        sb_walk_invalid(walk, "a WITH that lacks \"name AS (query)\"");
        return;
    }
    walk_parentheses(walk, true);
    skip_recursion_clauses(walk);
}

static void walk_with(sb_walk *walk) {
    /* The statement's verb is the one after its WITH, not the first inside it. */
    bool unnamed = !*walk->verdict.verb;
    if (!sb_token_is(walk->next, "as"))
        sb_walk_accept(walk, "recursive");
    do
        walk_named_query(walk);
    while (accept_symbol(walk, ','));
    if (unnamed)
        *walk->verdict.verb = '\0';
}

/* Whether the parentheses after EXPLAIN hold its options, and so a statement follows them. */
static bool at_explain_options(const sb_walk *walk) {
    if (!at_open(walk))
        return false;
    sb_walk ahead = *walk;
    walk_parentheses(&ahead, false);
    return !ends_scope(ahead.token) &&
           !sb_token_in(ahead.token, SB_WORDS("union", "except", "intersect", "order", "limit",
                                              "offset", "fetch", "for"));
}

static void skip_explain_options(sb_walk *walk) {
    if (at_explain_options(walk))
        walk_parentheses(walk, false);
    for (;;) {
        if ((sb_token_is(walk->token, "format") && sb_token_is_symbol(walk->next, '=')) ||
            (sb_token_is(walk->token, "for") &&
             sb_token_in(walk->next, SB_WORDS("schema", "database")))) {
            sb_walk_advance(walk);
            sb_walk_advance(walk);
        } else if (!sb_token_in(walk->token, SB_WORDS("analyze", "analyse", "verbose", "query",
                                                      "plan", "extended", "partitions"))) {
            return;
        }
        sb_walk_advance(walk);
    }
}

static void walk_pragma(sb_walk *walk) {
    if (sb_token_is_symbol(walk->next, '.')) {
        sb_walk_advance(walk);
        sb_walk_advance(walk);
    }
    bool with_value =
        !ends_scope(walk->next) &&
        !(sb_token_is_symbol(walk->next, '(') && sb_token_is_symbol(sb_walk_after_next(walk), ')'));
    sb_buf name = {};
    sb_token_name(walk->token, &name);
    if (!sb_pragma_reads(sb_buf_str(&name), with_value, walk->lexer.dialect))
        sb_walk_write(walk, with_value ? "PRAGMA %s with a value" : "PRAGMA %s");
    sb_buf_fini(&name);
}

static void name_verb(sb_walk *walk) {
    char *verb = walk->verdict.verb;
    if (*verb)
        return;
    size_t len = SB_MIN(walk->token.text.len, sizeof walk->verdict.verb - 1);
    for (size_t i = 0; i < len; i++)
        verb[i] = sb_upper(walk->token.text.ptr[i]);
    verb[len] = '\0';
}

/* A statement that is about no other, from its first word. */
static void walk_plain(sb_walk *walk, sb_verb verb) {
    sb_scope scope = {.verb = walk->token, .writes = verb >= SB_VERB_DML};
    if (scope.writes)
        sb_walk_write(walk, "%s");
    walk->verdict.destructive |= verb == SB_VERB_DESTROY;
    walk->verdict.session |= verb == SB_VERB_SESSION;
    scope.has_select = sb_token_is(scope.verb, "select");
    sb_walk_advance(walk);
    if (verb == SB_VERB_PRAGMA)
        walk_pragma(walk);
    if (sb_token_is(scope.verb, "copy") && at_open(walk))
        walk_parentheses(walk, true);
    walk_rest(walk, &scope);
    if (sb_token_in(scope.verb, SB_WORDS("update", "delete")) && !scope.has_where)
        walk->verdict.unbounded = true;
}

static bool at_statement(const sb_walk *walk) {
    sb_verb verb = sb_verb_of(walk->token, walk->lexer.dialect);
    return verb == SB_VERB_QUERY || verb == SB_VERB_DML || at_open(walk) ||
           sb_token_is(walk->token, "with");
}

static void walk_statement(sb_walk *walk) {
    if (sb_walk_accept(walk, "with"))
        walk_with(walk);
    if (at_open(walk)) {
        sb_scope scope = {.verb = walk->token, .has_select = true};
        walk_parentheses(walk, true);
        walk_rest(walk, &scope);
        return;
    }
    sb_verb verb = sb_verb_of(walk->token, walk->lexer.dialect);
    if (verb == SB_VERB_UNKNOWN || verb == SB_VERB_EXPLAIN ||
        (verb == SB_VERB_DESCRIBE && walk->lexer.dialect == SB_DIALECT_MYSQL)) {
        sb_walk_invalid(walk, ends_scope(walk->token) ? "no statement"
                                                      : "an unknown kind of statement (%s)");
        return;
    }
    name_verb(walk);
    if (verb != SB_VERB_DESCRIBE) {
        walk_plain(walk, verb);
        return;
    }
    sb_scope scope = {};
    sb_walk_advance(walk);
    walk_rest(walk, &scope);
}

/* MariaDB's ANALYZE, unlike its ANALYZE TABLE, is an EXPLAIN that runs the statement. */
static bool at_explain(const sb_walk *walk, sb_verb verb) {
    if (walk->lexer.dialect != SB_DIALECT_MYSQL)
        return verb == SB_VERB_EXPLAIN;
    return verb == SB_VERB_DESCRIBE ||
           (sb_token_is(walk->token, "analyze") &&
            !sb_token_in(walk->next, SB_WORDS("table", "tables", "local", "no_write_to_binlog")));
}

static void walk_top_statement(sb_walk *walk) {
    sb_verb verb = sb_verb_of(walk->token, walk->lexer.dialect);
    if (at_explain(walk, verb)) {
        name_verb(walk);
        sb_walk_advance(walk);
        skip_explain_options(walk);
        if (verb == SB_VERB_DESCRIBE && !at_statement(walk)) {
            sb_scope scope = {};
            walk_rest(walk, &scope);
            return;
        }
    }
    walk_statement(walk);
}

void sb_walk_all_tokens(sb_walk *walk) {
    while (accept_symbol(walk, ';')) {
    }
    bool dml = sb_token_in(walk->token, SB_WORDS("insert", "update", "delete"));
    walk_top_statement(walk);
    if (sb_token_is_symbol(walk->token, ')'))
        sb_walk_invalid(walk, "a parenthesis that closes nothing");
    while (accept_symbol(walk, ';')) {
    }
    if (walk->token.kind != SB_TOKEN_END)
        sb_walk_invalid(walk, "a second statement (%s)");
    walk->verdict.plain_dml = dml && walk->effects == 1 && walk->verdict.class == SB_SQL_WRITE;
}
