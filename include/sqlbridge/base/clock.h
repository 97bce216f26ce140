/* Clocks, and times as text. */
#pragma once

#include "sqlbridge/base/str.h"

/* Monotonic, for deadlines and durations. */
int64_t sb_clock_ms(void);
int64_t sb_clock_us(void);

/* Milliseconds since 1970. */
int64_t sb_clock_unix_ms(void);

typedef struct {
    char text[40];
} sb_timestamp;

/* 2026-05-14T18:42:07.531Z */
sb_timestamp sb_timestamp_utc(int64_t unix_ms);
/* The same without the Z, as DeepSQL's shapes have it. Our server's time is UTC. */
sb_timestamp sb_timestamp_zoneless(int64_t unix_ms);

/* Reads an ISO 8601 date, or date and time; without a zone it is UTC. */
[[nodiscard]] bool sb_timestamp_parse(sb_str text, int64_t *unix_ms);
