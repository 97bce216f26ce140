/* Values for the placeholders of a statement, on an engine that has no generic plans. A made-up
 * value that matches no row often gives an empty plan, so one is taken from the column. */
#include "aliases.h"
#include "engine.h"
#include "sqlbridge/base/utf8.h"
#include "sqlbridge/db/names.h"
#include "sqlbridge/sql/quote.h"

constexpr int MAX_SAMPLES = 32;
constexpr int SAMPLE_MAX_BYTES = 200;
/* How far before a placeholder its column may stand, as in `a IN (?, ?, ?)`. */
constexpr int MAX_LOOK_BACK = 64;

typedef struct {
    sb_planning *planning;
    const sb_tokens *statement;
    sb_aliases aliases;
    size_t samples;
    sb_buf out;
} filling;

static bool leads_to_column(sb_token token) {
    return token.kind == SB_TOKEN_PARAMETER ||
           (token.kind == SB_TOKEN_SYMBOL && strchr("=<>!(,.", token.text.ptr[0])) ||
           sb_token_among(token, "in not like ilike between and");
}

static const sb_column *compared_column(const filling *job, size_t at, const sb_table **table) {
    const sb_tokens *statement = job->statement;
    size_t name = at - 1;
    while (at - name < MAX_LOOK_BACK && leads_to_column(sb_tokens_at(statement, name)))
        name--;
    bool qualified = sb_token_is_symbol(sb_tokens_at(statement, name - 1), '.');
    for (size_t i = 0; i < job->aliases.count; i++) {
        sb_alias alias = job->aliases.items[i];
        if (!alias.table ||
            (qualified && !sb_token_names(sb_tokens_at(statement, name - 2), alias.alias)))
            continue;
        const sb_column *column = sb_column_named(alias.table, sb_tokens_at(statement, name));
        *table = alias.table;
        if (column)
            return column;
    }
    return nullptr;
}

static const char *sample_of(filling *job, const sb_table *table, const sb_column *column) {
    sb_planning quiet = *job->planning;
    quiet.error = &(sb_error){};
    sb_dialect dialect = job->statement->dialect;
    if (table->kind != SB_TABLE || job->samples++ >= MAX_SAMPLES)
        return nullptr;
    sb_buf sql = {};
    sb_buf_printf(&sql, "SELECT max(v) FROM (SELECT %s AS v FROM ",
                  sb_names_list(&column->name, 1, dialect, quiet.arena));
    sb_table_write_name(table, dialect, &sql);
    sb_buf_puts(&sql, " LIMIT 100) AS first_rows");
    sb_rows rows;
    bool read = sb_plan_fetch(&quiet, SB_RUN_GUARDED, "", sb_buf_str(&sql), &rows);
    sb_buf_fini(&sql);
    const char *value = read && rows.row_count ? sb_rows_text(&rows, 0, 0) : nullptr;
    return value && strlen(value) <= SAMPLE_MAX_BYTES && sb_utf8_valid(sb_str_from(value))
               ? value
               : nullptr;
}

static bool has_type(const sb_column *column, const char *part) {
    return column && sb_str_find_nocase(sb_str_from(column->type), sb_str_from(part));
}

static void write_value(filling *job, size_t at, const char *given) {
    const sb_table *table = nullptr;
    const sb_column *column = compared_column(job, at, &table);
    sb_token before = sb_tokens_at(job->statement, at - 1);
    bool textual = has_type(column, "char") || has_type(column, "text") ||
                   has_type(column, "enum") || sb_token_among(before, "like ilike");
    bool dated = has_type(column, "date") || has_type(column, "timestamp");
    const char *value = given || !column ? given : sample_of(job, table, column);
    if (!value)
        value = dated ? "2024-01-01" : sb_token_is(before, "limit") ? "10" : "1";
    int64_t number;
    if (!textual && sb_str_to_int(sb_str_from(value), &number))
        sb_buf_printf(&job->out, number < 0 ? "(%lld)" : "%lld", (long long)number);
    else
        sb_sql_quote_text(&job->out, sb_str_from(value), job->statement->dialect);
}

/* performance_schema writes a list of values as `...`. */
static bool is_ellipsis(const sb_tokens *statement, size_t at) {
    return sb_str_is(sb_tokens_text(statement, at, at + 3), "...");
}

/* It also writes COUNT ( * ), which MySQL would take for a call of a stored function. */
static bool is_spaced_call(const sb_tokens *statement, size_t at) {
    return sb_token_is_symbol(statement->items[at], '(') &&
           sb_tokens_at(statement, at - 1).kind == SB_TOKEN_WORD &&
           sb_str_is(sb_tokens_gap(statement, at), " ");
}

sb_str sb_plan_fill_in(sb_planning *planning, const sb_tokens *statement) {
    const sb_plan_request *request = planning->request;
    if (request->mode != SB_PLAN_ESTIMATE && !statement->placeholder_count)
        return statement->sql;
    filling job = {planning, statement,
                   sb_aliases_read(statement, request->schema, planning->arena)};
    size_t filled = 0;
    const char *end = statement->sql.ptr;
    for (size_t at = 0; at < statement->count; at++) {
        sb_token token = statement->items[at];
        if (!is_spaced_call(statement, at))
            sb_buf_add(&job.out, sb_tokens_gap(statement, at));
        if (token.kind == SB_TOKEN_PARAMETER || is_ellipsis(statement, at)) {
            size_t slot = sb_placeholder_slot(token, filled++);
            sb_buf_putc(&job.out, ' ');
            write_value(&job, at, slot < request->value_count ? request->values[slot] : nullptr);
            sb_buf_putc(&job.out, ' ');
            at += token.kind == SB_TOKEN_PARAMETER ? 0 : 2;
        } else {
            sb_buf_add(&job.out, token.text);
        }
        end = statement->items[at].text.ptr + statement->items[at].text.len;
    }
    sb_buf_add(&job.out, sb_str_skip(statement->sql, (size_t)(end - statement->sql.ptr)));
    if (filled && !request->values)
        sb_plan_add_note(planning, "The placeholders were given sample values. Other values may "
                                   "be planned otherwise.");
    sb_str sql = filled || statement->dialect == SB_DIALECT_MYSQL
                     ? sb_str_from(sb_arena_dup(planning->arena, sb_buf_str(&job.out)))
                     : statement->sql;
    sb_buf_fini(&job.out);
    return sql;
}
