/* Opens and migrates the store, and runs statements on its one connection. */
#include "query.h"
#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/map.h"
#include "sqlbridge/base/os.h"

#include <stdlib.h>
#include <uv.h>

/* Another process holds the write lock only for one small transaction. */
enum { BUSY_WAIT_MS = 10000, BUSY_RETRY_MS = 5 };

/* schema/N/ takes the store from version N - 1 to N. A released folder never changes. */
static const char schema_1[] = {
#embed "schema/1/ledger.sql" suffix(, )
#embed "schema/1/notes.sql" suffix(, )
#embed "schema/1/tokens.sql" suffix(, )
    0};

/* Entry N takes a store of version N to the next. The version is SQLite's user_version. */
static const char *const migrations[] = {schema_1};

struct sb_store {
    char *folder;
    char *path;
    uv_mutex_t lock; /* recursive; guards what follows */
    sqlite3 *db;
    sb_map statements; /* by their SQL */
};

sb_store *sb_store_new(const char *data_dir) {
    sb_store *store = SB_NEW(sb_store);
    store->folder = sb_strdup(data_dir);
    store->path = sb_format("%s/sqlbridge.db", data_dir);
    if (uv_mutex_init_recursive(&store->lock) != 0)
        abort();
    return store;
}

static void disconnect(sb_store *store) {
    for (size_t i = 0; i < store->statements.capacity; i++)
        sqlite3_finalize(store->statements.slots[i].value);
    sb_map_fini(&store->statements);
    sqlite3_close(store->db);
    store->db = nullptr;
}

void sb_store_free(sb_store *store) {
    if (!store)
        return;
    disconnect(store);
    uv_mutex_destroy(&store->lock);
    free(store->folder);
    free(store->path);
    free(store);
}

static bool fail_damaged(const sb_store *store, sb_error *error) {
    return SB_FAIL(error, SB_ERR_IO,
                   "the store %s is damaged: restore a backup, or move it away to start with no "
                   "tokens, notes or advice",
                   store->path);
}

static bool fail(const sb_store *store, sb_error *error) {
    int code = sqlite3_errcode(store->db);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return fail_damaged(store, error);
    return SB_FAIL(error, SB_ERR_IO, "cannot use the store %s: %s", store->path,
                   sqlite3_errmsg(store->db));
}

static bool execute(sb_store *store, const char *script, sb_error *error) {
    return sqlite3_exec(store->db, script, nullptr, nullptr, nullptr) == SQLITE_OK ||
           fail(store, error);
}

static void take_version(void *version, sqlite3_stmt *row) {
    *(size_t *)version = (size_t)sqlite3_column_int(row, 0);
}

static bool read_version(sb_store *store, size_t *version, sb_error *error) {
    sb_store_query query = {"PRAGMA user_version", .row = take_version, .context = version};
    return sb_store_run(store, &query, error) &&
           (*version <= SB_COUNT(migrations) ||
            SB_FAIL(error, SB_ERR_IO,
                    "the store %s has version %zu, and this sqlbridge-server reads up to %zu: "
                    "upgrade it",
                    store->path, *version, SB_COUNT(migrations)));
}

static void take_soundness(void *sound, sqlite3_stmt *row) {
    *(bool *)sound = sb_str_is(sb_str_from((const char *)sqlite3_column_text(row, 0)), "ok");
}

/* Writing to a damaged file would spoil what can still be recovered from it. */
static bool check_sound(sb_store *store, sb_error *error) {
    bool sound = false;
    sb_store_query query = {"PRAGMA quick_check(1)", .row = take_soundness, .context = &sound};
    return sb_store_run(store, &query, error) && (sound || fail_damaged(store, error));
}

static bool migrate(sb_store *store, void *, sb_error *error) {
    size_t version = 0;
    if (!read_version(store, &version, error)) /* again: another process may have been first */
        return false;
    for (; version < SB_COUNT(migrations); version++)
        if (!execute(store, migrations[version], error))
            return false;
    char *stamp = sb_format("PRAGMA user_version = %zu", version);
    bool stamped = execute(store, stamp, error);
    free(stamp);
    return stamped;
}

/* SQLite does not wait for the lock that changing the journal needs, so two first starts clash. */
static bool use_wal(sb_store *store, sb_error *error) {
    int64_t deadline = sb_clock_ms() + BUSY_WAIT_MS;
    while (!execute(store, "PRAGMA journal_mode = WAL", error)) {
        if (sqlite3_errcode(store->db) != SQLITE_BUSY || sb_clock_ms() > deadline)
            return false;
        uv_sleep(BUSY_RETRY_MS);
    }
    return true;
}

/* SQLite would make the file readable by all; its journals take the mode of this one. */
static void create_private(const char *path) {
    uv_fs_t request;
    int file = uv_fs_open(nullptr, &request, path, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL,
                          0600, nullptr);
    if (file >= 0)
        uv_fs_close(nullptr, &request, file, nullptr);
}

static bool connect_and_migrate(sb_store *store, sb_error *error) {
    if (!sb_dir_make(store->folder, error))
        return false;
    create_private(store->path);
    if (sqlite3_open_v2(store->path, &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        nullptr) != SQLITE_OK)
        return fail(store, error);
    sqlite3_busy_timeout(store->db, BUSY_WAIT_MS);
    size_t version = 0;
    if (!read_version(store, &version, error) || !check_sound(store, error)) {
        /* Closing would otherwise move the log that a crash left into the file. */
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
        return false;
    }
    return use_wal(store, error) &&
           execute(store, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON", error) &&
           (version == SB_COUNT(migrations) || sb_store_transact(store, migrate, nullptr, error));
}

bool sb_store_open(sb_store *store, sb_error *error) {
    uv_mutex_lock(&store->lock);
    bool open = store->db || connect_and_migrate(store, error);
    if (!open)
        disconnect(store);
    uv_mutex_unlock(&store->lock);
    return open;
}

static sqlite3_stmt *prepare(sb_store *store, const char *sql) {
    sqlite3_stmt *statement = sb_map_get(&store->statements, sb_str_from(sql));
    if (!statement && sqlite3_prepare_v3(store->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement,
                                         nullptr) == SQLITE_OK)
        sb_map_put(&store->statements, sb_str_from(sql), statement);
    return statement;
}

static int bind_value(sqlite3_stmt *statement, int index, const sb_bind *value) {
    if (value->type == SQLITE_INTEGER)
        return sqlite3_bind_int64(statement, index, value->integer);
    if (value->type == SQLITE_FLOAT)
        return sqlite3_bind_double(statement, index, value->real);
    return sqlite3_bind_text(statement, index, value->text, -1, SQLITE_STATIC);
}

static bool run_locked(sb_store *store, const sb_store_query *query, sb_error *error) {
    sqlite3_stmt *statement = prepare(store, query->sql);
    if (!statement)
        return fail(store, error);
    int status = SQLITE_OK;
    for (size_t i = 0; i < query->bind_count && status == SQLITE_OK; i++)
        status = bind_value(statement, (int)i + 1, &query->binds[i]);
    if (status == SQLITE_OK)
        while ((status = sqlite3_step(statement)) == SQLITE_ROW)
            if (query->row)
                query->row(query->context, statement);
    bool done = status == SQLITE_DONE || fail(store, error);
    if (query->changes)
        *query->changes = sqlite3_changes(store->db);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return done;
}

bool sb_store_run(sb_store *store, const sb_store_query *query, sb_error *error) {
    uv_mutex_lock(&store->lock);
    bool done = sb_store_open(store, error) && run_locked(store, query, error);
    uv_mutex_unlock(&store->lock);
    return done;
}

bool sb_store_transact(sb_store *store,
                       bool (*work)(sb_store *store, void *context, sb_error *error), void *context,
                       sb_error *error) {
    uv_mutex_lock(&store->lock);
    bool begun = sb_store_open(store, error) && execute(store, "BEGIN IMMEDIATE", error);
    bool done = begun && work(store, context, error) && execute(store, "COMMIT", error);
    if (begun && !done)
        sqlite3_exec(store->db, "ROLLBACK", nullptr, nullptr, nullptr);
    uv_mutex_unlock(&store->lock);
    return done;
}

const char *sb_store_text(sqlite3_stmt *row, int column, sb_arena *arena) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? sb_arena_dup(arena, sb_str_from(text)) : nullptr;
}
