/* Finds the token, and keeps it off unencrypted networks. */
#include "token.h"

#include "sqlbridge/base/os.h"

constexpr size_t MAX_FILE_BYTES = 16 * SB_KIB;

void sb_token_read(const sb_client_options *options, sb_buf *token, sb_error *file_fault) {
    sb_buf file = {.limit = MAX_FILE_BYTES};
    sb_str text = SB_STR("");
    file_fault->code = SB_OK;
    if (options->token_file && sb_file_read(options->token_file, &file, file_fault)) {
        text = sb_str_trim(sb_buf_str(&file));
        if (!text.len)
            sb_error_set(file_fault, SB_ERR_INVALID, "%s is empty", options->token_file);
    }
    sb_buf_truncate(token, 0);
    sb_buf_add(token, text.len ? text : sb_str_trim(sb_str_from(options->token)));
    sb_buf_fini(&file);
}

bool sb_token_check(const sb_client_options *options, const sb_endpoint *endpoint, sb_str token,
                    sb_error *error) {
    for (size_t i = 0; i < token.len; i++) {
        if ((unsigned char)token.ptr[i] <= ' ' || (unsigned char)token.ptr[i] > '~')
            return SB_FAIL(error, SB_ERR_TOKEN,
                           "the token has a space, a line break or a character outside ASCII at "
                           "position %zu. It must stand alone, as UTF-8 text.",
                           i + 1);
    }
    return !token.len || endpoint->secure || endpoint->loopback || options->allow_plain_http ||
           SB_FAIL(error, SB_ERR_TLS,
                   "the token was not sent, because %s is not encrypted. Use https://, or have "
                   "a person accept the risk with --allow-plain-http "
                   "(SQLBRIDGE_ALLOW_PLAIN_HTTP=true).",
                   endpoint->base);
}
