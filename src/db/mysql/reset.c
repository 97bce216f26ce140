/* Clears a session of variables, user locks, handlers, temporary tables and any transaction. The
 * server does it at once, but no caller waits for that: its reply is read at the link's next use.
 */
#include "link.h"
#include "socket.h"

void sb_mysql_begin_reset(sb_mysql_link *link) {
    if (link->resetting)
        return;
    /* mysql_reset_connection always waits for the reply. */
    const my_bool skip_reply = true;
    link->resetting = link->mysql->methods->db_command(link->mysql, COM_RESET_CONNECTION, NULL, 0,
                                                       skip_reply, NULL) == 0;
    if (!link->resetting)
        link->base.state = SB_LINK_BROKEN;
}

bool sb_mysql_finish_reset(sb_mysql_link *link, sb_error *error) {
    bool awaited = link->resetting;
    link->resetting = false;
    return !awaited || mysql_read_query_result(link->mysql) == 0 ||
           sb_mysql_fail(link->mysql, error);
}

static bool finish_within(sb_mysql_link *link, sb_job *job) {
    sb_error ignored;
    sb_job_limit(job, SB_STOP_TIMEOUT_MS);
    sb_mysql_wait_for(job);
    return sb_mysql_finish_reset(link, &ignored);
}

bool sb_mysql_usable(sb_link *base) {
    sb_mysql_link *link = (sb_mysql_link *)base;
    return finish_within(link, &(sb_job){0}) && sb_socket_quiet(mysql_get_socket(link->mysql));
}

/* One of our own statements may have changed the database, which a reset leaves as it is. */
bool sb_mysql_reset(sb_link *base) {
    sb_mysql_link *link = (sb_mysql_link *)base;
    const char *database = link->target.config->database;
    sb_job job = {0};
    if (!database || !finish_within(link, &job) || mysql_select_db(link->mysql, database) != 0)
        return false;
    sb_mysql_begin_reset(link);
    return link->resetting;
}
