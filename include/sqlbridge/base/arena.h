/* Memory for many small things that die together. A zeroed arena is empty. Not thread-safe. */
#pragma once

#include "sqlbridge/base/str.h"

typedef struct {
    struct sb_arena_block *block;
} sb_arena;

void sb_arena_fini(sb_arena *arena);

[[gnu::returns_nonnull]] void *sb_arena_alloc(sb_arena *arena, size_t count,
                                              size_t size); /* zeroed */
#define SB_ARENA_NEW(arena, type, count) ((type *)sb_arena_alloc(arena, count, sizeof(type)))

char *sb_arena_dup(sb_arena *arena, sb_str text); /* NUL-terminated */
SB_PRINTF(2, 3) char *sb_arena_format(sb_arena *arena, const char *format, ...);

/* Appends a zeroed element to an array that starts as NULL and 0 and grows only this way, and
 * gives its address. The array moves as it grows. */
#define SB_ARENA_PUSH(arena, items, count)                                                         \
    ((items) = sb_arena_grow(arena, items, count, sizeof *(items)), &(items)[(count)++])
[[gnu::returns_nonnull]] void *sb_arena_grow(sb_arena *arena, void *items, size_t count,
                                             size_t size);
