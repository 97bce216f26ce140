/* stdin and stdout on the loop, whatever they are: pipes, sockets, files or a terminal. */
#pragma once

#include "sqlbridge/base/buf.h"

#include <uv.h>

typedef struct {
    void (*received)(void *context, sb_str bytes); /* empty at the end of the input */
    void *context;
    int failure; /* libuv's code, if that is why the input ended */

    /* The rest is private. */
    union {
        uv_handle_t handle;
        uv_stream_t stream;
        uv_pipe_t pipe;
        uv_tty_t terminal;
        uv_idle_t file; /* a file cannot be polled, and is always ready */
    } as;
    bool flowing;
} sb_input;

/* Set `received` first. The input starts paused. */
void sb_input_open(sb_input *input, uv_loop_t *loop);
void sb_input_flow(sb_input *input, bool flowing);
bool sb_input_is_pipe(const sb_input *input);
void sb_input_close(sb_input *input);

typedef struct {
    sb_buf pending; /* the owner appends here */
    bool broken;    /* a write has failed */
    bool is_pipe;

    /* The rest is private. */
    uv_pipe_t pipe;
    uv_write_t request;
    sb_buf writing;
} sb_output;

void sb_output_open(sb_output *output, uv_loop_t *loop);
/* Writes what the reader has room for, and starts on the rest. False if it could not begin. */
bool sb_output_flush(sb_output *output);
/* Bytes that the reader has not yet taken. */
size_t sb_output_backlog(const sb_output *output);
/* Drops the backlog. */
void sb_output_close(sb_output *output);
