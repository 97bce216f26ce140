/* HTTP on libmicrohttpd, with a thread for each connection. */
#include "http.h"

#include "crowd.h"
#include "parts.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/log.h"
#include "sqlbridge/tools/rest.h"

#include <assert.h>
#include <microhttpd.h>
#include <netdb.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

/* Address space, of which only the touched pages cost memory. The engines that run in this
 * process recurse as deeply as the SQL nests, and assume a main thread's stack. */
constexpr size_t STACK_BYTES = 8 * SB_MIB;
/* For each connection; it bounds a request's headers too. */
constexpr size_t CONNECTION_BYTES = 32 * SB_KIB;
/* A body up to this size is read before anyone asks who sent it. */
constexpr size_t SMALL_BODY_BYTES = 16 * SB_KIB;
/* A refused body is read to its end up to here, since many clients see no reply while sending. */
constexpr size_t MAX_DISCARDED_BYTES = 64 * SB_MIB;
/* A client gets this long on top of its time-out to take a reply. */
constexpr int SLOWEST_BYTES_PER_MS = 64;
constexpr int LOOK_EVERY_MS = 10;
constexpr int LAST_REPLIES_MS = 1500;
/* In place of a deadline, once the sweep has cut the client off. */
constexpr int EXPIRED = -1;

/* Without POLLRDHUP, as on macOS, a peer's close is reported as POLLHUP to a reader. */
#ifdef POLLRDHUP
#define CLOSE_EVENTS POLLRDHUP
#else
#define CLOSE_EVENTS POLLIN
#endif

typedef struct sb_http_client {
    sb_http *http;
    struct MHD_Connection *connection;
    int socket;
    char address[64];
    _Atomic int64_t deadline_ms; /* for the client's next move; 0 while the move is ours */
    LIST_ENTRY(sb_http_client) link;

    enum { IDLE, READING_HEADERS, READING_BODY, REPLYING } state;
    sb_buf target;
    sb_buf body;
    size_t received;
    size_t reply_size;
    bool discarding;
    _Atomic int64_t looked_ms; /* a driver may watch the job from a thread of its own */
    atomic_bool left;
    sb_http_request request;
    sb_http_response response;
    sb_parts *parts; /* if the client takes them; the handler is then on their thread */
    bool in_parts;
} client;

struct sb_http {
    sb_http_options options;
    struct MHD_Daemon *daemon;
    uv_mutex_t lock; /* for `clients` */
    LIST_HEAD(, sb_http_client) clients;
    atomic_int requests;
    atomic_size_t backlog;
    atomic_bool draining;
    atomic_bool abandoning;
};

const char *sb_http_header(const sb_http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->client->connection, MHD_HEADER_KIND, name);
}

bool sb_http_abandoned(const sb_http_request *request) {
    client *peer = request->client;
    int64_t now = sb_clock_ms();
    if (!peer->left && now - peer->looked_ms >= LOOK_EVERY_MS) {
        struct pollfd watch = {.fd = peer->socket, .events = CLOSE_EVENTS};
        if (poll(&watch, 1, 0) > 0 && (watch.revents & ~POLLIN))
            peer->left = true;
        peer->looked_ms = now;
    }
    return peer->left || peer->http->abandoning || (peer->parts && sb_parts_dropped(peer->parts));
}

size_t sb_http_backlog(const sb_http_request *request) {
    return request->client->http->backlog - request->client->reply_size;
}

static void count_reply(client *peer, size_t size) {
    peer->http->backlog += size - peer->reply_size;
    peer->reply_size = size;
}

void sb_http_count_reply(const sb_http_request *request, size_t size) {
    count_reply(request->client, size);
}

bool sb_http_takes_parts(const sb_http_request *request) {
    return request->client->parts;
}

void sb_http_send_part(const sb_http_request *request, sb_buf *part) {
    request->client->in_parts = true;
    sb_parts_add(request->client->parts, part);
}

bool sb_http_lags(const sb_http_request *request) {
    return sb_parts_unread(request->client->parts) > 0;
}

void sb_http_add_header(sb_http_response *response, const char *name, const char *format, ...) {
    assert(response->header_count < SB_HTTP_MAX_REPLY_HEADERS);
    size_t slot = response->header_count++;
    response->headers[slot].name = name;
    va_list args;
    va_start(args, format);
    vsnprintf(response->headers[slot].value, sizeof response->headers[slot].value, format, args);
    va_end(args);
}

/* False if the sweep was first. Its client may send the request again, so it must not be run. */
static bool set_deadline(client *peer, int64_t deadline_ms) {
    int64_t before = peer->deadline_ms;
    return before != EXPIRED &&
           atomic_compare_exchange_strong(&peer->deadline_ms, &before, deadline_ms);
}

/* The library's own time-out restarts at every byte, so a trickle would hold a thread for ever. */
static void wait_for_client(client *peer, int64_t extra_ms) {
    int64_t timeout_ms = peer->http->options.client_timeout_ms;
    set_deadline(peer, timeout_ms ? sb_clock_ms() + timeout_ms + extra_ms : 0);
}

static client *client_new(sb_http *http, struct MHD_Connection *connection) {
    client *peer = SB_NEW(client);
    peer->http = http;
    peer->connection = connection;
    peer->socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct sockaddr_storage address = {};
    socklen_t size = sizeof address;
    if (getpeername(peer->socket, (struct sockaddr *)&address, &size) == 0 &&
        address.ss_family != AF_UNIX)
        getnameinfo((struct sockaddr *)&address, size, peer->address, sizeof peer->address, nullptr,
                    0, NI_NUMERICHOST);
    wait_for_client(peer, 0);
    return peer;
}

static void end_request(client *peer) {
    if (peer->state == IDLE)
        return;
    peer->state = IDLE;
    sb_parts_free(peer->parts);
    peer->parts = nullptr;
    peer->in_parts = false;
    sb_buf_fini(&peer->body);
    wait_for_client(peer, 0);
    count_reply(peer, 0);
    peer->http->requests--;
}

/* The library closes a socket only after this has seen it go, so the sweep never hits a new one. */
static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode event) {
    sb_http *http = context;
    bool started = event == MHD_CONNECTION_NOTIFY_STARTED;
    client *peer = started ? client_new(http, connection) : *slot;
    uv_mutex_lock(&http->lock);
    if (started)
        LIST_INSERT_HEAD(&http->clients, peer, link);
    else
        LIST_REMOVE(peer, link);
    uv_mutex_unlock(&http->lock);
    *slot = started ? peer : nullptr;
    if (started)
        return;
    end_request(peer);
    sb_buf_fini(&peer->target);
    free(peer);
}

/* The only sight of the target before it is decoded, after which %2F and / are the same. */
static void *on_request_line(void *context, const char *target, struct MHD_Connection *connection) {
    sb_http *http = context;
    client *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (peer->state == IDLE)
        http->requests++;
    peer->state = READING_HEADERS;
    peer->received = 0;
    sb_buf_truncate(&peer->target, 0);
    sb_buf_add(&peer->target, sb_str_from(target));
    wait_for_client(peer, 0);
    return peer;
}

static void on_request_done(void *, struct MHD_Connection *, void **slot,
                            enum MHD_RequestTerminationCode) {
    if (*slot)
        end_request(*slot);
}

static enum MHD_Result queue(client *peer, int status, struct MHD_Response *reply) {
    MHD_add_response_header(reply, "Cache-Control", "no-store");
    if (peer->http->draining)
        MHD_add_response_header(reply, "Connection", "close");
    enum MHD_Result queued = MHD_queue_response(peer->connection, status, reply);
    MHD_destroy_response(reply);
    return queued;
}

static enum MHD_Result send_whole(client *peer) {
    sb_http_response *response = &peer->response;
    size_t size = response->body.len;
    count_reply(peer, size);
    struct MHD_Response *reply =
        MHD_create_response_from_buffer(size, sb_buf_take(&response->body), MHD_RESPMEM_MUST_FREE);
    if (size)
        MHD_add_response_header(reply, "Content-Type", response->content_type);
    for (size_t i = 0; i < response->header_count; i++)
        MHD_add_response_header(reply, response->headers[i].name, response->headers[i].value);
    wait_for_client(peer, (int64_t)(size / SLOWEST_BYTES_PER_MS));
    return queue(peer, response->status, reply);
}

static ssize_t read_parts(void *parts, uint64_t, char *room, size_t size) {
    size_t count = sb_parts_read(parts, room, size);
    return count ? (ssize_t)count : MHD_CONTENT_READER_END_OF_STREAM;
}

static enum MHD_Result send_parts(client *peer) {
    struct MHD_Response *reply = MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, CONNECTION_BYTES, read_parts, peer->parts, nullptr);
    MHD_add_response_header(reply, "Content-Type", SB_PARTS_TYPE);
    return queue(peer, MHD_HTTP_OK, reply);
}

static void handle(void *context) {
    client *peer = context;
    peer->http->options.handle(peer->http->options.context, &peer->request, &peer->response);
    if (!peer->in_parts)
        return;
    sb_parts_add(peer->parts, &peer->response.body);
    wait_for_client(peer, (int64_t)(sb_parts_unread(peer->parts) / SLOWEST_BYTES_PER_MS));
}

static enum MHD_Result respond(client *peer, sb_http_request *request) {
    peer->state = REPLYING;
    if (!set_deadline(peer, 0))
        return MHD_NO;
    sb_crowd_adapt(peer->http->requests);
    peer->looked_ms = sb_clock_ms();
    request->body_too_large = peer->received > SB_HTTP_MAX_BODY_BYTES;
    request->body = peer->discarding ? SB_STR("") : sb_buf_str(&peer->body);
    peer->request = *request;
    peer->response = (sb_http_response){.status = 200, .content_type = "application/json"};
    if (!sb_str_is(sb_str_from(sb_http_header(request, "Prefer")), SB_PREFER_PARTS)) {
        handle(peer);
        return send_whole(peer);
    }
    peer->parts = sb_parts_new(&peer->http->backlog);
    if (!sb_parts_start(peer->parts, STACK_BYTES, handle, peer))
        return MHD_NO;
    return sb_parts_await(peer->parts) ? send_parts(peer) : send_whole(peer);
}

static enum MHD_Result begin_body(client *peer, sb_http_request *request) {
    const sb_http_options *options = &peer->http->options;
    int64_t length = 0;
    bool large = sb_http_header(request, "Transfer-Encoding") ||
                 (sb_str_to_int(sb_str_from(sb_http_header(request, "Content-Length")), &length) &&
                  length > (int64_t)SMALL_BODY_BYTES);
    peer->state = READING_BODY;
    peer->discarding = length > (int64_t)SB_HTTP_MAX_BODY_BYTES ||
                       (large && !options->wants_body(options->context, request));
    if (length <= (int64_t)MAX_DISCARDED_BYTES)
        return MHD_YES;
    peer->received = MAX_DISCARDED_BYTES;
    return respond(peer, request);
}

static enum MHD_Result take_body(client *peer, sb_str piece) {
    peer->received += piece.len;
    peer->discarding |= peer->received > SB_HTTP_MAX_BODY_BYTES;
    if (!peer->discarding)
        sb_buf_add(&peer->body, piece);
    return peer->received <= MAX_DISCARDED_BYTES ? MHD_YES : MHD_NO;
}

/* Called after the headers, for each piece of the body, and at the end. */
static enum MHD_Result on_request(void *, struct MHD_Connection *, const char *, const char *method,
                                  const char *, const char *data, size_t *size, void **slot) {
    client *peer = *slot;
    sb_str piece = {data, *size};
    *size = 0;
    sb_http_request request = {.method = method,
                               .target = sb_buf_str(&peer->target),
                               .address = peer->address,
                               .client = peer};
    switch (peer->state) {
    case READING_HEADERS:
        return begin_body(peer, &request);
    case READING_BODY:
        return piece.len ? take_body(peer, piece) : respond(peer, &request);
    default:
        return MHD_NO;
    }
}

SB_PRINTF(2, 0) static void on_log(void *, const char *format, va_list args) {
    char line[256];
    vsnprintf(line, sizeof line, format, args);
    sb_log_debug("http: %.*s", SB_STR_ARG(sb_str_trim(sb_str_from(line))));
}

static struct MHD_Daemon *start_daemon(sb_http *http) {
    const sb_http_options *options = &http->options;
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)options->tls_cert},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)options->tls_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, nullptr}};
    struct MHD_OptionItem items[] = {
        {MHD_OPTION_LISTEN_SOCKET, options->listener, nullptr},
        {MHD_OPTION_CONNECTION_LIMIT, options->max_clients, nullptr},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, nullptr},
        {MHD_OPTION_THREAD_STACK_SIZE, STACK_BYTES, nullptr},
        {options->tls_cert ? MHD_OPTION_ARRAY : MHD_OPTION_END, 0, tls},
        {MHD_OPTION_END, 0, nullptr}};
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                     MHD_USE_ERROR_LOG | (options->tls_cert ? MHD_USE_TLS : 0);
    return MHD_start_daemon(flags, 0, nullptr, nullptr, on_request, http,       //
                            MHD_OPTION_EXTERNAL_LOGGER, on_log, http,           //
                            MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,  //
                            MHD_OPTION_URI_LOG_CALLBACK, on_request_line, http, //
                            MHD_OPTION_NOTIFY_COMPLETED, on_request_done, http, //
                            MHD_OPTION_ARRAY, items, MHD_OPTION_END);
}

sb_http *sb_http_start(const sb_http_options *options, sb_error *error) {
    sb_http *http = SB_NEW(sb_http);
    http->options = *options;
    uv_mutex_init(&http->lock);
    uv_mutex_lock(&http->lock); /* early clients wait in on_connection */
    http->daemon = start_daemon(http);
    bool committed = http->daemon && options->commit(options->context, error);
    uv_mutex_unlock(&http->lock);
    if (committed)
        return http;
    if (http->daemon) {
        sb_http_stop(http);
        return nullptr;
    }
    sb_error_set(error, SB_ERR_INVALID, "Cannot serve %s. --verbose shows why.",
                 options->tls_cert
                     ? "HTTPS: --tls-cert and --tls-key must be a matching pair in PEM, with no "
                       "passphrase"
                     : "HTTP");
    uv_mutex_destroy(&http->lock);
    free(http);
    return nullptr;
}

void sb_http_sweep(sb_http *http) {
    int64_t now = sb_clock_ms();
    uv_mutex_lock(&http->lock);
    for (client *peer = LIST_FIRST(&http->clients); peer; peer = LIST_NEXT(peer, link)) {
        int64_t deadline = peer->deadline_ms;
        if (deadline > 0 && now >= deadline &&
            atomic_compare_exchange_strong(&peer->deadline_ms, &deadline, EXPIRED))
            shutdown(peer->socket, SHUT_RDWR);
    }
    uv_mutex_unlock(&http->lock);
}

void sb_http_drain(sb_http *http) {
    if (atomic_exchange(&http->draining, true))
        return;
    /* The socket must stay open until the daemon has stopped; this refuses newcomers at once. */
    shutdown(MHD_quiesce_daemon(http->daemon), SHUT_RDWR);
}

bool sb_http_busy(const sb_http *http) {
    return http->requests > 0;
}

void sb_http_stop(sb_http *http) {
    sb_http_drain(http);
    http->abandoning = true;
    for (int64_t end = sb_clock_ms() + LAST_REPLIES_MS; sb_http_busy(http) && sb_clock_ms() < end;)
        uv_sleep(2);
    MHD_stop_daemon(http->daemon);
    close(http->options.listener);
    uv_mutex_destroy(&http->lock);
    free(http);
}
