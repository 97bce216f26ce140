/* Bearer tokens. Only a digest of each is kept. Times are milliseconds since 1970. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/store/store.h"

constexpr int SB_BEARER_USER_MAX = 128; /* bytes */
constexpr int SB_BEARER_NAME_MAX = 120; /* characters */
/* What sb_bearers_find gave may be relied on for this long from before the call, since whatever
 * revokes a token waits as long before it returns. */
constexpr int SB_BEARER_LEASE_MS = 10;

/* Whom a token stands for, and until when. */
typedef struct {
    int64_t id;
    char user[SB_BEARER_USER_MAX + 1];
    bool admin;
    int64_t expires_ms;
    int64_t last_used_ms; /* or 0 */
} sb_bearer;

typedef struct {
    sb_bearer access;
    const char *name;
    const char *prefix; /* the part before the dot, which is no secret */
    int64_t parent_id;  /* the token that minted it, or 0 */
    int64_t created_ms;
    bool revoked;
} sb_bearer_record;

/* Records what tokens are bound to from now on. If that differs from the last time, every token is
 * revoked, and counted. */
[[nodiscard]] bool sb_bearers_bind(sb_store *store, const char *binding, int64_t *revoked,
                                   sb_error *error);

/* Fills in the id. SB_ERR_DENIED if the parent has been revoked meanwhile, or if its user has too
 * many tokens. */
[[nodiscard]] bool sb_bearers_add(sb_store *store, sb_bearer_record *record, const char *digest,
                                  sb_error *error);

/* SB_ERR_NOT_FOUND unless the token is neither revoked nor expired, and `binding` is in force. */
[[nodiscard]] bool sb_bearers_find(sb_store *store, const char *digest, const char *binding,
                                   sb_bearer *token, sb_error *error);

[[nodiscard]] bool sb_bearers_mark_used(sb_store *store, int64_t id, int64_t when_ms,
                                        sb_error *error);

/* Which tokens are meant. A member that is 0 or NULL matches all. */
typedef struct {
    int64_t id;
    const char *prefix;
    const char *user;
} sb_bearer_filter;

/* Newest first, revoked ones included. */
[[nodiscard]] bool sb_bearers_list(sb_store *store, const sb_bearer_filter *filter, sb_arena *arena,
                                   sb_bearer_record **records, size_t *count, sb_error *error);

/* Revokes those that match and all that descend from them, and counts those that were not revoked
 * before. SB_ERR_NOT_FOUND if none matches. */
[[nodiscard]] bool sb_bearers_revoke(sb_store *store, const sb_bearer_filter *filter,
                                     int64_t *revoked, sb_error *error);
