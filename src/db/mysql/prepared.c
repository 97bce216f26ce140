/* Reads a result over the binary protocol, since the text protocol rounds a FLOAT to six digits. */
#include "link.h"
#include "number.h"

#include <stdlib.h>

/* Room for any number, date or time; other values get more when they need it. */
constexpr int FIRST_CELL_BYTES = 400;

typedef struct {
    sb_buf text;
    union {
        float single;
        double wide;
    } real;
    sb_number_text digits;
    unsigned long length;
    my_bool is_null;
} cell;

struct sb_mysql_prepared {
    MYSQL_STMT *statement;
    size_t count;
    MYSQL_BIND *binds;
    cell *cells;
    char **row;
    unsigned long *lengths;
    sb_arena arena;
};

bool sb_mysql_has_float(const MYSQL_FIELD *fields, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fields[i].type == MYSQL_TYPE_FLOAT)
            return true;
    return false;
}

bool sb_mysql_prepare_if_inexact(MYSQL *mysql, sb_str sql, sb_mysql_prepared **prepared,
                                 sb_error *error) {
    MYSQL_STMT *statement = mysql_stmt_init(mysql);
    bool ready = mysql_stmt_prepare(statement, sql.ptr, sql.len) == 0;
    if (ready && mysql_stmt_param_count(statement) == 0 &&
        sb_mysql_has_float(mariadb_stmt_fetch_fields(statement),
                           mysql_stmt_field_count(statement))) {
        *prepared = SB_NEW(sb_mysql_prepared);
        (*prepared)->statement = statement;
        return true;
    }
    if (!ready)
        sb_mysql_fail(mysql, error);
    bool goes_on = ready || error->code == SB_ERR_SQL || error->code == SB_ERR_DENIED;
    mysql_stmt_close(statement);
    return goes_on;
}

static void make_room(MYSQL_BIND *bind, cell *target, size_t bytes) {
    bind->buffer = sb_buf_reserve(&target->text, bytes);
    bind->buffer_length = target->text.capacity;
}

/* The library prints all else as the server does. */
static void bind_cell(sb_mysql_prepared *prepared, size_t i, enum enum_field_types type) {
    cell *target = &prepared->cells[i];
    bool real = type == MYSQL_TYPE_FLOAT || type == MYSQL_TYPE_DOUBLE;
    prepared->binds[i] = (MYSQL_BIND){.buffer_type = real ? type : MYSQL_TYPE_STRING,
                                      .buffer = &target->real,
                                      .length = &target->length,
                                      .is_null = &target->is_null};
    if (!real)
        make_room(&prepared->binds[i], target, FIRST_CELL_BYTES);
}

MYSQL_RES *sb_mysql_prepared_run(sb_mysql_prepared *prepared) {
    if (mysql_stmt_execute(prepared->statement) != 0)
        return nullptr;
    size_t count = prepared->count = mysql_stmt_field_count(prepared->statement);
    prepared->binds = SB_ARENA_NEW(&prepared->arena, MYSQL_BIND, count);
    prepared->cells = SB_ARENA_NEW(&prepared->arena, cell, count);
    prepared->row = SB_ARENA_NEW(&prepared->arena, char *, count);
    prepared->lengths = SB_ARENA_NEW(&prepared->arena, unsigned long, count);
    for (size_t i = 0; i < count; i++)
        bind_cell(prepared, i, mariadb_stmt_fetch_fields(prepared->statement)[i].type);
    mysql_stmt_bind_result(prepared->statement, prepared->binds);
    return mysql_stmt_result_metadata(prepared->statement);
}

static sb_str cell_text(sb_mysql_prepared *prepared, size_t i) {
    MYSQL_BIND *bind = &prepared->binds[i];
    cell *source = &prepared->cells[i];
    if (source->is_null)
        return (sb_str){};
    if (bind->buffer_type == MYSQL_TYPE_FLOAT)
        return sb_number_from_float(&source->digits, source->real.single);
    if (bind->buffer_type == MYSQL_TYPE_DOUBLE)
        return sb_number_from_double(&source->digits, source->real.wide);
    size_t length = source->length;
    if (length > bind->buffer_length) {
        make_room(bind, source, length);
        mysql_stmt_fetch_column(prepared->statement, bind, (unsigned)i, 0);
        mysql_stmt_bind_result(prepared->statement, prepared->binds);
    }
    return (sb_str){bind->buffer, length};
}

MYSQL_ROW sb_mysql_prepared_fetch(sb_mysql_prepared *prepared) {
    int status = mysql_stmt_fetch(prepared->statement);
    if (status != 0 && status != MYSQL_DATA_TRUNCATED)
        return nullptr;
    for (size_t i = 0; i < prepared->count; i++) {
        sb_str text = cell_text(prepared, i);
        prepared->row[i] = (char *)text.ptr;
        prepared->lengths[i] = text.len;
    }
    return prepared->row;
}

const unsigned long *sb_mysql_prepared_lengths(const sb_mysql_prepared *prepared) {
    return prepared->lengths;
}

void sb_mysql_prepared_free(sb_mysql_prepared *prepared) {
    if (!prepared)
        return;
    mysql_stmt_close(prepared->statement);
    for (size_t i = 0; i < prepared->count; i++)
        sb_buf_fini(&prepared->cells[i].text);
    sb_arena_fini(&prepared->arena);
    free(prepared);
}
