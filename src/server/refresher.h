/* Keeps every connection's index advice fresh, on a thread of its own. */
#pragma once

#include "server.h"

typedef struct sb_refresher sb_refresher;

/* NULL if the options turn it off. */
sb_refresher *sb_refresher_start(sb_server *server);
/* Cancels a refresh that is under way, and waits for the thread. Takes NULL too. */
void sb_refresher_stop(sb_refresher *refresher);
