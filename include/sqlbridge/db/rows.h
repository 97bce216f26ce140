/* Statements going to a database, and rows coming back as exact text. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/base/buf.h"
#include "sqlbridge/sql/filter.h"

/* A longer cell arrives cut, with its full length. */
constexpr size_t SB_CELL_MAX_BYTES = SB_MIB;
/* In a larger row, the longest cells are cut further. */
constexpr size_t SB_ROW_MAX_BYTES = 16 * SB_MIB;

/* In each of our own catalogue statements, so that the advisor can leave them out. */
#define SB_OWN_SQL "/* sqlbridge */ "

typedef enum {
    SB_VALUE_NULL,
    SB_VALUE_BOOL,    /* "true" or "false" */
    SB_VALUE_INTEGER, /* any number of digits */
    SB_VALUE_DECIMAL,
    SB_VALUE_FLOAT, /* JSON number text, or NaN, Infinity, -Infinity */
    SB_VALUE_TEXT,  /* dates, times and all else, as the engine prints them */
    SB_VALUE_BYTES, /* the bytes themselves */
    SB_VALUE_JSON,  /* JSON text: documents, and arrays and structs too */
} sb_value_kind;

typedef struct {
    sb_value_kind kind;
    sb_str text;
    size_t full_len; /* if the text was cut, otherwise 0 */
} sb_value;

int64_t sb_value_int_or(sb_value value, int64_t fallback);
/* NULL and 0 are false. */
bool sb_value_is_true(sb_value value);
/* Appends the value as JSON that any reader keeps exactly: decimals, integers past 2^53 and floats
 * that are not finite as strings, bytes as base64, and a document as itself. */
void sb_value_put_json(sb_buf *out, sb_value value);

typedef struct {
    sb_str name;
    sb_str type; /* the engine's spelling, or empty */
} sb_result_column;

/* Receives a result as it streams. All that it is given lasts only for the callback. */
typedef struct sb_row_sink sb_row_sink;
struct sb_row_sink {
    /* Once, before any row, if the statement has a result set. */
    void (*columns)(sb_row_sink *sink, const sb_result_column *columns, size_t count);
    /* False stops the statement, which is no failure. */
    bool (*row)(sb_row_sink *sink, const sb_value *values, size_t count);
    int64_t affected; /* set by the driver when there is no result set */
    int64_t skipped;  /* first rows that the engine passed over itself; set before any row comes */
};

typedef enum {
    /* A caller's SQL, which the filter may not have seen. The database holds it to one statement
     * that changes nothing, and nothing of it outlives the call. */
    SB_RUN_GUARDED,
    /* A caller's SQL on a write session: one statement, committed. */
    SB_RUN_WRITE,
    /* One statement of ours, sent as it is, with no transaction around it. What it sets or begins
     * lasts until the session is released. */
    SB_RUN_OWN,
} sb_run_mode;

typedef struct {
    sb_str sql;
    sb_run_mode mode;
    const char *const *params; /* SB_RUN_OWN only: text or NULL, for the engine's own markers */
    size_t param_count;
    int64_t max_rows; /* the most that the sink will take, so the engine can stop early; or 0 */
    int64_t unwanted_rows; /* how many of those the sink drops first, so the engine may skip them */
    const sb_sql_verdict *verdict; /* the filter's, for a caller's SQL; or NULL */
    size_t max_cell_bytes;         /* 0 for SB_CELL_MAX_BYTES */
    /* PostgreSQL, unless guarded: the longest wait for a lock, for this statement alone; or 0. */
    int64_t lock_timeout_ms;
} sb_statement;

/* A small result held whole, for our own catalogue queries. */
typedef struct {
    const char **cells; /* row by row; NULL for NULL */
    size_t row_count;
    size_t column_count;
} sb_rows;

static inline const char *sb_rows_text(const sb_rows *rows, size_t row, size_t column) {
    return rows->cells[row * rows->column_count + column];
}

/* NULL reads as 0 or false. */
int64_t sb_rows_int(const sb_rows *rows, size_t row, size_t column);
double sb_rows_double(const sb_rows *rows, size_t row, size_t column);
bool sb_rows_bool(const sb_rows *rows, size_t row, size_t column);
