/* Allocation that does not fail. */
#include "sqlbridge/base/core.h"

#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>

static void *or_die(void *memory) {
    if (!memory) {
        fputs("sqlbridge: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *sb_alloc(size_t count, size_t size) {
    return or_die(calloc(SB_MAX(count, 1), SB_MAX(size, 1)));
}

void *sb_realloc(void *memory, size_t count, size_t size) {
    size_t bytes;
    if (ckd_mul(&bytes, count, size))
        return or_die(nullptr);
    return or_die(realloc(memory, SB_MAX(bytes, 1)));
}
