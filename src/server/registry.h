/* Keeps the current roster of connections, and makes a new one when the connection file changes. */
#pragma once

#include "roster.h"

/* Where connections come from. All of it must outlive the registry. */
typedef struct {
    const char *file;             /* or NULL */
    const char *const *databases; /* each [NAME=]URL_OR_FILE */
    size_t database_count;
    const char *demo_file; /* or NULL */
    bool local;            /* roles do not count, and the file must exist */
    bool writes;           /* in local mode, whether any connection may write */
} sb_registry_options;

typedef struct sb_registry sb_registry;

sb_registry *sb_registry_new(const sb_registry_options *options, sb_error *error);
void sb_registry_free(sb_registry *registry);

/* From any thread. Release it with sb_roster_unref. */
const sb_roster *sb_registry_roster(sb_registry *registry);

/* From one thread. False once for each bad edit, which leaves the last good roster in use. */
[[nodiscard]] bool sb_registry_reload(sb_registry *registry, sb_error *error);
