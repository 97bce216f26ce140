/* Lets one request stop another by a key that both know. Any thread may use it. */
#pragma once

#include "sqlbridge/base/str.h"

#include <stdatomic.h>

typedef struct sb_cancels sb_cancels;
typedef struct sb_cancellable sb_cancellable;

sb_cancels *sb_cancels_new(void);
void sb_cancels_free(sb_cancels *cancels);

/* Until it leaves, firing `key` sets `flag`. The key is copied, and must say whose work it is. */
sb_cancellable *sb_cancels_enter(sb_cancels *cancels, sb_str key, atomic_bool *flag);
/* Takes NULL too. */
void sb_cancels_leave(sb_cancels *cancels, sb_cancellable *work);

/* Whether any work had this key. If none has, or had lately, and `may_be_early`, the next to enter
 * with it in a few seconds is stopped: a cancel can overtake its request on another connection. */
bool sb_cancels_fire(sb_cancels *cancels, sb_str key, bool may_be_early);
