/* A hash map from text to a pointer. A zeroed map is empty. Keys are borrowed and must outlive
 * their entries. Not thread-safe. */
#pragma once

#include "sqlbridge/base/str.h"

typedef struct {
    sb_str key;
    void *value; /* NULL in an unused slot */
    size_t hash; /* so that probing and growing need not read keys, which lie all over memory */
} sb_map_slot;

typedef struct {
    sb_map_slot *slots;
    size_t capacity;
    size_t count;
} sb_map;

void sb_map_fini(sb_map *map);
void *sb_map_get(const sb_map *map, sb_str key);
/* Replaces any entry under `key`. The value is never NULL. */
void sb_map_put(sb_map *map, sb_str key, void *value);
/* Gives the value that was there, or NULL. */
void *sb_map_remove(sb_map *map, sb_str key);

/* FNV-1a: the same on every machine and run, and no defence against chosen input. */
uint64_t sb_hash(sb_str text);
