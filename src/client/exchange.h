/* The client as the relay needs it: with headers both ways, and replies that are streams. */
#pragma once

#include "transfer.h"

constexpr int SB_DEFAULT_TIMEOUT_MS = 120000;

typedef struct {
    sb_str headers;   /* each line ends in a line feed; borrowed like the request */
    int64_t delay_ms; /* before it is sent, out of the request's own time */
    /* Sees a reply that is still open, and says whether enough has come. May be NULL. */
    bool (*suffices)(void *context, const sb_transfer *transfer);
    /* `transfer` is NULL if none was made, and holds any part of a reply that broke off. */
    void (*done)(void *context, const sb_reply *reply, const sb_transfer *transfer);
} sb_exchange;

sb_ticket *sb_client_exchange(sb_client *client, const sb_request *request,
                              const sb_exchange *exchange, void *context);

/* Sends a copy of a request whose reply nobody needs. Closing the client waits a moment for it. */
void sb_client_notify(sb_client *client, const sb_request *request, sb_str headers);

const sb_endpoint *sb_client_endpoint(const sb_client *client);
