/* From a database's workload and catalogue to index advice. Each call blocks, and may come from any
 * thread. An engine that keeps no statistics gives SB_ERR_UNSUPPORTED. */
#pragma once

#include "sqlbridge/base/buf.h"
#include "sqlbridge/db/source.h"
#include "sqlbridge/store/ledger.h"

/* The time to allow a refresh or an index build. */
constexpr int SB_ADVISOR_TIMEOUT_MS = 600000;

/* Refreshes the ledger if its last cycle is six hours old. Otherwise, and for an engine without an
 * advisor, it does nothing and does not touch the database. */
[[nodiscard]] bool sb_advisor_refresh_if_due(sb_source *source, sb_store *store, const sb_job *job,
                                             sb_error *error);

/* The calls below write their answer to `out` as JSON, in the shapes of the REST API. */
typedef struct {
    sb_source *source;
    sb_store *store;
    const char *connection_id;
    const sb_job *job;
    sb_buf *out;
} sb_advisor;

/* As a threshold: 100 ms, and any statement that takes a tenth of all the time. */
constexpr double SB_USUAL_THRESHOLD = -1.0;
[[nodiscard]] bool sb_advisor_slow_queries(const sb_advisor *advisor, double threshold_ms,
                                           size_t limit, sb_error *error);
[[nodiscard]] bool sb_advisor_anti_patterns(const sb_advisor *advisor, size_t limit,
                                            sb_error *error);

/* The best pending recommendations. An empty or stale ledger is refreshed first. */
[[nodiscard]] bool sb_advisor_top(const sb_advisor *advisor, size_t limit, sb_error *error);
[[nodiscard]] bool sb_advisor_list(const sb_advisor *advisor, bool pending_only, sb_error *error);
[[nodiscard]] bool sb_advisor_refresh(const sb_advisor *advisor, sb_error *error);
[[nodiscard]] bool sb_advisor_mark(const sb_advisor *advisor, const char *id,
                                   sb_advice_status status, sb_error *error);

typedef enum { SB_DRY_RUN, SB_APPLY, SB_APPLY_AND_MEASURE } sb_apply_mode;

/* In any letter case. */
[[nodiscard]] bool sb_apply_mode_named(sb_str name, sb_apply_mode *mode);

typedef struct {
    const char *id;
    sb_apply_mode mode;
    bool confirmed;
    bool concurrent;
    int64_t lock_timeout_ms;
} sb_apply_request;

/* What the database refuses is an answer with the status FAILED, not an error. */
[[nodiscard]] bool sb_advisor_apply(const sb_advisor *advisor, const sb_apply_request *request,
                                    sb_error *error);

/* Probes of the catalogue as it is now. */
[[nodiscard]] bool sb_advisor_missing(const sb_advisor *advisor, sb_error *error);
[[nodiscard]] bool sb_advisor_health(const sb_advisor *advisor, sb_error *error);
[[nodiscard]] bool sb_advisor_unused(const sb_advisor *advisor, sb_error *error);
[[nodiscard]] bool sb_advisor_duplicates(const sb_advisor *advisor, sb_error *error);
[[nodiscard]] bool sb_advisor_usage(const sb_advisor *advisor, const char *table, sb_error *error);
