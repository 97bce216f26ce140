/* A queue of buffers between two threads. */
#include "parts.h"

#include <stdlib.h>
#include <sys/queue.h>
#include <uv.h>

typedef struct part {
    STAILQ_ENTRY(part) link;
    sb_buf bytes;
    size_t read;
} part;

struct sb_parts {
    void (*make)(void *context);
    void *context;
    uv_thread_t maker;
    bool started;
    atomic_size_t *backlog;
    atomic_size_t unread;
    atomic_bool dropped;
    part *reading; /* the reader's alone */

    uv_mutex_t lock; /* for the rest */
    uv_cond_t changed;
    STAILQ_HEAD(, part) queue;
    bool ended;
};

sb_parts *sb_parts_new(atomic_size_t *backlog) {
    sb_parts *parts = SB_NEW(sb_parts);
    parts->backlog = backlog;
    uv_mutex_init(&parts->lock);
    uv_cond_init(&parts->changed);
    STAILQ_INIT(&parts->queue);
    return parts;
}

static void run_maker(void *context) {
    sb_parts *parts = context;
    parts->make(parts->context);
    uv_mutex_lock(&parts->lock);
    parts->ended = true;
    uv_cond_signal(&parts->changed);
    uv_mutex_unlock(&parts->lock);
}

bool sb_parts_start(sb_parts *parts, size_t stack_bytes, void (*make)(void *context),
                    void *context) {
    parts->make = make;
    parts->context = context;
    uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, stack_bytes};
    return parts->started = uv_thread_create_ex(&parts->maker, &options, run_maker, parts) == 0;
}

void sb_parts_add(sb_parts *parts, sb_buf *bytes) {
    part *added = SB_NEW(part);
    added->bytes = *bytes;
    *bytes = (sb_buf){.limit = bytes->limit};
    parts->unread += added->bytes.len;
    *parts->backlog += added->bytes.len;
    uv_mutex_lock(&parts->lock);
    STAILQ_INSERT_TAIL(&parts->queue, added, link);
    uv_cond_signal(&parts->changed);
    uv_mutex_unlock(&parts->lock);
}

size_t sb_parts_unread(const sb_parts *parts) {
    return parts->unread;
}

bool sb_parts_dropped(const sb_parts *parts) {
    return parts->dropped;
}

bool sb_parts_await(sb_parts *parts) {
    if (parts->reading)
        return true;
    uv_mutex_lock(&parts->lock);
    while (STAILQ_EMPTY(&parts->queue) && !parts->ended)
        uv_cond_wait(&parts->changed, &parts->lock);
    parts->reading = STAILQ_FIRST(&parts->queue);
    if (parts->reading)
        STAILQ_REMOVE_HEAD(&parts->queue, link);
    uv_mutex_unlock(&parts->lock);
    return parts->reading;
}

static void finish_reading(sb_parts *parts) {
    parts->unread -= parts->reading->bytes.len;
    *parts->backlog -= parts->reading->bytes.len;
    sb_buf_fini(&parts->reading->bytes);
    free(parts->reading);
    parts->reading = nullptr;
}

size_t sb_parts_read(sb_parts *parts, char *room, size_t size) {
    size_t count = 0;
    while (!count && sb_parts_await(parts)) {
        sb_str rest = sb_str_skip(sb_buf_str(&parts->reading->bytes), parts->reading->read);
        count = SB_MIN(size, rest.len);
        memcpy(room, rest.ptr, count);
        parts->reading->read += count;
        if (count == rest.len)
            finish_reading(parts);
    }
    return count;
}

void sb_parts_free(sb_parts *parts) {
    if (!parts)
        return;
    parts->dropped = true;
    if (parts->started) {
        while (sb_parts_await(parts))
            finish_reading(parts);
        uv_thread_join(&parts->maker);
    }
    uv_cond_destroy(&parts->changed);
    uv_mutex_destroy(&parts->lock);
    free(parts);
}
