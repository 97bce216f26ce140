/* Turns libpq's results into columns, values and errors. */
#include "result.h"

#include <stdio.h>

#define INSUFFICIENT_PRIVILEGE "42501"

static void begin(sb_pg_reader *reader, const PGresult *result) {
    size_t count = reader->count = (size_t)PQnfields(result);
    reader->types = SB_ARENA_NEW(&reader->arena, sb_pg_type, count);
    reader->values = SB_ARENA_NEW(&reader->arena, sb_value, count);
    reader->decoded = SB_ARENA_NEW(&reader->arena, sb_buf, count);
    sb_result_column *columns = SB_ARENA_NEW(&reader->arena, sb_result_column, count);
    for (int i = 0; i < (int)count; i++) {
        reader->types[i] = sb_pg_type_of(PQftype(result, i));
        columns[i].name = sb_str_from(PQfname(result, i));
        columns[i].type = sb_str_from(reader->types[i].name);
    }
    if (reader->sink->columns)
        reader->sink->columns(reader->sink, columns, count);
}

static bool take_row(sb_pg_reader *reader, const PGresult *result, int row) {
    for (int i = 0; i < (int)reader->count; i++) {
        sb_str text = {PQgetvalue(result, row, i), (size_t)PQgetlength(result, row, i)};
        reader->values[i] = text.len == 0 && PQgetisnull(result, row, i)
                                ? (sb_value){SB_VALUE_NULL, text}
                                : sb_pg_decode(reader->types[i], text, &reader->decoded[i]);
    }
    reader->row_count++;
    return reader->sink->row(reader->sink, reader->values, reader->count);
}

bool sb_pg_reader_take(sb_pg_reader *reader, PGresult *result) {
    ExecStatusType status = PQresultStatus(result);
    if (status != PGRES_SINGLE_TUPLE &&
        !sb_str_to_int(sb_str_from(PQcmdTuples(result)), &reader->sink->affected))
        reader->sink->affected = 0;
    if (status != PGRES_SINGLE_TUPLE && status != PGRES_TUPLES_OK)
        return true;
    if (!reader->types)
        begin(reader, result);
    for (int row = 0; row < PQntuples(result); row++)
        if (!take_row(reader, result, row))
            return false;
    return true;
}

void sb_pg_reader_fini(sb_pg_reader *reader) {
    for (size_t i = 0; i < reader->count; i++)
        sb_buf_fini(&reader->decoded[i]);
    sb_arena_fini(&reader->arena);
}

void sb_pg_read_error(const PGresult *result, sb_error *error) {
    const char *sqlstate = sb_str_from(PQresultErrorField(result, PG_DIAG_SQLSTATE)).ptr;
    const char *message = sb_str_from(PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY)).ptr;
    const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    sb_code code = strcmp(sqlstate, INSUFFICIENT_PRIVILEGE) == 0 ? SB_ERR_DENIED : SB_ERR_SQL;
    sb_error_set(error, code, "%s%s%s", message, detail ? ": " : "", detail ? detail : "");
    if (hint)
        sb_error_set_hint(error, "%s", hint);
    (void)snprintf(error->sqlstate, sizeof error->sqlstate, "%s", sqlstate);
    int64_t position;
    if (sb_str_to_int(sb_str_from(PQresultErrorField(result, PG_DIAG_STATEMENT_POSITION)),
                      &position))
        error->position = (size_t)position;
}
