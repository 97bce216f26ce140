/* cmocka with the headers that it needs first, and what every unit test wants. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sqlbridge/base/buf.h"

#include <stdlib.h>

static inline void assert_str(sb_str actual, const char *expected) {
    if (!sb_str_is(actual, expected))
        fail_msg("got \"%.*s\", expected \"%s\"", SB_STR_ARG(actual), expected);
}

/* A number below `bound` from a seeded xorshift generator, so that a failure repeats. */
static inline size_t random_below(uint64_t *seed, size_t bound) {
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    *seed ^= *seed << 17;
    return (size_t)(*seed % bound);
}
