/* HTTP in and out. Each connection has its own thread, on which the handler runs and may block. */
#pragma once

#include "sqlbridge/base/buf.h"
#include "sqlbridge/base/error.h"

constexpr size_t SB_HTTP_MAX_BODY_BYTES = 4 * SB_MIB;
constexpr int SB_HTTP_MAX_REPLY_HEADERS = 4;

/* It lasts until the handler returns. */
typedef struct {
    const char *method;
    sb_str target; /* the path and query as sent, not decoded */
    sb_str body;
    bool body_too_large; /* and so left empty */
    const char *address; /* the peer's; empty on a Unix socket */
    struct sb_http_client *client;
} sb_http_request;

/* The first header of that name, in any case, or NULL. */
const char *sb_http_header(const sb_http_request *request, const char *name);
/* Whether the client has left or the server is cutting work short. Cheap enough for a loop. */
bool sb_http_abandoned(const sb_http_request *request);
/* The size of all the replies that other clients have yet to take, those being made included. */
size_t sb_http_backlog(const sb_http_request *request);
/* Says how large this request's reply has grown. */
void sb_http_count_reply(const sb_http_request *request, size_t size);

/* Whether the client takes the reply in parts. */
bool sb_http_takes_parts(const sb_http_request *request);
/* If so, sends a part ahead of the response's body, taking over its memory. The response's status
 * and headers are then not sent. */
void sb_http_send_part(const sb_http_request *request, sb_buf *part);
/* Whether the client has yet to take some of those parts. */
bool sb_http_lags(const sb_http_request *request);

typedef struct {
    int status;               /* 200 unless changed */
    const char *content_type; /* JSON unless changed; not sent without a body */
    sb_buf body;
    struct {
        const char *name;
        char value[200];
    } headers[SB_HTTP_MAX_REPLY_HEADERS];
    size_t header_count;
} sb_http_response;

SB_PRINTF(3, 4)
void sb_http_add_header(sb_http_response *response, const char *name, const char *format, ...);

typedef struct {
    int listener; /* a listening socket, which is taken over */
    unsigned max_clients;
    int64_t client_timeout_ms; /* to idle, or to send a request; 0 for no limit */
    const char *tls_cert;      /* PEM text; both or neither */
    const char *tls_key;
    /* Called when nothing else can stop the start, and before any request. False stops it. */
    bool (*commit)(void *context, sb_error *error);
    /* Asked before a large body is read. If false, the handler gets the request without it. */
    bool (*wants_body)(void *context, const sb_http_request *request);
    void (*handle)(void *context, const sb_http_request *request, sb_http_response *response);
    void *context;
} sb_http_options;

/* The functions below belong to the thread that started the server. */
typedef struct sb_http sb_http;

sb_http *sb_http_start(const sb_http_options *options, sb_error *error);
/* Disconnects clients that are past their time. Call it about once a second. */
void sb_http_sweep(sb_http *http);
/* Takes no more connections, and closes each after its next reply. */
void sb_http_drain(sb_http *http);
/* Whether a request is being read, handled or answered. */
bool sb_http_busy(const sb_http *http);
/* Abandons what still runs, lets its replies go out, and frees the server. */
void sb_http_stop(sb_http *http);
