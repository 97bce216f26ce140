/* Why something failed, for a person or a model to act on. No secret goes in it. */
#pragma once

#include "sqlbridge/base/core.h"

typedef enum {
    SB_OK,
    SB_ERR_INVALID,     /* bad input */
    SB_ERR_TOO_LARGE,   /* past a stated limit */
    SB_ERR_NOT_FOUND,   /* also what the caller may not know of */
    SB_ERR_DENIED,      /* policy or privilege forbids it */
    SB_ERR_UNSUPPORTED, /* this build, engine or server lacks it */
    SB_ERR_SQL,         /* the database rejected the statement */
    SB_ERR_UNAVAILABLE, /* a database or backend cannot be reached, or is full */
    SB_ERR_TIMEOUT,
    SB_ERR_CANCELLED,
    SB_ERR_IO, /* our own files */
    SB_ERR_INTERNAL,
    /* Why a request did not reach the shim's backend, where that is known. */
    SB_ERR_NO_HOST,
    SB_ERR_TLS,
    SB_ERR_TOKEN,
} sb_code;

typedef struct {
    sb_code code;
    char message[1024]; /* the cause and what to do; cut at a character if too long */
    char hint[512];     /* the database's own advice, or empty */
    char sqlstate[6];   /* or empty */
    size_t position;    /* the character of the statement, from 1, or 0 */
} sb_error;

/* Overwrites all of `error`. The arguments may point into it, so a cause can be wrapped. */
SB_PRINTF(3, 4) void sb_error_set(sb_error *error, sb_code code, const char *format, ...);
/* The same as an expression that is false: `return SB_FAIL(error, ...)`. */
#define SB_FAIL(...) (sb_error_set(__VA_ARGS__), false)

SB_PRINTF(2, 3) void sb_error_set_hint(sb_error *error, const char *format, ...);
