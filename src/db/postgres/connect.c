/* Opens a connection without blocking past the job. */
#include "postgres.h"
#include "socket.h"
#include "tls_files.h"

#include "sqlbridge/base/buf.h"
#include "sqlbridge/sql/quote.h"

/* libpq's two lists. A later setting beats an earlier one, and a NULL value is left out. */
typedef struct {
    const char **names;
    const char **values;
    size_t count;
    sb_arena arena;
} settings;

static void set(settings *list, const char *name, const char *value) {
    size_t count = list->count;
    *SB_ARENA_PUSH(&list->arena, list->names, count) = name;
    *SB_ARENA_PUSH(&list->arena, list->values, list->count) = value;
}

static void set_tls(settings *list, sb_tls_mode mode, const sb_tls_files *files) {
    static const char *const modes[] = {
        [SB_TLS_DISABLE] = "disable",           [SB_TLS_REQUIRE] = "require",
        [SB_TLS_VERIFY_CA] = "verify-ca",       [SB_TLS_VERIFY_FULL] = "verify-full",
        [SB_TLS_VERIFY_SYSTEM] = "verify-full",
    };
    bool by_system = mode >= SB_TLS_VERIFY_CA && !files->ca_cert;
    set(list, "sslmode", modes[mode]);
    set(list, "sslrootcert", by_system ? sb_tls_system_authorities() : files->ca_cert);
    set(list, "sslcert", files->client_cert);
    set(list, "sslkey", files->client_key);
}

/* In libpq's `options`, a space ends an argument unless a backslash comes before it. */
static void add_search_path(sb_buf *arguments, sb_str value, bool is_one_name) {
    sb_buf path = {};
    if (is_one_name)
        sb_sql_quote_name(&path, value, SB_DIALECT_POSTGRES);
    else
        sb_buf_add(&path, value);
    sb_buf_puts(arguments, " -c search_path=");
    for (size_t i = 0; i < path.len; i++) {
        if (sb_is_space(path.data[i]) || path.data[i] == '\\')
            sb_buf_putc(arguments, '\\');
        sb_buf_putc(arguments, path.data[i]);
    }
    sb_buf_fini(&path);
}

/* People paste the URLs of Prisma and JDBC, which name a schema and set up a pool of their own. */
static void set_url_options(settings *list, const sb_db_config *config) {
    sb_buf arguments = {};
    for (size_t i = 0; i < config->option_count; i++) {
        sb_db_option option = config->options[i];
        sb_str name = sb_str_from(option.name);
        if (sb_str_is(name, "options"))
            sb_buf_printf(&arguments, " %s", option.value);
        else if (sb_str_is(name, "schema") || sb_str_is(name, "currentSchema"))
            add_search_path(&arguments, sb_str_from(option.value), sb_str_is(name, "schema"));
        else if (!sb_str_among(sb_str_from(option.name), "pgbouncer connection_limit pool_timeout"))
            set(list, option.name, option.value);
    }
    if (arguments.len)
        set(list, "options", sb_arena_dup(&list->arena, sb_str_trim(sb_buf_str(&arguments))));
    sb_buf_fini(&arguments);
}

static PGconn *start(const sb_target *target, const sb_tls_files *files) {
    const sb_db_config *config = target->config;
    settings list = {};
    set(&list, "fallback_application_name", "sqlbridge");
    /* These two find a peer that vanished without a word. */
    set(&list, "keepalives_idle", "60");
    set(&list, "tcp_user_timeout", sb_arena_format(&list.arena, "%d", SB_CONNECT_TIMEOUT_MS));
    set_url_options(&list, config);
    set(&list, "host", config->host);
    set(&list, "port", sb_arena_format(&list.arena, "%d", config->port));
    set(&list, "dbname", config->database);
    set(&list, "user", target->user);
    set(&list, "password", target->password);
    /* In some encodings a quote or backslash can be the second half of a character. */
    set(&list, "client_encoding", "UTF8");
    set_tls(&list, config->tls.mode, files);
    set(&list, nullptr, nullptr);
    PGconn *conn = PQconnectStartParams(list.names, list.values, false);
    sb_arena_fini(&list.arena);
    return conn;
}

/* libpq says the same once for each address, and with and without TLS. */
static bool refused(const PGconn *conn, sb_error *error) {
    sb_buf reason = {};
    sb_str rest = sb_str_from(PQerrorMessage(conn));
    for (sb_str line; sb_str_split(&rest, '\n', &line);) {
        line = sb_str_trim(line);
        if (line.len > 0 && !sb_str_find(sb_buf_str(&reason), line))
            sb_buf_printf(&reason, "%s%.*s", reason.len ? ". " : "", SB_STR_ARG(line));
    }
    sb_error_set(error, SB_ERR_UNAVAILABLE, "Cannot connect to PostgreSQL: %s",
                 sb_buf_cstr(&reason));
    if (sb_str_find(sb_buf_str(&reason), SB_STR("certificate verify failed")))
        sb_error_set_hint(error, "The server's certificate is not trusted. Give its authority as "
                                 "ssl.caCert, or as sslrootcert=FILE in the URL.");
    sb_buf_fini(&reason);
    return false;
}

static bool shake_hands(PGconn *conn, const sb_job *job, sb_error *error) {
    if (PQstatus(conn) == CONNECTION_BAD)
        return refused(conn, error);
    sb_job attempt = *job;
    sb_job_limit(&attempt, SB_MIN(sb_job_remaining_ms(job), SB_CONNECT_TIMEOUT_MS));
    for (PostgresPollingStatusType state = PGRES_POLLING_WRITING; state != PGRES_POLLING_OK;
         state = PQconnectPoll(conn)) {
        if (state == PGRES_POLLING_FAILED)
            return refused(conn, error);
        int events = state == PGRES_POLLING_READING ? POLLIN : POLLOUT;
        if (sb_socket_wait(PQsocket(conn), events, &attempt, error))
            continue;
        if (error->code == SB_ERR_TIMEOUT)
            sb_error_set(error, SB_ERR_UNAVAILABLE,
                         "Cannot connect to PostgreSQL at %s, port %s: timed out after %.1f s "
                         "with no answer.",
                         PQhost(conn), PQport(conn), (double)attempt.limit_ms / 1000);
        return false;
    }
    return (PQsetnonblocking(conn, 1) == 0 && PQenterPipelineMode(conn)) || refused(conn, error);
}

static void ignore_notice(void *, const PGresult *) {
}

PGconn *sb_pg_connect(const sb_target *target, const sb_job *job, sb_error *error) {
    sb_tls_files files;
    PGconn *conn = nullptr;
    bool ok = sb_tls_files_init(&files, &target->config->tls, error);
    if (ok) {
        conn = start(target, &files);
        PQsetNoticeReceiver(conn, ignore_notice, nullptr);
        ok = shake_hands(conn, job, error);
    }
    sb_tls_files_fini(&files);
    if (ok)
        return conn;
    PQfinish(conn);
    return nullptr;
}
