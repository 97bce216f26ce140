/* Picks typical values for a statement's placeholders, and writes it as a plain read. */
#include "ddl.h"
#include "guess.h"
#include "plan/finder.h"
#include "sqlbridge/json/write.h"
#include "sqlbridge/sql/quote.h"
#include "tuning.h"

#include <math.h>

constexpr int MAX_PARAMS = 65535;
#define NESTED_LIMIT "10"
#define AFTER_A_VALUE                                                                              \
    "and or is where group order having window limit offset fetch for union except intersect "     \
    "join inner left right full cross natural on returning"

/* A value that stands for the tokens from its own place up to `end`. */
typedef struct {
    const char *value;
    size_t end;
} replacement;

typedef struct {
    sb_tuning *tuning;
    const sb_tracked *statement;
    sb_tokens tokens;
    sb_stand_in result;
    bool *written_in;      /* for each value */
    replacement *replaced; /* for each token */
} builder;

/* The common value whose share is nearest, or the `nth` after it. */
static const char *value_near(const sb_spread *spread, double share, size_t nth) {
    size_t best = 0;
    for (size_t i = 1; i < spread->common_count; i++)
        if (fabs(log(spread->common[i].share / share)) <
            fabs(log(spread->common[best].share / share)))
            best = i;
    if (spread->bound_count && (!spread->common_count || spread->common[best].share > 2 * share))
        return spread->bounds[(spread->bound_count / 2 + nth) % spread->bound_count];
    if (!spread->common_count)
        return nullptr;
    return spread->common[SB_MIN(best + nth, spread->common_count - 1)].value;
}

/* A range with two ends is put at the top, where the newest rows are. */
static const char *range_end(const sb_reach *reach, const sb_condition *end) {
    const sb_spread *spread = end->key.column->spread;
    double share = end->share;
    bool closed = false;
    for (size_t i = 0; i < reach->condition_count; i++) {
        const sb_condition *other = &reach->conditions[i];
        if (other->test == (end->test == SB_TEST_ABOVE ? SB_TEST_BELOW : SB_TEST_ABOVE) &&
            sb_key_same(other->key, end->key)) {
            closed = true;
            share = SB_MIN(share, other->share);
        }
    }
    size_t last = spread->bound_count - 1;
    size_t buckets = SB_MIN((size_t)SB_MAX(round(share * (double)last), closed), last);
    return spread->bounds[end->test == SB_TEST_ABOVE ? last - buckets : closed ? last : buckets];
}

/* PostgreSQL's arrays quote as JSON does, but for control characters. */
static const char *as_array(sb_tuning *tuning, const char *value) {
    sb_buf out = {};
    sb_buf_putc(&out, '{');
    sb_json_put_text(&out, nullptr, value);
    sb_buf_putc(&out, '}');
    return sb_tuning_keep(tuning, &out);
}

/* The place after the arithmetic that starts at `at`. */
static size_t expression_end(const sb_tokens *tokens, size_t at) {
    for (; at < tokens->count; at++) {
        sb_token token = tokens->items[at];
        if (sb_token_is_symbol(token, '('))
            at = sb_tokens_closing(tokens, at);
        else if (sb_token_among(token, AFTER_A_VALUE) ||
                 (token.kind == SB_TOKEN_SYMBOL && strchr("),;", token.text.ptr[0])))
            break;
    }
    return SB_MIN(at, tokens->count);
}

/* A generic plan takes a third of the rows to pass "> now() - $1", so all of that is replaced. */
static void replace_computed_end(builder *b, const sb_reach *reach, const sb_condition *end) {
    const sb_tokens *tokens = &b->tokens;
    size_t at = 0;
    while (at < tokens->count && tokens->items[at].text.ptr != b->statement->sql + end->operator_at)
        at++;
    if (!sb_token_is(sb_tokens_at(tokens, at++), "between"))
        at += sb_token_is_symbol(sb_tokens_at(tokens, at), '=');
    else if (end->test == SB_TEST_BELOW)
        at = expression_end(tokens, at) + 1;
    size_t stop = expression_end(tokens, at), placeholders = 0;
    for (size_t i = at; i < stop; i++) {
        if (sb_token_among(tokens->items[i], "select case array"))
            return;
        placeholders += tokens->items[i].kind == SB_TOKEN_PARAMETER;
    }
    if (placeholders)
        b->replaced[at] = (replacement){range_end(reach, end), stop};
}

static void bind_condition(builder *b, const sb_reach *reach, const sb_condition *condition) {
    const sb_spread *spread = condition->key.column->spread;
    bool ranged = sb_test_is_range(condition->test) && spread->bound_count;
    if (ranged && condition->operator_at && !condition->param_count)
        replace_computed_end(b, reach, condition);
    double share = condition->share / (double)SB_MAX(condition->param_count, 1);
    if (condition->test == SB_TEST_UNEQUAL)
        share = SB_MAX(1 - share, 1e-6);
    for (size_t i = 0; i < condition->param_count; i++) {
        size_t slot = condition->params[i] - 1;
        const char *value = ranged ? range_end(reach, condition) : value_near(spread, share, i);
        if (!value || slot >= b->result.value_count)
            continue;
        b->result.values[slot] = condition->array ? as_array(b->tuning, value) : value;
        b->written_in[slot] = ranged || condition->skewed;
    }
}

/* For a placeholder that is compared with no column, by the words around it. */
static void bind_by_place(builder *b, size_t at, size_t depth, size_t slot) {
    const sb_tokens *tokens = &b->tokens;
    sb_token before = sb_tokens_at(tokens, at - 1), call = sb_tokens_at(tokens, at - 2);
    const char *typical = nullptr;
    if (sb_token_among(before, "limit first next"))
        typical = depth ? NESTED_LIMIT
                        : sb_arena_format(&b->tuning->arena, "%.0f",
                                          fmax(ceil(b->statement->rows / b->statement->calls), 1));
    else if (sb_token_is(before, "offset") || sb_token_is(call, "pg_sleep"))
        typical = "0";
    else if (sb_token_is(before, "interval") ||
             sb_token_is(sb_tokens_at(tokens, at + 3), "interval"))
        typical = "7 days";
    else if (sb_token_is(call, "current_date"))
        typical = "7";
    else if (sb_token_is(sb_tokens_at(tokens, at + 2), "interval") ||
             sb_token_is(sb_tokens_at(tokens, at + 1),
                         "is")) /* "$1 IS NULL OR": the filter is given */
        typical = "1";
    b->written_in[slot] = typical != nullptr;
    b->result.values[slot] = typical                                        ? typical
                             : sb_token_among(call, "date_trunc date_part") ? "day"
                             : sb_token_is(before, "zone")                  ? "UTC"
                                                                            : "1";
}

static void bind_all(builder *b) {
    const sb_shape *shape = b->statement->shape;
    const sb_tokens *tokens = &b->tokens;
    for (size_t at = 0; at < tokens->count; at++)
        if (tokens->items[at].kind == SB_TOKEN_PARAMETER)
            b->result.value_count =
                SB_MAX(b->result.value_count,
                       SB_MIN(sb_placeholder_slot(tokens->items[at], 0), MAX_PARAMS) + 1);
    b->result.values = SB_ARENA_NEW(&b->tuning->arena, const char *, b->result.value_count);
    b->replaced = SB_ARENA_NEW(&b->tuning->arena, replacement, tokens->count);
    b->written_in = SB_ARENA_NEW(&b->tuning->arena, bool, b->result.value_count);
    for (size_t at = 0, depth = 0; at < tokens->count; at++) {
        sb_token token = tokens->items[at];
        depth += (size_t)(sb_token_is_symbol(token, '(') - sb_token_is_symbol(token, ')'));
        if (token.kind == SB_TOKEN_PARAMETER)
            bind_by_place(b, at, depth, SB_MIN(sb_placeholder_slot(token, 0), MAX_PARAMS));
    }
    SB_EACH (const sb_reach, reach, shape->reaches, shape->reach_count) {
        SB_EACH (sb_condition, aside, reach->asides, reach->aside_count) {
            aside->share =
                1 / sb_catalog_spread(b->tuning, reach->table, aside->key.column)->distinct;
            bind_condition(b, reach, aside);
        }
        SB_EACH (const sb_condition, condition, reach->conditions, reach->condition_count)
            bind_condition(b, reach, condition);
    }
}

/* Even planning FOR UPDATE needs the right to write. Gives the place after it. */
static size_t skip_locking(const sb_tokens *tokens, size_t at) {
    if (!sb_token_is(sb_tokens_at(tokens, at), "for") ||
        !sb_token_among(sb_tokens_at(tokens, at + 1), "update share no key"))
        return at;
    while (at < tokens->count && !sb_token_is_symbol(tokens->items[at], ')') &&
           !sb_token_among(tokens->items[at], "limit offset fetch"))
        at++;
    return at;
}

static void write_token(const builder *b, size_t at, sb_buf *out) {
    const sb_shape *shape = b->statement->shape;
    sb_token token = b->tokens.items[at];
    for (size_t i = 0; i < shape->stray_count; i++)
        if (token.text.ptr == b->statement->sql + shape->strays[i].offset)
            sb_buf_printf(out, "%s.", sb_ddl_name(b->tuning, nullptr, shape->strays[i].schema));
    size_t slot = token.kind == SB_TOKEN_PARAMETER ? sb_placeholder_slot(token, 0) : SIZE_MAX;
    if (slot >= b->result.value_count || !b->written_in[slot])
        sb_buf_add(out, token.text);
    else if (sb_token_is(sb_tokens_at(&b->tokens, at - 2), "current_date"))
        sb_buf_puts(out, "7"); /* quoted, it would be taken for a date */
    else
        sb_sql_quote_text(out, sb_str_from(b->result.values[slot]), b->tuning->dialect);
}

/* A write may follow a WITH. */
static const char *as_read(builder *b, const char *sql) {
    sb_tuning *tuning = b->tuning;
    sb_tokens all = sb_tokens_read(sb_str_from(sql), tuning->dialect, &tuning->arena);
    size_t verb = sb_tokens_find(&all, 0, "select insert update delete");
    sb_tokens write =
        sb_tokens_read(sb_tokens_text(&all, verb, all.count), tuning->dialect, &tuning->arena);
    sb_buf out = {};
    sb_buf_printf(&out, "%.*s ", SB_STR_ARG(sb_tokens_text(&all, 0, verb)));
    b->result.finds_rows = sb_plan_row_finder(&write, &out);
    const char *finder = sb_tuning_keep(tuning, &out);
    return b->result.finds_rows ? finder : sql;
}

sb_stand_in sb_stand_in_for(sb_tuning *tuning, const sb_tracked *statement) {
    builder b = {tuning, statement,
                 sb_tokens_read(sb_str_from(statement->sql), tuning->dialect, &tuning->arena)};
    bind_all(&b);
    sb_buf out = {};
    for (size_t at = 0; (at = skip_locking(&b.tokens, at)) < b.tokens.count; at++) {
        sb_buf_puts(&out, at && sb_tokens_gap(&b.tokens, at).len ? " " : "");
        if (!b.replaced[at].value) {
            write_token(&b, at, &out);
            continue;
        }
        sb_sql_quote_text(&out, sb_str_from(b.replaced[at].value), tuning->dialect);
        sb_buf_putc(&out, ' ');
        at = b.replaced[at].end - 1;
    }
    b.result.sql = as_read(&b, sb_tuning_keep(tuning, &out));
    return b.result;
}
