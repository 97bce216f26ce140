/* What the files of sqlbridge-duckdb share. It runs one statement at a time on one file. */
#pragma once

#include "../frames.h"
#include "api.h"

#include <unistd.h>

#define SB_WORKER_SOCKET STDIN_FILENO

/* database.c */

typedef struct {
    const char *path;
    duck_database handle; /* NULL while the file is closed, and so unlocked */
    uint64_t version;     /* of the file that is open */
    uint64_t settings;    /* a hash of those that a statement can change */
} sb_duck_file;

/* Opens the file read-only and sealed off, unless the same version of it is open. */
[[nodiscard]] bool sb_duck_open(sb_duck_file *file, sb_error *error);
void sb_duck_close(sb_duck_file *file);
/* Whether a statement has changed something that every connection shares. */
bool sb_duck_tainted(const sb_duck_file *file);

/* errors.c */

/* Fills in the outcome from DuckDB's message about `sql`. */
void sb_duck_read_error(const char *message, sb_str sql, sb_outcome *outcome);

/* statement.c */

/* Runs the request of a RUN frame. Sends its rows, or leaves the last of them in `out`. */
void sb_duck_run(const sb_duck_file *file, sb_str request, sb_buf *out, sb_outcome *outcome);

/* vector.c */

/* How to read a column, or a part of a nested one, and where its current chunk lies. */
typedef struct sb_duck_reader sb_duck_reader;
struct sb_duck_reader {
    duck_type type;
    duck_type_id id;
    duck_type_id storage; /* the integer type under a decimal or an enum; otherwise `id` */
    const char *alias;    /* such as JSON, or NULL */
    const char *name;     /* of a struct's field */
    uint64_t size;        /* an array's length, or a decimal's scale */
    sb_duck_reader *children;
    size_t child_count;
    const void *data;
    const uint64_t *validity;
};

/* Takes over `type`. False if it holds one that the C API cannot read. Call _fini either way. */
[[nodiscard]] bool sb_duck_reader_init(sb_duck_reader *reader, duck_type type, sb_arena *arena);
void sb_duck_reader_fini(sb_duck_reader *reader);
void sb_duck_reader_bind(sb_duck_reader *reader, duck_vector vector);
/* Appends the type as DuckDB spells it. */
void sb_duck_write_type(const sb_duck_reader *reader, sb_buf *out);

/* values.c */

/* Appends the value's text, and gives its kind. */
sb_value_kind sb_duck_write_value(const sb_duck_reader *reader, uint64_t row, sb_buf *out);
