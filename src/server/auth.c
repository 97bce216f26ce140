/* Bearer tokens: dsql_mcp_, a public id, a dot and 256 random bits. */
#include "auth.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/encoding.h"
#include "sqlbridge/base/log.h"
#include "sqlbridge/base/map.h"
#include "sqlbridge/base/os.h"
#include "sqlbridge/base/utf8.h"
#include "sqlbridge/json/write.h"
#include "sqlbridge/tools/rest.h"

#include <inttypes.h>
#include <stdlib.h>
#include <uv.h>

/* SHA256() looks its algorithm up on every call, which costs more than the rest of the check. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

constexpr int ID_BYTES = 12;
constexpr int SECRET_BYTES = 32;
/* How exact `lastUsedAt` is. */
constexpr int USE_PRECISION_MS = 60000;
/* More are noticed again at their next use. */
constexpr int MAX_UNRECORDED_USES = 64;
constexpr int LEASES = 64;

typedef struct {
    char hex[2 * SHA256_DIGEST_LENGTH + 1];
} digest;

typedef struct {
    int64_t ids[MAX_UNRECORDED_USES];
    size_t count;
} uses;

/* A token as the store gave it a moment ago, which spares a busy client a transaction a call. */
typedef struct {
    digest presented;
    sb_bearer token;
    int64_t until_us;
} lease;

struct sb_auth {
    sb_store *store; /* its own, so that a check never queues behind a write */
    digest binding;
    uv_mutex_t lock; /* for the rest */
    uses unrecorded;
    lease leases[LEASES]; /* by the digest's hash; a newer takes an older one's place */
};

static digest digest_of(sb_str text) {
    unsigned char hash[SHA256_DIGEST_LENGTH];
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, text.ptr, text.len);
    SHA256_Final(hash, &context);
    digest result;
    sb_buf hex = {};
    sb_hex_encode(&hex, (sb_str){(char *)hash, sizeof hash});
    memcpy(result.hex, sb_buf_cstr(&hex), sizeof result.hex);
    sb_buf_fini(&hex);
    return result;
}

static void add_random(sb_buf *out, size_t count) {
    char bytes[SECRET_BYTES];
    sb_random(bytes, count);
    sb_base64_encode(out, (sb_str){bytes, count}, SB_BASE64_URL);
}

bool sb_bearer_mint(sb_store *store, sb_bearer_record *record, sb_arena *arena,
                    sb_bearer_text *token, sb_error *error) {
    sb_str name = sb_str_trim(sb_str_from(record->name));
    if (name.len == 0 || !sb_utf8_valid(name) || sb_utf8_count(name) > SB_BEARER_NAME_MAX)
        return SB_FAIL(error, SB_ERR_INVALID, "A token needs a name of 1 to %d characters.",
                       SB_BEARER_NAME_MAX);
    record->name = sb_arena_dup(arena, name);
    record->created_ms = sb_clock_unix_ms();

    sb_buf text = {};
    sb_buf_puts(&text, SB_TOKEN_PREFIX);
    add_random(&text, ID_BYTES);
    record->prefix = sb_arena_dup(arena, sb_buf_str(&text));
    sb_buf_putc(&text, '.');
    add_random(&text, SECRET_BYTES);
    *token = (sb_bearer_text){};
    memcpy(token->text, text.data, text.len);
    sb_buf_fini(&text);
    return sb_bearers_add(store, record, digest_of(sb_str_from(token->text)).hex, error);
}

const char *sb_role_name(bool admin) {
    return admin ? "admin" : "user";
}

static void put_time(sb_buf *out, const char *key, int64_t unix_ms) {
    sb_json_put_text(out, key, unix_ms ? sb_timestamp_zoneless(unix_ms).text : nullptr);
}

void sb_bearer_describe(const sb_bearer_record *record, sb_buf *out) {
    sb_json_put_int(out, "id", record->access.id);
    sb_json_put_text(out, "name", record->name);
    sb_json_put_text(out, "tokenPrefix", record->prefix);
    sb_json_put_text(out, "status", record->revoked ? "REVOKED" : "ACTIVE");
    sb_json_put_text(out, "username", record->access.user);
    sb_json_put_text(out, "role", sb_role_name(record->access.admin));
    put_time(out, "createdAt", record->created_ms);
    put_time(out, "lastUsedAt", record->access.last_used_ms);
    put_time(out, "expiresAt", record->access.expires_ms);
}

void sb_bearers_describe(const sb_bearer_record *records, size_t count, sb_buf *out) {
    sb_json_open_array(out, nullptr);
    for (size_t i = 0; i < count; i++) {
        sb_json_open_object(out, nullptr);
        sb_bearer_describe(&records[i], out);
        sb_json_close_object(out);
    }
    sb_json_close_array(out);
}

static digest binding_of(const sb_server_options *options) {
    sb_buf parts = {};
    sb_json_put_text(&parts, nullptr, options->url);
    sb_json_put_text(&parts, nullptr, options->token_label);
    sb_json_put_text(&parts, nullptr, options->token_secret);
    digest binding = digest_of(sb_buf_str(&parts));
    sb_buf_fini(&parts);
    return binding;
}

sb_auth *sb_auth_new(const sb_server_options *options) {
    sb_auth *auth = SB_NEW(sb_auth);
    uv_mutex_init(&auth->lock);
    auth->store = sb_store_new(options->data_dir);
    auth->binding = binding_of(options);
    return auth;
}

bool sb_auth_bind(sb_auth *auth, sb_error *error) {
    int64_t revoked = 0;
    if (!sb_bearers_bind(auth->store, auth->binding.hex, &revoked, error))
        return false;
    if (revoked)
        sb_log("The URL, token label or secret has changed, so all tokens are revoked (%" PRId64
               ").",
               revoked);
    return true;
}

void sb_auth_free(sb_auth *auth) {
    if (!auth)
        return;
    sb_store_free(auth->store);
    uv_mutex_destroy(&auth->lock);
    free(auth);
}

static void notice_use(sb_auth *auth, int64_t id) {
    uv_mutex_lock(&auth->lock);
    uses *noticed = &auth->unrecorded;
    size_t at = 0;
    while (at < noticed->count && noticed->ids[at] != id)
        at++;
    if (at == noticed->count && at < MAX_UNRECORDED_USES)
        noticed->ids[noticed->count++] = id;
    uv_mutex_unlock(&auth->lock);
}

static lease *lease_for(sb_auth *auth, const digest *presented) {
    return &auth->leases[sb_hash(sb_str_from(presented->hex)) % LEASES];
}

static bool find_token(sb_auth *auth, const digest *presented, sb_bearer *token, sb_error *error) {
    lease *held = lease_for(auth, presented);
    int64_t now_us = sb_clock_us();
    uv_mutex_lock(&auth->lock);
    bool leased = now_us < held->until_us && strcmp(held->presented.hex, presented->hex) == 0 &&
                  sb_clock_unix_ms() < held->token.expires_ms;
    if (leased)
        *token = held->token;
    uv_mutex_unlock(&auth->lock);
    if (leased)
        return true;
    if (!sb_bearers_find(auth->store, presented->hex, auth->binding.hex, token, error))
        return false;
    uv_mutex_lock(&auth->lock);
    *held = (lease){*presented, *token, now_us + (int64_t)SB_BEARER_LEASE_MS * 1000};
    uv_mutex_unlock(&auth->lock);
    return true;
}

bool sb_auth_check(sb_auth *auth, const char *authorization, sb_bearer *token, sb_error *error) {
    sb_str header = sb_str_trim(sb_str_from(authorization));
    if (!sb_str_starts_nocase(header, "Bearer "))
        return SB_FAIL(error, SB_ERR_NOT_FOUND, "There is no bearer token.");
    digest presented = digest_of(sb_str_trim(sb_str_skip(header, strlen("Bearer "))));
    if (!find_token(auth, &presented, token, error))
        return false;
    if (sb_clock_unix_ms() - token->last_used_ms >= USE_PRECISION_MS)
        notice_use(auth, token->id);
    return true;
}

void sb_auth_record_uses(sb_auth *auth, sb_store *store) {
    uv_mutex_lock(&auth->lock);
    uses noticed = auth->unrecorded;
    auth->unrecorded.count = 0;
    uv_mutex_unlock(&auth->lock);
    sb_error error;
    for (size_t i = 0; i < noticed.count; i++)
        if (!sb_bearers_mark_used(store, noticed.ids[i], sb_clock_unix_ms(), &error))
            sb_log_debug("%s", error.message);
}
