/* Queues, starts, cancels and answers tool calls. */
#include "jobs.h"

#include "sqlbridge/base/clock.h"

#include <stdlib.h>

constexpr int MAX_IN_FLIGHT = 256;
/* Reading goes on well past that, so that pings and cancellations are seen. */
constexpr size_t MAX_HELD_BYTES = 16 * SB_MIB;
constexpr size_t JOB_OVERHEAD_BYTES = 4 * SB_KIB;
constexpr size_t KEEP_RESPONSE_BYTES = 256 * SB_KIB;
/* Calls in flight finish whether or not the client reads. Past this, only small responses wait. */
constexpr size_t MAX_UNSENT_BYTES = 256 * SB_MIB;
constexpr size_t SMALL_RESPONSE_BYTES = SB_MIB;
constexpr int PROGRESS_EVERY_S = 2;

typedef struct {
    sb_link link;
    sb_jobs *jobs;
    void *group;
    size_t size;
    sb_revision revision;
    bool cancelled;
    int64_t came_ms;
    int64_t reported_s;

    sb_call *call;
    sb_ticket *ticket;
    sb_forward *forward; /* instead of those two, in the relay */

    sb_str id, progress_token;
    char text[]; /* of those two */
} job;

void sb_jobs_init(sb_jobs *jobs) {
    sb_list_init(&jobs->waiting);
    sb_list_init(&jobs->running);
    jobs->response.limit = SIZE_MAX / 4; /* what goes into it is bounded already */
}

void sb_jobs_fini(sb_jobs *jobs) {
    sb_buf_fini(&jobs->response);
}

static sb_str copy_to(char *room, sb_str text) {
    if (text.len)
        memcpy(room, text.ptr, text.len);
    return (sb_str){room, text.len};
}

void sb_jobs_add(sb_jobs *jobs, const sb_mcp_message *message, const sb_mcp_step *step, size_t size,
                 void *group) {
    sb_str token = sb_json_span(message->progress_token);
    job *self = sb_alloc(1, sizeof *self + message->id.len + token.len);
    self->jobs = jobs;
    self->group = group;
    self->size = size + JOB_OVERHEAD_BYTES;
    self->revision = step->revision;
    self->came_ms = token.len ? sb_clock_ms() : 0;
    self->id = copy_to(self->text, message->id);
    self->progress_token = copy_to(self->text + self->id.len, token);
    if (jobs->relay)
        self->forward = sb_forward_new(jobs->relay, message, step->revision);
    else
        self->call = sb_call_new(jobs->toolbox, step->tool, message->arguments);
    jobs->held_bytes += self->size;
    sb_list_append(&jobs->waiting, &self->link);
}

/* Hands over what is in `response`. */
static void finish(job *self) {
    sb_jobs *jobs = self->jobs;
    sb_list_remove(&self->link);
    jobs->held_bytes -= self->size;
    if (jobs->response.len > SMALL_RESPONSE_BYTES &&
        jobs->unsent(jobs->context, self->group) >= MAX_UNSENT_BYTES) {
        sb_buf_fini(&jobs->response);
        sb_mcp_put_error(&jobs->response, self->id, SB_RPC_INTERNAL_ERROR,
                         "The call ran, but its answer was dropped: %zu MiB of earlier answers are "
                         "still unread",
                         MAX_UNSENT_BYTES / SB_MIB);
    }
    jobs->finished(jobs->context, self->group,
                   self->cancelled ? SB_STR("") : sb_buf_str(&jobs->response));
    if (jobs->response.capacity > KEEP_RESPONSE_BYTES)
        sb_buf_fini(&jobs->response);
    sb_buf_truncate(&jobs->response, 0);
    sb_call_free(self->call);
    sb_forward_free(self->forward);
    free(self);
}

static void on_answer(void *context, sb_call *call, bool cancelled) {
    job *self = context;
    if (!cancelled)
        sb_mcp_put_answer(&self->jobs->response, self->id, self->revision, sb_call_answer(call));
    self->jobs->running_count--;
    finish(self);
}

static void on_forwarded(void *context) {
    job *self = context;
    self->jobs->running_count--;
    finish(self);
}

void sb_jobs_start(sb_jobs *jobs) {
    while (!sb_list_empty(&jobs->waiting) && jobs->running_count < MAX_IN_FLIGHT) {
        job *self = (job *)jobs->waiting.next;
        sb_list_remove(&self->link);
        sb_list_append(&jobs->running, &self->link);
        jobs->running_count++;
        if (self->forward)
            sb_forward_start(self->forward, &jobs->response, on_forwarded, self);
        else
            self->ticket = sb_client_run(jobs->client, self->call, on_answer, self);
    }
}

static bool mark_cancelled(job *self, sb_str id) {
    if (self->cancelled || (id.len && !sb_mcp_same_id(id, self->id)))
        return false;
    return self->cancelled = true;
}

void sb_jobs_cancel(sb_jobs *jobs, sb_str id) {
    SB_LIST_EACH(link, &jobs->waiting) {
        if (mark_cancelled((job *)link, id))
            finish((job *)link);
    }
    SB_LIST_EACH(link, &jobs->running) {
        job *self = (job *)link;
        if (!mark_cancelled(self, id))
            continue;
        if (self->forward)
            sb_forward_cancel(self->forward);
        else
            sb_ticket_cancel(self->ticket);
    }
}

void sb_jobs_report(sb_jobs *jobs, void (*send)(void *context, sb_str message)) {
    const sb_link *lists[] = {&jobs->running, &jobs->waiting};
    int64_t now_ms = sb_clock_ms();
    for (size_t i = 0; i < SB_COUNT(lists); i++) {
        SB_LIST_EACH(link, lists[i]) {
            job *self = (job *)link;
            int64_t seconds = (now_ms - self->came_ms) / 1000;
            if (!self->progress_token.len || self->cancelled ||
                seconds < self->reported_s + PROGRESS_EVERY_S)
                continue;
            self->reported_s = seconds;
            sb_mcp_put_progress(&jobs->response, self->revision, self->progress_token, seconds);
            send(jobs->context, sb_buf_str(&jobs->response));
            sb_buf_truncate(&jobs->response, 0);
        }
    }
}

bool sb_jobs_idle(const sb_jobs *jobs) {
    return sb_list_empty(&jobs->waiting) && sb_list_empty(&jobs->running);
}

bool sb_jobs_full(const sb_jobs *jobs) {
    return jobs->held_bytes >= MAX_HELD_BYTES;
}
