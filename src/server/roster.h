/* The connections as they were at one moment. Once made, a roster never changes, so any thread may
 * read it. */
#pragma once

#include "sqlbridge/server/route.h"

typedef struct {
    sb_connection connection;
    const char *problem; /* why it cannot be used, or NULL */
    bool for_admin;
    bool for_user;
} sb_entry;

typedef struct sb_roster {
    sb_entry *entries; /* only those that are opted in, in the file's order */
    size_t count;
    sb_arena arena;
    atomic_int references;
} sb_roster;

sb_roster *sb_roster_new(void);
const sb_roster *sb_roster_ref(const sb_roster *roster);
void sb_roster_unref(const sb_roster *roster);

/* Adds an entry, whose text must be in the roster's arena, and gives it its source: that of the
 * same connection in `previous`, with its pools, if nothing about the database has changed. */
void sb_roster_add(sb_roster *roster, sb_entry entry, const sb_db_config *config,
                   const sb_roster *previous);

/* `wanted`, with a number after it if that is taken. */
const char *sb_roster_unused_id(sb_roster *roster, sb_str wanted);

/* Adds a `[NAME=]URL_OR_FILE` for everyone. One that cannot be read is added with its problem. */
void sb_roster_add_database(sb_roster *roster, const char *argument, bool writable,
                            const sb_roster *previous);

static inline bool sb_entry_admits(const sb_entry *entry, const sb_caller *caller) {
    return caller->admin ? entry->for_admin : entry->for_user;
}

/* By id, by name or as seed:<id>; with NULL, the only one. The error tells nothing of those that
 * the caller may not use. */
const sb_entry *sb_roster_find(const sb_roster *roster, const char *wanted, const sb_caller *caller,
                               sb_error *error);
/* By sb_source_key, preferring one that can write. NULL if the caller has none. */
const sb_entry *sb_roster_find_database(const sb_roster *roster, const char *key,
                                        const sb_caller *caller);
