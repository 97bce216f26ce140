/* Takes secrets out of a message that a database or a backend wrote. */
#pragma once

#include "sqlbridge/base/buf.h"

/* Appends `text` with [REDACTED] over a URL's user information, a token, and the value of a key
 * such as password. */
void sb_redact(sb_buf *out, sb_str text);
