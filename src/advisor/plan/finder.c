/* The read that finds the rows of a write, for a login that may not plan the write itself. */
#include "finder.h"

static size_t after_modifiers(const sb_tokens *write) {
    size_t at = 1;
    if (sb_token_is(sb_tokens_at(write, at), "or")) /* UPDATE OR REPLACE */
        at += 2;
    while (sb_token_among(sb_tokens_at(write, at), "low_priority quick ignore"))
        at++;
    return at;
}

/* The tables are those from `tables` to `tables_end`, and those after the word at `others`. */
static void select_from(const sb_tokens *write, size_t tables, size_t tables_end, size_t others,
                        sb_buf *out) {
    size_t end = sb_tokens_find(write, tables, "returning");
    size_t rest = sb_tokens_find(write, tables, "where order limit returning");
    sb_buf_puts(out, " FROM ");
    sb_buf_add(out, sb_tokens_text(write, tables, SB_MIN(tables_end, rest)));
    if (others < rest) {
        sb_buf_puts(out, ", ");
        sb_buf_add(out, sb_tokens_text(write, others + 1, rest));
    }
    sb_buf_putc(out, ' ');
    sb_buf_add(out, sb_tokens_text(write, rest, end));
}

/* Those of a SET list are run for each row. One that sets several columns cannot be selected. */
static void select_subqueries(const sb_tokens *write, size_t from, size_t to, sb_buf *out) {
    for (size_t at = from; at < to; at++) {
        if (!sb_token_is_symbol(write->items[at], '(') ||
            !sb_token_is(sb_tokens_at(write, at + 1), "select"))
            continue;
        size_t close = sb_tokens_closing(write, at);
        bool is_value = sb_token_is_symbol(sb_tokens_at(write, at - 1), '=')
                            ? !sb_token_is_symbol(sb_tokens_at(write, at - 2), ')')
                            : sb_token_is_symbol(sb_tokens_at(write, at - 1), '(');
        if (is_value && close < to)
            sb_buf_printf(out, ", %.*s", SB_STR_ARG(sb_tokens_text(write, at, close + 1)));
        at = close;
    }
}

static void from_update(const sb_tokens *write, sb_buf *out) {
    size_t set = sb_tokens_find(write, 1, "set");
    sb_buf_puts(out, "SELECT 1");
    select_subqueries(write, set, sb_tokens_find(write, set, "from where returning"), out);
    select_from(write, after_modifiers(write), set, sb_tokens_find(write, set, "from"), out);
}

static void from_delete(const sb_tokens *write, sb_buf *out) {
    sb_buf_puts(out, "SELECT 1");
    size_t from = sb_tokens_find(write, 1, "from");
    size_t using = sb_tokens_find(write, from, "using");
    if (using > sb_tokens_find(write, from, "join"))
        using = write->count;
    if (using < write->count && write->dialect == SB_DIALECT_MYSQL) /* it lists the target again */
        select_from(write, using + 1, write->count, write->count, out);
    else
        select_from(write, from + 1, using, using, out);
}

static void from_insert(const sb_tokens *write, sb_buf *out) {
    size_t start = 1;
    while (start < write->count &&
           !sb_token_among(write->items[start], "select with values value set"))
        start++;
    if (!sb_token_among(sb_tokens_at(write, start), "select with")) {
        sb_buf_puts(out, "SELECT 1");
        return;
    }
    while (sb_token_is_symbol(sb_tokens_at(write, start - 1), '('))
        start--;
    size_t end = sb_tokens_find(write, start, "on returning");
    while (sb_token_is(sb_tokens_at(write, end), "on") &&
           !sb_token_among(sb_tokens_at(write, end + 1), "conflict duplicate"))
        end = sb_tokens_find(write, end + 1, "on returning");
    sb_buf_add(out, sb_tokens_text(write, start, end));
}

bool sb_plan_row_finder(const sb_tokens *write, sb_buf *out) {
    sb_token verb = sb_tokens_at(write, 0);
    if (sb_token_is(verb, "update"))
        from_update(write, out);
    else if (sb_token_is(verb, "delete"))
        from_delete(write, out);
    else if (sb_token_is(verb, "insert"))
        from_insert(write, out);
    else
        return false;
    return true;
}

bool sb_plan_is_write(const sb_tokens *statement) {
    return sb_token_among(sb_tokens_at(statement, 0), "insert update delete");
}
