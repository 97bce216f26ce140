/* A link on loan: runs statements on it, and hands it back clean. */
#include "session.h"

#include "sqlbridge/base/utf8.h"

#include <stdlib.h>

/* What sb_session_fetch holds at most. */
constexpr size_t FETCH_MAX_BYTES = 256 * SB_MIB;

struct sb_session {
    sb_pool *pool;
    sb_link *link; /* NULL if it died and could not be replaced */
    bool dirty;    /* SB_RUN_OWN may have left something on the link */
};

sb_session *sb_session_open(sb_pool *pool, const sb_job *job, sb_error *error) {
    sb_link *link = sb_pool_take(pool, job, error);
    if (!link)
        return nullptr;
    sb_session *session = SB_NEW(sb_session);
    *session = (sb_session){pool, link};
    return session;
}

sb_link *sb_session_link(sb_session *session) {
    return session->link;
}

/* A write link is never kept: one that died while idle would leave a write's outcome unknown. */
static bool make_reusable(const sb_session *session) {
    const sb_driver *driver = session->pool->driver;
    if (session->link->state != SB_LINK_READY || session->pool->target.access == SB_WRITE_LOGIN)
        return false;
    return !session->dirty || (driver->reset && driver->reset(session->link));
}

void sb_session_release(sb_session *session) {
    if (!session)
        return;
    if (session->link) {
        if (!make_reusable(session))
            session->link->state = SB_LINK_BROKEN;
        sb_pool_give(session->pool, session->link);
    }
    free(session);
}

/* Stands between the driver and the caller's sink. */
typedef struct {
    sb_row_sink sink;
    sb_row_sink *target;
    size_t max_cell_bytes;
    bool must_finish; /* a write goes on after its reader has had enough */
    bool full;
} relay_sink;

static void relay_columns(sb_row_sink *sink, const sb_result_column *columns, size_t count) {
    sb_row_sink *target = ((relay_sink *)sink)->target;
    if (target->columns)
        target->columns(target, columns, count);
}

static sb_value cut(sb_value value, size_t max_bytes) {
    if (value.text.len <= max_bytes)
        return value;
    value.full_len = SB_MAX(value.full_len, value.text.len);
    value.text = value.kind == SB_VALUE_BYTES ? (sb_str){value.text.ptr, max_bytes}
                                              : sb_utf8_prefix(value.text, max_bytes);
    return value;
}

/* What the row would take with no cell longer than `max_bytes`. */
static size_t row_bytes(const sb_value *values, size_t count, size_t max_bytes) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += SB_MIN(values[i].text.len, max_bytes);
    return total;
}

static bool deliver(const relay_sink *relay, const sb_value *values, size_t count) {
    size_t max_bytes = relay->max_cell_bytes;
    if (row_bytes(values, count, SIZE_MAX) <= max_bytes)
        return relay->target->row(relay->target, values, count);
    while (row_bytes(values, count, max_bytes) > SB_MAX(SB_ROW_MAX_BYTES, relay->max_cell_bytes))
        max_bytes /= 2;
    sb_value *shortened = sb_alloc(count, sizeof *shortened);
    for (size_t i = 0; i < count; i++)
        shortened[i] = cut(values[i], max_bytes);
    bool more = relay->target->row(relay->target, shortened, count);
    free(shortened);
    return more;
}

static bool relay_row(sb_row_sink *sink, const sb_value *values, size_t count) {
    relay_sink *relay = (relay_sink *)sink;
    relay->target->skipped = sink->skipped;
    if (!relay->full && relay->target->row)
        relay->full = !deliver(relay, values, count);
    return !relay->full || relay->must_finish;
}

/* Whatever killed one idle link has most likely killed the others. */
static bool replace_link(sb_session *session, const sb_job *job, sb_error *error) {
    sb_pool_close_idle(session->pool, 0);
    sb_pool_give(session->pool, session->link);
    session->link = sb_pool_take(session->pool, job, error);
    return session->link != nullptr;
}

bool sb_session_stream(sb_session *session, const sb_statement *statement, sb_row_sink *sink,
                       size_t max_cell_bytes, const sb_job *job, sb_error *error) {
    const sb_driver *driver = session->pool->driver;
    bool writer = session->pool->target.access == SB_WRITE_LOGIN;
    if (!session->link || session->link->state != SB_LINK_READY)
        return SB_FAIL(error, SB_ERR_UNAVAILABLE, "The connection to the database was lost.");
    if (statement->mode == SB_RUN_WRITE && !writer)
        return SB_FAIL(error, SB_ERR_DENIED, "A write needs the connection's write login.");
    if (memchr(statement->sql.ptr, '\0', statement->sql.len))
        return SB_FAIL(error, SB_ERR_INVALID, "The statement holds a NUL character.");
    if (!sb_job_alive(job, error))
        return false;

    relay_sink relay = {{relay_columns, relay_row}, sink, max_cell_bytes};
    relay.must_finish = statement->mode == SB_RUN_WRITE;
    bool ok = driver->run(session->link, statement, &relay.sink, job, error);
    if (!ok && session->link->state == SB_LINK_STALE && !writer && !session->dirty)
        ok = replace_link(session, job, error) &&
             driver->run(session->link, statement, &relay.sink, job, error);
    session->dirty |= statement->mode == SB_RUN_OWN;
    sink->affected = relay.sink.affected;
    return ok;
}

bool sb_session_run(sb_session *session, const sb_statement *statement, sb_row_sink *sink,
                    const sb_job *job, sb_error *error) {
    sb_row_sink nowhere = {};
    size_t max_cell_bytes =
        statement->max_cell_bytes ? statement->max_cell_bytes : SB_CELL_MAX_BYTES;
    return sb_session_stream(session, statement, sink ? sink : &nowhere, max_cell_bytes, job,
                             error);
}

typedef struct {
    sb_row_sink sink;
    sb_arena *arena;
    sb_rows *rows;
    size_t cell_count;
    size_t bytes;
} fetch_sink;

static void fetch_columns(sb_row_sink *sink, const sb_result_column *, size_t count) {
    ((fetch_sink *)sink)->rows->column_count = count;
}

static bool fetch_row(sb_row_sink *sink, const sb_value *values, size_t count) {
    fetch_sink *fetch = (fetch_sink *)sink;
    for (size_t i = 0; i < count; i++) {
        fetch->bytes += sizeof(char *) + values[i].text.len;
        if (fetch->bytes > FETCH_MAX_BYTES)
            return false;
        *SB_ARENA_PUSH(fetch->arena, fetch->rows->cells, fetch->cell_count) =
            values[i].kind == SB_VALUE_NULL ? nullptr : sb_arena_dup(fetch->arena, values[i].text);
    }
    fetch->rows->row_count++;
    return true;
}

bool sb_session_fetch(sb_session *session, const sb_statement *statement, sb_arena *arena,
                      sb_rows *rows, const sb_job *job, sb_error *error) {
    if (!rows)
        return sb_session_run(session, statement, nullptr, job, error);
    *rows = (sb_rows){};
    fetch_sink fetch = {{fetch_columns, fetch_row}, arena, rows};
    if (!sb_session_stream(session, statement, &fetch.sink, SIZE_MAX, job, error))
        return false;
    return fetch.bytes <= FETCH_MAX_BYTES ||
           SB_FAIL(error, SB_ERR_TOO_LARGE, "The database's answer is larger than %zu MiB.",
                   FETCH_MAX_BYTES / SB_MIB);
}
