/* Takes each request to its one outcome: deadlines, retries and giving up.
 *
 * A ticket is always waiting for one thing, and its timer is always set, which is what keeps the
 * loop running while there is work. */
#include "child.h"
#include "exchange.h"
#include "fault.h"
#include "list.h"
#include "system.h"
#include "token.h"

#include <stdlib.h>

enum {
    NOTICE_TIMEOUT_MS = 5000,
    CLOSING_WAIT_MS = 1000, /* for notices; clients kill a server 2 s after asking it to end */
    RETRY_WINDOW_MS = 2000,
    /* A stream mostly ends just after its answer. Waiting for that keeps the connection. */
    PEEK_DELAY_MS = 10,
};

static const uint64_t retry_delays_ms[] = {100, 400};

struct sb_client {
    sb_client_options options;
    sb_arena arena;
    sb_transport transport;
    sb_child *child; /* in local mode */
    sb_buf token;
    sb_link tickets;
    bool closing;
};

typedef enum {
    AWAITS_CHILD,
    AWAITS_REPLY,
    AWAITS_PEEK, /* and the reply, part of which has come */
    AWAITS_RETRY,
    AWAITS_TURN, /* of the loop, to give an outcome that is already known */
    FINISHED,
} ticket_state;

struct sb_ticket {
    sb_link link;
    sb_client *client;
    uv_timer_t timer;
    ticket_state state;
    bool cancelled;

    const sb_request *request;
    sb_transfer *transfer;
    sb_error *failure; /* the outcome in AWAITS_TURN, if any */
    uint64_t started_ms, deadline_ms;
    size_t retries;
    bool token_renewed;
    unsigned sends; /* by the transfers before this one */

    /* Who waits: a call, a plain callback, an exchange, or for a notice nobody. */
    sb_call *call;
    sb_call_fn call_done;
    sb_part_fn take_part;
    bool took_part;
    sb_reply_fn reply_done;
    sb_exchange exchange;
    void *context;
    sb_arena copies;
};

static void on_timer(uv_timer_t *timer);
static void begin(sb_ticket *ticket, const sb_request *request);

static uint64_t now_ms(const sb_ticket *ticket) {
    return uv_now(ticket->timer.loop);
}

static bool is_notice(const sb_ticket *ticket) {
    return !ticket->call && !ticket->reply_done && !ticket->exchange.done;
}

static void await(sb_ticket *ticket, ticket_state state, uint64_t until_ms) {
    uint64_t now = now_ms(ticket);
    ticket->state = state;
    uv_timer_start(&ticket->timer, on_timer, until_ms > now ? until_ms - now : 0, 0);
}

static void drop_transfer(sb_ticket *ticket) {
    if (ticket->transfer)
        ticket->sends += ticket->transfer->sends;
    sb_transfer_release(ticket->transfer);
    ticket->transfer = nullptr;
}

static void free_if_finished(sb_client *client) {
    if (!client->closing || !sb_list_empty(&client->tickets))
        return;
    sb_transport_close(&client->transport);
    if (client->child)
        sb_child_close(client->child);
    sb_buf_fini(&client->token);
    sb_arena_fini(&client->arena);
    free(client);
}

static void free_ticket(uv_handle_t *timer) {
    sb_ticket *ticket = timer->data;
    sb_list_remove(&ticket->link);
    free_if_finished(ticket->client);
    sb_arena_fini(&ticket->copies);
    free(ticket->failure);
    free(ticket);
}

/* `reply` is NULL for a call that needed no request. */
static void deliver(sb_ticket *ticket, const sb_reply *reply) {
    if (ticket->call && reply && !ticket->cancelled) {
        sb_call_feed(ticket->call, reply);
        drop_transfer(ticket);
        const sb_request *next = sb_call_request(ticket->call);
        if (next) {
            begin(ticket, next);
            return;
        }
    }
    ticket->state = FINISHED;
    if (ticket->call)
        ticket->call_done(ticket->context, ticket->call, ticket->cancelled);
    else if (ticket->reply_done)
        ticket->reply_done(ticket->context, reply);
    else if (ticket->exchange.done)
        ticket->exchange.done(ticket->context, reply, ticket->transfer);
    drop_transfer(ticket);
    uv_close((uv_handle_t *)&ticket->timer, free_ticket);
}

static void deliver_reply(sb_ticket *ticket) {
    const sb_transfer *transfer = ticket->transfer;
    deliver(ticket, &(sb_reply){sb_transfer_status(transfer), sb_buf_str(&transfer->body)});
}

static unsigned count_sends(const sb_ticket *ticket) {
    return ticket->sends + (ticket->transfer ? ticket->transfer->sends : 0);
}

static unsigned sends_left(const sb_ticket *ticket) {
    return (ticket->request->repeatable ? 1 + SB_COUNT(retry_delays_ms) : 1) - count_sends(ticket);
}

static void stop_statement(sb_ticket *ticket) {
    if (count_sends(ticket) && ticket->request->cancel_target.len)
        sb_client_notify(ticket->client,
                         &(sb_request){SB_POST, ticket->request->cancel_target, .repeatable = true},
                         SB_STR(""));
}

/* The error's hint is advice that holds only if the request cannot have changed anything. */
static void give_up(sb_ticket *ticket, sb_error *error) {
    const char *advice = error->hint;
    if (count_sends(ticket) && !ticket->request->repeatable)
        advice = SB_OUTCOME_UNKNOWN;
    sb_error_set(error, error->code, "%s%s%s", error->message, *advice ? " " : "", advice);
    stop_statement(ticket);
    deliver(ticket, &(sb_reply){.failure = error});
}

static void fail_soon(sb_ticket *ticket, const sb_error *error) {
    ticket->failure = sb_realloc(ticket->failure, 1, sizeof *error);
    *ticket->failure = *error;
    await(ticket, AWAITS_TURN, 0);
}

static void attempt(sb_ticket *ticket) {
    sb_client *client = ticket->client;
    sb_transport *transport = &client->transport;
    sb_error error = {};
    if (client->child && !(transport->socket_path = sb_child_socket(client->child))) {
        /* A child that has ended has no statement left to stop. */
        if (!is_notice(ticket) && sb_child_start(client->child, &error))
            await(ticket, AWAITS_CHILD, ticket->deadline_ms);
        else
            fail_soon(ticket, &error);
        sb_transport_open(transport); /* while the child loads */
        return;
    }
    sb_token_read(&client->options, &client->token, &error);
    sb_str token = sb_buf_str(&client->token);
    if (!sb_token_check(&client->options, &transport->endpoint, token, &error)) {
        fail_soon(ticket, &error);
        return;
    }
    await(ticket, AWAITS_REPLY, ticket->deadline_ms);
    ticket->transfer =
        sb_transfer_start(transport, ticket->request, token, ticket->exchange.headers, ticket);
    ticket->transfer->max_sends = sends_left(ticket);
    if (ticket->take_part)
        sb_transfer_expect_parts(ticket->transfer);
}

static void begin(sb_ticket *ticket, const sb_request *request) {
    int64_t timeout_ms =
        request->timeout_ms ? request->timeout_ms : ticket->client->options.timeout_ms;
    uv_update_time(ticket->timer.loop);
    ticket->request = request;
    ticket->started_ms = now_ms(ticket);
    ticket->deadline_ms = ticket->started_ms + (uint64_t)timeout_ms;
    ticket->retries = ticket->sends = 0;
    ticket->token_renewed = false;
    if (ticket->exchange.delay_ms)
        await(ticket, AWAITS_RETRY, ticket->started_ms + (uint64_t)ticket->exchange.delay_ms);
    else
        attempt(ticket);
}

static void on_child_started(void *context, const sb_error *failure) {
    sb_client *client = context;
    SB_LIST_EACH(link, &client->tickets) {
        sb_ticket *ticket = (sb_ticket *)link;
        if (ticket->state == AWAITS_CHILD && failure)
            fail_soon(ticket, failure);
        else if (ticket->state == AWAITS_CHILD)
            attempt(ticket);
    }
}

static bool retry_later(sb_ticket *ticket) {
    int64_t asked_ms = sb_fault_retry_after_ms(ticket->transfer);
    if (asked_ms < 0 || ticket->retries == SB_COUNT(retry_delays_ms) || !sends_left(ticket))
        return false;
    uint64_t at_ms = now_ms(ticket) + SB_MAX((uint64_t)asked_ms, retry_delays_ms[ticket->retries]);
    if (at_ms >= SB_MIN(ticket->started_ms + RETRY_WINDOW_MS, ticket->deadline_ms))
        return false;
    ticket->retries++;
    drop_transfer(ticket);
    await(ticket, AWAITS_RETRY, at_ms);
    return true;
}

/* Deals with a 401 for which the token file is to blame: rotated meanwhile, or unreadable. */
static bool blame_token_file(sb_ticket *ticket) {
    sb_client *client = ticket->client;
    if (!client->options.token_file || sb_transfer_status(ticket->transfer) != 401)
        return false;
    sb_error fault;
    sb_token_read(&client->options, &client->token, &fault);
    if (!sb_str_eq(sb_buf_str(&client->token), sb_buf_str(&ticket->transfer->token)) &&
        sends_left(ticket) && !ticket->token_renewed) {
        ticket->token_renewed = true;
        drop_transfer(ticket);
        attempt(ticket);
        return true;
    }
    if (fault.code == SB_OK)
        return false;
    sb_error_set(&fault, SB_ERR_TOKEN,
                 "authentication failed (HTTP 401), and the token file gave no token: %s. Check "
                 "--token-file (DEEPSQL_TOKEN_FILE).",
                 fault.message);
    deliver(ticket, &(sb_reply){.failure = &fault});
    return true;
}

/* False if their taker has cancelled the ticket. */
static bool deliver_parts(sb_ticket *ticket) {
    for (sb_str part; !ticket->cancelled && sb_transfer_next_part(ticket->transfer, &part);) {
        uint64_t before_ms = now_ms(ticket);
        ticket->took_part = true;
        ticket->take_part(ticket->context, part);
        uv_update_time(ticket->timer.loop);
        ticket->deadline_ms += now_ms(ticket) - before_ms;
    }
    return !ticket->cancelled;
}

static void on_transfer_ended(sb_transfer *transfer) {
    sb_ticket *ticket = transfer->owner;
    if (ticket->take_part && !deliver_parts(ticket))
        return;
    /* A stream that has begun cannot be started over, only resumed by whoever reads it. */
    bool streamed = ticket->took_part || (ticket->exchange.suffices && transfer->body.len &&
                                          sb_transfer_status(transfer) == 200);
    if (blame_token_file(ticket) || (!streamed && retry_later(ticket)))
        return;
    sb_error error;
    if (sb_fault_describe(&ticket->client->transport, transfer, &error)) {
        give_up(ticket, &error);
        return;
    }
    if (sb_transfer_status(transfer) == 504) /* the gateway has given up, but not the database */
        stop_statement(ticket);
    deliver_reply(ticket);
}

static void on_transfer_grew(sb_transfer *transfer) {
    sb_ticket *ticket = transfer->owner;
    if (ticket->state == AWAITS_REPLY && ticket->take_part)
        await(ticket, AWAITS_PEEK, 0);
    else if (ticket->state == AWAITS_REPLY && ticket->exchange.suffices)
        await(ticket, AWAITS_PEEK, now_ms(ticket) + PEEK_DELAY_MS);
}

static void time_out(sb_ticket *ticket) {
    sb_error error;
    sb_error_set(&error, SB_ERR_TIMEOUT, "timed out after %.3g s waiting for %s.",
                 (double)(ticket->deadline_ms - ticket->started_ms) / 1000,
                 sb_fault_backend(&ticket->client->transport));
    sb_error_set_hint(&error, "Try again, ask for less, or check that the backend is well.");
    give_up(ticket, &error);
}

static void on_timer(uv_timer_t *timer) {
    sb_ticket *ticket = timer->data;
    if (ticket->state == AWAITS_PEEK && ticket->take_part && !deliver_parts(ticket))
        return;
    if (ticket->state == AWAITS_TURN)
        deliver(ticket, ticket->failure ? &(sb_reply){.failure = ticket->failure} : nullptr);
    else if (ticket->state == AWAITS_PEEK && ticket->exchange.suffices &&
             ticket->exchange.suffices(ticket->context, ticket->transfer))
        deliver_reply(ticket);
    else if (now_ms(ticket) >= ticket->deadline_ms)
        time_out(ticket);
    else if (ticket->state == AWAITS_RETRY)
        attempt(ticket);
    else
        await(ticket, AWAITS_REPLY, ticket->deadline_ms);
}

static sb_ticket *new_ticket(sb_client *client, void *context) {
    sb_ticket *ticket = SB_NEW(sb_ticket);
    ticket->client = client;
    ticket->context = context;
    uv_timer_init(client->transport.loop, &ticket->timer);
    ticket->timer.data = ticket;
    sb_list_append(&client->tickets, &ticket->link);
    return ticket;
}

sb_ticket *sb_client_send(sb_client *client, const sb_request *request, sb_reply_fn done,
                          void *context) {
    sb_ticket *ticket = new_ticket(client, context);
    ticket->reply_done = done;
    begin(ticket, request);
    return ticket;
}

sb_ticket *sb_client_run(sb_client *client, sb_call *call, sb_call_fn done, void *context) {
    return sb_client_run_in_parts(client, call, nullptr, done, context);
}

sb_ticket *sb_client_run_in_parts(sb_client *client, sb_call *call, sb_part_fn take,
                                  sb_call_fn done, void *context) {
    sb_ticket *ticket = new_ticket(client, context);
    ticket->take_part = take;
    if (take)
        ticket->exchange.headers = SB_STR("Prefer: " SB_PREFER_PARTS "\n");
    ticket->call = call;
    ticket->call_done = done;
    const sb_request *request = sb_call_request(call);
    if (request)
        begin(ticket, request);
    else
        await(ticket, AWAITS_TURN, 0);
    return ticket;
}

sb_ticket *sb_client_exchange(sb_client *client, const sb_request *request,
                              const sb_exchange *exchange, void *context) {
    sb_ticket *ticket = new_ticket(client, context);
    ticket->exchange = *exchange;
    begin(ticket, request);
    return ticket;
}

static sb_str keep(sb_ticket *ticket, sb_str text) {
    return text.len ? (sb_str){sb_arena_dup(&ticket->copies, text), text.len} : SB_STR("");
}

void sb_client_notify(sb_client *client, const sb_request *request, sb_str headers) {
    sb_ticket *ticket = new_ticket(client, nullptr);
    sb_request *copy = SB_ARENA_NEW(&ticket->copies, sb_request, 1);
    *copy =
        (sb_request){request->method, keep(ticket, request->target), keep(ticket, request->body),
                     .timeout_ms = client->closing ? CLOSING_WAIT_MS : NOTICE_TIMEOUT_MS,
                     .repeatable = request->repeatable};
    ticket->exchange.headers = keep(ticket, headers);
    begin(ticket, copy);
}

void sb_ticket_cancel(sb_ticket *ticket) {
    if (ticket->cancelled || ticket->state == FINISHED)
        return;
    ticket->cancelled = true;
    drop_transfer(ticket);
    stop_statement(ticket);
    sb_error error;
    sb_error_set(&error, SB_ERR_CANCELLED, "the request was cancelled.");
    fail_soon(ticket, &error);
}

const sb_endpoint *sb_client_endpoint(const sb_client *client) {
    return &client->transport.endpoint;
}

static bool choose_backend(sb_client *client, sb_error *error) {
    sb_client_options *options = &client->options;
    sb_transport *transport = &client->transport;
    if (!options->database_count && !options->config_file && !options->demo)
        return sb_endpoint_parse(options->url, &client->arena, &transport->endpoint, error);
    if (sb_system_no_local_mode)
        return SB_FAIL(error, SB_ERR_UNSUPPORTED, "%s", sb_system_no_local_mode);
    options->url = options->token = options->token_file = nullptr;
    transport->endpoint = (sb_endpoint){"http://localhost/api", .loopback = true};
    client->child = sb_child_new(transport->loop, options, on_child_started, client);
    return true;
}

sb_client *sb_client_new(uv_loop_t *loop, const sb_client_options *options, sb_error *error) {
    sb_client *client = SB_NEW(sb_client);
    client->options = *options;
    if (!options->timeout_ms)
        client->options.timeout_ms = SB_DEFAULT_TIMEOUT_MS;
    client->transport = (sb_transport){loop, &client->options, .grew = on_transfer_grew,
                                       .ended = on_transfer_ended};
    sb_list_init(&client->tickets);
    sb_system_prepare_network();
    if (choose_backend(client, error))
        return client;
    sb_client_close(client);
    return nullptr;
}

void sb_client_close(sb_client *client) {
    client->closing = true;
    SB_LIST_EACH(link, &client->tickets) {
        sb_ticket *ticket = (sb_ticket *)link;
        if (!is_notice(ticket)) {
            sb_ticket_cancel(ticket);
            continue;
        }
        ticket->deadline_ms = SB_MIN(ticket->deadline_ms, now_ms(ticket) + CLOSING_WAIT_MS);
        if (ticket->state == AWAITS_REPLY)
            await(ticket, AWAITS_REPLY, ticket->deadline_ms);
    }
    free_if_finished(client);
}
