/* The statements that a recommendation rests on, costed and timed before and after the change. */
#pragma once

#include "advise/guess.h"
#include "tuning.h"

constexpr int SB_MAX_SAMPLES = 3;

typedef enum { SB_BEFORE, SB_AFTER } sb_moment;

typedef struct {
    const char *fingerprint;
    const sb_shape *shape;
    sb_stand_in stand_in; /* without SQL if it cannot be planned */
    double cost[2];       /* at each moment; NAN if unknown */
    double ms[2];
    const char *error;
} sb_sample;

typedef struct {
    sb_sample items[SB_MAX_SAMPLES];
    size_t count;
    const sb_index_change *supposed; /* a hypothetical index to plan them with, or NULL */
} sb_samples;

/* From a ledger row's evidence. It needs an open tuning and its catalogue. */
sb_samples sb_samples_read(sb_tuning *tuning, const char *evidence, const sb_relation *table);

/* A sample that the database refuses keeps the error, and is no failure. Timing runs only reads, in
 * a read-only transaction. */
[[nodiscard]] bool sb_samples_measure(sb_tuning *tuning, sb_samples *samples, sb_moment moment,
                                      bool timed);

/* Over the samples that have a figure for each moment so far. NAN if none has. */
typedef struct {
    double before;
    double after;
} sb_totals;

sb_totals sb_samples_total(const sb_samples *samples, bool timed);
void sb_samples_write(const sb_samples *samples, sb_buf *out);
