/* `tokens list|create|revoke`: the caller's own tokens. */
#include "commands.h"
#include "report.h"
#include "session.h"
#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/utf8.h"
#include "sqlbridge/json/write.h"

constexpr int64_t DAY_MS = 86400000;
enum { MAX_NAME_CHARACTERS = 120, MAX_DAYS = 36500 };

bool sb_run_tokens_list(void *context) {
    static const sb_view_field fields[] = {{"id", "id", SB_AS_NUMBER},
                                           {"name", "name"},
                                           {"status", "status", SB_AS_GRADE},
                                           {"created", "createdAt", SB_AS_TIME},
                                           {"last used", "lastUsedAt", SB_AS_TIME},
                                           {"expires", "expiresAt", SB_AS_TIME},
                                           {0}};
    sb_cli *cli = context;
    sb_response reply;
    if (!sb_session_send(cli, SB_GET, SB_TOKENS_TARGET, &reply))
        return false;
    if (!sb_report_json(cli, reply.body))
        sb_report_table(cli, reply.body, fields, "No tokens.");
    return true;
}

static bool read_expiry(sb_cli *cli, int64_t *unix_ms) {
    sb_str typed = sb_str_trim(sb_str_from(sb_cli_text(cli, SB_OPT_EXPIRES)));
    int64_t now = sb_clock_unix_ms(), days;
    if (sb_str_to_int(typed, &days) && days > 0 && days <= MAX_DAYS)
        *unix_ms = now + days * DAY_MS;
    else if (!sb_timestamp_parse(typed, unix_ms) || *unix_ms <= now)
        return SB_FAIL(&cli->error, SB_ERR_INVALID,
                       "--expires must be a number of days or a date in the future, such as 30 or "
                       "2030-01-31, not '%.*s'.",
                       SB_STR_ARG(typed));
    return true;
}

/* DeepSQL answers a bad name or date with a bare 500, so both are checked here. */
bool sb_run_tokens_create(void *context) {
    sb_cli *cli = context;
    sb_str name = sb_str_trim(sb_str_from(cli->arguments[0]));
    if (name.len == 0 || sb_utf8_count(name) > MAX_NAME_CHARACTERS)
        return SB_FAIL(&cli->error, SB_ERR_INVALID, "a token's name has 1 to %d characters.",
                       MAX_NAME_CHARACTERS);
    int64_t expires_ms = 0;
    if (sb_cli_has(cli, SB_OPT_EXPIRES) && !read_expiry(cli, &expires_ms))
        return false;
    sb_buf *body = sb_session_arguments(cli);
    sb_json_put_str(body, "name", name);
    sb_json_put_text(body, "expiresAt",
                     expires_ms ? sb_timestamp_zoneless(expires_ms).text : nullptr);
    sb_response reply;
    if (!sb_session_send(cli, SB_POST, SB_TOKENS_TARGET, &reply))
        return false;
    if (sb_report_json(cli, reply.body))
        return true;
    const char *expires = sb_report_text(cli, reply.body, "expiresAt", SB_AS_TIME);
    sb_screen_line(&cli->out, SB_PLAIN, "%s", sb_cli_field(cli, reply.body, "token"));
    sb_screen_line(&cli->err, SB_DIM, "Token %s %s%s. Copy it now: it is not shown again.",
                   sb_cli_field(cli, reply.body, "id"), *expires ? "expires " : "never expires",
                   expires);
    return true;
}

bool sb_run_tokens_revoke(void *context) {
    sb_cli *cli = context;
    int64_t id;
    if (!sb_str_to_int(sb_str_trim(sb_str_from(cli->arguments[0])), &id) || id < 1)
        return SB_FAIL(&cli->error, SB_ERR_INVALID,
                       "a token's id is a number from 'sqlbridge tokens list'.");
    sb_response reply;
    if (!sb_session_send(cli, SB_DELETE,
                         sb_arena_format(&cli->arena, SB_TOKENS_TARGET "/%lld", (long long)id),
                         &reply)) {
        if (reply.status == SB_STATUS_SERVER_ERROR)
            sb_error_set_hint(&cli->error, "Check that the id is in 'sqlbridge tokens list'.");
        return false;
    }
    if (!sb_report_json(cli, reply.body))
        sb_screen_line(&cli->out, SB_PLAIN, "Revoked token %lld.", (long long)id);
    return true;
}
