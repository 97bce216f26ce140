/* Opens and ends connections to MySQL and MariaDB. */
#include "link.h"
#include "tls_files.h"

#include "sqlbridge/base/log.h"

#include <errmsg.h>
#include <fcntl.h>
#include <stdlib.h>

#define IDENTITY "CONCAT_WS(':', @@hostname, @@port, @@server_id)"

/* Connector/C 3.4 checks either both the authority and the host's name, or neither. */
#define CAN_VERIFY_CA_ALONE (MARIADB_PACKAGE_VERSION_ID < 30400)

/* Drivers for other languages put these in URLs, which people paste. We always use UTF-8, never
 * convert times and have our own pool, so they change nothing here. */
#define IGNORED_OPTIONS                                                                            \
    "charset characterEncoding useUnicode parseTime loc serverTimezone connection_limit "          \
    "pool_timeout"

static bool check_options(const sb_db_config *config, sb_error *error) {
    for (size_t i = 0; i < config->option_count; i++) {
        if (!sb_str_among(sb_str_from(config->options[i].name), IGNORED_OPTIONS))
            return SB_FAIL(error, SB_ERR_INVALID,
                           "The URL parameter \"%s\" is not known for MySQL; remove it, or use "
                           "sslmode, sslrootcert, sslcert, sslkey or socket.",
                           config->options[i].name);
    }
    return true;
}

static bool demands_tls(sb_tls_mode mode) {
    return mode != SB_TLS_DEFAULT && mode != SB_TLS_DISABLE;
}

static void set_tls(MYSQL *mysql, sb_tls_mode mode, const sb_tls_files *files) {
    bool verify = demands_tls(mode) && mode != SB_TLS_REQUIRE;
    my_bool verify_name = verify && !(mode == SB_TLS_VERIFY_CA && CAN_VERIFY_CA_ALONE);
    mysql_optionsv(mysql, MYSQL_OPT_SSL_ENFORCE, &(my_bool){mode != SB_TLS_DISABLE});
    mysql_optionsv(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify_name);
    if (verify)
        mysql_optionsv(mysql, MYSQL_OPT_SSL_CA,
                       files->ca_cert ? files->ca_cert : sb_tls_system_authorities());
    if (mode != SB_TLS_DISABLE) {
        mysql_optionsv(mysql, MYSQL_OPT_SSL_CERT, files->client_cert);
        mysql_optionsv(mysql, MYSQL_OPT_SSL_KEY, files->client_key);
    }
}

static bool explain_refusal(MYSQL *mysql, sb_error *error) {
    sb_error_set(error, SB_ERR_UNAVAILABLE, "Cannot connect to MySQL: %s", mysql_error(mysql));
    if (mysql_errno(mysql) == CR_SSL_CONNECTION_ERROR)
        sb_error_set_hint(error, "The server's certificate must come from the authority given as "
                                 "ssl.caCert, or as sslrootcert=FILE in the URL, and for "
                                 "verify-full it must name the host.");
    return false;
}

static bool log_in(MYSQL *mysql, const sb_target *target, const sb_tls_files *files,
                   sb_error *error) {
    const sb_db_config *config = target->config;
    bool local = !config->host || config->host[0] == '/';
    /* Left alone, the library takes "localhost" for the default socket and ignores the port. */
    unsigned protocol = local ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
    mysql_optionsv(mysql, MYSQL_OPT_PROTOCOL, &protocol);
    sb_tls_mode mode = config->tls.mode;
    set_tls(mysql, local && mode == SB_TLS_DEFAULT ? SB_TLS_DISABLE : mode, files);

    /* An absent password is sent as empty, or the library would look in MYSQL_PWD. */
    sb_mysql_greeting greeting = SB_GREETING_UNSEEN;
    sb_mysql_demand_tls(demands_tls(mode) ? &greeting : nullptr);
    bool connected = mysql_real_connect(mysql, local ? nullptr : config->host, target->user,
                                        target->password ? target->password : "", config->database,
                                        (unsigned)config->port, local ? config->host : nullptr, 0);
    sb_mysql_demand_tls(nullptr);
    if (greeting == SB_GREETING_WITHOUT_TLS ||
        (connected && demands_tls(mode) && !mysql_get_ssl_cipher(mysql)))
        return SB_FAIL(error, SB_ERR_UNAVAILABLE,
                       "Cannot connect to MySQL: the server does not offer TLS, which this "
                       "connection's ssl mode demands.");
    return connected || explain_refusal(mysql, error);
}

static MYSQL *connect_to(const sb_target *target, sb_error *error) {
    MYSQL *mysql = sb_mysql_handle_new();
    sb_tls_files files;
    bool ok = sb_tls_files_init(&files, &target->config->tls, error) &&
              log_in(mysql, target, &files, error);
    sb_tls_files_fini(&files);
    if (!ok) {
        mysql_close(mysql);
        return nullptr;
    }
    /* On a blocking socket the TLS library would wait by itself, where no job can end it. */
    int socket = mysql_get_socket(mysql);
    fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) | O_NONBLOCK);
    return mysql;
}

static const char *keep(sb_mysql_link *link, const char *text) {
    return text ? sb_arena_dup(&link->arena, sb_str_from(text)) : nullptr;
}

static bool learn_server(sb_mysql_link *link, sb_error *error) {
    MYSQL_RES *result = sb_mysql_ask(
        link->mysql,
        SB_OWN_SQL "SELECT @@version, " IDENTITY ", @@sql_mode, CONNECTION_ID() LIMIT 1", error);
    if (!result)
        return false;
    MYSQL_ROW row = mysql_fetch_row(result);
    if (row) {
        link->mariadb = sb_str_find(sb_str_from(row[0]), SB_STR("MariaDB")) != nullptr;
        link->identity = keep(link, row[1]);
        link->sql_mode = sb_mysql_safe_mode(row[2], &link->arena);
        /* A proxy greets us with a number of its own. */
        link->direct = row[3] && strtoul(row[3], nullptr, 10) == mysql_thread_id(link->mysql);
    }
    mysql_free_result(result);
    return row || SB_FAIL(error, SB_ERR_UNAVAILABLE, "The server did not give its settings.");
}

sb_link *sb_mysql_open(const sb_target *target, const sb_job *job, sb_error *error) {
    if (!check_options(target->config, error))
        return nullptr;
    sb_mysql_link *link = SB_NEW(sb_mysql_link);
    link->target = *target;
    link->target.user = keep(link, target->user);
    link->target.password = keep(link, target->password);

    sb_job connecting = *job;
    sb_job_limit(&connecting, SB_MIN(sb_job_remaining_ms(job), SB_CONNECT_TIMEOUT_MS));
    sb_mysql_wait_for(&connecting);
    link->mysql = connect_to(target, error);
    if (link->mysql && learn_server(link, error) &&
        (target->access == SB_WRITE_LOGIN || sb_mysql_check_login(link, error)))
        return &link->base;

    sb_mysql_close(&link->base);
    if (sb_job_alive(job, error) && sb_job_remaining_ms(&connecting) <= 0)
        sb_error_set(error, SB_ERR_UNAVAILABLE,
                     "Cannot connect to MySQL: timed out after %d s with no answer.",
                     SB_CONNECT_TIMEOUT_MS / 1000);
    return nullptr;
}

void sb_mysql_close(sb_link *base) {
    sb_mysql_link *link = (sb_mysql_link *)base;
    static const sb_job expired; /* a farewell is not worth a wait */
    sb_mysql_wait_for(&expired);
    mysql_close(link->mysql);
    sb_buf_fini(&link->setup);
    sb_arena_fini(&link->arena);
    free(link);
}

/* A balancer may lead to another server, where the same number is someone else's connection. */
static bool is_same_server(MYSQL *other, const sb_mysql_link *link, sb_error *error) {
    MYSQL_RES *result = sb_mysql_ask(other, SB_OWN_SQL "SELECT " IDENTITY " LIMIT 1", error);
    if (!result)
        return false;
    MYSQL_ROW row = mysql_fetch_row(result);
    bool same = row && sb_str_is(sb_str_from(row[0]), link->identity);
    mysql_free_result(result);
    return same || SB_FAIL(error, SB_ERR_UNAVAILABLE, "its address now leads to another server.");
}

/* KILL QUERY would be lost if it came before the statement began; ending the connection never is.
 */
void sb_mysql_kill(sb_mysql_link *link) {
    link->base.state = SB_LINK_BROKEN;
    sb_job stopping = {};
    sb_job_limit(&stopping, SB_STOP_TIMEOUT_MS);
    sb_mysql_wait_for(&stopping);

    sb_error error;
    MYSQL *other = connect_to(&link->target, &error);
    if (other && is_same_server(other, link, &error)) {
        char *kill = sb_format(SB_OWN_SQL "KILL %lu", mysql_thread_id(link->mysql));
        /* It fails if the server has already noticed that we hung up. */
        (void)mysql_query(other, kill);
        free(kill);
    } else {
        sb_log("A MySQL statement is left to its time limit: %s", error.message);
    }
    mysql_close(other);
}
