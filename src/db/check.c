/* Whether a database can be reached, and has what the tools need. */
#include "driver.h"

static bool fetch_one(sb_session *session, const char *sql, sb_arena *arena, sb_rows *rows,
                      const sb_job *job, sb_error *error) {
    sb_statement statement = {sb_str_from(sql), SB_RUN_GUARDED};
    return sb_session_fetch(session, &statement, arena, rows, job, error) &&
           (rows->row_count > 0 || SB_FAIL(error, SB_ERR_INTERNAL, "The check gave no answer."));
}

/* A check that the database rejects is a finding, not a failure. */
static sb_privilege check_requirement(sb_session *session, const sb_requirement *requirement,
                                      sb_arena *arena, const sb_job *job) {
    sb_privilege privilege = {requirement->name, requirement->scope, requirement->reason};
    sb_rows rows;
    sb_error error;
    if (!fetch_one(session, requirement->sql, arena, &rows, job, &error))
        privilege.fix = sb_arena_dup(arena, sb_str_from(error.message));
    else if (sb_rows_bool(&rows, 0, 0))
        privilege.granted = true;
    else
        privilege.fix = sb_rows_text(&rows, 0, 1);
    return privilege;
}

static sb_privilege check_write_login(sb_source *source, sb_arena *arena, const sb_job *job) {
    sb_privilege privilege = {"write login", "connection", "confirmed writes and index changes"};
    sb_error error;
    sb_session *session = sb_source_acquire(source, SB_WRITE_LOGIN, job, &error);
    privilege.granted = session != nullptr;
    if (!session)
        privilege.fix = sb_arena_dup(arena, sb_str_from(error.message));
    sb_session_release(session);
    return privilege;
}

bool sb_source_check(sb_source *source, sb_arena *arena, sb_checkup *checkup, const sb_job *job,
                     sb_error *error) {
    *checkup = (sb_checkup){};
    sb_session *session = sb_source_acquire(source, SB_READ_LOGIN, job, error);
    if (!session)
        return false;
    const sb_driver *driver = sb_driver_named(sb_str_from(sb_source_engine(source)));
    sb_rows version;
    bool ok = fetch_one(session, driver->server_version_sql, arena, &version, job, error);
    if (ok)
        checkup->version = sb_rows_text(&version, 0, 0);
    for (size_t i = 0; ok && i < driver->requirement_count; i++)
        *SB_ARENA_PUSH(arena, checkup->privileges, checkup->privilege_count) =
            check_requirement(session, &driver->requirements[i], arena, job);
    sb_session_release(session);
    if (ok && sb_source_config(source)->writable && sb_source_can(source, SB_CAN_WRITE))
        *SB_ARENA_PUSH(arena, checkup->privileges, checkup->privilege_count) =
            check_write_login(source, arena, job);
    return ok;
}
