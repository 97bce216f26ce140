/* What the caller may do, so that a model offers nothing that would be refused. */
#pragma once

#include "state.h"

#define SB_CONTENT_DENIED "POLICY_CONTENT_WRITE_DENIED"

/* Sets call->rights from the directory. False if the tool needs a right that the caller lacks. */
[[nodiscard]] bool sb_rights_check(sb_call *call);
/* Adds them to the page: a note in text, `callerCapabilities` in JSON. */
void sb_rights_tell(const sb_call *call, sb_page *page);
void sb_rights_write_json(const sb_rights *rights, sb_buf *out);
