/* The bearer token: a file's, read anew for each request so that it can be rotated, or else the
 * fixed one. */
#pragma once

#include "sqlbridge/client/client.h"
#include "sqlbridge/client/endpoint.h"

/* Replaces `token` with the one to send now, which may be none. `file_fault` says why the file gave
 * none, or is SB_OK. */
void sb_token_read(const sb_client_options *options, sb_buf *token, sb_error *file_fault);

/* Whether the token fits in a header and may travel to the endpoint. */
[[nodiscard]] bool sb_token_check(const sb_client_options *options, const sb_endpoint *endpoint,
                                  sb_str token, sb_error *error);
