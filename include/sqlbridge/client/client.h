/* The way to the backend: a remote one over libcurl, or our own server as a child process.
 * Everything here runs on the loop's thread. Nothing is opened before the first request. */
#pragma once

#include "sqlbridge/tools/call.h"

#include <uv.h>

/* All text is borrowed for the client's life, and NULL when unset. */
typedef struct {
    const char *url; /* as typed, with or without /api; NULL in local mode */
    const char *token;
    const char *token_file;
    const char *ca_file;
    const char *client_cert;
    const char *client_key;
    bool allow_plain_http; /* send the token unencrypted beyond loopback */

    /* Local mode, if any of the first three is set. */
    const char *const *databases; /* each [NAME=]URL_OR_FILE */
    size_t database_count;
    const char *config_file;
    bool demo;
    bool local_writes; /* a --db login is also its own write login */
    const char *audit_file;

    const char *client_type; /* "mcp" or "cli" */
    const char *client_agent;
    int64_t timeout_ms; /* for a request that names none; 0 for the default */
} sb_client_options;

typedef struct sb_client sb_client;
typedef struct sb_ticket sb_ticket; /* work in flight; gone once its callback has run */

/* Fails only on options that cannot work, such as a malformed URL. */
sb_client *sb_client_new(uv_loop_t *loop, const sb_client_options *options, sb_error *error);
/* Gives up all work. The client frees itself as the loop runs out. An idle client never keeps the
 * loop running. */
void sb_client_close(sb_client *client);

/* Each callback runs exactly once, never before the function that took it has returned. */
typedef void (*sb_reply_fn)(void *context, const sb_reply *reply);
typedef void (*sb_call_fn)(void *context, sb_call *call, bool cancelled);

/* Sends one request, which must last until the callback. */
sb_ticket *sb_client_send(sb_client *client, const sb_request *request, sb_reply_fn done,
                          void *context);
/* Carries a call's requests until it has its answer. The caller still owns the call. */
sb_ticket *sb_client_run(sb_client *client, sb_call *call, sb_call_fn done, void *context);
/* The same, letting the backend send a long result in parts (SB_PREFER_PARTS). `take` gets each
 * before `done` runs. It may block, which is not counted as waiting for the backend, and cancel. */
typedef void (*sb_part_fn)(void *context, sb_str part);
sb_ticket *sb_client_run_in_parts(sb_client *client, sb_call *call, sb_part_fn take,
                                  sb_call_fn done, void *context);
/* Gives up, and asks the backend to stop the statement. */
void sb_ticket_cancel(sb_ticket *ticket);
