/* Opens a link with its login's current password.
 *
 * The client libraries look a host's name up in a call that nothing can interrupt. So a server is
 * connected to on a thread of its own, which the caller can leave behind to tidy up. */
#include "opening.h"

#include "sqlbridge/base/os.h"

#include <pthread.h>
#include <stdlib.h>

constexpr size_t PASSWORD_FILE_MAX_BYTES = 64 * SB_KIB;
/* Past the end of its job, a driver gets this long to say for itself what it was waiting for. */
constexpr int GRACE_MS = 5 * SB_JOB_POLL_MS;
/* For one pool, of which all but the pool's size have been left behind. */
constexpr int MAX_ATTEMPTS = 64;

static bool read_password(const char *path, sb_arena *arena, const char **password,
                          sb_error *error) {
    sb_buf text = {.limit = PASSWORD_FILE_MAX_BYTES};
    bool ok = sb_file_read(path, &text, error);
    sb_str line = sb_str_trim(sb_buf_str(&text));
    *password = sb_arena_dup(arena, line);
    if (ok && (line.len == 0 || strcspn(*password, "\n") < line.len))
        ok = SB_FAIL(error, SB_ERR_INVALID,
                     "%s must hold the password alone, as one line of UTF-8.", path);
    if (!ok)
        sb_error_set(error, SB_ERR_UNAVAILABLE, "Cannot use the passwordFile: %s", error->message);
    sb_buf_fini(&text);
    return ok;
}

static sb_link *open_link(const sb_pool *pool, const sb_job *job, sb_error *error) {
    sb_target target = pool->target;
    const sb_login *login =
        target.access == SB_WRITE_LOGIN ? &target.config->write_login : &target.config->login;
    target.user = login->user;
    target.password = login->password;
    sb_arena arena = {};
    sb_link *link = nullptr;
    if (!login->password_file ||
        read_password(login->password_file, &arena, &target.password, error))
        link = pool->driver->open(&target, job, error);
    sb_arena_fini(&arena);
    return link;
}

typedef struct {
    sb_pool *pool;
    pthread_t thread;
    sb_job job; /* the caller's deadline, and `cancelled` */
    atomic_bool cancelled;
    atomic_int owners; /* the caller and the thread */
    sb_turns turns;    /* for the rest */
    bool done;
    sb_link *link; /* until the caller takes it */
    sb_error error;
} attempt;

static void leave(attempt *shared) {
    if (atomic_fetch_sub(&shared->owners, 1) > 1)
        return;
    if (shared->link)
        shared->pool->driver->close(shared->link);
    sb_turns_fini(&shared->turns);
    sb_source_unref(shared->pool->owner);
    free(shared);
}

static void *run_attempt(void *context) {
    attempt *shared = context;
    sb_link *link = open_link(shared->pool, &shared->job, &shared->error);
    shared->pool->attempts--;
    sb_turns_lock(&shared->turns);
    shared->link = link;
    shared->done = true;
    sb_turns_unlock(&shared->turns);
    leave(shared);
    return nullptr;
}

static bool is_done(void *shared) {
    return ((attempt *)shared)->done;
}

static sb_link *await_attempt(attempt *shared, const sb_job *job, sb_error *error) {
    sb_turns_lock(&shared->turns);
    if (!sb_turns_wait(&shared->turns, is_done, shared, job, error)) {
        shared->cancelled = error->code == SB_ERR_CANCELLED;
        sb_job grace = {};
        sb_job_limit(&grace, GRACE_MS);
        sb_error ignored;
        if (!sb_turns_wait(&shared->turns, is_done, shared, &grace, &ignored))
            sb_error_set_hint(error, "Nothing ran: connecting has stalled, as it does when the "
                                     "host's name cannot be looked up.");
    }
    bool done = shared->done;
    sb_turns_unlock(&shared->turns);
    if (!done) {
        pthread_detach(shared->thread);
        return nullptr;
    }
    pthread_join(shared->thread, nullptr);
    sb_link *link = shared->link;
    shared->link = nullptr;
    if (!link && !shared->cancelled)
        *error = shared->error;
    return link;
}

static attempt *start_attempt(sb_pool *pool, const sb_job *job) {
    attempt *shared = SB_NEW(attempt);
    shared->pool = pool;
    shared->job = (sb_job){job->deadline_ms, job->limit_ms, &shared->cancelled};
    shared->owners = 2;
    sb_turns_init(&shared->turns);
    sb_source_ref(pool->owner);
    if (pool->attempts++ < MAX_ATTEMPTS &&
        pthread_create(&shared->thread, nullptr, run_attempt, shared) == 0)
        return shared;
    pool->attempts--;
    shared->owners = 1;
    leave(shared);
    return nullptr;
}

sb_link *sb_pool_open_link(sb_pool *pool, const sb_job *job, sb_error *error) {
    if (pool->driver->capabilities & SB_IS_FILE)
        return open_link(pool, job, error);
    attempt *shared = start_attempt(pool, job);
    if (!shared) {
        sb_error_set(error, SB_ERR_UNAVAILABLE,
                     "Too many attempts to connect have stalled. Try again shortly.");
        return nullptr;
    }
    sb_link *link = await_attempt(shared, job, error);
    leave(shared);
    return link;
}
