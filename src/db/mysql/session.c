/* Sets a session up for a statement, and afterwards clears it of variables, user locks, handlers,
 * temporary tables and any transaction.
 *
 * The server resets at once, but no caller waits for that: the reply is read at the link's next
 * use. The next read mostly wants the settings of the last, so those follow the reset unasked. */
#include "link.h"
#include "socket.h"

#include "sqlbridge/sql/quote.h"

#include <inttypes.h>

constexpr int MARIADB_11_1 = 110100;
constexpr int BACKSTOP_STEP_MS = 100;

/* A limit would change the plan that EXPLAIN shows. */
static bool takes_row_limit(const sb_statement *statement) {
    if (statement->mode != SB_RUN_GUARDED || statement->max_rows == 0)
        return false;
    sb_lexer lexer = sb_lexer_start(statement->sql, SB_DIALECT_MYSQL);
    return !sb_str_among(sb_lexer_next(&lexer).text, "explain analyze describe desc");
}

static const char *read_only_variable(const sb_mysql_link *link) {
    bool old_name = link->mariadb && mysql_get_server_version(link->mysql) < MARIADB_11_1;
    return old_name ? "tx_read_only" : "transaction_read_only";
}

/* Read-only is set for the session, because DDL commits its way out of a read-only transaction.
 * The time limit holds even if this process dies. */
static void write_setup(sb_buf *out, const sb_mysql_link *link, const sb_statement *statement,
                        const sb_job *job) {
    int64_t limit_ms = sb_job_backstop_ms(job, BACKSTOP_STEP_MS);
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

/* The library's own calls always wait for the reply. */
static void send_ahead(sb_mysql_link *link, enum enum_server_command command, sb_str text) {
    const my_bool skip_reply = true;
    if (link->mysql->methods->db_command(link->mysql, command, text.ptr, text.len, skip_reply,
                                         nullptr) == 0)
        link->replies_due++;
    else
        link->base.state = SB_LINK_BROKEN;
}

void sb_mysql_begin_reset(sb_mysql_link *link) {
    if (link->replies_due)
        return;
    send_ahead(link, COM_RESET_CONNECTION, (sb_str){});
    /* Only on a read login does each set-up replace all of the one before. */
    link->set_ahead = link->direct && link->target.access == SB_READ_LOGIN && link->setup.len;
    if (link->set_ahead)
        send_ahead(link, COM_QUERY, sb_buf_str(&link->setup));
}

static bool finish_reset(sb_mysql_link *link, sb_error *error) {
    for (; link->replies_due; link->replies_due--)
        if (mysql_read_query_result(link->mysql) != 0)
            return sb_mysql_fail(link->mysql, error);
    return true;
}

bool sb_mysql_set_up(sb_mysql_link *link, const sb_statement *statement, const sb_job *job,
                     sb_error *error) {
    sb_buf setup = {};
    write_setup(&setup, link, statement, job);
    bool in_place = link->set_ahead && sb_str_eq(sb_buf_str(&setup), sb_buf_str(&link->setup));
    link->set_ahead = false;
    sb_buf_fini(&link->setup);
    link->setup = setup;
    if (finish_reset(link, error) &&
        (in_place || sb_mysql_send(link->mysql, sb_buf_str(&setup), error)))
        return true;
    link->base.state = error->code == SB_ERR_UNAVAILABLE ? SB_LINK_STALE : SB_LINK_BROKEN;
    return false;
}

static bool finish_within(sb_mysql_link *link, sb_job *job) {
    sb_error ignored;
    sb_job_limit(job, SB_STOP_TIMEOUT_MS);
    sb_mysql_wait_for(job);
    return finish_reset(link, &ignored);
}

bool sb_mysql_usable(sb_link *base) {
    sb_mysql_link *link = (sb_mysql_link *)base;
    return finish_within(link, &(sb_job){}) && sb_socket_quiet(mysql_get_socket(link->mysql));
}

/* One of our own statements may have changed the database, which a reset leaves as it is. */
bool sb_mysql_reset(sb_link *base) {
    sb_mysql_link *link = (sb_mysql_link *)base;
    const char *database = link->target.config->database;
    sb_job job = {};
    if (!database || !finish_within(link, &job) || mysql_select_db(link->mysql, database) != 0)
        return false;
    sb_mysql_begin_reset(link);
    return base->state == SB_LINK_READY;
}
