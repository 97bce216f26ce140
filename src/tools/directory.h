/* What has lately been learnt of the backend's connections and of the caller. */
#pragma once

#include "sqlbridge/json/read.h"
#include "sqlbridge/sql/lexer.h"

#define SB_CONNECTIONS_TARGET "/connections"
#define SB_CALLER_TARGET "/auth/me"
constexpr int SB_DIRECTORY_FRESH_MS = 30000;

typedef struct {
    const char *id;
    const char *name;
    const char *access_level; /* or NULL */
    sb_dialect dialect;
    bool manages_content;
    bool manages_config;
} sb_connection;

/* A zeroed directory knows nothing. */
typedef struct {
    sb_connection *connections;
    size_t count;
    int64_t connections_until; /* on the monotonic clock */
    sb_arena arena;
    char *username; /* each may be NULL */
    char *role;
    int64_t caller_until;
} sb_directory;

void sb_directory_fini(sb_directory *directory);

/* Each takes the reply's body. Given a missing one, it forgets what it knew. */
void sb_directory_learn_connections(sb_directory *directory, sb_json list);
void sb_directory_learn_caller(sb_directory *directory, sb_json caller);

bool sb_directory_knows_connections(const sb_directory *directory);
bool sb_directory_knows_caller(const sb_directory *directory);

/* By id, seed:<id>, name, then either in another letter case; empty text matches all. Gives how
 * many match in the first way that any does, and one of them. */
size_t sb_directory_find(const sb_directory *directory, sb_str text, const sb_connection **found);

/* What the caller may do on one connection. Unknown rights are no rights. */
typedef struct {
    const char *username, *role, *connection_id, *access_level; /* each may be NULL */
    bool content;
    bool config;
    bool indexes;
    bool sql_writes; /* nothing known forbids them, though the backend still may */
} sb_rights;
