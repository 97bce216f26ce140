/* Gives libcurl its socket events and its timer.
 *
 * libcurl asks us to forget a connection's socket after every request and to watch it again for
 * the next. Obeying costs five system calls a request, so a connection keeps its watcher until it
 * is closed, and stops it only if the socket stirs while nobody wants it. */
#include "multi.h"

#include "sqlbridge/base/map.h"
#include "system.h"

#include <stdlib.h>

enum { MAX_IDLE_CONNECTIONS = 256 };

struct sb_multi {
    uv_timer_t timer;
    CURLM *curl;
    sb_map watchers; /* by socket */
    sb_multi_fn done;
};

typedef struct {
    uv_poll_t poll;
    sb_multi *multi;
    curl_socket_t socket;
    int events;      /* being polled for */
    int wanted;      /* by libcurl */
    bool connection; /* so we hear when it closes, unlike the resolver's sockets */
} watcher;

static sb_str key_of(const curl_socket_t *socket) {
    return (sb_str){(const char *)socket, sizeof *socket};
}

static void free_owner(uv_handle_t *handle) {
    free(handle->data);
}

static watcher *watch(sb_multi *multi, curl_socket_t socket) {
    watcher *self = SB_NEW(watcher);
    if (uv_poll_init_socket(multi->timer.loop, &self->poll, socket) != 0) {
        free(self);
        return nullptr;
    }
    uv_unref((uv_handle_t *)&self->poll);
    self->poll.data = self;
    self->multi = multi;
    self->socket = socket;
    sb_map_put(&multi->watchers, key_of(&self->socket), self);
    return self;
}

static void forget(sb_multi *multi, curl_socket_t socket) {
    watcher *self = sb_map_remove(&multi->watchers, key_of(&socket));
    if (self)
        uv_close((uv_handle_t *)&self->poll, free_owner);
}

static void act(sb_multi *multi, curl_socket_t socket, int events) {
    int count;
    curl_multi_socket_action(multi->curl, socket, events, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(multi->curl, &count));) {
        CURL *easy = message->easy_handle;
        CURLcode result = message->data.result;
        curl_multi_remove_handle(multi->curl, easy);
        multi->done(easy, result);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events);

static void poll_wanted(watcher *self) {
    if (self->events != self->wanted)
        uv_poll_start(&self->poll, self->wanted, on_ready);
    self->events = self->wanted;
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    watcher *self = poll->data;
    if (status < 0 || !self->wanted) {
        uv_poll_stop(poll);
        self->events = 0;
    }
    /* On an error libcurl is left to read it, and whatever arrived before it. */
    if (status < 0)
        events = UV_READABLE | UV_WRITABLE;
    if (self->wanted)
        act(self->multi, self->socket,
            (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
                (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
    if (self->wanted && !uv_is_closing((uv_handle_t *)poll))
        poll_wanted(self);
}

static int on_interest(CURL *, curl_socket_t socket, int what, void *context, void *) {
    sb_multi *multi = context;
    watcher *self = sb_map_get(&multi->watchers, key_of(&socket));
    if (what == CURL_POLL_REMOVE) {
        if (self && self->connection)
            self->wanted = 0;
        else
            forget(multi, socket);
        return 0;
    }
    /* Failing here would end every transfer; unwatched, this one alone times out. */
    if (!self && !(self = watch(multi, socket)))
        return 0;
    self->wanted =
        (what & CURL_POLL_IN ? UV_READABLE : 0) | (what & CURL_POLL_OUT ? UV_WRITABLE : 0);
    poll_wanted(self);
    return 0;
}

static int on_socket_opened(void *context, curl_socket_t socket, curlsocktype) {
    watcher *self = watch(context, socket);
    if (!self)
        return CURL_SOCKOPT_ERROR;
    self->connection = true;
    sb_system_hide_socket(socket);
    return CURL_SOCKOPT_OK;
}

static int close_socket(void *context, curl_socket_t socket) {
    forget(context, socket);
    return sb_system_close_socket(socket);
}

static void on_timeout(uv_timer_t *timer) {
    act(timer->data, CURL_SOCKET_TIMEOUT, 0);
}

static int set_timer(CURLM *, long delay_ms, void *context) {
    sb_multi *multi = context;
    if (delay_ms < 0)
        uv_timer_stop(&multi->timer);
    else
        uv_timer_start(&multi->timer, on_timeout, (uint64_t)delay_ms, 0);
    return 0;
}

sb_multi *sb_multi_new(uv_loop_t *loop, sb_multi_fn done) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    sb_multi *multi = SB_NEW(sb_multi);
    multi->done = done;
    uv_timer_init(loop, &multi->timer);
    uv_unref((uv_handle_t *)&multi->timer);
    multi->timer.data = multi;
    multi->curl = curl_multi_init();
    curl_multi_setopt(multi->curl, CURLMOPT_SOCKETFUNCTION, on_interest);
    curl_multi_setopt(multi->curl, CURLMOPT_SOCKETDATA, multi);
    curl_multi_setopt(multi->curl, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(multi->curl, CURLMOPT_TIMERDATA, multi);
    curl_multi_setopt(multi->curl, CURLMOPT_MAXCONNECTS, (long)MAX_IDLE_CONNECTIONS);
    return multi;
}

void sb_multi_close(sb_multi *multi) {
    curl_multi_cleanup(multi->curl);
    for (size_t i = 0; i < multi->watchers.capacity; i++) {
        watcher *left = multi->watchers.slots[i].value;
        if (left)
            uv_close((uv_handle_t *)&left->poll, free_owner);
    }
    sb_map_fini(&multi->watchers);
    uv_close((uv_handle_t *)&multi->timer, free_owner);
}

CURL *sb_multi_new_easy(sb_multi *multi) {
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, on_socket_opened);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTDATA, multi);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, multi);
    return easy;
}

void sb_multi_add(sb_multi *multi, CURL *easy) {
    curl_multi_add_handle(multi->curl, easy);
}

void sb_multi_remove(sb_multi *multi, CURL *easy) {
    curl_multi_remove_handle(multi->curl, easy);
}
