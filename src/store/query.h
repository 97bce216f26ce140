/* How the files of store/ run their SQL. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/store/store.h"

#include <sqlite3.h>

/* The value of one ?. A zeroed one, like NULL text, is SQL's NULL. */
typedef struct {
    int type;
    const char *text;
    int64_t integer;
    double real;
} sb_bind;

#define SB_BIND_TEXT(value) ((sb_bind){.type = SQLITE_TEXT, .text = (value)})
#define SB_BIND_INT(value) ((sb_bind){.type = SQLITE_INTEGER, .integer = (value)})
#define SB_BIND_REAL(value) ((sb_bind){.type = SQLITE_FLOAT, .real = (value)})
#define SB_BINDS(...)                                                                              \
    .binds = (const sb_bind[]){__VA_ARGS__},                                                       \
    .bind_count = sizeof((const sb_bind[]){__VA_ARGS__}) / sizeof(sb_bind)

typedef struct {
    const char *sql; /* one statement, a literal: it is prepared once and kept */
    const sb_bind *binds;
    size_t bind_count;
    void (*row)(void *context, sqlite3_stmt *row); /* for each row; may be NULL */
    void *context;
    int64_t *changes; /* receives the number of rows written; may be NULL */
} sb_store_query;

[[nodiscard]] bool sb_store_run(sb_store *store, const sb_store_query *query, sb_error *error);

/* Runs `work`, and the queries that it makes, as one transaction that other threads and processes
 * wait for. It is rolled back if `work` gives false. */
[[nodiscard]] bool sb_store_transact(sb_store *store,
                                     bool (*work)(sb_store *store, void *context, sb_error *error),
                                     void *context, sb_error *error);

/* A column's text, copied; NULL for NULL. */
const char *sb_store_text(sqlite3_stmt *row, int column, sb_arena *arena);
