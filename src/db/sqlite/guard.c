/* What a statement may do.
 *
 * A file opened read-only still allows ATTACH, VACUUM INTO and pragmas, which act as soon as they
 * are prepared. The authorizer stops those. It lets writes by, since virtual tables prepare some
 * even to read: run.c and the read-only file refuse to run them. */
#include "sqlite.h"

#include <uv.h>

constexpr size_t VALUE_MAX_BYTES = 256 * SB_MIB;
/* For all of this process's connections together. */
constexpr size_t HEAP_MAX_BYTES = 1024 * SB_MIB;
/* SQLite looks each named one up among all before it, and cannot be interrupted meanwhile. */
constexpr int MAX_PLACEHOLDERS = 10000;
constexpr int LOCK_RETRY_MS = 2;

static bool pragma_reads(const char *name, const char *argument) {
    static const char asked_about_something[] =
        "table_info table_xinfo table_list index_list index_info index_xinfo foreign_key_list "
        "foreign_key_check integrity_check quick_check";
    static const char acting_unasked[] = "optimize wal_checkpoint incremental_vacuum shrink_memory";
    return argument ? sb_str_among(sb_str_from(name), asked_about_something)
                    : !sb_str_among(sb_str_from(name), acting_unasked);
}

static const char *refusal_of(int action, const char *first, const char *second, sb_run_mode mode) {
    static const char unsafe_functions[] = "load_extension fts3_tokenizer";
    switch (action) {
    case SQLITE_ATTACH:
        /* A plain VACUUM works through a temporary database, which has no name. */
        if (mode == SB_RUN_WRITE && first && !*first)
            return nullptr;
        return "reach another file";
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
        return mode == SB_RUN_GUARDED ? "control transactions" : nullptr;
    case SQLITE_PRAGMA:
        return pragma_reads(first, second) ? nullptr : "change a setting or the file with a PRAGMA";
    case SQLITE_FUNCTION:
        return sb_str_among(sb_str_from(second), unsafe_functions) ? "load code" : nullptr;
    default:
        return nullptr;
    }
}

static int authorize(void *context, int action, const char *first, const char *second, const char *,
                     const char *) {
    sb_sqlite_link *link = context;
    const char *refusal = refusal_of(action, first, second, link->mode);
    if (!refusal)
        return SQLITE_OK;
    link->refusal = refusal;
    return SQLITE_DENY;
}

static int wait_for_lock(void *context, int) {
    sb_sqlite_link *link = context;
    uv_sleep(LOCK_RETRY_MS);
    link->blocked = link->running.gave_up;
    return !link->blocked;
}

void sb_sqlite_guard(sb_sqlite_link *link) {
    sqlite3_hard_heap_limit64(HEAP_MAX_BYTES);
    sqlite3_limit(link->db, SQLITE_LIMIT_LENGTH, VALUE_MAX_BYTES);
    sqlite3_limit(link->db, SQLITE_LIMIT_VARIABLE_NUMBER, MAX_PLACEHOLDERS);
    sqlite3_db_config(link->db, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_set_authorizer(link->db, authorize, link);
    sqlite3_busy_handler(link->db, wait_for_lock, link);
}
