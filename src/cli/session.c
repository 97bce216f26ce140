/* Runs the loop for one request at a time, with the elapsed time and Ctrl-C. */
#include "session.h"

#include "backend.h"
#include "sqlbridge/base/clock.h"
#include "sqlbridge/json/write.h"

#include <signal.h>
#include <stdlib.h>

enum { LONG_WORK_MS = 1000, TICK_MS = 100 };

static const int stop_signals[] = {SIGINT, SIGTERM};

typedef struct sb_session {
    sb_cli *cli;
    uv_loop_t loop;
    uv_timer_t ticker;
    uv_signal_t signals[SB_COUNT(stop_signals)];
    sb_client *client;
    sb_toolbox *toolbox;
    sb_call **calls; /* kept for their payloads */
    size_t call_count;

    sb_ticket *ticket; /* NULL unless work is in flight */
    int64_t started_ms;
    bool interrupted;
    sb_response *response;
    bool succeeded;
} session;

static session *open_session(sb_cli *cli) {
    if (cli->session)
        return cli->session->client ? cli->session : NULL;
    if (!cli->backend.client_type && !sb_backend_resolve(cli, SB_FOR_TERMINAL))
        return NULL;
    /* Commands speak REST, which our server has beside its MCP endpoint. */
    sb_client_options *options = SB_ARENA_NEW(&cli->arena, sb_client_options, 1);
    *options = cli->backend;
    size_t base = sb_backend_relay_base(options->url);
    if (base)
        options->url = sb_arena_dup(&cli->arena, (sb_str){options->url, base});

    session *self = SB_ARENA_NEW(&cli->arena, session, 1);
    int failure = uv_loop_init(&self->loop);
    if (failure) {
        sb_error_set(&cli->error, SB_ERR_IO, "cannot start: %s", uv_strerror(failure));
        return NULL;
    }
    cli->session = self;
    self->cli = cli;
    self->loop.data = self;
    uv_timer_init(&self->loop, &self->ticker);
    for (size_t i = 0; i < SB_COUNT(stop_signals); i++)
        uv_signal_init(&self->loop, &self->signals[i]);
    self->toolbox = sb_toolbox_new(&cli->policy);
    self->client = sb_client_new(&self->loop, options, &cli->error);
    return self->client ? self : NULL;
}

void sb_session_close(sb_cli *cli) {
    session *self = cli->session;
    if (!self)
        return;
    if (self->client)
        sb_client_close(self->client);
    uv_close((uv_handle_t *)&self->ticker, NULL);
    for (size_t i = 0; i < SB_COUNT(stop_signals); i++)
        uv_close((uv_handle_t *)&self->signals[i], NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    for (size_t i = 0; i < self->call_count; i++)
        sb_call_free(self->calls[i]);
    sb_toolbox_free(self->toolbox);
    cli->session = NULL;
}

/* On a terminal the line is drawn over the last. */
static void show_elapsed(session *self, const char *verb, const char *ending) {
    sb_screen *screen = &self->cli->err;
    if (screen->columns)
        sb_buf_putc(&screen->pending, '\r');
    sb_screen_printf(screen, SB_DIM, "%s %.1f s%s", verb,
                     (double)(sb_clock_ms() - self->started_ms) / 1000, ending);
    sb_screen_flush(screen);
}

static void on_tick(uv_timer_t *timer) {
    show_elapsed(timer->loop->data, "Working for", "");
}

static void stop_watching(session *self) {
    uv_timer_stop(&self->ticker);
    for (size_t i = 0; i < SB_COUNT(stop_signals); i++)
        uv_signal_stop(&self->signals[i]);
}

/* A second interrupt finds no handler, and ends the program at once. */
static void on_signal(uv_signal_t *handle, int number) {
    session *self = handle->loop->data;
    stop_watching(self);
    self->interrupted = true;
    self->cli->status = 128 + number;
    if (self->ticket)
        sb_client_cancel(self->client, self->ticket);
}

/* False if it was interrupted. The loop runs until a cancel, too, has been delivered. */
static bool wait_for(session *self, sb_ticket *ticket) {
    sb_cli *cli = self->cli;
    self->ticket = ticket;
    self->started_ms = sb_clock_ms();
    cli->tool_error = NULL;
    sb_screen_flush(&cli->out);
    sb_screen_flush(&cli->err);
    for (size_t i = 0; i < SB_COUNT(stop_signals); i++)
        uv_signal_start(&self->signals[i], on_signal, stop_signals[i]);
    uv_update_time(&self->loop);
    if (cli->err.columns)
        uv_timer_start(&self->ticker, on_tick, LONG_WORK_MS, TICK_MS);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    if (sb_clock_ms() - self->started_ms >= LONG_WORK_MS)
        show_elapsed(self, self->interrupted ? "Stopped after" : "Finished in", "\n");
    return !self->interrupted || SB_FAIL(&cli->error, SB_ERR_CANCELLED, "cancelled.");
}

static void on_answer(void *context, sb_call *call, bool cancelled) {
    (void)call;
    (void)cancelled;
    session *self = context;
    self->ticket = NULL;
    stop_watching(self);
}

static sb_call *run_tool(sb_cli *cli, const char *name, sb_json arguments, bool keep_payload) {
    session *self = open_session(cli);
    if (!self)
        return NULL;
    const sb_tool *tool = sb_toolbox_find(self->toolbox, sb_str_from(name), &cli->error);
    if (!tool)
        return NULL;
    sb_call *call = sb_call_new(self->toolbox, tool, arguments);
    *SB_ARENA_PUSH(&cli->arena, self->calls, self->call_count) = call;
    if (keep_payload)
        sb_call_keep_payload(call);
    return wait_for(self, sb_client_run(self->client, call, on_answer, self)) ? call : NULL;
}

const sb_answer *sb_session_answer(sb_cli *cli, const char *tool, sb_json arguments) {
    sb_call *call = run_tool(cli, tool, arguments, false);
    return call ? sb_call_answer(call) : NULL;
}

/* The program opens every failure with "Error: " itself. */
static bool fail_with(sb_cli *cli, const sb_answer *answer) {
    sb_str text = sb_str_trim(answer->text);
    if (sb_str_starts(text, "Error: "))
        text = sb_str_skip(text, strlen("Error: "));
    cli->tool_error = sb_arena_dup(&cli->arena, text);
    return SB_FAIL(&cli->error, answer->code, "%s", cli->tool_error);
}

bool sb_session_tool(sb_cli *cli, const char *tool, sb_buf *members, sb_json *payload) {
    *payload = (sb_json){0};
    const char *text = sb_arena_format(&cli->arena, "{%s}", members ? sb_buf_cstr(members) : "");
    if (members)
        sb_buf_fini(members);
    sb_json arguments;
    if (!sb_json_parse(sb_str_from(text), &arguments, &cli->error))
        return false;
    sb_call *call = run_tool(cli, tool, arguments, true);
    if (!call)
        return false;
    *payload = sb_call_payload(call);
    const sb_answer *answer = sb_call_answer(call);
    return answer->code == SB_OK || fail_with(cli, answer);
}

bool sb_session_tool_on_connection(sb_cli *cli, const char *tool, sb_buf *members,
                                   sb_json *payload) {
    sb_buf none = {0};
    if (!members)
        members = &none;
    if (!open_session(cli)) {
        *payload = (sb_json){0};
        sb_buf_fini(members);
        return false;
    }
    const char *chosen = sb_cli_text(cli, SB_OPT_CONNECTION);
    if (chosen || cli->saved_connection)
        sb_json_put_text(members, "connectionId", chosen ? chosen : cli->saved_connection);
    return sb_session_tool(cli, tool, members, payload);
}

static void on_reply(void *context, const sb_reply *reply) {
    session *self = context;
    sb_cli *cli = self->cli;
    self->ticket = NULL;
    stop_watching(self);

    sb_reply kept = *reply;
    kept.body.ptr = sb_arena_dup(&cli->arena, reply->body);
    self->response->status = reply->status;
    self->succeeded = sb_reply_read(&kept, &self->response->body, &cli->error);
}

bool sb_session_send(sb_cli *cli, sb_method method, const char *target, const char *body,
                     sb_response *response) {
    *response = (sb_response){0};
    session *self = open_session(cli);
    if (!self)
        return false;
    sb_request request = {method, sb_str_from(target), sb_str_from(body),
                          .repeatable = method == SB_GET};
    self->response = response;
    return wait_for(self, sb_client_send(self->client, &request, on_reply, self)) &&
           self->succeeded;
}
