/* Who the caller is, and which connections they have. */
#include "../exchange.h"

#include "sqlbridge/base/clock.h"

static bool describe_caller(sb_exchange *exchange, sb_error *) {
    const sb_bearer *token = &sb_exchange_routed(exchange)->visit->token;
    sb_buf *out = exchange->reply;
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "username", token->user);
    sb_json_put_null(out, "email");
    sb_json_put_text(out, "role", token->admin ? "ADMIN" : "DEVELOPER");
    sb_json_open_array(out, "permissions");
    sb_json_put_text(out, nullptr, "VIEW_SCHEMA");
    sb_json_put_text(out, nullptr, "VIEW_BRAIN");
    sb_json_put_text(out, nullptr, "VIEW_SLOW_QUERIES");
    sb_json_put_text(out, nullptr, "EXECUTE_QUERIES");
    if (token->admin)
        sb_json_put_text(out, nullptr, "USE_INDEX_ADVISOR");
    sb_json_close_array(out);
    sb_json_put_bool(out, "emailVerified", false);
    sb_json_put_text(out, "accountStatus", "ACTIVE");
    sb_json_put_bool(out, "emailTwoFactorEnabled", false);
    sb_json_put_bool(out, "impersonating", false);
    if (token->id) {
        sb_json_put_int(out, "tokenId", token->id);
        sb_json_put_text(out, "tokenExpiresAt", sb_timestamp_zoneless(token->expires_ms).text);
    }
    sb_json_close_object(out);
    return true;
}

/* Of a file, only its name: where the server keeps things is not the caller's business. */
static const char *database_name(const sb_source *source) {
    const char *database = sb_source_config(source)->database;
    const char *slash = database ? strrchr(database, '/') : nullptr;
    return slash ? slash + 1 : database;
}

static void write_connection(sb_buf *out, const sb_connection *connection, bool admin) {
    const sb_db_config *config = sb_source_config(connection->source);
    bool tls = config->tls.mode != SB_TLS_DEFAULT && config->tls.mode != SB_TLS_DISABLE;
    const char *tls_mode = config->tls.client_cert ? "server-client" : "server-only";
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "id", connection->id);
    sb_json_put_text(out, "connectionName", connection->name);
    sb_json_put_text(out, "dbType", sb_source_engine(connection->source));
    sb_json_put_text(out, "database", database_name(connection->source));
    sb_json_put_text(out, "environment", connection->environment);
    /* Half of a login is still a credential, and it stays on the server. */
    sb_json_put_null(out, "host");
    sb_json_put_null(out, "port");
    sb_json_put_null(out, "username");
    sb_json_put_bool(out, "ssl", tls);
    sb_json_put_text(out, "sslMode", tls ? tls_mode : "none");
    sb_json_put_text(out, "accessLevel", admin ? "ADMIN" : "CHAT_EDITOR");
    sb_json_put_bool(out, "canManageConfig", false);
    sb_json_put_bool(out, "canManageContent", admin);
    sb_json_put_bool(out, "canWrite", admin && config->writable);
    sb_json_close_object(out);
}

static bool list_connections(sb_exchange *exchange, sb_error *) {
    const sb_roster *roster = sb_exchange_routed(exchange)->roster;
    sb_json_open_array(exchange->reply, nullptr);
    for (size_t i = 0; i < roster->count; i++)
        if (sb_entry_admits(&roster->entries[i], &exchange->caller))
            write_connection(exchange->reply, &roster->entries[i].connection,
                             exchange->caller.admin);
    sb_json_close_array(exchange->reply);
    return true;
}

const sb_route sb_routes_identity[] = {
    {SB_GET, "/auth/me", "get_current_user", describe_caller},
    {SB_GET, "/connections", "list_connections", list_connections},
    {0},
};
