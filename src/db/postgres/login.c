/* Checks a new connection's login. A read-only transaction does not stop a superuser, or a login
 * with rights to the server's files, from reading and writing those files. */
#include "postgres.h"

enum { USER, DATABASE, SUPERUSER, RISKY_ROLE, RISKY_FUNCTION, TIMEOUT_MS, FLOAT_DIGITS, PID };

/* MEMBER, not USAGE: a statement can take on any role of its login with set_config. */
static const char login_sql[] =
    SB_OWN_SQL "SELECT session_user, quote_ident(current_database()),"
               " (SELECT rolsuper FROM pg_roles WHERE rolname = session_user),"
               " (SELECT min(rolname::text) FROM pg_roles WHERE (rolsuper OR rolname IN"
               "   ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))"
               "  AND pg_has_role(session_user, oid, 'MEMBER')),"
               " (SELECT min(proname::text) FROM pg_proc, aclexplode(proacl) WHERE proname IN"
               "   ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'lo_import', 'lo_export')"
               "  AND (grantee = 0 OR pg_has_role(session_user, grantee, 'MEMBER'))),"
               " extract(epoch FROM current_setting('statement_timeout')::interval) * 1000,"
               " current_setting('extra_float_digits'), pg_backend_pid()";

typedef struct {
    sb_row_sink sink;
    sb_pg_link *link;
    bool safe;
    sb_error refusal;
} login_sink;

static void refuse(login_sink *login, const sb_value *row, const char *why, sb_str what) {
    sb_error_set(&login->refusal, SB_ERR_DENIED,
                 "The login \"%.*s\" %s%.*s, so a read-only transaction would not keep it from "
                 "the server's files. Make a login that only reads, and connect as that:\n"
                 "  CREATE ROLE sqlbridge LOGIN PASSWORD 'choose one';\n"
                 "  GRANT CONNECT ON DATABASE %.*s TO sqlbridge;\n"
                 "  GRANT USAGE ON SCHEMA public TO sqlbridge;\n"
                 "  GRANT SELECT ON ALL TABLES IN SCHEMA public TO sqlbridge;",
                 SB_STR_ARG(row[USER].text), why, SB_STR_ARG(what), SB_STR_ARG(row[DATABASE].text));
}

static bool judge(sb_row_sink *sink, const sb_value *row, size_t) {
    login_sink *login = (login_sink *)sink;
    login->link->own_timeout_ms = sb_value_int_or(row[TIMEOUT_MS], 0);
    login->link->rounds_floats = sb_value_int_or(row[FLOAT_DIGITS], 0) < 1;
    /* A pooler greets us with a number of its own. */
    login->link->direct = sb_value_int_or(row[PID], 0) == PQbackendPID(login->link->conn);
    if (sb_value_is_true(row[SUPERUSER]))
        refuse(login, row, "is a superuser", SB_STR(""));
    else if (row[RISKY_ROLE].kind != SB_VALUE_NULL)
        refuse(login, row, "is a member of ", row[RISKY_ROLE].text);
    else if (row[RISKY_FUNCTION].kind != SB_VALUE_NULL)
        refuse(login, row, "may run ", row[RISKY_FUNCTION].text);
    else
        login->safe = true;
    return true;
}

bool sb_pg_check_login(sb_pg_link *link, sb_access access, const sb_job *job, sb_error *error) {
    login_sink login = {{.row = judge}, link};
    sb_error_set(&login.refusal, SB_ERR_DENIED, "The database did not say what its login may do.");
    sb_statement statement = {sb_str_from(login_sql), SB_RUN_OWN};
    if (!sb_pg_run(&link->link, &statement, &login.sink, job, error))
        return false;
    if (login.safe || access == SB_WRITE_LOGIN)
        return true;
    *error = login.refusal;
    return false;
}
