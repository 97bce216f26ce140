/* The demo: a small shop in SQLite. */
#pragma once

#include "roster.h"

/* Gives the path of the demo's file in `folder`, making both if need be, or NULL. */
const char *sb_demo_make(const char *folder, sb_arena *arena, sb_error *error);

void sb_demo_add(sb_roster *roster, const char *path, bool writable, const sb_roster *previous);
