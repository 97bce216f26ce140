/* `sqlbridge-server token create|list|revoke`, which work on the store, server running or not. */
#include "commands.h"

#include "auth.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/log.h"
#include "sqlbridge/base/utf8.h"
#include "sqlbridge/json/write.h"

#include <inttypes.h>
#include <uv.h>

static bool with_store(bool (*act)(sb_invocation *call, sb_store *store), sb_invocation *call) {
    sb_store *store = sb_store_new(sb_options_data_dir(&call->settings));
    bool ok = act(call, store);
    sb_store_free(store);
    return ok;
}

static const char *user_of(sb_settings *settings) {
    const char *user = sb_settings_text(settings, SB_SET_USER);
    return user ? sb_arena_dup(&settings->arena, sb_str_trim(sb_str_from(user))) : nullptr;
}

/* A container's user often has no name. */
static const char *own_name(sb_arena *arena) {
    uv_passwd_t account;
    if (uv_os_get_passwd(&account) != 0)
        return "operator";
    const char *name = sb_arena_dup(arena, sb_str_from(account.username));
    uv_os_free_passwd(&account);
    return name;
}

static bool read_access(sb_settings *settings, sb_bearer *access, sb_error *error) {
    const char *named = user_of(settings);
    sb_str user = sb_str_from(named ? named : own_name(&settings->arena));
    sb_buf printable = {};
    sb_utf8_printable(&printable, user);
    bool plain = sb_str_eq(user, sb_buf_str(&printable));
    sb_buf_fini(&printable);
    if (user.len == 0 || user.len > SB_BEARER_USER_MAX || !plain)
        return SB_FAIL(error, SB_ERR_INVALID, "--user must be 1 to %d bytes of printable text.",
                       SB_BEARER_USER_MAX);
    memcpy(access->user, user.ptr, user.len);
    int64_t days = 0;
    if (!sb_options_token_days(settings, &days, error))
        return false;
    access->expires_ms = sb_clock_unix_ms() + days * SB_DAY_MS;
    sb_str role = sb_str_trim(sb_str_from(sb_settings_text(settings, SB_SET_ROLE)));
    access->admin = sb_str_is_nocase(role, "admin");
    return access->admin || sb_str_is_nocase(role, "user") ||
           SB_FAIL(error, SB_ERR_INVALID, "--role must be admin or user.");
}

static bool create(sb_invocation *call, sb_store *store) {
    sb_settings *settings = &call->settings;
    sb_bearer_record record = {.name = sb_settings_text(settings, SB_SET_NAME)};
    sb_bearer *access = &record.access;
    sb_bearer_text token;
    if (!read_access(settings, access, &call->error) ||
        !sb_bearer_mint(store, &record, &settings->arena, &token, &call->error))
        return false;
    sb_log("Token %" PRId64 " is for %s, as %s, until %.10s. Copy it now: it is not kept.",
           access->id, access->user, sb_role_name(access->admin),
           sb_timestamp_utc(access->expires_ms).text);
    sb_buf_printf(&call->out, "%s\n", token.text);
    return true;
}

static void write_json(const sb_bearer_record *records, size_t count, sb_buf *out) {
    sb_bearers_describe(records, count, out);
    sb_buf_putc(out, '\n');
}

static void write_table(const sb_bearer_record *records, size_t count, sb_buf *out) {
    size_t user_width = strlen("USER");
    for (size_t i = 0; i < count; i++)
        user_width = SB_MAX(user_width, strlen(records[i].access.user));
    sb_buf_printf(out, "%-4s %-*s  %-5s  %-7s  %-10s  %-10s  %-25s  NAME\n", "ID", (int)user_width,
                  "USER", "ROLE", "STATUS", "EXPIRES", "LAST USED", "PREFIX");
    for (const sb_bearer_record *record = records; record < records + count; record++) {
        const sb_bearer *access = &record->access;
        const char *live = access->expires_ms > sb_clock_unix_ms() ? "active" : "expired";
        sb_timestamp used = sb_timestamp_utc(access->last_used_ms);
        sb_buf_printf(out, "%-4" PRId64 " %-*s  %-5s  %-7s  %.10s  %-10.10s  %-25s  ", access->id,
                      (int)user_width, access->user, sb_role_name(access->admin),
                      record->revoked ? "revoked" : live, sb_timestamp_utc(access->expires_ms).text,
                      access->last_used_ms ? used.text : "never", record->prefix);
        sb_utf8_printable(out, sb_str_from(record->name));
        sb_buf_putc(out, '\n');
    }
}

static bool list(sb_invocation *call, sb_store *store) {
    sb_settings *settings = &call->settings;
    sb_bearer_filter filter = {.user = user_of(settings)};
    sb_bearer_record *records = nullptr;
    size_t count = 0;
    if (!sb_bearers_list(store, &filter, &settings->arena, &records, &count, &call->error))
        return false;
    if (sb_settings_text(settings, SB_SET_JSON))
        write_json(records, count, &call->out);
    else
        write_table(records, count, &call->out);
    return true;
}

static bool revoke_chosen(sb_invocation *call, sb_store *store) {
    sb_settings *settings = &call->settings;
    sb_bearer_filter filter = {.user = user_of(settings)};
    sb_str which = sb_str_trim(sb_str_from(call->argument));
    if (call->argument && (!sb_str_to_int(which, &filter.id) || filter.id == 0))
        filter.prefix =
            sb_arena_dup(&settings->arena, (sb_str){which.ptr, strcspn(which.ptr, ". \r\n")});
    if (!filter.id && !filter.prefix && !filter.user)
        return SB_FAIL(&call->error, SB_ERR_INVALID,
                       "Give a token's id or prefix, or --user NAME for all of a user's.");
    int64_t revoked = 0;
    if (!sb_bearers_revoke(store, &filter, &revoked, &call->error))
        return false;
    sb_buf_printf(&call->out, "Revoked %" PRId64 " token%s.\n", revoked, revoked == 1 ? "" : "s");
    return true;
}

bool sb_command_token_create(void *invocation) {
    return with_store(create, invocation);
}

bool sb_command_token_list(void *invocation) {
    return with_store(list, invocation);
}

bool sb_command_token_revoke(void *invocation) {
    return with_store(revoke_chosen, invocation);
}
