/* pg_stat_statements puts $n wherever a constant stood, which loses the constant's type and is not
 * always valid SQL. What is certain is mended at once, and the rest as PREPARE complains of it. */
#include "postgres_params.h"

#include "sqlbridge/base/utf8.h"

/* Matching literals to placeholders takes time by their product. */
constexpr int MAX_PARAMS_TO_MATCH = 200;

static sb_token near(const sb_pg_params *params, const sb_pg_param *param, int offset) {
    return sb_tokens_at(params->statement, param->token + (size_t)offset);
}

sb_pg_params sb_pg_params_read(const sb_tokens *statement, sb_arena *arena) {
    sb_pg_params params = {.statement = statement};
    for (size_t at = 0; at < statement->count; at++) {
        if (statement->items[at].kind != SB_TOKEN_PARAMETER)
            continue;
        size_t slot = sb_placeholder_slot(statement->items[at], params.count);
        sb_pg_param *param = SB_ARENA_PUSH(arena, params.items, params.count);
        *param = (sb_pg_param){.token = at, .slot = slot};
        if (sb_token_is(near(&params, param, -2), "extract") &&
            sb_token_is(near(&params, param, 1), "from"))
            param->literal = SB_STR("epoch");
    }
    return params;
}

/* How many words before the placeholder name its type, as in `interval $1`. */
static size_t type_words(const sb_pg_params *params, const sb_pg_param *param) {
    if (sb_token_is(near(params, param, -1), "zone"))
        return sb_token_among(near(params, param, -3), "with without") ? 4 : 0;
    return sb_token_among(near(params, param, -1), "interval date time timestamp timestamptz uuid "
                                                   "numeric text json jsonb inet boolean");
}

/* Gives the place of the first token after those that it wrote. */
static size_t write_param(const sb_pg_params *params, const sb_pg_param *param, sb_buf *out) {
    sb_str type =
        sb_tokens_text(params->statement, param->token - type_words(params, param), param->token);
    if (!param->number) {
        sb_buf_printf(out, "%.*s %.*s", SB_STR_ARG(type), SB_STR_ARG(param->literal));
        return param->token + 1;
    }
    if (!type.len)
        type = sb_str_from(param->cast);
    if (type.len)
        sb_buf_printf(out, "($%zu::%.*s)", param->number, SB_STR_ARG(type));
    else
        sb_buf_printf(out, "$%zu", param->number);
    bool has_unit = sb_str_is_nocase(type, "interval") &&
                    sb_token_among(near(params, param, 1), "year month day hour minute second");
    return param->token + 1 + has_unit;
}

void sb_pg_params_write(sb_pg_params *params, sb_buf *out) {
    const sb_tokens *statement = params->statement;
    size_t at = 0, number = 0, characters = 0, counted = out->len;
    for (size_t i = 0; i <= params->count; i++) {
        sb_pg_param *param = i < params->count ? &params->items[i] : nullptr;
        size_t stop = param ? param->token - type_words(params, param) : statement->count;
        if (at < statement->count)
            sb_buf_add(out, sb_tokens_gap(statement, at));
        sb_buf_add(out, sb_tokens_text(statement, at, stop));
        if (!param)
            break;
        if (stop > at)
            sb_buf_add(out, sb_tokens_gap(statement, stop));
        characters += sb_utf8_count(sb_str_skip(sb_buf_str(out), counted));
        counted = out->len;
        param->character = characters + 1;
        param->number = param->literal.len ? 0 : ++number;
        at = write_param(params, param, out);
    }
}

static bool same_surroundings(const sb_tokens *statement, size_t a, size_t b) {
    for (size_t step = 1; step <= 2; step++)
        if (!sb_str_eq_nocase(sb_tokens_at(statement, a - step).text,
                              sb_tokens_at(statement, b - step).text))
            return false;
    return true;
}

/* An expression that GROUP BY or ORDER BY repeats keeps its constants there, and the two must be
 * alike again. */
static bool restore_literals(sb_pg_params *params) {
    const sb_tokens *statement = params->statement;
    bool changed = false;
    for (size_t i = 0; i < SB_MIN(params->count, MAX_PARAMS_TO_MATCH); i++) {
        sb_pg_param *param = &params->items[i];
        bool extracted = sb_token_is(near(params, param, -2), "extract");
        for (size_t at = param->token + 1; at < statement->count; at++) {
            sb_token token = statement->items[at];
            bool constant = token.kind == SB_TOKEN_STRING || token.kind == SB_TOKEN_NUMBER ||
                            (extracted && token.kind == SB_TOKEN_WORD);
            if (constant && same_surroundings(statement, param->token, at)) {
                changed |= param->literal.ptr != token.text.ptr;
                param->literal = token.text;
                break;
            }
        }
    }
    return changed;
}

static bool cast_to_integer(sb_pg_param *param) {
    if (param->cast || !param->number)
        return false;
    param->cast = "integer";
    return true;
}

/* A quoted constant has no type of its own either, so one whose type was needed was a number. The
 * likeliest is a branch of a CASE, and otherwise the next after the place complained of. */
static bool type_next_after(sb_pg_params *params, size_t position) {
    sb_pg_param *first = nullptr;
    for (size_t i = 0; i < params->count; i++) {
        sb_pg_param *param = &params->items[i];
        if (param->character < position || param->cast || !param->number)
            continue;
        if (first && sb_token_is(near(params, param, -1), "then"))
            return cast_to_integer(param);
        if (first || sb_token_among(near(params, param, -1), "then else")) {
            first = first ? first : param;
            break;
        }
        first = param;
    }
    return first && cast_to_integer(first);
}

static bool type_named(sb_pg_params *params, const char *message) {
    sb_str digits = sb_str_skip(sb_str_from(strrchr(message, '$')), 1);
    int64_t number;
    if (!sb_str_to_int(digits, &number))
        return false;
    for (size_t i = 0; i < params->count; i++)
        if (params->items[i].number == (size_t)number)
            return cast_to_integer(&params->items[i]);
    return false;
}

bool sb_pg_params_repair(sb_pg_params *params, const sb_error *refusal) {
    sb_str state = sb_str_from(refusal->sqlstate);
    if (sb_str_is(state, "42803") || sb_str_is(state, "42P10")) /* grouping; DISTINCT's order */
        return restore_literals(params);
    if (sb_str_is(state, "42P18")) /* a parameter's type cannot be determined */
        return type_named(params, refusal->message);
    if (sb_str_is(state, "42725") || sb_str_is(state, "42883")) /* several functions fit, or none */
        return type_next_after(params, refusal->position);
    return false;
}
