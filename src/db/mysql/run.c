/* Runs one statement on MySQL or MariaDB: set the session up, stream the rows, reset the session.
 */
#include "link.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/sql/filter.h"
#include "sqlbridge/sql/quote.h"

/* Rows past the sink's last are dropped for this long, which is about what a new connection costs;
 * after that the statement is killed. */
constexpr int DRAIN_MS = 25;
/* The library keeps a buffer as large as its largest row, so a link that saw one is not kept. */
constexpr size_t KEPT_ROW_BYTES = 4 * SB_MIB;
/* A fast stream never waits, so the job is also looked at between rows. */
constexpr int ROWS_PER_JOB_CHECK = 1024;
/* A link that is lost this soon, with nothing heard, was dead before: nobody ended the statement.
 */
constexpr int DEAD_BEFORE_MS = 250;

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
    bool heard;                  /* a result has begun */
    bool saw_large_row;
} reading;

static void stop_delivering(reading *read) {
    read->sink = nullptr;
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
    if (sink && sink->columns)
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
    read->heard = true;
    sb_arena arena = {};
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
        result->handle = nullptr;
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
        read->sink = nullptr;
    }
    return next < 0 || sb_mysql_fail(mysql, error);
}

static bool may_give_floats(const sb_statement *statement) {
    const sb_sql_verdict *verdict = statement->verdict;
    return statement->mode == SB_RUN_GUARDED && verdict &&
           (strcmp(verdict->verb, "SELECT") == 0 || strcmp(verdict->verb, "TABLE") == 0);
}

static bool read_as_text(reading *read, sb_str sql, sb_error *error) {
    return sb_mysql_send(read->link->mysql, sql, error) && read_results(read, error);
}

static bool read_exactly(reading *read, sb_str sql, sb_error *error) {
    sb_mysql_link *link = read->link;
    MYSQL *mysql = link->mysql;
    uint64_t shape = sb_mysql_shape(sql);
    if (sb_mysql_shape_is_exact(link, shape)) {
        if (!sb_mysql_send(mysql, sql, error))
            return false;
        if (!sb_mysql_has_float(mysql->fields, mysql_field_count(mysql)))
            return read_results(read, error);
        /* The table has changed, so these rows are dropped. */
        sb_row_sink *sink = read->sink;
        read->sink = nullptr;
        if (!read_results(read, error))
            return false;
        read->sink = sink;
    }
    if (!sb_mysql_prepare_if_inexact(mysql, sql, &read->prepared, error))
        return false;
    sb_mysql_note_shape(link, shape, !read->prepared);
    if (!read->prepared)
        return read_as_text(read, sql, error);
    MYSQL_RES *columns = sb_mysql_prepared_run(read->prepared);
    return columns ? read_rows(read, columns, error) : sb_mysql_fail(mysql, error);
}

static bool execute(sb_mysql_link *link, const sb_statement *statement, sb_str sql,
                    sb_row_sink *sink, const sb_job *job, sb_error *error) {
    reading read = {.link = link, .statement = statement, .sink = sink, .job = job};
    int64_t began_ms = sb_clock_ms();
    bool ok = may_give_floats(statement) ? read_exactly(&read, sql, error)
                                         : read_as_text(&read, sql, error);
    bool gave_up = !ok && sb_job_remaining_ms(read.job) <= 0;
    if (gave_up || (!ok && (error->code == SB_ERR_CANCELLED || error->code == SB_ERR_TOO_LARGE)))
        sb_mysql_kill(link);
    else if (!ok && (error->code == SB_ERR_UNAVAILABLE || sb_mysql_lost(link->mysql)))
        link->base.state = !read.heard && sb_clock_ms() - began_ms < DEAD_BEFORE_MS
                               ? SB_LINK_STALE
                               : SB_LINK_BROKEN;
    else if (read.saw_large_row)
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
    sb_buf sql = {};
    write_statement(&sql, statement);
    sb_mysql_wait_for(job);

    bool ok =
        statement->mode != SB_RUN_GUARDED || sb_mysql_check_statement(sb_buf_str(&sql), error);
    ok = ok && sb_mysql_set_up(link, statement, job, error);
    if (ok && statement->mode == SB_RUN_WRITE)
        ok = write_and_commit(link, statement, sb_buf_str(&sql), sink, job, error);
    else if (ok)
        ok = execute(link, statement, sb_buf_str(&sql), sink, job, error);
    sb_mysql_wait_for(job);
    if (statement->mode == SB_RUN_GUARDED && base->state == SB_LINK_READY)
        sb_mysql_begin_reset(link);
    sb_buf_fini(&sql);
    return ok;
}
