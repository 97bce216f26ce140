/* `login`, `logout` and `whoami`. */
#include "backend.h"
#include "commands.h"
#include "logins.h"
#include "platform.h"
#include "report.h"
#include "session.h"
#include "sqlbridge/base/clock.h"
#include "sqlbridge/json/write.h"

enum {
    TOKEN_MAX_BYTES = 16384,
    USUAL_POLL_SECONDS = 5,
    MAX_POLL_SECONDS = 30,
    USUAL_CODE_SECONDS = 900,
};

/* The next request opens a new session, with this token alone. */
static void use_token(sb_cli *cli, const char *token) {
    sb_session_close(cli);
    cli->backend.token = token;
    cli->backend.token_file = nullptr;
}

static bool read_pasted_token(sb_cli *cli, const char **token) {
    bool terminal = uv_guess_handle(0) == UV_TTY;
    char *line = sb_arena_alloc(&cli->arena, TOKEN_MAX_BYTES, 1);
    if (terminal) {
        sb_platform_echo(false);
        sb_screen_printf(&cli->err, SB_PLAIN,
                         "Paste a token for %s (it is not shown): ", cli->backend.url);
        sb_screen_flush(&cli->err);
    }
    sb_str text = {};
    while (!text.len && fgets(line, TOKEN_MAX_BYTES, stdin)) {
        text = sb_str_trim(sb_str_skip_bom(sb_str_from(line)));
        if (terminal)
            break;
    }
    if (terminal) {
        sb_platform_echo(true);
        sb_screen_text(&cli->err, SB_PLAIN, SB_STR("\n"));
    }
    *token = sb_arena_dup(&cli->arena, text);
    return text.len ||
           SB_FAIL(&cli->error, SB_ERR_INVALID,
                   "no token was given. Paste one, pipe one in, or use --device with DeepSQL.");
}

/* A variable's token may be another server's, so only one that is typed here counts. */
static bool log_in_with_token(sb_cli *cli, sb_saved_login *login) {
    sb_str text = sb_str_from(sb_cli_text(cli, SB_OPT_TOKEN));
    if (sb_cli_typed(cli, SB_OPT_TOKEN_FILE) && !sb_backend_read_token_file(cli, &text))
        return false;
    if (sb_cli_typed(cli, SB_OPT_TOKEN_FILE) || sb_cli_typed(cli, SB_OPT_TOKEN))
        login->token = sb_arena_dup(&cli->arena, sb_str_trim(text));
    else if (!read_pasted_token(cli, &login->token))
        return false;
    use_token(cli, login->token);
    sb_response caller;
    if (!sb_session_identify(cli, &caller))
        return false;
    login->user = sb_json_dup(sb_json_get(caller.body, "username"), &cli->arena);
    login->expires = sb_json_dup(sb_json_get(caller.body, "tokenExpiresAt"), &cli->arena);
    return true;
}

static bool ask_for_code(sb_cli *cli, sb_response *code) {
    char host[UV_MAXHOSTNAMESIZE] = "";
    size_t size = sizeof host;
    uv_os_gethostname(host, &size);
    sb_buf *body = sb_session_arguments(cli);
    sb_json_put_text(body, "hostname", host);
    sb_json_put_text(body, "clientLabel", sb_cli_text(cli, SB_OPT_LABEL));
    if (!sb_session_send(cli, SB_POST, "/auth/cli/device/code", code))
        return code->status && SB_FAIL(&cli->error, SB_ERR_UNSUPPORTED,
                                       "this server offers no device login (HTTP %d). Leave out "
                                       "--device, and paste a token.",
                                       code->status);
    sb_screen_line(&cli->err, SB_PLAIN, "Open %s and enter the code %s",
                   sb_cli_field(cli, code->body, "verification_uri"),
                   sb_cli_field(cli, code->body, "user_code"));
    sb_screen_flush(&cli->err);
    return true;
}

static bool wait_for_approval(sb_cli *cli, sb_json code, sb_response *issued) {
    int64_t pause = sb_json_int_or(sb_json_get(code, "interval"), USUAL_POLL_SECONDS);
    int64_t life = sb_json_int_or(sb_json_get(code, "expires_in"), USUAL_CODE_SECONDS);
    for (int64_t started_ms = sb_clock_ms(); (sb_clock_ms() - started_ms) / 1000 < life;) {
        pause = SB_MAX(1, SB_MIN(pause, MAX_POLL_SECONDS));
        uv_sleep((unsigned)pause * 1000);
        sb_json_put_text(sb_session_arguments(cli), "deviceCode",
                         sb_cli_field(cli, code, "device_code"));
        if (sb_session_send(cli, SB_POST, "/auth/cli/device/token", issued))
            return true;
        sb_json reason = sb_json_get(issued->body, "error");
        if (sb_json_is(reason, "access_denied"))
            return SB_FAIL(&cli->error, SB_ERR_DENIED, "the login was denied in the browser.");
        if (sb_json_is(reason, "expired_token"))
            break;
        if (sb_json_is(reason, "slow_down"))
            pause *= 2;
        else if (!sb_json_is(reason, "authorization_pending"))
            return false;
    }
    return SB_FAIL(&cli->error, SB_ERR_TIMEOUT,
                   "the code expired before it was approved. Log in again.");
}

static bool log_in_with_device(sb_cli *cli, sb_saved_login *login) {
    use_token(cli, nullptr);
    sb_response code, issued;
    if (!ask_for_code(cli, &code) || !wait_for_approval(cli, code.body, &issued))
        return false;
    login->token = sb_json_dup(sb_json_get(issued.body, "token"), &cli->arena);
    login->token_id = sb_json_int_or(sb_json_get(issued.body, "token_id"), 0);
    login->user = sb_json_dup(sb_json_get(issued.body, "username"), &cli->arena);
    login->expires = sb_json_dup(sb_json_get(issued.body, "expires_at"), &cli->arena);
    return login->token ||
           SB_FAIL(&cli->error, SB_ERR_UNAVAILABLE, "the server approved, but sent no token.");
}

/* Gives the server's saved login, whose URL is NULL if there is none. */
static bool choose_server(sb_cli *cli, sb_saved_login *saved) {
    if (!sb_backend_is_named(cli)) {
        if (!sb_logins_find(cli, nullptr, saved))
            return false;
        if (!saved->url)
            return SB_FAIL(&cli->error, SB_ERR_INVALID,
                           "no server is saved as the default. Name one with --url.");
    }
    if (!sb_backend_resolve(cli, SB_FOR_TERMINAL))
        return false;
    if (!cli->backend.url)
        return SB_FAIL(&cli->error, SB_ERR_INVALID, "%s needs no login. Name a server with --url.",
                       cli->backend_source);
    return sb_logins_find(cli, cli->backend.url, saved);
}

bool sb_run_login(void *context) {
    sb_cli *cli = context;
    sb_saved_login earlier;
    if (!choose_server(cli, &earlier))
        return false;
    sb_saved_login login = {.url = cli->backend.url};
    bool ok = sb_cli_has(cli, SB_OPT_DEVICE) ? log_in_with_device(cli, &login)
                                             : log_in_with_token(cli, &login);
    if (!ok || !sb_logins_save(cli, &login))
        return false;
    sb_screen_line(&cli->out, SB_PLAIN, "Logged in to %s%s%s. The token is in %s.", login.url,
                   login.user ? " as " : "", login.user ? login.user : "", sb_logins_path(cli));
    return true;
}

/* A pasted token may be in use elsewhere, so only one that was issued for the login is revoked. */
bool sb_run_logout(void *context) {
    sb_cli *cli = context;
    sb_saved_login login;
    if (!choose_server(cli, &login))
        return false;
    if (!login.url) {
        sb_screen_line(&cli->out, SB_PLAIN, "No login is saved for %s.", cli->backend.url);
        return true;
    }
    use_token(cli, login.token);
    sb_response reply;
    const char *target =
        sb_arena_format(&cli->arena, SB_TOKENS_TARGET "/%lld", (long long)login.token_id);
    bool revoked = login.token_id && sb_session_send(cli, SB_DELETE, target, &reply);
    if (login.token_id && !revoked && cli->error.code == SB_ERR_CANCELLED)
        return false;
    if (login.token_id && !revoked)
        sb_screen_line(&cli->err, SB_YELLOW, "Token %lld could not be revoked: %s",
                       (long long)login.token_id, sb_cli_failure(cli));
    if (!sb_logins_remove(cli, login.url))
        return false;
    sb_screen_line(&cli->out, SB_PLAIN, "Logged out of %s. The token %s.", login.url,
                   revoked ? "is revoked" : "is forgotten here, but not revoked");
    return true;
}

bool sb_run_whoami(void *context) {
    static const sb_view_field fields[] = {{"User", "username"},
                                           {"E-mail", "email"},
                                           {"Role", "role"},
                                           {"Expires", "tokenExpiresAt", SB_AS_TIME},
                                           {0}};
    sb_cli *cli = context;
    sb_response caller;
    if (!sb_session_identify(cli, &caller))
        return false;
    sb_str nobody = SB_STR("{}");
    if (sb_report_json(cli, caller.body.at ? caller.body
                                           : (sb_json){nobody.ptr, nobody.ptr + nobody.len}))
        return true;
    sb_report_details(cli, caller.body, fields, 0);
    sb_screen_text(&cli->out, SB_DIM, SB_STR("Backend  "));
    sb_screen_line(&cli->out, SB_PLAIN, "%s", sb_backend_describe(cli));
    return true;
}
