/* How conditions use the columns of one table. Engines print conditions nearly as SQL, so one
 * reader of tokens serves them all, and statements too. */
#include "predicates.h"

/* Each level of parentheses or subqueries scans its contents again. */
constexpr int MAX_DEPTH = 24;
constexpr int MAX_CLAUSES = 64;

typedef struct {
    const sb_tokens *tokens;
    size_t from;
    size_t to;
} span;

static sb_token token_at(span text, size_t at) {
    return at >= text.from && at < text.to ? text.tokens->items[at] : (sb_token){SB_TOKEN_END};
}

static size_t next_outside(span text, size_t at) {
    if (sb_token_is_symbol(token_at(text, at), '('))
        at = sb_tokens_closing(text.tokens, at);
    return SB_MIN(at + 1, text.to);
}

static bool is_bracketed(span text) {
    return sb_token_is_symbol(token_at(text, text.from), '(') &&
           sb_tokens_closing(text.tokens, text.from) + 1 == text.to;
}

static span inside(span text) {
    return (span){text.tokens, text.from + 1, text.to - 1};
}

/* PostgreSQL prints a varchar column as (name)::text, and its index still serves. */
static span without_text_cast(span text) {
    span cast = {text.tokens, text.from, text.to - 3};
    bool is_cast = text.to >= text.from + 6 && sb_token_is(token_at(text, text.to - 1), "text") &&
                   sb_token_is_symbol(token_at(text, text.to - 2), ':') && is_bracketed(cast);
    return is_cast ? inside(cast) : text;
}

static bool is_reference(span text) {
    bool is = (text.to - text.from) % 2 == 1;
    for (size_t at = text.from; is && at < text.to; at++)
        is = (at - text.from) % 2 ? sb_token_is_symbol(token_at(text, at), '.')
                                  : sb_token_is_name(token_at(text, at));
    return is && !sb_token_among(token_at(text, text.from),
                                 "null true false current_date current_timestamp");
}

/* The table's column whose name is the token at `at`. */
static const sb_column *column_at(const sb_predicates *predicates, span text, size_t at) {
    sb_token qualifier = token_at(text, at - 2), after = token_at(text, at + 1);
    if (sb_token_is_symbol(after, '.') || sb_token_is_symbol(after, '(') ||
        sb_token_is_symbol(token_at(text, at - 1), ':'))
        return nullptr;
    if (sb_token_is_symbol(token_at(text, at - 1), '.') &&
        !sb_token_names(qualifier, predicates->alias))
        return nullptr;
    return sb_column_named(predicates->table, token_at(text, at));
}

static const sb_column *plain_column(const sb_predicates *predicates, span text) {
    span bare = without_text_cast(text);
    const sb_column *column =
        is_reference(bare) ? column_at(predicates, bare, bare.to - 1) : nullptr;
    bool converted = column && bare.to != text.to &&
                     !sb_str_find_nocase(sb_str_from(column->type), SB_STR("char"));
    return converted ? nullptr : column;
}

/* A subquery's columns are its own. */
static const sb_column *any_column(const sb_predicates *predicates, span text) {
    const sb_column *column = nullptr;
    for (size_t at = text.from;
         at < text.to && !column && !sb_token_is(token_at(text, at), "select"); at++)
        column = column_at(predicates, text, at);
    return column;
}

static void add(sb_predicates *predicates, sb_column_use use, const sb_column *column) {
    size_t *count = &predicates->counts[use];
    for (size_t i = 0; i < *count; i++)
        if (predicates->columns[use][i] == column->name)
            return;
    if (*count < SB_PREDICATES_MAX_COLUMNS)
        predicates->columns[use][(*count)++] = column->name;
}

static void add_side(sb_predicates *predicates, span side, span other, sb_column_use use) {
    if (any_column(predicates, other))
        return;
    const sb_column *plain = plain_column(predicates, side);
    const sb_column *wrapped = plain ? nullptr : any_column(predicates, side);
    bool joins = is_reference(without_text_cast(other));
    if (plain && (!joins || use == SB_USE_EQUAL))
        add(predicates, joins ? SB_USE_JOIN : use, plain);
    else if (wrapped)
        add(predicates, SB_USE_WRAPPED, wrapped);
    else if (!plain && !joins && use == SB_USE_EQUAL && is_reference(side))
        predicates->others_pinned = true;
}

static bool is_operator(sb_token token) {
    return token.kind == SB_TOKEN_SYMBOL && strchr("=<>!~@-#&|", token.text.ptr[0]);
}

static void add_comparison(sb_predicates *predicates, span text) {
    for (size_t at = text.from, end; at < text.to; at = end) {
        end = next_outside(text, at);
        while (is_operator(token_at(text, at)) && is_operator(token_at(text, end)) &&
               !sb_tokens_gap(text.tokens, end).len &&
               !(sb_token_is_symbol(token_at(text, end), '-')))
            end++;
        sb_str sign = sb_tokens_text(text.tokens, at, end);
        sb_token token = token_at(text, at);
        if (sb_token_among(token, "not like") || sb_token_is(token_at(text, end), "not"))
            return;
        bool equal =
            sb_str_is(sign, "=") || sb_str_is(sign, "==") || sb_token_among(token, "in is");
        if (!equal && !sb_str_is(sign, "<") && !sb_str_is(sign, "<=") && !sb_str_is(sign, ">") &&
            !sb_str_is(sign, ">=") && !sb_token_is(token, "between"))
            continue;
        span left = {text.tokens, text.from, at}, right = {text.tokens, end, text.to};
        add_side(predicates, left, right, equal ? SB_USE_EQUAL : SB_USE_RANGE);
        if (token.kind == SB_TOKEN_SYMBOL)
            add_side(predicates, right, left, equal ? SB_USE_EQUAL : SB_USE_RANGE);
        return;
    }
}

static void add_conjunction(sb_predicates *predicates, span text, size_t depth) {
    for (size_t at = text.from; at < text.to; at = next_outside(text, at))
        if (depth > MAX_DEPTH || sb_token_among(token_at(text, at), "or select case"))
            return;
    bool between = false;
    for (size_t at = text.from, start = at; start < text.to; at = next_outside(text, at)) {
        bool ends = at == text.to || (sb_token_is(token_at(text, at), "and") && !between);
        if (sb_token_among(token_at(text, at), "and between"))
            between = sb_token_is(token_at(text, at), "between");
        if (!ends)
            continue;
        span part = {text.tokens, start, at};
        if (is_bracketed(part))
            add_conjunction(predicates, inside(part), depth + 1);
        else
            add_comparison(predicates, part);
        start = at + 1;
    }
}

void sb_predicates_add_condition(sb_predicates *predicates, const sb_tokens *condition) {
    add_conjunction(predicates, (span){condition, 0, condition->count}, 0);
}

static bool ends_clause(sb_token token) {
    return sb_token_is_symbol(token, ')') || sb_token_is_symbol(token, ',') ||
           sb_token_among(token, "where group order having limit window union intersect except "
                                 "returning join inner left right full cross natural for set");
}

void sb_predicates_add_clauses(sb_predicates *predicates, const sb_tokens *statement) {
    span whole = {statement, 0, statement->count};
    for (size_t at = 0, clauses = 0; at < statement->count && clauses < MAX_CLAUSES; at++) {
        if (!sb_token_among(statement->items[at], "where on"))
            continue;
        size_t end = at + 1;
        while (end < statement->count && !ends_clause(statement->items[end]))
            end = next_outside(whole, end);
        add_conjunction(predicates, (span){statement, at + 1, end}, 0);
        clauses++;
    }
}

void sb_predicates_add_order(sb_predicates *predicates, const sb_tokens *statement) {
    size_t order = sb_tokens_find(statement, 0, "order group distinct union intersect except");
    if (!sb_token_is(sb_tokens_at(statement, order), "order"))
        return;
    span keys = {statement, order + 2, sb_tokens_find(statement, order, "limit offset fetch for")};
    size_t count = 0, descending = 0;
    for (size_t at = keys.from, start = at; start < keys.to; at = next_outside(keys, at)) {
        if (at < keys.to && !sb_token_is_symbol(token_at(keys, at), ','))
            continue;
        sb_token last = token_at(keys, at - 1);
        const sb_column *column = plain_column(
            predicates, (span){statement, start, at - sb_token_among(last, "asc desc")});
        if (column)
            add(predicates, SB_USE_ORDER, column);
        descending += sb_token_is(last, "desc");
        count++;
        start = at + 1;
    }
    if (predicates->counts[SB_USE_ORDER] != count || (descending && descending != count))
        predicates->counts[SB_USE_ORDER] = 0;
}
