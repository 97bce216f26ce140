/* Asks the advisor, now and then, to refresh the ledgers that are due. */
#include "refresher.h"

#include "registry.h"

#include "sqlbridge/advisor/advisor.h"
#include "sqlbridge/base/log.h"

#include <stdlib.h>
#include <uv.h>

constexpr uint64_t NS_PER_S = 1000000000;

struct sb_refresher {
    sb_server *server;
    uv_thread_t thread;
    uv_mutex_t lock; /* so that a stop cannot fall between the check and the wait */
    uv_cond_t wake;
    atomic_bool stopping;
};

static void refresh_all(sb_refresher *refresher) {
    sb_server *server = refresher->server;
    const sb_roster *roster = sb_registry_roster(server->registry);
    for (size_t i = 0; i < roster->count && !refresher->stopping; i++) {
        const sb_entry *entry = &roster->entries[i];
        sb_job job = {.cancelled = &refresher->stopping};
        sb_job_limit(&job, SB_ADVISOR_TIMEOUT_MS);
        sb_error error;
        if (!entry->problem &&
            !sb_advisor_refresh_if_due(entry->connection.source, server->store, &job, &error) &&
            error.code != SB_ERR_CANCELLED)
            sb_log("Connection \"%s\": its index advice was not refreshed: %s",
                   entry->connection.id, error.message);
    }
    sb_roster_unref(roster);
}

/* False once it is to stop. */
static bool rest(sb_refresher *refresher) {
    uint64_t pause_ns = (uint64_t)refresher->server->options->advice_check_s * NS_PER_S;
    uv_mutex_lock(&refresher->lock);
    if (!refresher->stopping)
        uv_cond_timedwait(&refresher->wake, &refresher->lock, pause_ns);
    uv_mutex_unlock(&refresher->lock);
    return !refresher->stopping;
}

static void work(void *refresher) {
    while (rest(refresher))
        refresh_all(refresher);
}

sb_refresher *sb_refresher_start(sb_server *server) {
    if (server->options->advice_check_s == 0)
        return nullptr;
    sb_refresher *refresher = SB_NEW(sb_refresher);
    refresher->server = server;
    if (uv_mutex_init(&refresher->lock) != 0 || uv_cond_init(&refresher->wake) != 0 ||
        uv_thread_create(&refresher->thread, work, refresher) != 0)
        abort();
    return refresher;
}

void sb_refresher_stop(sb_refresher *refresher) {
    if (!refresher)
        return;
    uv_mutex_lock(&refresher->lock);
    refresher->stopping = true;
    uv_cond_signal(&refresher->wake);
    uv_mutex_unlock(&refresher->lock);
    uv_thread_join(&refresher->thread);
    uv_cond_destroy(&refresher->wake);
    uv_mutex_destroy(&refresher->lock);
    free(refresher);
}
