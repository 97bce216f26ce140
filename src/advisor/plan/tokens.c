/* A statement, or a condition from a plan, as an array of tokens. */
#include "tokens.h"

/* PostgreSQL's ? is an operator, but only after an operand. */
static bool expects_value(sb_token before) {
    if (before.kind == SB_TOKEN_SYMBOL)
        return !strchr(")]@", before.text.ptr[0]);
    return sb_token_among(before, "select where and or not on like ilike between when then else "
                                  "limit offset interval having");
}

static bool is_placeholder(sb_token token, sb_token before, sb_dialect dialect) {
    if (token.kind == SB_TOKEN_PARAMETER)
        return token.text.ptr[0] != '@' || dialect == SB_DIALECT_SQLITE;
    return sb_token_is_symbol(token, '?') && expects_value(before);
}

sb_tokens sb_tokens_read(sb_str sql, sb_dialect dialect, sb_arena *arena) {
    sb_tokens tokens = {.sql = sql, .dialect = dialect};
    sb_lexer lexer = sb_lexer_start(sql, dialect);
    for (sb_token token; (token = sb_lexer_next(&lexer)).kind != SB_TOKEN_END;) {
        if (is_placeholder(token, sb_tokens_at(&tokens, tokens.count - 1), dialect)) {
            token.kind = SB_TOKEN_PARAMETER;
            tokens.placeholder_count++;
        } else if (token.kind == SB_TOKEN_PARAMETER) {
            token.kind = SB_TOKEN_WORD; /* a variable */
        }
        *SB_ARENA_PUSH(arena, tokens.items, tokens.count) = token;
        if (token.kind == SB_TOKEN_BROKEN)
            break;
    }
    return tokens;
}

sb_token sb_tokens_at(const sb_tokens *tokens, size_t at) {
    return at < tokens->count ? tokens->items[at] : (sb_token){SB_TOKEN_END};
}

bool sb_token_among(sb_token token, const char *words) {
    return token.kind == SB_TOKEN_WORD && sb_str_among(token.text, words);
}

bool sb_tokens_have(const sb_tokens *tokens, const char *words) {
    for (size_t at = 0; at < tokens->count; at++)
        if (sb_token_among(tokens->items[at], words))
            return true;
    return false;
}

size_t sb_tokens_closing(const sb_tokens *tokens, size_t open) {
    size_t depth = 0;
    for (size_t at = open; at < tokens->count; at++) {
        depth += sb_token_is_symbol(tokens->items[at], '(');
        if (sb_token_is_symbol(tokens->items[at], ')') && --depth == 0)
            return at;
    }
    return tokens->count;
}

size_t sb_tokens_find(const sb_tokens *tokens, size_t from, const char *words) {
    for (size_t at = from; at < tokens->count; at++) {
        sb_token before = sb_tokens_at(tokens, at - 1);
        if (sb_token_is_symbol(tokens->items[at], '('))
            at = sb_tokens_closing(tokens, at);
        else if (sb_token_among(tokens->items[at], words) && !sb_token_is_symbol(before, '.') &&
                 !sb_token_is(before, "distinct"))
            return at;
    }
    return tokens->count;
}

sb_str sb_tokens_text(const sb_tokens *tokens, size_t from, size_t to) {
    to = SB_MIN(to, tokens->count);
    if (from >= to)
        return SB_STR("");
    const char *start = tokens->items[from].text.ptr;
    sb_str last = tokens->items[to - 1].text;
    return (sb_str){start, (size_t)(last.ptr + last.len - start)};
}

sb_str sb_tokens_gap(const sb_tokens *tokens, size_t at) {
    const char *start = tokens->sql.ptr;
    if (at > 0)
        start = tokens->items[at - 1].text.ptr + tokens->items[at - 1].text.len;
    return (sb_str){start, (size_t)(tokens->items[at].text.ptr - start)};
}

size_t sb_placeholder_slot(sb_token token, size_t ordinal) {
    int64_t number;
    bool numbered = sb_str_to_int(sb_str_skip(token.text, 1), &number) && number > 0;
    return numbered ? (size_t)number - 1 : ordinal;
}

bool sb_token_is_name(sb_token token) {
    return token.kind == SB_TOKEN_WORD || token.kind == SB_TOKEN_NAME;
}

bool sb_token_names(sb_token token, const char *name) {
    if (token.kind != SB_TOKEN_NAME)
        return token.kind == SB_TOKEN_WORD && sb_str_is_nocase(token.text, name);
    sb_buf text = {};
    sb_token_name(token, &text);
    bool same = sb_str_is_nocase(sb_buf_str(&text), name);
    sb_buf_fini(&text);
    return same;
}

const char *sb_token_dup_name(sb_token token, sb_arena *arena) {
    sb_buf text = {};
    sb_token_name(token, &text);
    const char *name = sb_arena_dup(arena, sb_buf_str(&text));
    sb_buf_fini(&text);
    return name;
}
