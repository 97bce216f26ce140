/* Opens a database file, and never creates one. */
#include "sqlite.h"

#include "sqlbridge/base/encoding.h"

#include <stdlib.h>
#include <unistd.h>

void sb_sqlite_close(sb_link *link) {
    sqlite3_close(((sb_sqlite_link *)link)->db);
    free(link);
}

static bool has_write_ahead_log(const sb_sqlite_link *link) {
    return access(sqlite3_filename_wal(sqlite3_db_filename(link->db, "main")), F_OK) == 0;
}

bool sb_sqlite_usable(sb_link *base) {
    sb_sqlite_link *link = (sb_sqlite_link *)base;
    uint64_t now;
    sb_error ignored;
    if (!sb_file_stamp(link->path, &now, &ignored))
        return false;
    /* SQLite's own change counter cannot tell a file that was copied over from the old one. */
    return now == link->stamp && !(link->unlocked && has_write_ahead_log(link));
}

static bool open_file(sb_sqlite_link *link, sb_access access, const sb_job *job, sb_error *error) {
    sb_buf uri = {};
    sb_buf_puts(&uri, "file:");
    sb_percent_encode(&uri, sb_str_from(link->path));
    sb_buf_puts(&uri, link->unlocked ? "?immutable=1" : "");
    int flags = access == SB_WRITE_LOGIN ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    int status = sqlite3_open_v2(sb_buf_cstr(&uri), &link->db,
                                 flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    sb_buf_fini(&uri);
    const char *setting =
        access == SB_WRITE_LOGIN ? "PRAGMA foreign_keys = ON" : "PRAGMA query_only = ON";
    if (status != SQLITE_OK ||
        sqlite3_exec(link->db, setting, nullptr, nullptr, nullptr) != SQLITE_OK)
        return SB_FAIL(error, SB_ERR_UNAVAILABLE, "%s", sqlite3_errmsg(link->db));
    sb_sqlite_guard(link);
    sb_statement first_read = {SB_STR("PRAGMA schema_version"), SB_RUN_OWN};
    return sb_sqlite_run(&link->link, &first_read, &(sb_row_sink){}, job, error);
}

/* Reading a WAL-mode file takes two more files beside it, which a read-only folder cannot hold. If
 * there is no log then nobody has it open, and the file alone is the whole database. */
static bool needs_unlocked_open(const sb_sqlite_link *link) {
    int cause = sqlite3_extended_errcode(link->db);
    return (cause == SQLITE_READONLY_DIRECTORY || cause == SQLITE_CANTOPEN) &&
           access(link->path, R_OK) == 0 && !has_write_ahead_log(link);
}

sb_link *sb_sqlite_open(const sb_target *target, const sb_job *job, sb_error *error) {
    uint64_t stamp;
    if (!sb_file_stamp(target->config->database, &stamp, error))
        return nullptr;
    sb_sqlite_link *link = SB_NEW(sb_sqlite_link);
    link->path = target->config->database;
    link->stamp = stamp;
    link->watch = target->shared;
    bool ok = open_file(link, target->access, job, error);
    if (!ok && target->access == SB_READ_LOGIN && needs_unlocked_open(link)) {
        sqlite3_close(link->db);
        link->unlocked = true;
        link->link.state = SB_LINK_READY;
        ok = open_file(link, target->access, job, error);
    }
    if (ok)
        return &link->link;
    if (!link->running.gave_up)
        sb_error_set(error, SB_ERR_UNAVAILABLE, "Cannot open the database file %s: %s.", link->path,
                     error->message);
    sb_sqlite_close(&link->link);
    return nullptr;
}
