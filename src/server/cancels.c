/* The work that can be cancelled now, and the cancels that came before their work. */
#include "cancels.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/map.h"

#include <stdlib.h>
#include <sys/queue.h>
#include <uv.h>

constexpr int EARLY_CANCELS = 256;
constexpr int EARLY_CANCEL_MS = 5000;
constexpr int ENDED_KEYS = 1024;

struct sb_cancellable {
    LIST_ENTRY(sb_cancellable) link;
    atomic_bool *flag;
    size_t key_len;
    char key[];
};

typedef struct {
    char *key;
    size_t key_len;
    int64_t until_ms;
} early_cancel;

struct sb_cancels {
    uv_mutex_t lock;
    LIST_HEAD(, sb_cancellable) running; /* no longer than there are connections */
    early_cancel early[EARLY_CANCELS];   /* a ring: the oldest gives way */
    size_t next_early;
    int64_t any_early_until_ms;
    uint64_t ended[ENDED_KEYS]; /* a ring of the hashes of the keys that left last */
    size_t next_ended;
};

sb_cancels *sb_cancels_new(void) {
    sb_cancels *cancels = SB_NEW(sb_cancels);
    uv_mutex_init(&cancels->lock);
    return cancels;
}

void sb_cancels_free(sb_cancels *cancels) {
    for (size_t i = 0; i < EARLY_CANCELS; i++)
        free(cancels->early[i].key);
    uv_mutex_destroy(&cancels->lock);
    free(cancels);
}

static bool take_early_cancel(sb_cancels *cancels, sb_str key) {
    int64_t now = sb_clock_ms();
    for (size_t i = 0; i < EARLY_CANCELS && now < cancels->any_early_until_ms; i++) {
        early_cancel *early = &cancels->early[i];
        if (now < early->until_ms && sb_str_eq(key, (sb_str){early->key, early->key_len})) {
            early->until_ms = 0;
            return true;
        }
    }
    return false;
}

static void keep_early_cancel(sb_cancels *cancels, sb_str key) {
    early_cancel *early = &cancels->early[cancels->next_early++ % EARLY_CANCELS];
    free(early->key);
    *early = (early_cancel){sb_str_dup(key), key.len, sb_clock_ms() + EARLY_CANCEL_MS};
    cancels->any_early_until_ms = early->until_ms;
}

/* Such a cancel is late, and must not lie in wait for the key's next use. */
static bool has_ended(const sb_cancels *cancels, sb_str key) {
    uint64_t hash = sb_hash(key);
    for (size_t i = 0; i < ENDED_KEYS; i++)
        if (cancels->ended[i] == hash)
            return true;
    return false;
}

sb_cancellable *sb_cancels_enter(sb_cancels *cancels, sb_str key, atomic_bool *flag) {
    sb_cancellable *work = sb_alloc(1, sizeof *work + key.len);
    work->flag = flag;
    work->key_len = key.len;
    memcpy(work->key, key.ptr, key.len);
    uv_mutex_lock(&cancels->lock);
    LIST_INSERT_HEAD(&cancels->running, work, link);
    if (take_early_cancel(cancels, key))
        *flag = true;
    uv_mutex_unlock(&cancels->lock);
    return work;
}

void sb_cancels_leave(sb_cancels *cancels, sb_cancellable *work) {
    if (!work)
        return;
    uv_mutex_lock(&cancels->lock);
    LIST_REMOVE(work, link);
    cancels->ended[cancels->next_ended++ % ENDED_KEYS] =
        sb_hash((sb_str){work->key, work->key_len});
    uv_mutex_unlock(&cancels->lock);
    free(work);
}

bool sb_cancels_fire(sb_cancels *cancels, sb_str key, bool may_be_early) {
    bool found = false;
    uv_mutex_lock(&cancels->lock);
    for (sb_cancellable *work = LIST_FIRST(&cancels->running); work; work = LIST_NEXT(work, link)) {
        if (sb_str_eq(key, (sb_str){work->key, work->key_len})) {
            *work->flag = true;
            found = true;
        }
    }
    if (!found && may_be_early && !has_ended(cancels, key))
        keep_early_cancel(cancels, key);
    uv_mutex_unlock(&cancels->lock);
    return found;
}
