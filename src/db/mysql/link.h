/* A connection to MySQL or MariaDB, and what this driver's files share. */
#pragma once

#include "driver.h"

#include "sqlbridge/base/buf.h"

#include <mysql.h>

constexpr int SB_MYSQL_SHAPES = 61;

typedef struct {
    sb_link base;
    MYSQL *mysql;
    sb_target target; /* kept, since a statement is stopped from a second connection */
    bool mariadb;
    bool direct;     /* no proxy stands between, which might not take two commands at once */
    int replies_due; /* to commands that were sent ahead */
    sb_buf setup;    /* the last statement's settings */
    bool set_ahead;  /* they were sent again after the reset, and nothing has run since */
    uint64_t exact_shapes[SB_MYSQL_SHAPES];
    const char *identity; /* tells this server from others behind the same address */
    const char *sql_mode; /* the server's, less the modes that change how text is read */
    sb_arena arena;
} sb_mysql_link;

/* A read that runs over the binary protocol. */
typedef struct sb_mysql_prepared sb_mysql_prepared;

/* wire.c: calls into the client library. */

/* A handle whose every wait ends with the job that this thread last gave sb_mysql_wait_for. */
MYSQL *sb_mysql_handle_new(void);
/* Borrows the job until the next call; give it before any use of a handle. */
void sb_mysql_wait_for(const sb_job *job);
typedef enum { SB_GREETING_UNSEEN, SB_GREETING_FINE, SB_GREETING_WITHOUT_TLS } sb_mysql_greeting;
/* Until called with NULL, this thread's TCP connect fails before it sends anything to a server that
 * offers no TLS. Unless it checks host names, the library would log in there regardless. */
void sb_mysql_demand_tls(sb_mysql_greeting *greeting);
/* Gives the handle's error, or the job's if that is what ended the wait. Always false. */
bool sb_mysql_fail(MYSQL *mysql, sb_error *error);
/* Whether the handle's error left it unusable. */
bool sb_mysql_lost(MYSQL *mysql);
[[nodiscard]] bool sb_mysql_send(MYSQL *mysql, sb_str sql, sb_error *error);
/* The next row of a result that is being streamed, from `prepared` unless that is NULL. `row` is
 * NULL at its end and on failure. */
[[nodiscard]] bool sb_mysql_fetch(MYSQL *mysql, MYSQL_RES *result, sb_mysql_prepared *prepared,
                                  MYSQL_ROW *row, sb_error *error);
/* A whole result, to be released with mysql_free_result; NULL on failure. */
MYSQL_RES *sb_mysql_ask(MYSQL *mysql, const char *sql, sb_error *error);

/* connect.c */

sb_link *sb_mysql_open(const sb_target *target, const sb_job *job, sb_error *error);
void sb_mysql_close(sb_link *base);
/* Has the server end the link and whatever it is running. */
void sb_mysql_kill(sb_mysql_link *link);

/* guard.c */

[[nodiscard]] bool sb_mysql_check_login(sb_mysql_link *link, sb_error *error);
/* Refuses the kinds of statement that a read-only session does not hold in. */
[[nodiscard]] bool sb_mysql_check_statement(sb_str sql, sb_error *error);
const char *sb_mysql_safe_mode(const char *sql_mode, sb_arena *arena);

/* run.c */

bool sb_mysql_run(sb_link *base, const sb_statement *statement, sb_row_sink *sink,
                  const sb_job *job, sb_error *error);

/* shapes.c */

/* The same for reads that differ only in their numbers and strings. */
uint64_t sb_mysql_shape(sb_str sql);
bool sb_mysql_shape_is_exact(const sb_mysql_link *link, uint64_t shape);
void sb_mysql_note_shape(sb_mysql_link *link, uint64_t shape, bool exact);

/* prepared.c */

bool sb_mysql_has_float(const MYSQL_FIELD *fields, size_t count);
/* Sets `prepared` only if the read needs the binary protocol and can have it. Any fault of the
 * SQL's own is left for the text protocol to report; false means that the link or the job has
 * ended. */
[[nodiscard]] bool sb_mysql_prepare_if_inexact(MYSQL *mysql, sb_str sql,
                                               sb_mysql_prepared **prepared, sb_error *error);
/* Runs it and gives its columns, to be released with mysql_free_result; NULL on failure. */
MYSQL_RES *sb_mysql_prepared_run(sb_mysql_prepared *prepared);
/* The next row as the text protocol would give it, or NULL. */
MYSQL_ROW sb_mysql_prepared_fetch(sb_mysql_prepared *prepared);
const unsigned long *sb_mysql_prepared_lengths(const sb_mysql_prepared *prepared);
void sb_mysql_prepared_free(sb_mysql_prepared *prepared); /* takes NULL too */

/* session.c */

/* Call it before each statement. A failure marks the link. */
[[nodiscard]] bool sb_mysql_set_up(sb_mysql_link *link, const sb_statement *statement,
                                   const sb_job *job, sb_error *error);
void sb_mysql_begin_reset(sb_mysql_link *link);
bool sb_mysql_usable(sb_link *base);
bool sb_mysql_reset(sb_link *base);

/* values.c */

sb_result_column sb_mysql_column(const MYSQL_FIELD *field, sb_value_kind *kind);
/* Room for a BIT value's digits. */
typedef struct {
    char text[24];
} sb_mysql_digits;
sb_value sb_mysql_value(const MYSQL_FIELD *field, sb_value_kind kind, sb_str cell,
                        sb_mysql_digits *digits);

/* schema.c */

bool sb_mysql_schema_version(sb_link *base, uint64_t *version, const sb_job *job, sb_error *error);
bool sb_mysql_read_schema(sb_builder *builder, sb_error *error);
