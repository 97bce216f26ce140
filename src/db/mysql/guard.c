/* What a read-only session does not stop on MySQL and MariaDB: logins that reach files or the
 * server's settings, statements that are not about data, and modes that change how text is read. */
#include "link.h"

#include "sqlbridge/sql/quote.h"

/* In a line of SHOW GRANTS, a privilege that no read login may hold on the whole server. */
static const char *forbidden_privilege(sb_str grant) {
    sb_lexer lexer = sb_lexer_start(grant, SB_DIALECT_MYSQL);
    const char *found = nullptr;
    if (!sb_token_is(sb_lexer_next(&lexer), "grant"))
        return nullptr;
    for (sb_token token; (token = sb_lexer_next(&lexer)).kind != SB_TOKEN_END;) {
        if (sb_token_is(token, "on"))
            return sb_token_is_symbol(sb_lexer_next(&lexer), '*') ? found : nullptr;
        if (sb_token_is(token, "all"))
            found = "ALL PRIVILEGES";
        else if (sb_token_is(token, "super"))
            found = "SUPER";
        else if (sb_token_is(token, "file"))
            found = "FILE";
    }
    return nullptr;
}

static void refuse_login(const sb_mysql_link *link, const char *privilege, sb_error *error) {
    const char *database = link->target.config->database;
    sb_buf name = {};
    sb_sql_write_name(&name, sb_str_from(database ? database : "your_database"), SB_DIALECT_MYSQL);
    sb_error_set(error, SB_ERR_DENIED,
                 "The login holds %s on the whole server, which read-only mode cannot contain. "
                 "Connect with a login made like this:\n"
                 "  CREATE USER sqlbridge IDENTIFIED BY 'choose a password';\n"
                 "  GRANT SELECT, SHOW VIEW ON %s.* TO sqlbridge;",
                 privilege, sb_buf_cstr(&name));
    sb_buf_fini(&name);
}

/* SHOW GRANTS covers the active roles, and SET ROLE is refused, so no other can be taken up. */
bool sb_mysql_check_login(sb_mysql_link *link, sb_error *error) {
    MYSQL_RES *grants = sb_mysql_ask(link->mysql, SB_OWN_SQL "SHOW GRANTS", error);
    if (!grants)
        return false;
    const char *privilege = nullptr;
    for (MYSQL_ROW row; !privilege && (row = mysql_fetch_row(grants));)
        privilege = forbidden_privilege(sb_str_from(row[0]));
    mysql_free_result(grants);
    if (privilege)
        refuse_login(link, privilege, error);
    return !privilege;
}

/* Among the rest, CALL, EXECUTE, SET STATEMENT and compound statements can switch read-only off,
 * and KILL, FLUSH and ANALYZE TABLE act on others in spite of it. */
bool sb_mysql_check_statement(sb_str sql, sb_error *error) {
    static const char reads[] = "select with values table show describe desc explain";
    sb_lexer lexer = sb_lexer_start(sql, SB_DIALECT_MYSQL);
    sb_token token = sb_lexer_next(&lexer);
    /* The server may skip an executable comment, and would then begin somewhere else. */
    bool certain = !lexer.code_comment_end;
    if (sb_token_is(token, "analyze")) {
        token = sb_lexer_next(&lexer);
        certain &= !lexer.code_comment_end && !sb_token_is(token, "table");
        if (certain && sb_token_is(token, "format"))
            return true;
    }
    if (certain && (sb_token_is_symbol(token, '(') || sb_str_among(token.text, reads)))
        return true;
    return SB_FAIL(error, SB_ERR_DENIED,
                   "This connection is read-only: a statement must begin with SELECT, WITH, "
                   "VALUES, TABLE, SHOW, DESCRIBE or EXPLAIN.");
}

const char *sb_mysql_safe_mode(const char *sql_mode, sb_arena *arena) {
    /* The first two, and the bundles that would bring them back. */
    static const char unsafe[] =
        "ANSI_QUOTES NO_BACKSLASH_ESCAPES ANSI DB2 MAXDB MSSQL ORACLE POSTGRESQL";
    sb_buf kept = {};
    sb_str rest = sb_str_from(sql_mode);
    for (sb_str mode; sb_str_split(&rest, ',', &mode);)
        if (!sb_str_among(mode, unsafe))
            sb_buf_printf(&kept, "%s%.*s", kept.len ? "," : "", SB_STR_ARG(mode));
    const char *safe = sb_arena_dup(arena, sb_buf_str(&kept));
    sb_buf_fini(&kept);
    return safe;
}
