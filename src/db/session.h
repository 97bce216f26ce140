/* What the rest of db/ needs of sessions, beyond source.h. */
#pragma once

#include "pool.h"

/* NULL on failure. */
sb_session *sb_session_open(sb_pool *pool, const sb_job *job, sb_error *error);

sb_link *sb_session_link(sb_session *session);

/* As sb_session_run, with a cell limit of the caller's choice. The sink may lack a callback. */
[[nodiscard]] bool sb_session_stream(sb_session *session, const sb_statement *statement,
                                     sb_row_sink *sink, size_t max_cell_bytes, const sb_job *job,
                                     sb_error *error);
