/* Runs the loop for one request at a time, with the elapsed time and Ctrl-C. */
#include "session.h"

#include "backend.h"
#include "sqlbridge/base/clock.h"
#include "sqlbridge/json/write.h"
#include "wording.h"

#include <signal.h>

enum { LONG_WORK_MS = 1000, TICK_MS = 100 };

static const int stop_signals[] = {SIGINT, SIGTERM};

typedef struct sb_session {
    sb_cli *cli;
    uv_loop_t loop;
    uv_timer_t ticker;
    uv_signal_t signals[SB_COUNT(stop_signals)];
    sb_client_options options;
    sb_client *client;
    sb_toolbox *toolbox;
    sb_call **calls; /* kept for their payloads */
    size_t call_count;

    sb_ticket *ticket; /* NULL unless work is in flight */
    int64_t started_ms;
    bool interrupted, answered;
    sb_response *response;
    void (*take_part)(void *context, sb_json part);
    void *part_context;
} session;

static bool resolve(sb_cli *cli) {
    return cli->backend.client_type || sb_backend_resolve(cli, SB_FOR_TERMINAL);
}

static session *open_session(sb_cli *cli, const char *url) {
    session *self = SB_ARENA_NEW(&cli->arena, session, 1);
    int failure = uv_loop_init(&self->loop);
    if (failure) {
        sb_error_set(&cli->error, SB_ERR_IO, "cannot start: %s", uv_strerror(failure));
        return nullptr;
    }
    cli->session = self;
    self->cli = cli;
    self->loop.data = self;
    uv_timer_init(&self->loop, &self->ticker);
    for (size_t i = 0; i < SB_COUNT(stop_signals); i++)
        uv_signal_init(&self->loop, &self->signals[i]);
    self->toolbox = sb_toolbox_new(&cli->policy);
    self->options = cli->backend;
    self->options.url = url;
    self->client = sb_client_new(&self->loop, &self->options, &cli->error);
    return self->client ? self : nullptr;
}

/* Commands speak REST, which our server has beside its MCP endpoint. */
static session *rest_session(sb_cli *cli) {
    if (cli->session)
        return cli->session->client ? cli->session : nullptr;
    if (!resolve(cli))
        return nullptr;
    const char *url = cli->endpoint.base;
    if (cli->endpoint.relay)
        url = sb_arena_dup(&cli->arena, (sb_str){url, strlen(url) - strlen("/mcp")});
    return open_session(cli, url);
}

void sb_session_close(sb_cli *cli) {
    session *self = cli->session;
    if (!self)
        return;
    if (self->client)
        sb_client_close(self->client);
    uv_close((uv_handle_t *)&self->ticker, nullptr);
    for (size_t i = 0; i < SB_COUNT(stop_signals); i++)
        uv_close((uv_handle_t *)&self->signals[i], nullptr);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    for (size_t i = 0; i < self->call_count; i++)
        sb_call_free(self->calls[i]);
    sb_toolbox_free(self->toolbox);
    cli->session = nullptr;
}

/* The line is drawn over the last. */
static void show_elapsed(session *self, const char *verb, const char *ending) {
    sb_screen *screen = &self->cli->err;
    sb_buf_putc(&screen->pending, '\r');
    sb_screen_printf(screen, SB_DIM, "%s %.1f s%s", verb,
                     (double)(sb_clock_ms() - self->started_ms) / 1000, ending);
    sb_screen_flush(screen);
}

static void on_tick(uv_timer_t *timer) {
    show_elapsed(timer->loop->data, "Working for", "");
}

static void release_signals(session *self) {
    for (size_t i = 0; i < SB_COUNT(stop_signals); i++)
        uv_signal_stop(&self->signals[i]);
}

static void stop_watching(session *self) {
    uv_timer_stop(&self->ticker);
    release_signals(self);
}

/* A second interrupt finds no handler, and ends the program at once. */
static void on_signal(uv_signal_t *handle, int number) {
    session *self = handle->loop->data;
    stop_watching(self);
    self->interrupted = true;
    self->cli->status = 128 + number;
    if (self->ticket)
        sb_ticket_cancel(self->ticket);
}

static void watch_signals(session *self) {
    for (size_t i = 0; i < SB_COUNT(stop_signals); i++)
        uv_signal_start(&self->signals[i], on_signal, stop_signals[i]);
}

/* False if it was interrupted. The loop runs until a cancel, too, has been delivered. */
static bool wait_for(session *self, sb_ticket *ticket) {
    sb_cli *cli = self->cli;
    self->ticket = ticket;
    self->started_ms = sb_clock_ms();
    cli->tool_error = nullptr;
    sb_screen_flush(&cli->out);
    sb_screen_flush(&cli->err);
    watch_signals(self);
    uv_update_time(&self->loop);
    if (cli->err.columns)
        uv_timer_start(&self->ticker, on_tick, LONG_WORK_MS, TICK_MS);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    if (cli->err.columns && sb_clock_ms() - self->started_ms >= LONG_WORK_MS)
        show_elapsed(self, self->interrupted ? "Stopped after" : "Finished after", "\n");
    return !self->interrupted ||
           SB_FAIL(&cli->error, SB_ERR_CANCELLED, "cancelled.%s",
                   sb_cli_has(cli, SB_OPT_CONFIRM) ? " " SB_OUTCOME_UNKNOWN : "");
}

static void finish_waiting(session *self) {
    self->ticket = nullptr;
    stop_watching(self);
}

static void on_answer(void *context, sb_call *, bool cancelled) {
    session *self = context;
    self->answered = !cancelled;
    finish_waiting(self);
}

/* A handler could not run while a write waits for its reader, so a signal ends the program then.
 * The server that sends parts stops a statement whose connection closes. */
static void on_part(void *context, sb_str text) {
    session *self = context;
    sb_cli *cli = self->cli;
    sb_json part;
    bool parsed = sb_json_parse(text, &part, &cli->error) &&
                  sb_json_type_of(sb_json_get(part, "rows")) == SB_JSON_ARRAY;
    release_signals(self);
    if (parsed)
        self->take_part(self->part_context, part);
    else
        sb_fail_as_reply(cli, SB_STATUS_OK, (sb_json){});
    watch_signals(self);
    if (!parsed || cli->out.failure)
        sb_ticket_cancel(self->ticket);
}

bool sb_session_take_parts(sb_cli *cli, void (*take)(void *context, sb_json part), void *context) {
    session *self = rest_session(cli);
    if (!self)
        return false;
    self->take_part = take;
    self->part_context = context;
    return true;
}

static sb_call *run_tool(sb_cli *cli, const char *name, sb_json arguments, bool keep_payload) {
    session *self = rest_session(cli);
    if (!self)
        return nullptr;
    const sb_tool *tool = sb_toolbox_find(self->toolbox, sb_str_from(name), &cli->error);
    if (!tool)
        return nullptr;
    sb_call *call = sb_call_new(self->toolbox, tool, arguments);
    *SB_ARENA_PUSH(&cli->arena, self->calls, self->call_count) = call;
    if (keep_payload)
        sb_call_keep_payload(call);
    sb_ticket *ticket = sb_client_run_in_parts(
        self->client, call, self->take_part ? on_part : nullptr, on_answer, self);
    return wait_for(self, ticket) && self->answered ? call : nullptr;
}

const sb_answer *sb_session_answer(sb_cli *cli, const char *tool, sb_json arguments) {
    sb_call *call = run_tool(cli, tool, arguments, false);
    return call ? sb_call_answer(call) : nullptr;
}

sb_buf *sb_session_arguments(sb_cli *cli) {
    return &cli->request;
}

static sb_str take_arguments(sb_cli *cli) {
    const char *text = sb_arena_format(&cli->arena, "{%s}", sb_buf_cstr(&cli->request));
    sb_buf_truncate(&cli->request, 0);
    return sb_str_from(text);
}

bool sb_session_tool(sb_cli *cli, const char *tool, sb_json *payload) {
    *payload = (sb_json){};
    sb_str arguments = take_arguments(cli);
    sb_call *call =
        run_tool(cli, tool, (sb_json){arguments.ptr, arguments.ptr + arguments.len}, true);
    if (!call)
        return false;
    *payload = sb_call_payload(call);
    const sb_answer *answer = sb_call_answer(call);
    return answer->code == SB_OK || sb_fail_as_tool(cli, answer);
}

bool sb_session_tool_on_connection(sb_cli *cli, const char *tool, sb_json *payload) {
    if (!resolve(cli))
        return false;
    const char *chosen = sb_cli_text(cli, SB_OPT_CONNECTION);
    if (chosen || cli->saved_connection)
        sb_json_put_text(&cli->request, "connectionId", chosen ? chosen : cli->saved_connection);
    return sb_session_tool(cli, tool, payload);
}

bool sb_session_list(sb_cli *cli, const char *tool, const char *path, sb_json *payload) {
    return sb_session_tool_on_connection(cli, tool, payload) &&
           (sb_json_type_of(path ? sb_json_path(*payload, path) : *payload) == SB_JSON_ARRAY ||
            sb_fail_as_reply(cli, SB_STATUS_OK, *payload));
}

static void on_reply(void *context, const sb_reply *reply) {
    session *self = context;
    sb_cli *cli = self->cli;
    finish_waiting(self);
    self->response->status = reply->status;
    sb_str body = sb_str_skip_bom(reply->body);
    body.ptr = sb_arena_dup(&cli->arena, body);
    if (reply->status == 0)
        cli->error = *reply->failure;
    else if (!sb_json_parse(body, &self->response->body, &cli->error))
        self->response->body = (sb_json){};
}

/* False unless a reply came. */
static bool exchange(session *self, const sb_request *request, sb_response *response) {
    *response = (sb_response){};
    if (!self)
        return false;
    self->response = response;
    return wait_for(self, sb_client_send(self->client, request, on_reply, self)) &&
           response->status;
}

bool sb_session_send(sb_cli *cli, sb_method method, const char *target, sb_response *response) {
    sb_str body = cli->request.len ? take_arguments(cli) : SB_STR("");
    sb_request request = {method, sb_str_from(target), body, .repeatable = method == SB_GET};
    return exchange(rest_session(cli), &request, response) &&
           ((response->status < 300 && response->body.at) ||
            sb_fail_as_reply(cli, response->status, response->body));
}

static bool greet_mcp_endpoint(sb_cli *cli, sb_response *response) {
    sb_request request = {
        SB_POST, SB_STR(""),
        SB_STR("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\",\"params\":{"
               "\"protocolVersion\":\"2025-11-25\",\"capabilities\":{},\"clientInfo\":{"
               "\"name\":\"sqlbridge\",\"version\":\"" SB_VERSION "\"}}}")};
    sb_session_close(cli);
    bool replied = exchange(open_session(cli, cli->endpoint.base), &request, response);
    sb_session_close(cli);
    return replied &&
           (response->status < 300 || sb_fail_as_reply(cli, response->status, response->body));
}

bool sb_session_identify(sb_cli *cli, sb_response *caller) {
    *caller = (sb_response){};
    if (!resolve(cli) || (cli->endpoint.relay && !greet_mcp_endpoint(cli, caller)))
        return false;
    if (sb_session_send(cli, SB_GET, "/auth/me", caller))
        return true;
    caller->body = (sb_json){};
    return cli->endpoint.relay && caller->status;
}
