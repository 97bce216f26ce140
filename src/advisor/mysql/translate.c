/* Rewrites a digest or a view so that PostgreSQL's grammar reads the same tables and conditions in
 * it. The result is only ever parsed, so what does not bear on indexes is simply left out. */
#include "mysql.h"
#include "plan/finder.h"
#include "sqlbridge/sql/quote.h"

#define MODIFIERS                                                                                  \
    "sql_no_cache sql_cache sql_calc_found_rows sql_small_result sql_big_result "                  \
    "sql_buffer_result high_priority low_priority delayed quick ignore binary"
#define UNITS "microsecond second minute hour day week month quarter year"
/* A digest spells DAY as SQL_TSI_DAY, even where it is the name of a column. */
#define UNIT_PREFIX "SQL_TSI_"

typedef struct {
    const sb_tokens *tokens;
    sb_buf *out;
    size_t placeholders;
    bool in_interval;
} writer;

/* How many tokens from `at` on spell `symbols`: all or none. */
static size_t spell(const sb_tokens *tokens, size_t at, const char *symbols) {
    size_t count = 0;
    for (; symbols[count]; count++)
        if (!sb_str_eq(sb_tokens_at(tokens, at + count).text, (sb_str){symbols + count, 1}))
            return 0;
    return count;
}

static void write_placeholder(writer *w) {
    sb_buf_printf(w->out, "$%zu", ++w->placeholders);
}

/* Each write_ function gives the number of tokens that it took. */
static size_t write_symbols(writer *w, size_t at) {
    static const char *const operators[][2] = {
        {",...", ""}, {"<=>", "="}, {"&&", "AND"},  {"||", "OR"}, {"<=", "<="}, {">=", ">="},
        {"<>", "<>"}, {"!=", "<>"}, {"->>", "->>"}, {"->", "->"}, {"!", "NOT"}};
    size_t count = spell(w->tokens, at, "...");
    if (count) {
        write_placeholder(w);
        return count;
    }
    for (size_t i = 0; i < SB_COUNT(operators); i++)
        if ((count = spell(w->tokens, at, operators[i][0]))) {
            sb_buf_puts(w->out, operators[i][1]);
            return count;
        }
    sb_buf_add(w->out, w->tokens->items[at].text);
    return 1;
}

static size_t write_word(writer *w, size_t at) {
    static const char *const words[][2] = {{"distinctrow", "DISTINCT"},
                                           {"rlike", "~"},
                                           {"regexp", "~"},
                                           {"div", "/"},
                                           {"xor", "OR"},
                                           {"separator", ","},
                                           {"system_user", "\"user\""},
                                           {"user", "\"user\""}};
    const sb_tokens *tokens = w->tokens;
    sb_token word = tokens->items[at], next = sb_tokens_at(tokens, at + 1);
    if (sb_str_starts(word.text, UNIT_PREFIX))
        word.text = sb_str_skip(word.text, strlen(UNIT_PREFIX));
    if (sb_token_among(word, "use force ignore") &&
        sb_token_among(next, "index key indexes keys")) {
        size_t open = at;
        while (open < tokens->count && !sb_token_is_symbol(tokens->items[open], '('))
            open++;
        return sb_tokens_closing(tokens, open) + 1 - at;
    }
    if (sb_token_is(word, "lock") && sb_token_is(next, "in"))
        return tokens->count - at;
    if (sb_token_is(word, "with") && sb_token_is(next, "rollup"))
        return 2;
    if (sb_token_is(word, "interval") || (w->in_interval && sb_token_among(word, UNITS))) {
        w->in_interval = sb_token_is(word, "interval");
        return 1;
    }
    if (sb_token_among(word, MODIFIERS))
        return 1;
    if (sb_token_is(word, "straight_join")) {
        sb_buf_puts(w->out, sb_token_is(sb_tokens_at(tokens, at - 1), "select") ? "" : "JOIN");
        return 1;
    }
    for (size_t i = 0; i < SB_COUNT(words); i++)
        if (sb_token_is(word, words[i][0]))
            word.text = sb_str_from(words[i][1]);
    sb_buf_add(w->out, word.text);
    return 1;
}

static size_t write_token(writer *w, size_t at) {
    sb_token token = w->tokens->items[at];
    if (token.kind == SB_TOKEN_WORD)
        return write_word(w, at);
    if (token.kind == SB_TOKEN_SYMBOL)
        return write_symbols(w, at);
    if (token.kind == SB_TOKEN_NAME) {
        sb_buf name = {};
        sb_token_name(token, &name);
        sb_sql_quote_name(w->out, sb_buf_str(&name), SB_DIALECT_POSTGRES);
        sb_buf_fini(&name);
        return 1;
    }
    write_placeholder(w);
    bool has_offset = sb_token_is(sb_tokens_at(w->tokens, at - 1), "limit") &&
                      spell(w->tokens, at + 1, ",") && !spell(w->tokens, at + 1, ",...");
    return has_offset ? 3 : 1;
}

static void write_tokens(sb_buf *out, const sb_tokens *tokens, size_t from, size_t to) {
    writer w = {tokens, out};
    for (size_t at = from; at < SB_MIN(to, tokens->count); sb_buf_putc(out, ' '))
        at += write_token(&w, at);
}

static void write_row_finder(sb_buf *out, const sb_tokens *write, sb_arena *arena) {
    sb_buf read = {};
    sb_plan_row_finder(write, &read);
    sb_tokens tokens = sb_tokens_read(sb_buf_str(&read), SB_DIALECT_MYSQL, arena);
    write_tokens(out, &tokens, 0, tokens.count);
    sb_buf_fini(&read);
}

void sb_mysql_translate(sb_str sql, sb_arena *arena, sb_buf *out) {
    sb_tokens tokens = sb_tokens_read(sql, SB_DIALECT_MYSQL, arena);
    sb_token verb = sb_tokens_at(&tokens, 0);
    if (sb_token_among(verb, "insert replace")) {
        size_t table = 1;
        while (sb_token_among(sb_tokens_at(&tokens, table), MODIFIERS " into"))
            table++;
        sb_buf_puts(out, "INSERT INTO ");
        write_tokens(out, &tokens, table, table + (spell(&tokens, table + 1, ".") ? 3 : 1));
        tokens.items[0].text = SB_STR("INSERT");
        write_row_finder(out, &tokens, arena);
    } else if (!sb_token_among(verb, "update delete")) {
        write_tokens(out, &tokens, 0, tokens.count);
    } else if (sb_tokens_find(&tokens, 0, "join straight_join") < tokens.count) {
        write_row_finder(out, &tokens, arena);
    } else {
        write_tokens(out, &tokens, 0, sb_tokens_find(&tokens, 0, "order limit"));
    }
}
