/* How much a finding matters. */
#pragma once

typedef enum {
    SB_SEVERITY_INFO,
    SB_SEVERITY_LOW,
    SB_SEVERITY_MEDIUM,
    SB_SEVERITY_HIGH,
    SB_SEVERITY_CRITICAL,
} sb_severity;

static inline const char *sb_severity_name(sb_severity severity) {
    static const char *const names[] = {"INFO", "LOW", "MEDIUM", "HIGH", "CRITICAL"};
    return names[severity];
}
