/* One HTTP request and its reply, on a libcurl handle that is then kept for the next. */
#pragma once

#include "multi.h"
#include "sqlbridge/client/client.h"
#include "sqlbridge/client/endpoint.h"

/* For all the replies that are arriving at one time. */
constexpr size_t SB_REPLIES_MAX_BYTES = 2 * SB_REPLY_MAX_BYTES;

typedef struct sb_transfer sb_transfer;

/* What the transfers to one backend share. The owner sets the fields down to `ended`. */
typedef struct {
    uv_loop_t *loop;
    const sb_client_options *options;
    sb_endpoint endpoint;
    const char *socket_path;             /* in local mode */
    void (*grew)(sb_transfer *transfer); /* from inside libcurl, so it must not call it */
    void (*ended)(sb_transfer *transfer);

    sb_multi *multi; /* made on first use, as that starts the TLS library */
    sb_transfer *spare;
    sb_buf headers;    /* of every request */
    size_t held_bytes; /* by the bodies of all transfers that are not yet released */
} sb_transport;

struct sb_transfer {
    void *owner;
    sb_buf token;
    /* How often the request has begun to leave, and may: libcurl sends it again unasked when a kept
     * connection closes before the reply. The owner sets `max_sends` after starting. */
    unsigned sends, max_sends;
    sb_buf body;
    CURLcode result; /* once it has ended */
    char detail[CURL_ERROR_SIZE];
    CURL *easy;

    /* The rest is private. */
    sb_transport *transport;
    sb_transfer *next_spare;
    bool running;
    size_t held_bytes;      /* its share of the transport's */
    sb_buf head;            /* of the reply */
    size_t taken, searched; /* of the body: by sb_transfer_next_part, and for its next line end */
    sb_buf text;            /* the request's URL, then its headers */
    struct curl_slist *header_list;
    size_t header_capacity;
};

/* The first transfer does this if nobody has. */
void sb_transport_open(sb_transport *transport);
/* Once every transfer is released. */
void sb_transport_close(sb_transport *transport);

/* The request lasts until the transfer is released. Each line of `headers` ends in a line feed. */
sb_transfer *sb_transfer_start(sb_transport *transport, const sb_request *request, sb_str token,
                               sb_str headers, void *owner);
/* Stops it if it is still running. */
void sb_transfer_release(sb_transfer *transfer);

/* Call after starting. The limit on a reply then holds only for what is not yet taken. */
void sb_transfer_expect_parts(sb_transfer *transfer);
/* Takes the next whole part off a reply that comes in parts. It lasts until the body grows. */
bool sb_transfer_next_part(sb_transfer *transfer, sb_str *part);

/* 0 until the reply's head has come. */
int sb_transfer_status(const sb_transfer *transfer);
/* A header of the reply, or empty. */
sb_str sb_transfer_header(const sb_transfer *transfer, const char *name);
