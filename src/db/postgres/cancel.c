/* Asks the server to cancel what a connection is running. */
#include "cancel.h"

#include <pthread.h>
#include <stdlib.h>

struct sb_pg_cancel {
    PGcancel *request;
    atomic_int owners; /* the caller and the thread */
};

void sb_pg_cancel_free(sb_pg_cancel *cancel) {
    if (!cancel || atomic_fetch_sub(&cancel->owners, 1) > 1)
        return;
    PQfreeCancel(cancel->request);
    free(cancel);
}

/* A request that fails is not reported: the statement goes on, and so it is sent again. */
static void *send_request(void *context) {
    sb_pg_cancel *cancel = context;
    char reason[256];
    PQcancel(cancel->request, reason, sizeof reason);
    sb_pg_cancel_free(cancel);
    return nullptr;
}

sb_pg_cancel *sb_pg_cancel_start(PGconn *conn) {
    sb_pg_cancel *cancel = SB_NEW(sb_pg_cancel);
    cancel->request = PQgetCancel(conn);
    cancel->owners = 2;
    pthread_t thread;
    if (pthread_create(&thread, nullptr, send_request, cancel) == 0)
        pthread_detach(thread);
    else
        cancel->owners = 1;
    return cancel;
}

bool sb_pg_cancel_done(const sb_pg_cancel *cancel) {
    return atomic_load(&cancel->owners) == 1;
}
