/* Runs one statement and streams its rows. */
#include "number.h"
#include "sqlite.h"

#include "sqlbridge/base/utf8.h"

static bool fail(sb_sqlite_link *link, sb_str sql, sb_error *error) {
    int cause = sqlite3_errcode(link->db);
    if (link->running.gave_up) {
        *error = link->running.reason;
        if (link->blocked)
            sb_error_set_hint(error, "Another program has the database file locked.");
        return false;
    }
    if (link->refusal)
        return SB_FAIL(error, SB_ERR_SQL, "Not authorized: a statement may not %s.", link->refusal);
    sb_error_set(error, SB_ERR_SQL, "%s", sqlite3_errmsg(link->db));
    /* SQLite has no SQLSTATE. These let the layers above say what there is instead. */
    if (sb_str_starts(sb_str_from(sqlite3_errmsg(link->db)), "no such table"))
        memcpy(error->sqlstate, "42S02", sizeof error->sqlstate);
    if (sb_str_starts(sb_str_from(sqlite3_errmsg(link->db)), "no such column"))
        memcpy(error->sqlstate, "42S22", sizeof error->sqlstate);
    if (cause == SQLITE_IOERR || cause == SQLITE_CORRUPT || cause == SQLITE_NOTADB)
        link->link.state = SB_LINK_BROKEN;
#if SQLITE_VERSION_NUMBER >= 3038000
    int offset = sqlite3_error_offset(link->db);
    if (offset >= 0 && (size_t)offset <= sql.len)
        error->position = sb_utf8_count((sb_str){sql.ptr, (size_t)offset}) + 1;
#else
    (void)sql;
#endif
    return false;
}

static bool holds_a_statement(sb_str sql) {
    sb_lexer lexer = sb_lexer_start(sql, SB_DIALECT_SQLITE);
    sb_token token = sb_lexer_next(&lexer);
    while (sb_token_is_symbol(token, ';'))
        token = sb_lexer_next(&lexer);
    return token.kind != SB_TOKEN_END;
}

/* Sets `prepared` even if it then refuses the statement. */
static bool prepare(sb_sqlite_link *link, const sb_statement *statement, sqlite3_stmt **prepared,
                    sb_error *error) {
    sb_str sql = statement->sql;
    const char *tail;
    if (sqlite3_prepare_v2(link->db, sql.ptr, (int)sql.len, prepared, &tail) != SQLITE_OK)
        return fail(link, sql, error);
    if (!*prepared || holds_a_statement(sb_str_skip(sql, (size_t)(tail - sql.ptr))))
        return SB_FAIL(error, SB_ERR_SQL, "Send exactly one statement.");
    if (statement->mode == SB_RUN_GUARDED && !sqlite3_stmt_readonly(*prepared) &&
        !sqlite3_stmt_isexplain(*prepared))
        return SB_FAIL(error, SB_ERR_SQL, "The statement would write, and this is read-only.");
    for (size_t i = 0; i < statement->param_count; i++)
        if (sqlite3_bind_text(*prepared, (int)i + 1, statement->params[i], -1, SQLITE_STATIC))
            return fail(link, sql, error);
    return true;
}

static sb_value read_cell(sqlite3_stmt *prepared, int column, sb_number_text *room) {
    sqlite3_value *cell = sqlite3_column_value(prepared, column);
    int type = sqlite3_value_type(cell);
    if (type == SQLITE_NULL)
        return (sb_value){SB_VALUE_NULL, SB_STR("")};
    if (type == SQLITE_INTEGER)
        return (sb_value){SB_VALUE_INTEGER, sb_number_from_int(room, sqlite3_value_int64(cell))};
    if (type == SQLITE_FLOAT)
        return (sb_value){SB_VALUE_FLOAT, sb_number_from_double(room, sqlite3_value_double(cell))};
    const char *bytes =
        type == SQLITE_TEXT ? (const char *)sqlite3_value_text(cell) : sqlite3_value_blob(cell);
    sb_str content = {bytes, (size_t)sqlite3_value_bytes(cell)};
    return (sb_value){type == SQLITE_TEXT ? SB_VALUE_TEXT : SB_VALUE_BYTES,
                      bytes ? content : (sb_str){content.len ? nullptr : "", 0}};
}

static void announce_columns(sqlite3_stmt *prepared, int count, sb_row_sink *sink,
                             sb_arena *arena) {
    sb_result_column *columns = SB_ARENA_NEW(arena, sb_result_column, (size_t)count);
    for (int i = 0; i < count; i++)
        columns[i] = (sb_result_column){sb_str_from(sqlite3_column_name(prepared, i)),
                                        sb_str_from(sqlite3_column_decltype(prepared, i))};
    sink->columns(sink, columns, (size_t)count);
}

/* Gives SQLite's last status. The columns are known only after the first step, which prepares the
 * statement again if the schema has changed. */
static int stream(sqlite3_stmt *prepared, sb_row_sink *sink) {
    int status = sqlite3_step(prepared);
    int count = sqlite3_column_count(prepared);
    if ((status != SQLITE_ROW && status != SQLITE_DONE) || count == 0 || !sink->row)
        return status;
    sb_arena arena = {};
    announce_columns(prepared, count, sink, &arena);
    sb_value *values = SB_ARENA_NEW(&arena, sb_value, (size_t)count);
    sb_number_text *numbers = SB_ARENA_NEW(&arena, sb_number_text, (size_t)count);
    while (status == SQLITE_ROW) {
        bool whole = true;
        for (int i = 0; i < count; i++) {
            values[i] = read_cell(prepared, i, &numbers[i]);
            whole &= values[i].text.ptr != nullptr;
        }
        if (!whole)
            status = SQLITE_NOMEM;
        else
            status = sink->row(sink, values, (size_t)count) ? sqlite3_step(prepared) : SQLITE_DONE;
    }
    sb_arena_fini(&arena);
    return status;
}

bool sb_sqlite_run(sb_link *base, const sb_statement *statement, sb_row_sink *sink,
                   const sb_job *job, sb_error *error) {
    sb_sqlite_link *link = (sb_sqlite_link *)base;
    link->mode = statement->mode;
    link->running.db = link->db;
    link->running.job = job;
    link->blocked = false;
    link->refusal = nullptr;
    if (!sb_sqlite_watch_begin(link->watch, &link->running, error))
        return false;
    sqlite3_stmt *prepared = nullptr;
    bool ok = prepare(link, statement, &prepared, error);
    int status = ok ? stream(prepared, sink) : SQLITE_OK;
    if (status == SQLITE_NOMEM)
        ok = SB_FAIL(error, SB_ERR_SQL, "The statement needs more memory than SQLite may use.");
    else if (ok && status != SQLITE_DONE && status != SQLITE_ROW)
        ok = fail(link, statement->sql, error);
    sink->affected = sqlite3_changes(link->db);
    sqlite3_finalize(prepared);
    sb_sqlite_watch_end(link->watch, &link->running);
    if (ok && link->unlocked && !sb_sqlite_usable(base))
        return SB_FAIL(error, SB_ERR_UNAVAILABLE,
                       "The database file changed while it was being read. Try again.");
    return ok;
}

bool sb_sqlite_reset(sb_link *link) {
    return sqlite3_get_autocommit(((sb_sqlite_link *)link)->db);
}
