/* Calls into MariaDB Connector/C that end when their job does, and its errors as ours. */
#include "large_row.h"
#include "link.h"
#include "socket.h"

#include <errmsg.h>
#include <mysqld_error.h>
#include <openssl/err.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>

/* The library holds a whole row in memory, which it grows by a packet at a time. */
constexpr size_t MAX_ROW_BYTES = 256 * SB_MIB;
constexpr size_t PACKET_BYTES = 16 * SB_MIB;
/* MySQL's own numbers, which Connector/C has no names for. */
constexpr int MYSQL_QUERY_TIMEOUT = 3024;
constexpr int MYSQL_IDLE_TIMEOUT = 4031;

/* The library's wait hook takes no context. */
static thread_local const sb_job *waiting_job;
static thread_local sb_mysql_greeting *awaited_greeting;
static thread_local const MYSQL *fetching;
static thread_local bool row_refused;

void sb_mysql_wait_for(const sb_job *job) {
    /* The library would blame this handle for a TLS error that another left on the thread. */
    ERR_clear_error();
    waiting_job = job;
}

void sb_mysql_demand_tls(sb_mysql_greeting *greeting) {
    awaited_greeting = greeting;
}

/* A greeting has a 4-byte head, the protocol's number, the server's version with a NUL, 13 bytes
 * for the login, and then the capabilities. A refusal in its place is left to the library. */
static sb_mysql_greeting peek_at_greeting(my_socket socket) {
    enum { PROTOCOL_AT = 4, REFUSAL = 0xFF, LOGIN_BYTES = 13 };
    unsigned char bytes[256] = {};
    if (recv(socket, bytes, sizeof bytes - 1, MSG_PEEK) <= 0)
        return SB_GREETING_UNSEEN;
    size_t at = PROTOCOL_AT + strlen((const char *)bytes + PROTOCOL_AT) + 1 + LOGIN_BYTES;
    bool offered = at + 1 < sizeof bytes && (bytes[at + 1] << 8 & CLIENT_SSL);
    return offered || bytes[PROTOCOL_AT] == REFUSAL ? SB_GREETING_FINE : SB_GREETING_WITHOUT_TLS;
}

static int wait_for_socket(my_socket socket, my_bool reading, int) {
    sb_error ignored;
    /* The first wait is for the TCP handshake, which a greeting implies. */
    if (awaited_greeting && *awaited_greeting != SB_GREETING_FINE) {
        if (!sb_socket_wait(socket, POLLIN, waiting_job, &ignored))
            return false;
        *awaited_greeting = peek_at_greeting(socket);
        return *awaited_greeting == SB_GREETING_FINE;
    }
    if (fetching && fetching->net.max_packet > PACKET_BYTES && !sb_large_row_fits()) {
        row_refused = true;
        return false;
    }
    return sb_socket_wait(socket, reading ? POLLIN : POLLOUT, waiting_job, &ignored) != 0;
}

static void start_library(void) {
    mysql_library_init(0, nullptr, nullptr);
}

MYSQL *sb_mysql_handle_new(void) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_library);
    MYSQL *mysql = mysql_init(nullptr);
    /* Without a time-out the library connects in a blocking call instead of using the hook. */
    mysql_optionsv(mysql, MYSQL_OPT_CONNECT_TIMEOUT, &(unsigned){SB_CONNECT_TIMEOUT_MS / 1000});
    mysql_optionsv(mysql, MARIADB_OPT_IO_WAIT, wait_for_socket);
    mysql_optionsv(mysql, MYSQL_OPT_MAX_ALLOWED_PACKET, &(size_t){MAX_ROW_BYTES});
    mysql_optionsv(mysql, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    mysql_optionsv(mysql, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_optionsv(mysql, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "sqlbridge");
    return mysql;
}

bool sb_mysql_lost(MYSQL *mysql) {
    unsigned number = mysql_errno(mysql);
    return (number >= CR_MIN_ERROR && number <= CR_MAX_ERROR) || number == ER_CONNECTION_KILLED ||
           number == MYSQL_IDLE_TIMEOUT || sb_str_starts(sb_str_from(mysql_sqlstate(mysql)), "08");
}

static sb_code code_of(MYSQL *mysql) {
    switch (mysql_errno(mysql)) {
    case CR_NET_PACKET_TOO_LARGE:
    case ER_NET_PACKET_TOO_LARGE:
        return SB_ERR_TOO_LARGE;
    case ER_DBACCESS_DENIED_ERROR:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_PROCACCESS_DENIED_ERROR:
    case ER_SPECIFIC_ACCESS_DENIED_ERROR:
        return SB_ERR_DENIED;
    case ER_STATEMENT_TIMEOUT:
    case MYSQL_QUERY_TIMEOUT:
        return SB_ERR_TIMEOUT;
    default:
        return sb_mysql_lost(mysql) ? SB_ERR_UNAVAILABLE : SB_ERR_SQL;
    }
}

bool sb_mysql_fail(MYSQL *mysql, sb_error *error) {
    if (!sb_job_alive(waiting_job, error))
        return false;
    sb_error_set(error, code_of(mysql), "%s", mysql_error(mysql));
    snprintf(error->sqlstate, sizeof error->sqlstate, "%s", mysql_sqlstate(mysql));
    return false;
}

bool sb_mysql_send(MYSQL *mysql, sb_str sql, sb_error *error) {
    return mysql_real_query(mysql, sql.ptr, sql.len) == 0 || sb_mysql_fail(mysql, error);
}

bool sb_mysql_fetch(MYSQL *mysql, MYSQL_RES *result, sb_mysql_prepared *prepared, MYSQL_ROW *row,
                    sb_error *error) {
    fetching = mysql;
    row_refused = false;
    *row = prepared ? sb_mysql_prepared_fetch(prepared) : mysql_fetch_row(result);
    fetching = nullptr;
    if (*row || mysql_errno(mysql) == 0)
        return true;
    /* The library reports a row past its limit as a lost connection. */
    if (row_refused ||
        (sb_mysql_lost(mysql) && mysql->net.max_packet + PACKET_BYTES >= MAX_ROW_BYTES))
        return sb_large_row_refuse(error);
    return sb_mysql_fail(mysql, error);
}

MYSQL_RES *sb_mysql_ask(MYSQL *mysql, const char *sql, sb_error *error) {
    if (!sb_mysql_send(mysql, sb_str_from(sql), error))
        return nullptr;
    MYSQL_RES *result = mysql_store_result(mysql);
    if (!result)
        sb_mysql_fail(mysql, error);
    return result;
}
