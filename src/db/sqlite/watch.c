/* Interrupts statements whose job has ended. */
#include "watch.h"

#include <stdlib.h>
#include <uv.h>

constexpr int NS_PER_MS = 1000000;

struct sb_sqlite_watch {
    uv_mutex_t lock;
    uv_cond_t changed;
    uv_thread_t thread;
    enum { UNSTARTED, LOOKING, ASLEEP, CLOSING } state;
    LIST_HEAD(, sb_sqlite_watched) running;
};

/* Again at each look, since SQLite forgets an interrupt that comes before the first step. */
static void look(sb_sqlite_watched *statement) {
    if (!statement->gave_up && !sb_job_alive(statement->job, &statement->reason))
        statement->gave_up = true;
    if (statement->gave_up)
        sqlite3_interrupt(statement->db);
}

static void keep_watch(void *context) {
    sb_sqlite_watch *watch = context;
    uv_mutex_lock(&watch->lock);
    while (watch->state != CLOSING) {
        if (watch->state == ASLEEP) {
            uv_cond_wait(&watch->changed, &watch->lock);
            continue;
        }
        (void)uv_cond_timedwait(&watch->changed, &watch->lock, SB_JOB_POLL_MS * NS_PER_MS);
        if (LIST_EMPTY(&watch->running) && watch->state == LOOKING)
            watch->state = ASLEEP;
        for (sb_sqlite_watched *each = LIST_FIRST(&watch->running); each;
             each = LIST_NEXT(each, entry))
            look(each);
    }
    uv_mutex_unlock(&watch->lock);
}

void *sb_sqlite_watch_new(void) {
    sb_sqlite_watch *watch = SB_NEW(sb_sqlite_watch);
    if (uv_mutex_init(&watch->lock) != 0 || uv_cond_init(&watch->changed) != 0)
        abort();
    return watch;
}

void sb_sqlite_watch_free(void *shared) {
    sb_sqlite_watch *watch = shared;
    uv_mutex_lock(&watch->lock);
    bool started = watch->state != UNSTARTED;
    watch->state = CLOSING;
    uv_cond_signal(&watch->changed);
    uv_mutex_unlock(&watch->lock);
    if (started)
        uv_thread_join(&watch->thread);
    uv_cond_destroy(&watch->changed);
    uv_mutex_destroy(&watch->lock);
    free(watch);
}

bool sb_sqlite_watch_begin(sb_sqlite_watch *watch, sb_sqlite_watched *statement, sb_error *error) {
    statement->gave_up = false;
    uv_mutex_lock(&watch->lock);
    int status =
        watch->state == UNSTARTED ? uv_thread_create(&watch->thread, keep_watch, watch) : 0;
    if (watch->state == ASLEEP)
        uv_cond_signal(&watch->changed);
    if (status == 0) {
        watch->state = LOOKING;
        LIST_INSERT_HEAD(&watch->running, statement, entry);
    }
    uv_mutex_unlock(&watch->lock);
    return status == 0 ||
           SB_FAIL(error, SB_ERR_UNAVAILABLE, "Cannot start a thread: %s.", uv_strerror(status));
}

void sb_sqlite_watch_end(sb_sqlite_watch *watch, sb_sqlite_watched *statement) {
    uv_mutex_lock(&watch->lock);
    LIST_REMOVE(statement, entry);
    uv_mutex_unlock(&watch->lock);
}
