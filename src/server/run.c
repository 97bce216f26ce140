/* The main thread of a running server: signals, housekeeping, and the order of stopping. */
#include "auth.h"
#include "limiter.h"
#include "metrics.h"
#include "refresher.h"
#include "registry.h"
#include "router.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/log.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>
#include <uv.h>

constexpr int TICK_MS = 1000;
constexpr int MIN_RELOAD_MS = 50;
constexpr int DRAIN_POLL_MS = 10;
constexpr size_t MAX_PEM_BYTES = SB_MIB;
/* Beyond one for each client: databases, files and the loop. */
constexpr int SPARE_DESCRIPTORS = 1024;

static const int signal_numbers[] = {SIGTERM, SIGINT, SIGHUP};

typedef struct {
    sb_server *server;
    sb_http *http;
    uv_loop_t loop;
    uv_timer_t tick;
    uv_timer_t reload;
    uv_timer_t drain;
    uv_signal_t signals[SB_COUNT(signal_numbers)];
    uv_poll_t parent;
    int64_t drain_until_ms; /* 0 until a signal has come */
} runner;

static void on_tick(uv_timer_t *timer) {
    runner *run = timer->loop->data;
    sb_server *server = run->server;
    sb_http_sweep(run->http);
    sb_limiter_sweep(server->user_limiter, sb_clock_ms());
    sb_limiter_sweep(server->denial_limiter, sb_clock_ms());
    if (server->auth)
        sb_auth_record_uses(server->auth, server->store);
    const sb_roster *roster = sb_registry_roster(server->registry);
    for (size_t i = 0; i < roster->count; i++)
        sb_source_sweep(roster->entries[i].connection.source);
    sb_roster_unref(roster);
}

static void on_reload(uv_timer_t *timer) {
    runner *run = timer->loop->data;
    sb_error error;
    if (sb_registry_reload(run->server->registry, &error))
        return;
    sb_metrics_count(run->server->metrics, SB_COUNT_RELOAD_FAILURES);
    sb_log("%s The last good version stays in use.", error.message);
}

static void on_drain(uv_timer_t *timer) {
    runner *run = timer->loop->data;
    if (!sb_http_busy(run->http) || sb_clock_ms() >= run->drain_until_ms)
        uv_stop(timer->loop);
}

static void on_signal(uv_signal_t *signal, int number) {
    runner *run = signal->loop->data;
    const sb_server_options *options = run->server->options;
    if (number == SIGHUP) {
        on_reload(&run->reload);
    } else if (options->local || run->drain_until_ms) {
        uv_stop(signal->loop);
    } else {
        sb_http_drain(run->http);
        sb_log("Stopping once the calls in flight are answered.");
        run->drain_until_ms = sb_clock_ms() + options->stop_timeout_s * 1000;
        uv_timer_start(&run->drain, on_drain, 0, DRAIN_POLL_MS);
    }
}

static void on_parent(uv_poll_t *parent, int status, int) {
    char ignored[256];
    if (status < 0 || read(STDIN_FILENO, ignored, sizeof ignored) == 0)
        uv_stop(parent->loop);
}

static void watch(runner *run) {
    const sb_server_options *options = run->server->options;
    uint64_t reload_ms = (uint64_t)SB_MAX(options->reload_ms, MIN_RELOAD_MS);
    uv_timer_init(&run->loop, &run->tick);
    uv_timer_init(&run->loop, &run->reload);
    uv_timer_init(&run->loop, &run->drain);
    uv_timer_start(&run->tick, on_tick, TICK_MS, TICK_MS);
    uv_timer_start(&run->reload, on_reload, reload_ms, reload_ms);
    for (size_t i = 0; i < SB_COUNT(signal_numbers); i++) {
        uv_signal_init(&run->loop, &run->signals[i]);
        uv_signal_start(&run->signals[i], on_signal, signal_numbers[i]);
    }
    if (!options->local)
        return;
    /* What cannot be polled is a file, which has ended already. */
    if (uv_poll_init(&run->loop, &run->parent, STDIN_FILENO) == 0)
        uv_poll_start(&run->parent, UV_READABLE, on_parent);
    else
        uv_stop(&run->loop);
}

static void close_handle(uv_handle_t *handle, void *) {
    uv_close(handle, nullptr);
}

static void allow_descriptors(rlim_t wanted) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < wanted) {
        limit.rlim_cur = SB_MIN(wanted, limit.rlim_max);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/* It comes last, so that a start that fails revokes nothing. */
static bool bind_tokens(void *context, sb_error *error) {
    sb_server *server = context;
    return !server->auth || sb_auth_bind(server->auth, error);
}

static bool wants_body(void *server, const sb_http_request *request) {
    return sb_gate_knows(server, request);
}

static bool read_pem(const char *flag, const char *path, sb_buf *text, sb_error *error) {
    return !path || sb_file_read(path, text, error) ||
           SB_FAIL(error, error->code, "%s: %s", flag, error->message);
}

static sb_http *start_http(sb_server *server, int listener, sb_error *error) {
    const sb_server_options *options = server->options;
    sb_buf cert = {.limit = MAX_PEM_BYTES};
    sb_buf key = {.limit = MAX_PEM_BYTES};
    sb_http *http = nullptr;
    if (read_pem("--tls-cert", options->tls_cert_file, &cert, error) &&
        read_pem("--tls-key", options->tls_key_file, &key, error)) {
        sb_http_options http_options = {
            .listener = listener,
            .max_clients = (unsigned)options->max_clients,
            .client_timeout_ms = options->client_timeout_s * 1000,
            .tls_cert = options->tls_cert_file ? sb_buf_cstr(&cert) : nullptr,
            .tls_key = options->tls_key_file ? sb_buf_cstr(&key) : nullptr,
            .commit = bind_tokens,
            .wants_body = wants_body,
            .handle = sb_router_serve,
            .context = server,
        };
        http = sb_http_start(&http_options, error);
    }
    sb_buf_fini(&cert);
    sb_buf_fini(&key);
    return http;
}

bool sb_server_run(sb_server *server, int listener, void (*on_ready)(const sb_server *server),
                   sb_error *error) {
    allow_descriptors((rlim_t)server->options->max_clients + SPARE_DESCRIPTORS);
    runner run = {.server = server};
    int status = uv_loop_init(&run.loop);
    if (status != 0)
        return SB_FAIL(error, SB_ERR_IO, "Cannot start: %s.", uv_strerror(status));
    run.loop.data = &run;
    run.http = start_http(server, listener, error);
    if (run.http) {
        watch(&run);
        sb_refresher *refresher = sb_refresher_start(server);
        on_ready(server);
        uv_run(&run.loop, UV_RUN_DEFAULT);
        sb_http_stop(run.http);
        sb_refresher_stop(refresher);
        if (server->auth)
            sb_auth_record_uses(server->auth, server->store);
    }
    uv_walk(&run.loop, close_handle, nullptr);
    uv_run(&run.loop, UV_RUN_DEFAULT);
    uv_loop_close(&run.loop);
    return run.http != nullptr;
}
