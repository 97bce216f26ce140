/* Compiler marks and allocation, used everywhere. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SB_MUST_CHECK __attribute__((warn_unused_result))
#ifdef __MINGW32__
#define SB_PRINTF(format_at, args_at) __attribute__((format(gnu_printf, format_at, args_at)))
#else
#define SB_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#endif

#define SB_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SB_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SB_KIB ((size_t)1024)
#define SB_MIB (1024 * SB_KIB)

/* Every size that input controls has a bound, so running out of memory ends the process instead of
 * being handled at each call. Release with free(). */
__attribute__((returns_nonnull)) void *sb_alloc(size_t count, size_t size); /* zeroed */
__attribute__((returns_nonnull)) void *sb_realloc(void *memory, size_t count, size_t size);
#define SB_NEW(type) ((type *)sb_alloc(1, sizeof(type)))
