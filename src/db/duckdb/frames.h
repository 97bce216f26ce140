/* What the server and a DuckDB worker say to each other over their socket.
 *
 * The server sends RUN. The worker answers with COLUMNS, a ROW for each row, and DONE, which may
 * also come alone. STOP asks for DONE early. Both programs come from one build, so numbers and
 * structs travel as they lie in memory. */
#pragma once

#include "sqlbridge/base/buf.h"
#include "sqlbridge/base/error.h"
#include "sqlbridge/db/rows.h"

#define SB_DUCKDB_WORKER "sqlbridge-duckdb"
/* DuckDB's own memory_limit does not count every allocation, so a worker ends at twice that. */
constexpr int SB_DUCKDB_MEMORY_MIB = 1024;
constexpr int SB_DUCKDB_EXIT_MEMORY = 3;
#define SB_DUCKDB_OUT_OF_MEMORY                                                                    \
    "The statement needs more than the %d MiB that DuckDB may use. Filter or aggregate sooner."

typedef enum {
    SB_FRAME_RUN,     /* cells: the row limit, the SQL, then its parameters */
    SB_FRAME_STOP,    /* nothing */
    SB_FRAME_COLUMNS, /* cells: a name and a type for each column */
    SB_FRAME_ROW,     /* cells */
    SB_FRAME_DONE,    /* an sb_outcome */
} sb_frame_type;

typedef struct {
    uint32_t type;
    uint32_t size; /* of what follows */
} sb_frame_head;

typedef struct {
    bool retiring;  /* the worker has been changed or harmed, and now exits */
    sb_error error; /* SB_OK on success */
} sb_outcome;

/* Each _begin gives the mark for its _end. What is appended between the two is the content. */
size_t sb_frame_begin(sb_buf *out, sb_frame_type type);
void sb_frame_end(sb_buf *out, size_t mark);
size_t sb_cell_begin(sb_buf *out);
void sb_cell_end(sb_buf *out, size_t mark, sb_value_kind kind);
void sb_cell_put(sb_buf *out, sb_value_kind kind, sb_str text);

/* These take the next one off `rest`; false if no whole one is there. A cell's text ends in NUL. */
bool sb_frame_take(sb_str *rest, sb_frame_type *type, sb_str *content);
bool sb_cell_take(sb_str *rest, sb_value *value);

/* Appends what one read gives. False at the end of the stream, or past the buffer's ceiling. */
[[nodiscard]] bool sb_frames_receive(int socket, sb_buf *in);
[[nodiscard]] bool sb_frames_send(int socket, sb_str frames);
