/* Runs one statement on MySQL or MariaDB: set the session up, stream the rows, reset the session.
 */
#include "link.h"

#include "sqlbridge/sql/filter.h"
#include "sqlbridge/sql/quote.h"

#include <inttypes.h>

/* Rows past the sink's last are dropped for this long, which is about what a new connection costs;
 * after that the statement is killed. */
#define DRAIN_MS 25
/* The library keeps a buffer as large as its largest row, so a link that saw one is not kept. */
#define KEPT_ROW_BYTES (4 * SB_MIB)
/* A fast stream never waits, so the job is also looked at between rows. */
#define ROWS_PER_JOB_CHECK 1024
#define MARIADB_11_1 110100

/* A limit would change the plan that EXPLAIN shows. */
static bool takes_row_limit(const sb_statement *statement) {
    if (statement->mode != SB_RUN_GUARDED || statement->max_rows == 0)
        return false;
    sb_lexer lexer = sb_lexer_start(statement->sql, SB_DIALECT_MYSQL);
    sb_token first = sb_lexer_next(&lexer);
    return !sb_token_is(first, "explain") && !sb_token_is(first, "analyze") &&
           !sb_token_is(first, "describe") && !sb_token_is(first, "desc");
}

static const char *read_only_variable(const sb_mysql_link *link) {
    bool old_name = link->mariadb && mysql_get_server_version(link->mysql) < MARIADB_11_1;
    return old_name ? "tx_read_only" : "transaction_read_only";
}

/* Read-only is set for the session, because DDL commits its way out of a read-only transaction.
 * The time limit holds even if this process dies. */
static void write_setup(sb_buf *out, const sb_mysql_link *link, const sb_statement *statement,
                        const sb_job *job) {
    int64_t limit_ms = SB_MAX(sb_job_remaining_ms(job), 0) + 1;
    sb_buf_printf(out,
                  "SET NAMES utf8mb4, autocommit=%d, sql_mode=", statement->mode != SB_RUN_WRITE);
    sb_sql_quote_text(out, sb_str_from(link->sql_mode), SB_DIALECT_MYSQL);
    if (link->mariadb)
        sb_buf_printf(out, ", max_statement_time=%" PRId64 "e-3", limit_ms);
    else
        sb_buf_printf(out, ", max_execution_time=%" PRId64, limit_ms);
    if (link->target.access == SB_READ_LOGIN || statement->mode == SB_RUN_GUARDED)
        sb_buf_printf(out, ", %s=1", read_only_variable(link));
    /* Always set, since a limit of the server's own would cut results without a word. */
    sb_buf_printf(out, ", sql_select_limit=%" PRIu64,
                  takes_row_limit(statement) ? (uint64_t)statement->max_rows : UINT64_MAX);
}

/* Our parameters go in as quoted text, which keeps every result in the text protocol. */
static void write_statement(sb_buf *out, const sb_statement *statement) {
    sb_str sql = sb_sql_statement(statement->sql, SB_DIALECT_MYSQL);
    sb_lexer lexer = sb_lexer_start(sql, SB_DIALECT_MYSQL);
    const char *copied = sql.ptr;
    for (size_t used = 0; used < statement->param_count;) {
        sb_token token = sb_lexer_next(&lexer);
        if (token.kind == SB_TOKEN_END)
            break;
        if (!sb_str_is(token.text, "?"))
            continue;
        sb_buf_add(out, (sb_str){copied, (size_t)(token.text.ptr - copied)});
        copied = token.text.ptr + 1;
        const char *param = statement->params[used++];
        if (param)
            sb_sql_quote_text(out, sb_str_from(param), SB_DIALECT_MYSQL);
        else
            sb_buf_puts(out, "NULL");
    }
    sb_buf_add(out, sb_str_skip(sql, (size_t)(copied - sql.ptr)));
}

typedef struct {
    sb_mysql_link *link;
    const sb_statement *statement;
    sb_row_sink *sink; /* NULL once it wants no more */
    const sb_job *job; /* `draining` after a read's sink wants no more */
    sb_job draining;
    sb_mysql_prepared *prepared; /* NULL over the text protocol */
    bool saw_large_row;
} reading;

static void stop_delivering(reading *read) {
    read->sink = NULL;
    if (read->statement->mode != SB_RUN_GUARDED)
        return;
    sb_job_limit(&read->draining, DRAIN_MS);
    read->job = &read->draining;
    sb_mysql_wait_for(read->job);
}

typedef struct {
    size_t count;
    const MYSQL_FIELD *fields;
    sb_value_kind *kinds;
    sb_mysql_digits *digits;
    sb_value *values;
} row_shape;

static row_shape announce_columns(MYSQL_RES *result, sb_row_sink *sink, sb_arena *arena) {
    size_t count = mysql_num_fields(result);
    row_shape shape = {count, mysql_fetch_fields(result), SB_ARENA_NEW(arena, sb_value_kind, count),
                       SB_ARENA_NEW(arena, sb_mysql_digits, count),
                       SB_ARENA_NEW(arena, sb_value, count)};
    sb_result_column *columns = SB_ARENA_NEW(arena, sb_result_column, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = sb_mysql_column(&shape.fields[i], &shape.kinds[i]);
    if (sink)
        sink->columns(sink, columns, count);
    return shape;
}

static void deliver_row(reading *read, const row_shape *shape, MYSQL_ROW row,
                        const unsigned long *lengths) {
    size_t bytes = 0;
    for (size_t i = 0; i < shape->count; i++) {
        bytes += lengths[i];
        shape->values[i] = sb_mysql_value(&shape->fields[i], shape->kinds[i],
                                          (sb_str){row[i], lengths[i]}, &shape->digits[i]);
    }
    read->saw_large_row |= bytes > KEPT_ROW_BYTES;
    if (read->sink && !read->sink->row(read->sink, shape->values, shape->count))
        stop_delivering(read);
}

static bool read_rows(reading *read, MYSQL_RES *result, sb_error *error) {
    MYSQL *mysql = read->link->mysql;
    sb_arena arena = {0};
    row_shape shape = announce_columns(result, read->sink, &arena);
    MYSQL_ROW row;
    bool ok;
    for (size_t seen = 1; (ok = sb_mysql_fetch(mysql, result, read->prepared, &row, error)) && row;
         seen++) {
        deliver_row(read, &shape, row,
                    read->prepared ? sb_mysql_prepared_lengths(read->prepared)
                                   : mysql_fetch_lengths(result));
        if (seen % ROWS_PER_JOB_CHECK == 0 && !sb_job_alive(read->job, error))
            break;
    }
    sb_arena_fini(&arena);
    if (row) { /* Hang up, or releasing the result would read all the rest. */
        mariadb_cancel(mysql);
        result->handle = NULL;
    }
    mysql_free_result(result);
    return ok && !row;
}

/* A procedure may give several results; the sink gets the first. */
static bool read_results(reading *read, sb_error *error) {
    MYSQL *mysql = read->link->mysql;
    int next = 0;
    for (; next == 0; next = mysql_next_result(mysql)) {
        MYSQL_RES *result = mysql_use_result(mysql);
        if (result && !read_rows(read, result, error))
            return false;
        if (!result && read->sink)
            read->sink->affected = (int64_t)mysql_affected_rows(mysql);
        read->sink = NULL;
    }
    return next < 0 || sb_mysql_fail(mysql, error);
}

static bool may_give_floats(const sb_statement *statement) {
    const sb_sql_verdict *verdict = statement->verdict;
    return statement->mode == SB_RUN_GUARDED && verdict &&
           (strcmp(verdict->verb, "SELECT") == 0 || strcmp(verdict->verb, "TABLE") == 0);
}

static bool send_and_read(reading *read, sb_str sql, sb_error *error) {
    MYSQL *mysql = read->link->mysql;
    if (may_give_floats(read->statement) &&
        !sb_mysql_prepare_if_inexact(mysql, sql, &read->prepared, error))
        return false;
    if (!read->prepared)
        return sb_mysql_send(mysql, sql, error) && read_results(read, error);
    MYSQL_RES *columns = sb_mysql_prepared_run(read->prepared);
    return columns ? read_rows(read, columns, error) : sb_mysql_fail(mysql, error);
}

static bool execute(sb_mysql_link *link, const sb_statement *statement, sb_str sql,
                    sb_row_sink *sink, const sb_job *job, sb_error *error) {
    reading read = {.link = link, .statement = statement, .sink = sink, .job = job};
    bool ok = send_and_read(&read, sql, error);
    bool gave_up = !ok && sb_job_remaining_ms(read.job) <= 0;
    if (gave_up || (!ok && (error->code == SB_ERR_CANCELLED || error->code == SB_ERR_TOO_LARGE)))
        sb_mysql_kill(link);
    else if (read.saw_large_row ||
             (!ok && (error->code == SB_ERR_UNAVAILABLE || sb_mysql_lost(link->mysql))))
        link->base.state = SB_LINK_BROKEN;
    sb_mysql_wait_for(job);
    sb_mysql_prepared_free(read.prepared);
    if (read.job != job)
        return true;
    /* An interrupted SLEEP or BENCHMARK gives a value instead of an error. */
    return ok && (sb_job_remaining_ms(job) > 0 || sb_job_alive(job, error));
}

/* DDL commits by itself and some tables have no transactions, so only the server's own refusal
 * proves that nothing happened. */
static bool write_and_commit(sb_mysql_link *link, const sb_statement *statement, sb_str sql,
                             sb_row_sink *sink, const sb_job *job, sb_error *error) {
    if (execute(link, statement, sql, sink, job, error) &&
        sb_mysql_send(link->mysql, SB_STR("COMMIT"), error))
        return true;
    if (error->code != SB_ERR_SQL && error->code != SB_ERR_DENIED)
        sb_error_set_hint(error, "The write was cut short: check whether any of it took effect "
                                 "before repeating it.");
    return false;
}

bool sb_mysql_run(sb_link *base, const sb_statement *statement, sb_row_sink *sink,
                  const sb_job *job, sb_error *error) {
    sb_mysql_link *link = (sb_mysql_link *)base;
    sb_buf sql = {0};
    sb_buf setup = {0};
    write_statement(&sql, statement);
    write_setup(&setup, link, statement, job);
    sb_mysql_wait_for(job);

    bool ok =
        statement->mode != SB_RUN_GUARDED || sb_mysql_check_statement(sb_buf_str(&sql), error);
    if (ok && !(sb_mysql_finish_reset(link, error) &&
                sb_mysql_send(link->mysql, sb_buf_str(&setup), error))) {
        base->state = error->code == SB_ERR_UNAVAILABLE ? SB_LINK_STALE : SB_LINK_BROKEN;
        ok = false;
    }
    if (ok && statement->mode == SB_RUN_WRITE)
        ok = write_and_commit(link, statement, sb_buf_str(&sql), sink, job, error);
    else if (ok)
        ok = execute(link, statement, sb_buf_str(&sql), sink, job, error);
    sb_mysql_wait_for(job);
    if (statement->mode == SB_RUN_GUARDED && base->state == SB_LINK_READY)
        sb_mysql_begin_reset(link);
    sb_buf_fini(&sql);
    sb_buf_fini(&setup);
    return ok;
}
