/* Compiler marks and allocation, used everywhere. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define SB_PRINTF(format_at, args_at) [[gnu::format(printf, format_at, args_at)]]

#define SB_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SB_MAX(a, b) ((a) > (b) ? (a) : (b))
constexpr size_t SB_KIB = 1024;
constexpr size_t SB_MIB = 1024 * SB_KIB;

/* Every size that input controls has a bound, so running out of memory ends the process instead of
 * being handled at each call. Release with free(). */
[[gnu::returns_nonnull]] void *sb_alloc(size_t count, size_t size); /* zeroed */
[[gnu::returns_nonnull]] void *sb_realloc(void *memory, size_t count, size_t size);
#define SB_NEW(type) ((type *)sb_alloc(1, sizeof(type)))
