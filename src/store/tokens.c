/* The tokens table. */
#include "sqlbridge/store/tokens.h"

#include "query.h"
#include "sqlbridge/base/clock.h"

#include <stdio.h>
#include <uv.h>

/* For each user, of those that tokens have minted and that have not expired. */
constexpr int MAX_MINTED = 1000;

#define ACCESS_COLUMNS "id, user, admin, expires_ms, last_used_ms"
#define MATCHES_FILTER                                                                             \
    "(?1 = 0 OR id = ?1) AND (?2 IS NULL OR prefix = ?2) AND (?3 IS NULL OR user = ?3)"
#define FILTER_BINDS(filter)                                                                       \
    SB_BINDS(SB_BIND_INT((filter)->id), SB_BIND_TEXT((filter)->prefix),                            \
             SB_BIND_TEXT((filter)->user))

static void take_int(void *value, sqlite3_stmt *row) {
    *(int64_t *)value = sqlite3_column_int64(row, 0);
}

static bool outwait_leases(void) {
    uv_sleep(SB_BEARER_LEASE_MS);
    return true;
}

typedef struct {
    const char *binding;
    int64_t *revoked;
} rebinding;

static bool rebind(sb_store *store, void *context, sb_error *error) {
    const rebinding *to = context;
    sb_store_query revoke = {"UPDATE tokens SET revoked = 1 WHERE NOT revoked AND "
                             "(SELECT binding FROM token_binding) <> ?",
                             SB_BINDS(SB_BIND_TEXT(to->binding)), .changes = to->revoked};
    sb_store_query record = {"INSERT INTO token_binding VALUES (1, ?1) ON CONFLICT (only_row) "
                             "DO UPDATE SET binding = ?1 WHERE binding <> ?1",
                             SB_BINDS(SB_BIND_TEXT(to->binding))};
    return sb_store_run(store, &revoke, error) && sb_store_run(store, &record, error);
}

bool sb_bearers_bind(sb_store *store, const char *binding, int64_t *revoked, sb_error *error) {
    return sb_store_transact(store, rebind, &(rebinding){binding, revoked}, error) &&
           (*revoked == 0 || outwait_leases());
}

bool sb_bearers_add(sb_store *store, sb_bearer_record *record, const char *digest,
                    sb_error *error) {
    sb_bearer *access = &record->access;
    access->id = 0;
    /* One statement, so that no child can slip past its parent's revocation. */
    sb_store_query query = {
        "INSERT INTO tokens (digest, prefix, user, admin, name, parent_id, created_ms, expires_ms) "
        "SELECT ?1, ?2, ?3, ?4, ?5, nullif(?6, 0), ?7, ?8 WHERE ?6 = 0 OR ("
        "EXISTS (SELECT 1 FROM tokens WHERE id = ?6 AND NOT revoked) AND "
        "(SELECT count(parent_id) FROM tokens WHERE user = ?3 AND NOT revoked AND expires_ms > ?7) "
        "< ?9) RETURNING id",
        SB_BINDS(SB_BIND_TEXT(digest), SB_BIND_TEXT(record->prefix), SB_BIND_TEXT(access->user),
                 SB_BIND_INT(access->admin), SB_BIND_TEXT(record->name),
                 SB_BIND_INT(record->parent_id), SB_BIND_INT(record->created_ms),
                 SB_BIND_INT(access->expires_ms), SB_BIND_INT(MAX_MINTED)),
        .row = take_int, .context = &access->id};
    return sb_store_run(store, &query, error) &&
           (access->id || SB_FAIL(error, SB_ERR_DENIED,
                                  "No token was made: yours has been revoked, or you have made %d "
                                  "that are still in use.",
                                  MAX_MINTED));
}

static void take_access(void *context, sqlite3_stmt *row) {
    sb_bearer *access = context;
    access->id = sqlite3_column_int64(row, 0);
    snprintf(access->user, sizeof access->user, "%s", sqlite3_column_text(row, 1));
    access->admin = sqlite3_column_int(row, 2);
    access->expires_ms = sqlite3_column_int64(row, 3);
    access->last_used_ms = sqlite3_column_int64(row, 4);
}

bool sb_bearers_find(sb_store *store, const char *digest, const char *binding, sb_bearer *token,
                     sb_error *error) {
    *token = (sb_bearer){};
    sb_store_query query = {
        "SELECT " ACCESS_COLUMNS " FROM tokens WHERE digest = ? AND NOT revoked "
        "AND expires_ms > ? AND (SELECT binding FROM token_binding) = ?",
        SB_BINDS(SB_BIND_TEXT(digest), SB_BIND_INT(sb_clock_unix_ms()), SB_BIND_TEXT(binding)),
        .row = take_access, .context = token};
    return sb_store_run(store, &query, error) &&
           (token->id || SB_FAIL(error, SB_ERR_NOT_FOUND, "There is no such token."));
}

bool sb_bearers_mark_used(sb_store *store, int64_t id, int64_t when_ms, sb_error *error) {
    sb_store_query query = {"UPDATE tokens SET last_used_ms = ? WHERE id = ?",
                            SB_BINDS(SB_BIND_INT(when_ms), SB_BIND_INT(id))};
    return sb_store_run(store, &query, error);
}

typedef struct {
    sb_arena *arena;
    sb_bearer_record *records;
    size_t count;
} listing;

static void take_record(void *context, sqlite3_stmt *row) {
    listing *list = context;
    sb_bearer_record *record = SB_ARENA_PUSH(list->arena, list->records, list->count);
    take_access(&record->access, row);
    record->name = sb_store_text(row, 5, list->arena);
    record->prefix = sb_store_text(row, 6, list->arena);
    record->parent_id = sqlite3_column_int64(row, 7);
    record->created_ms = sqlite3_column_int64(row, 8);
    record->revoked = sqlite3_column_int(row, 9);
}

bool sb_bearers_list(sb_store *store, const sb_bearer_filter *filter, sb_arena *arena,
                     sb_bearer_record **records, size_t *count, sb_error *error) {
    listing list = {.arena = arena};
    sb_store_query query = {"SELECT " ACCESS_COLUMNS ", name, prefix, parent_id, created_ms, "
                            "revoked FROM tokens WHERE " MATCHES_FILTER " ORDER BY id DESC",
                            FILTER_BINDS(filter), .row = take_record, .context = &list};
    bool ok = sb_store_run(store, &query, error);
    *records = list.records;
    *count = list.count;
    return ok;
}

bool sb_bearers_revoke(sb_store *store, const sb_bearer_filter *filter, int64_t *revoked,
                       sb_error *error) {
    int64_t matches = 0;
    sb_store_query count = {"SELECT count(*) FROM tokens WHERE " MATCHES_FILTER,
                            FILTER_BINDS(filter), .row = take_int, .context = &matches};
    sb_store_query revoke = {
        "WITH RECURSIVE family (id) AS (SELECT id FROM tokens WHERE " MATCHES_FILTER
        " UNION SELECT tokens.id FROM tokens JOIN family ON parent_id = family.id) "
        "UPDATE tokens SET revoked = 1 WHERE id IN family AND NOT revoked",
        FILTER_BINDS(filter), .changes = revoked};
    return sb_store_run(store, &count, error) &&
           (matches || SB_FAIL(error, SB_ERR_NOT_FOUND, "There is no such token.")) &&
           sb_store_run(store, &revoke, error) && outwait_leases();
}
