/* Bump allocation from blocks that double in size. */
#include "sqlbridge/base/arena.h"

#include "sqlbridge/base/buf.h"

#include <stdckdint.h>
#include <stdlib.h>

enum { FIRST_BLOCK = 960, LARGEST_BLOCK = 256 * 1024, FIRST_ELEMENTS = 4 };

struct sb_arena_block {
    struct sb_arena_block *previous;
    size_t used;
    size_t size;
    alignas(max_align_t) char bytes[];
};

void sb_arena_fini(sb_arena *arena) {
    while (arena->block) {
        struct sb_arena_block *previous = arena->block->previous;
        free(arena->block);
        arena->block = previous;
    }
}

static void *take(sb_arena *arena, size_t bytes, size_t alignment) {
    struct sb_arena_block *block = arena->block;
    size_t start = block ? (block->used + alignment - 1) & ~(alignment - 1) : 0;
    if (!block || start + bytes > block->size) {
        size_t size = block ? SB_MIN(block->size * 2, LARGEST_BLOCK) : FIRST_BLOCK;
        size = SB_MAX(size, bytes);
        block = sb_realloc(nullptr, sizeof *block + size, 1);
        block->previous = arena->block;
        block->size = size;
        arena->block = block;
        start = 0;
    }
    block->used = start + bytes;
    return block->bytes + start;
}

void *sb_arena_alloc(sb_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (ckd_mul(&bytes, count, size) || bytes > SIZE_MAX / 2)
        abort();
    return memset(take(arena, bytes, alignof(max_align_t)), 0, bytes);
}

char *sb_arena_dup(sb_arena *arena, sb_str text) {
    char *copy = take(arena, text.len + 1, 1);
    if (text.len)
        memcpy(copy, text.ptr, text.len);
    copy[text.len] = '\0';
    return copy;
}

char *sb_arena_format(sb_arena *arena, const char *format, ...) {
    sb_buf text = {};
    va_list args;
    va_start(args, format);
    sb_buf_vprintf(&text, format, args);
    va_end(args);
    char *copy = sb_arena_dup(arena, sb_buf_str(&text));
    sb_buf_fini(&text);
    return copy;
}

/* The capacity is not stored: it is the next power of two. */
void *sb_arena_grow(sb_arena *arena, void *items, size_t count, size_t size) {
    if (!items)
        return sb_arena_alloc(arena, FIRST_ELEMENTS, size);
    if (count >= FIRST_ELEMENTS && (count & (count - 1)) == 0)
        return memcpy(sb_arena_alloc(arena, count * 2, size), items, count * size);
    memset((char *)items + count * size, 0, size);
    return items;
}
