/* Bytes as URL text, base64 and hexadecimal. */
#pragma once

#include "sqlbridge/base/buf.h"

/* Escapes all but letters, digits and -._~, so the text stays one path segment or query value.
 * The segments "." and ".." are escaped too. */
void sb_percent_encode(sb_buf *out, sb_str text);
/* False on a % that two hexadecimal digits do not follow. A + stays a +. */
[[nodiscard]] bool sb_percent_decode(sb_buf *out, sb_str text);

typedef enum { SB_BASE64_PADDED, SB_BASE64_URL } sb_base64_form;

void sb_base64_encode(sb_buf *out, sb_str bytes, sb_base64_form form);
/* Reads the padded form. */
[[nodiscard]] bool sb_base64_decode(sb_buf *out, sb_str text);

void sb_hex_encode(sb_buf *out, sb_str bytes);
