/* All the advice that a database calls for now. */
#pragma once

#include "sqlbridge/store/ledger.h"
#include "tuning.h"

constexpr int SB_MAX_EVIDENCE = 5;

typedef struct {
    sb_advice_list advice;
    const char *no_workload; /* why statements were not analysed, and what to run; or NULL */
} sb_findings;

/* Reads the catalogue and the workload in an open tuning. Without a workload there is still advice
 * on foreign keys and on what to drop. */
[[nodiscard]] bool sb_findings_gather(sb_tuning *tuning, sb_findings *findings);

const char *sb_bytes_text(sb_tuning *tuning, int64_t bytes);
