/* What a REST route is, and what its handler is given. A handler runs on the request's own thread,
 * after the gate, and may block. */
#pragma once

#include "sqlbridge/db/source.h"
#include "sqlbridge/json/write.h"
#include "sqlbridge/store/store.h"
#include "sqlbridge/tools/rest.h"

/* An entry of the connection file, or a --db. It lasts as long as the exchange. */
typedef struct {
    const char *id;
    const char *name;
    const char *environment; /* or NULL */
    const char *const *rules;
    size_t rule_count;
    sb_source *source;
} sb_connection;

typedef struct {
    const char *user;
    bool admin; /* always, in local mode */
} sb_caller;

typedef struct sb_server sb_server;

typedef struct {
    sb_server *server;
    sb_store *store;
    sb_caller caller;
    const sb_connection *connection; /* checked by the gate; NULL if the route has none */
    sb_json body;                    /* missing if the request had none */
    sb_job job;                      /* limited to the route's time */
    sb_arena arena;                  /* freed after the reply */
    int status;                      /* 200 unless the handler changes it */
    sb_buf *reply;                   /* the handler writes JSON here */
    bool takes_parts;                /* see SB_PREFER_PARTS */
} sb_exchange;

/* Whether the server has the memory for a reply that has grown to this size. */
[[nodiscard]] bool sb_exchange_make_room(sb_exchange *exchange, size_t size, sb_error *error);

/* Sends a line ahead of the reply, taking over its memory. While the server holds much for slow
 * readers, this waits for its own, or for the job's end. */
void sb_exchange_send_part(sb_exchange *exchange, sb_buf *line);

/* A {name} of the route's path, or else a query parameter, decoded; NULL if there is none. */
const char *sb_exchange_param(sb_exchange *exchange, const char *name);

/* Lets the same user's cancel route stop this exchange's job by `execution_id`. */
void sb_exchange_cancellable(sb_exchange *exchange, sb_str execution_id);
/* Whether such an exchange was running. One that arrives within a few seconds is stopped too. */
bool sb_exchange_cancel(sb_exchange *exchange, sb_str execution_id);

typedef struct {
    sb_method method;
    const char *path;   /* under /api; {connection} is resolved and checked by the gate */
    const char *action; /* its name in the audit log and the metrics */
    /* On false the router drops any reply so far and sends the error, with a status by its code. */
    bool (*handle)(sb_exchange *exchange, sb_error *error);
    bool admin_only;
    bool connection_in_body; /* as `connectionId` */
    /* For a path that names a stored thing: the sb_source_key of the database that it belongs to,
     * in the exchange's arena, or NULL with an error. The gate finds and checks the connection. */
    const char *(*locate)(sb_exchange *exchange, sb_error *error);
    int64_t timeout_ms;       /* 0 for 120 s */
    const char *content_type; /* NULL for JSON */
    bool unmetered;           /* outside the rate limit, so that work can always be stopped */
    bool open; /* needs no token and is not audited, so it must tell and change nothing */
} sb_route;

/* Each group ends with a route that has no path. */
extern const sb_route sb_routes_identity[];
extern const sb_route sb_routes_tokens[];
extern const sb_route sb_routes_operation[];
extern const sb_route sb_routes_schema[];
extern const sb_route sb_routes_query[];
extern const sb_route sb_routes_brain[];
extern const sb_route sb_routes_plan[];
extern const sb_route sb_routes_advisor[];
