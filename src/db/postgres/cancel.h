/* Asks the server to cancel what a connection is running.
 *
 * PQcancel blocks until the server answers, which a frozen one never does, so it runs on a thread
 * of its own. */
#pragma once

#include "postgres.h"

typedef struct sb_pg_cancel sb_pg_cancel;

sb_pg_cancel *sb_pg_cancel_start(PGconn *conn);
/* Once it is done the server has had its signal, so the cancel cannot reach a later statement. */
bool sb_pg_cancel_done(const sb_pg_cancel *cancel);
/* At any point. Takes NULL. */
void sb_pg_cancel_free(sb_pg_cancel *cancel);
