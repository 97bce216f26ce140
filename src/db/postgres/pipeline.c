/* Several statements in one round trip.
 *
 * An exchange is running until its job ends or its sink is full. From then it is stopping: it
 * still reads, and sends a cancel now and again, since one that arrives before the statement has
 * begun is lost. It is over when the server is ready again, or takes too long to be. */
#include "pipeline.h"

#include "cancel.h"
#include "large_row.h"
#include "result.h"
#include "socket.h"

#include "sqlbridge/base/clock.h"

#include <uv.h>

constexpr int CANCEL_REPEAT_MS = 100;
/* A cancel costs the server a process, so a result that is about to end is left to. */
constexpr int DRAIN_MS = 3;
/* libpq never shrinks its buffer, so a connection that carried a larger row is not kept. */
constexpr size_t KEPT_ROW_MAX_BYTES = 4 * SB_MIB;
/* libpq shows that a row is large only by how long it is in the copying. */
constexpr int LARGE_ROW_US = 50000;
/* What a prepared statement gives once its table has other columns. */
#define FEATURE_NOT_SUPPORTED "0A000"

typedef struct {
    sb_pg_link *link;
    sb_pg_pipeline *pipeline;
    const sb_job *job;
    sb_pg_reader reader;
    size_t step;
    bool preparing[SB_PG_MAX_STEPS]; /* a step's results come after those of preparing it */
    bool reused;                     /* the subject runs from a plan made earlier */
    int64_t reading_us;              /* spent copying from the socket since the last result */
    bool heard;                      /* the server has begun on it */
    bool full;                       /* the sink wants no more */
    bool failed;                     /* `error` says why */
    bool gave_up;                    /* the job ended, and `error` says why unless it has failed */
    sb_error *error;
    int64_t stop_by_ms; /* 0 while running */
    int64_t cancel_at_ms;
    sb_pg_cancel *cancel;
} exchange;

static void begin_stopping(exchange *x, int64_t delay_ms) {
    if (x->stop_by_ms)
        return;
    x->cancel_at_ms = sb_clock_ms() + delay_ms;
    x->stop_by_ms = x->cancel_at_ms + SB_STOP_TIMEOUT_MS;
}

/* Whether what goes wrong now changes the caller's answer. The steps after the subject only tidy
 * up, but a commit can still fail once the last step has run. */
static bool outcome_open(const exchange *x) {
    const sb_pg_pipeline *pipeline = x->pipeline;
    bool tidying = x->step > pipeline->subject && pipeline->subject + 1 < pipeline->step_count;
    return !x->full && !x->failed && !tidying;
}

static bool lose_link(exchange *x, const char *reason) {
    x->link->link.state = x->heard || x->gave_up ? SB_LINK_BROKEN : SB_LINK_STALE;
    if (!outcome_open(x))
        return false;
    x->failed = true;
    if (!x->gave_up)
        sb_error_set(x->error, SB_ERR_UNAVAILABLE, "The connection to PostgreSQL was lost: %.*s",
                     (int)strcspn(reason, "\n"), reason);
    if (x->pipeline->writes)
        sb_error_set_hint(x->error, "The write may or may not have been committed. Check before "
                                    "you send it again.");
    return false;
}

/* False once the statement has had its time to stop. */
static bool wait_while_stopping(exchange *x, int events) {
    int64_t now = sb_clock_ms();
    if (now >= x->cancel_at_ms) {
        if (!x->cancel || sb_pg_cancel_done(x->cancel)) {
            sb_pg_cancel_free(x->cancel);
            x->cancel = sb_pg_cancel_start(x->link->conn);
        }
        x->cancel_at_ms = now + CANCEL_REPEAT_MS;
    }
    struct pollfd watched = {.fd = PQsocket(x->link->conn), .events = (short)events};
    (void)poll(&watched, 1, (int)(x->cancel_at_ms - now));
    return now < x->stop_by_ms;
}

static bool row_still_fits(exchange *x) {
    if (x->reading_us < LARGE_ROW_US || sb_large_row_fits())
        return true;
    if (outcome_open(x) && !x->gave_up)
        sb_large_row_refuse(x->error);
    x->gave_up = true;
    return lose_link(x, "");
}

/* Sends what is unsent and reads what comes. False if the link is lost. */
static bool pump(exchange *x) {
    PGconn *conn = x->link->conn;
    int unsent = PQflush(conn);
    if (unsent < 0 || PQstatus(conn) == CONNECTION_BAD)
        return lose_link(x, PQerrorMessage(conn));
    int events = unsent ? POLLIN | POLLOUT : POLLIN;
    sb_error reason;
    if (x->stop_by_ms) {
        if (!wait_while_stopping(x, events))
            return lose_link(x, "the statement did not stop");
    } else if (!sb_socket_wait(PQsocket(conn), events, x->job, &reason)) {
        if (!x->failed)
            *x->error = reason;
        x->gave_up = true;
        begin_stopping(x, 0);
    }
    int64_t started_us = sb_clock_us();
    bool connected = PQconsumeInput(conn);
    x->reading_us += sb_clock_us() - started_us;
    return row_still_fits(x) && (connected || lose_link(x, PQerrorMessage(conn)));
}

static void take_rows(exchange *x, PGresult *result) {
    x->link->bloated |= PQresultMemorySize(result) > KEPT_ROW_MAX_BYTES;
    if (x->step != x->pipeline->subject || !x->pipeline->sink || x->full)
        return;
    x->full = !sb_pg_reader_take(&x->reader, result);
    if (x->full && x->reader.row_count != x->pipeline->row_limit)
        begin_stopping(x, DRAIN_MS);
}

static bool take_error(exchange *x, const PGresult *result) {
    x->pipeline->complete = false;
    sb_str severity = sb_str_from(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED));
    if (!sb_str_is(severity, "ERROR")) {
        const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
        return lose_link(x, message ? message : PQresultErrorMessage(result));
    }
    x->heard = true;
    if (outcome_open(x) && !x->gave_up) {
        sb_pg_read_error(result, x->error);
        x->pipeline->outdated = x->reused && x->reader.row_count == 0 &&
                                strcmp(x->error->sqlstate, FEATURE_NOT_SUPPORTED) == 0;
    }
    x->failed |= outcome_open(x);
    return true;
}

/* False if the link is lost. */
static bool take(exchange *x, PGresult *result) {
    switch (PQresultStatus(result)) {
    case PGRES_FATAL_ERROR:
        return take_error(x, result);
    case PGRES_COPY_IN:
    case PGRES_COPY_OUT:
    case PGRES_COPY_BOTH:
        x->link->link.state = SB_LINK_BROKEN;
        x->failed = true;
        return SB_FAIL(x->error, SB_ERR_SQL, "COPY cannot run here. Use SELECT or INSERT.");
    case PGRES_PIPELINE_ABORTED:
    case PGRES_PIPELINE_SYNC:
        return true;
    default:
        x->heard = true;
        take_rows(x, result);
        return true;
    }
}

/* From version 18 on, pg_stat_statements drops a comment that comes before a statement, so our mark
 * changes places with the first word. What follows keeps its position. */
static const char *with_mark_inside(const char *sql, sb_buf *room) {
    if (!sb_str_starts(sb_str_from(sql), SB_OWN_SQL))
        return sql;
    const char *word = sql + strlen(SB_OWN_SQL);
    const char *end = word + strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (*end && *end != ' ')
        return sql;
    sb_buf_truncate(room, 0);
    sb_buf_add(room, (sb_str){word, (size_t)(end - word)});
    sb_buf_puts(room, " " SB_OWN_SQL);
    sb_buf_puts(room, *end ? end + 1 : end);
    return sb_buf_cstr(room);
}

static bool send_step(exchange *x, size_t step, sb_buf *room) {
    PGconn *conn = x->link->conn;
    const sb_pg_pipeline *pipeline = x->pipeline;
    const char *sql = pipeline->steps[step];
    bool subject = step == pipeline->subject;
    bool kept = pipeline->keeps_plans && !(subject && pipeline->plans_subject_afresh);
    sb_pg_plan plan = kept ? sb_pg_plans_find(&x->link->plans, sql) : (sb_pg_plan){};
    if (!*plan.name)
        return PQsendQueryParams(conn, with_mark_inside(sql, room),
                                 subject ? (int)pipeline->param_count : 0, nullptr,
                                 pipeline->params, nullptr, nullptr, 0);
    x->preparing[step] = plan.is_new;
    x->reused |= subject && !plan.is_new;
    return (!plan.is_new ||
            PQsendPrepare(conn, plan.name, with_mark_inside(sql, room), 0, nullptr)) &&
           PQsendQueryPrepared(conn, plan.name, 0, nullptr, nullptr, nullptr, 0);
}

static bool send_steps(exchange *x) {
    PGconn *conn = x->link->conn;
    const sb_pg_pipeline *pipeline = x->pipeline;
    sb_buf room = {};
    bool sent = true;
    for (size_t i = 0; sent && i < pipeline->step_count; i++) {
        sent = send_step(x, i, &room);
        if (pipeline->separate && i + 1 < pipeline->step_count)
            sent = sent && PQpipelineSync(conn);
    }
    sb_buf_fini(&room);
    return (sent && PQpipelineSync(conn)) || lose_link(x, PQerrorMessage(conn));
}

/* libpq ends each step's results with NULL, and the whole with PGRES_PIPELINE_SYNC. */
static bool read_steps(exchange *x) {
    PGconn *conn = x->link->conn;
    for (bool step_begins = true, synced = false; !synced;) {
        if (step_begins && x->step == x->pipeline->subject)
            PQsetSingleRowMode(conn);
        while (PQisBusy(conn))
            if (!pump(x))
                return false;
        x->reading_us = 0;
        PGresult *result = PQgetResult(conn);
        step_begins = result == nullptr;
        if (step_begins && x->step < SB_PG_MAX_STEPS && x->preparing[x->step])
            x->preparing[x->step] = false;
        else if (step_begins && ++x->step > SB_PG_MAX_STEPS + 1)
            return lose_link(x, "the server's replies are out of step");
        synced = result && PQresultStatus(result) == PGRES_PIPELINE_SYNC &&
                 (!x->pipeline->separate || x->step == x->pipeline->step_count);
        bool alive = !result || take(x, result);
        PQclear(result);
        if (!alive)
            return false;
    }
    return true;
}

/* A cancel that is still on its way could hit the connection's next statement. */
static void settle_cancel(exchange *x) {
    while (x->cancel && !sb_pg_cancel_done(x->cancel) && x->link->link.state == SB_LINK_READY) {
        if (sb_clock_ms() >= x->stop_by_ms)
            x->link->link.state = SB_LINK_BROKEN;
        uv_sleep(1);
    }
    sb_pg_cancel_free(x->cancel);
}

bool sb_pg_pipeline_run(sb_pg_link *link, sb_pg_pipeline *pipeline, const sb_job *job,
                        sb_error *error) {
    exchange x = {link, pipeline, job, {pipeline->sink}, .error = error};
    pipeline->complete = true;
    if (!send_steps(&x) || !read_steps(&x))
        pipeline->complete = false;
    settle_cancel(&x);
    sb_pg_reader_fini(&x.reader);
    return !x.failed;
}
