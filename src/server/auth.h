/* Makes bearer tokens, and checks them against the store. */
#pragma once

#include "options.h"

#include "sqlbridge/store/tokens.h"

constexpr int64_t SB_DAY_MS = 86400000;

typedef struct {
    char text[80];
} sb_bearer_text;

/* Stores a new token with the record's access, name and parent, and fills in the rest of it. The
 * text is to be shown once. */
[[nodiscard]] bool sb_bearer_mint(sb_store *store, sb_bearer_record *record, sb_arena *arena,
                                  sb_bearer_text *token, sb_error *error);

/* The members of a token in DeepSQL's shape. */
void sb_bearer_describe(const sb_bearer_record *record, sb_buf *out);
/* An array of them. */
void sb_bearers_describe(const sb_bearer_record *records, size_t count, sb_buf *out);
const char *sb_role_name(bool admin);

/* The checker of a running server. Any thread may use it. */
typedef struct sb_auth sb_auth;

sb_auth *sb_auth_new(const sb_server_options *options);
void sb_auth_free(sb_auth *auth);

/* Binds tokens to the server's URL, label and secret, revoking them all if one has changed. */
[[nodiscard]] bool sb_auth_bind(sb_auth *auth, sb_error *error);

/* Reads an Authorization header, or NULL. A revocation by any process holds once that has
 * returned. SB_ERR_NOT_FOUND for a bad token of whatever kind. */
[[nodiscard]] bool sb_auth_check(sb_auth *auth, const char *authorization, sb_bearer *token,
                                 sb_error *error);

/* Records the uses that the checks have noticed. It waits for the disk, which they do not. */
void sb_auth_record_uses(sb_auth *auth, sb_store *store);
