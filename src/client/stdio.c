/* The stdio session: messages in, responses out, and when to end.
 *
 * Events only change state. Before the loop sleeps, `settle` does whatever that state allows, so
 * all the answers of one turn leave in one write, and a reader that falls behind holds up the
 * queue and then the input. */
#include "sqlbridge/client/stdio.h"

#include "exchange.h"
#include "jobs.h"
#include "sqlbridge/base/log.h"
#include "sqlbridge/mcp/frame.h"
#include "streams.h"
#include "system.h"

#include <signal.h>
#include <stdlib.h>

constexpr size_t MAX_BACKLOG_BYTES = SB_MIB;
enum { MAX_BATCH_MESSAGES = 256, TICK_MS = 500 };

static const int stop_signals[] = {SIGINT, SIGTERM};

/* The array that answers a batch, as it fills. */
typedef struct {
    size_t awaited;
    sb_buf responses;
} batch;

typedef struct {
    uv_loop_t loop;
    uv_prepare_t before_sleep;
    uv_timer_t ticker;
    uv_signal_t signals[SB_COUNT(stop_signals)];
    sb_input input;
    sb_output output;
    sb_framer framer;
    sb_mcp_session mcp;
    sb_jobs jobs;
    sb_buf response;
    enum { READING, DRAINING, STOPPED } state;
    int exit_status;
} session;

static void send_message(void *context, sb_str message) {
    session *self = context;
    if (message.len && self->state != STOPPED)
        sb_framer_write(&self->framer, message, &self->output.pending);
}

/* `group` is the batch that the request was in, or NULL. */
static void respond(void *context, void *group, sb_str response) {
    batch *to = group;
    if (!to) {
        send_message(context, response);
        return;
    }
    if (response.len) {
        sb_buf_putc(&to->responses, to->responses.len ? ',' : '[');
        sb_buf_add(&to->responses, response);
    }
    if (--to->awaited)
        return;
    if (to->responses.len)
        sb_buf_putc(&to->responses, ']');
    send_message(context, sb_buf_str(&to->responses));
    sb_buf_fini(&to->responses);
    free(to);
}

static size_t unsent(void *context, void *group) {
    const session *self = context;
    const batch *to = group;
    return sb_output_backlog(&self->output) + (to ? to->responses.len : 0);
}

static sb_buf *fresh_response(session *self) {
    sb_buf_truncate(&self->response, 0);
    return &self->response;
}

static void refuse(session *self, batch *to, sb_str id, int code, const char *why) {
    sb_buf *out = fresh_response(self);
    sb_mcp_put_error(out, id, code, "%s: %s",
                     code == SB_RPC_PARSE_ERROR ? "Parse error" : "Invalid request", why);
    respond(self, to, sb_buf_str(out));
}

static void serve_message(session *self, sb_json value, size_t size, batch *to) {
    sb_mcp_message message;
    sb_error error;
    if (!sb_mcp_read(value, &message, &error)) {
        if (message.kind == SB_MCP_REQUEST)
            refuse(self, to, message.id, SB_RPC_INVALID_REQUEST, error.message);
        else
            respond(self, to, SB_STR(""));
        return;
    }
    if (to && message.id.len && sb_json_is(message.method, "initialize")) {
        refuse(self, to, message.id, SB_RPC_INVALID_REQUEST, "`initialize` cannot be in a batch");
        return;
    }
    sb_buf *out = fresh_response(self);
    sb_mcp_step step = sb_mcp_serve(&self->mcp, &message, out);
    if (step.action == SB_MCP_CALL_TOOL || step.action == SB_MCP_LIST_TOOLS) {
        sb_jobs_add(&self->jobs, &message, &step, size, to);
        return;
    }
    respond(self, to, sb_buf_str(out));
    if (step.action == SB_MCP_CANCEL)
        sb_jobs_cancel(&self->jobs, step.cancelled_id);
    if (step.action == SB_MCP_EXIT) {
        self->state = DRAINING;
        self->exit_status = self->mcp.shut_down ? EXIT_SUCCESS : EXIT_FAILURE;
    }
}

static void serve_batch(session *self, sb_json messages) {
    size_t count = sb_json_count(messages);
    if (self->mcp.agreed != SB_MCP_2025_03_26) {
        refuse(self, nullptr, SB_STR(""), SB_RPC_INVALID_REQUEST,
               "only revision 2025-03-26 has batches");
    } else if (!count || count > MAX_BATCH_MESSAGES) {
        refuse(self, nullptr, SB_STR(""), SB_RPC_INVALID_REQUEST,
               "a batch has from 1 to 256 messages");
    } else {
        /* It awaits the end of this loop too, so that it outlasts it. */
        batch *to = SB_NEW(batch);
        *to = (batch){count + 1, {.limit = self->output.pending.limit}};
        for (sb_json_iter part = sb_json_iterate(messages); sb_json_next(&part);)
            serve_message(self, part.value, sb_json_span(part.value).len, to);
        respond(self, to, SB_STR(""));
    }
}

static void serve_text(session *self, sb_str text) {
    sb_json root;
    sb_error error;
    if (!sb_mcp_parse(text, &root, &error)) {
        sb_id_finder finder = {};
        sb_id_finder_feed(&finder, text);
        refuse(self, nullptr, finder.id, SB_RPC_PARSE_ERROR, error.message);
    } else if (sb_json_type_of(root) == SB_JSON_ARRAY) {
        serve_batch(self, root);
    } else {
        serve_message(self, root, text.len, nullptr);
    }
}

static bool reader_keeps_up(const session *self) {
    return sb_output_backlog(&self->output) < MAX_BACKLOG_BYTES;
}

static bool may_read(const session *self) {
    return self->state == READING && reader_keeps_up(self) && !sb_jobs_full(&self->jobs);
}

/* False if no whole message has come. */
static bool serve_next(session *self) {
    sb_str text;
    sb_frame_kind kind = sb_framer_next(&self->framer, &text);
    if (kind == SB_FRAME_MESSAGE)
        serve_text(self, text);
    else if (kind == SB_FRAME_TOO_LARGE)
        refuse(self, nullptr, text, SB_RPC_INVALID_REQUEST, "the message is larger than 4 MiB");
    else if (kind == SB_FRAME_NO_LENGTH)
        refuse(self, nullptr, text, SB_RPC_PARSE_ERROR, "the headers lack a valid Content-Length");
    else if (self->framer.ended)
        self->state = DRAINING;
    return kind != SB_FRAME_NONE;
}

static void take_on_work(session *self) {
    while (may_read(self) && serve_next(self))
        continue;
    if (reader_keeps_up(self))
        sb_jobs_start(&self->jobs);
}

static void on_input(void *context, sb_str bytes) {
    session *self = context;
    if (self->input.failure) {
        sb_log("cannot read stdin: %s", uv_strerror(self->input.failure));
        self->exit_status = EXIT_FAILURE;
    }
    self->framer.ended = !bytes.len;
    sb_framer_feed(&self->framer, bytes);
    take_on_work(self);
    if (!may_read(self))
        sb_input_flow(&self->input, false);
}

/* The loop then runs until the cancellations are delivered and any child has gone. */
static void stop(session *self) {
    self->state = STOPPED;
    sb_jobs_cancel(&self->jobs, SB_STR(""));
    if (self->jobs.relay)
        sb_relay_leave(self->jobs.relay);
    sb_client_close(self->jobs.client);
    sb_input_close(&self->input);
    sb_output_close(&self->output);
    uv_close((uv_handle_t *)&self->before_sleep, nullptr);
    uv_close((uv_handle_t *)&self->ticker, nullptr);
}

static void settle(uv_prepare_t *handle) {
    session *self = handle->loop->data;
    do {
        take_on_work(self);
        sb_input_flow(&self->input, may_read(self) && !self->framer.ended);
    } while (sb_output_flush(&self->output));

    if (self->output.broken && !self->output.is_pipe) {
        sb_log("cannot write to stdout");
        self->exit_status = EXIT_FAILURE;
    }
    if (self->output.broken ||
        (self->state == DRAINING && sb_jobs_idle(&self->jobs) && !sb_output_backlog(&self->output)))
        stop(self);
}

/* A client that is killed may leave its pipes open in a wrapper or another of its children. With
 * a file on either side there is no client, and we outlive a shell as any command does. */
static bool client_gone(const session *self) {
    return self->output.is_pipe &&
           ((!sb_output_backlog(&self->output) && sb_system_reader_gone()) ||
            (sb_input_is_pipe(&self->input) && sb_system_parent_gone()));
}

static void on_tick(uv_timer_t *timer) {
    session *self = timer->loop->data;
    if (client_gone(self))
        stop(self);
    else if (reader_keeps_up(self))
        sb_jobs_report(&self->jobs, send_message);
}

static void on_signal(uv_signal_t *handle, int) {
    session *self = handle->loop->data;
    if (self->state != STOPPED)
        stop(self);
}

static void run(session *self) {
    uv_loop_t *loop = &self->loop;
    for (size_t i = 0; i < SB_COUNT(stop_signals); i++) {
        uv_signal_init(loop, &self->signals[i]);
        uv_signal_start(&self->signals[i], on_signal, stop_signals[i]);
        uv_unref((uv_handle_t *)&self->signals[i]);
    }
    sb_input_open(&self->input, loop);
    sb_output_open(&self->output, loop);
    uv_prepare_init(loop, &self->before_sleep);
    uv_prepare_start(&self->before_sleep, settle);
    uv_timer_init(loop, &self->ticker);
    uv_timer_start(&self->ticker, on_tick, TICK_MS, TICK_MS);
    uv_run(loop, UV_RUN_DEFAULT);
    for (size_t i = 0; i < SB_COUNT(stop_signals); i++)
        uv_close((uv_handle_t *)&self->signals[i], nullptr);
    uv_run(loop, UV_RUN_DEFAULT);
}

static void serve(session *self, sb_client *client, const sb_tool_policy *policy) {
    self->loop.data = self;
    self->input = (sb_input){on_input, self};
    self->jobs = (sb_jobs){client, .finished = respond, .unsent = unsent, .context = self};
    if (sb_client_endpoint(client)->relay)
        self->jobs.relay = sb_relay_new(client, policy);
    else
        self->jobs.toolbox = sb_toolbox_new(policy);
    sb_jobs_init(&self->jobs);
    self->mcp =
        (sb_mcp_session){self->jobs.toolbox, SB_MCP_2024_11_05, SB_MCP_LAST_LEGACY, .stdio = true};
    run(self);
    if (self->jobs.relay)
        sb_relay_free(self->jobs.relay);
    else
        sb_toolbox_free(self->jobs.toolbox);
    sb_jobs_fini(&self->jobs);
    sb_framer_fini(&self->framer);
    sb_buf_fini(&self->response);
}

int sb_stdio_serve(const sb_client_options *backend, const sb_tool_policy *policy) {
    sb_system_claim_stdio();
    session self = {};
    int status = uv_loop_init(&self.loop);
    if (status != 0) {
        sb_log("cannot start: %s", uv_strerror(status));
        return EXIT_FAILURE;
    }
    sb_error error;
    sb_client *client = sb_client_new(&self.loop, backend, &error);
    if (client)
        serve(&self, client, policy);
    else
        sb_log("%s", error.message);
    uv_loop_close(&self.loop);
    sb_system_release_stdio();
    return client ? self.exit_status : EXIT_FAILURE;
}
