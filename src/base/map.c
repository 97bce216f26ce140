/* Open addressing with linear probing, at most half full. */
#include "sqlbridge/base/map.h"

#include <assert.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

uint64_t sb_hash(sb_str text) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < text.len; i++)
        hash = (hash ^ (unsigned char)text.ptr[i]) * 0x100000001b3U;
    return hash;
}

void sb_map_fini(sb_map *map) {
    free(map->slots);
    *map = (sb_map){};
}

static size_t hash_of(sb_str key) {
    uint64_t hash = sb_hash(key);
    return (size_t)(hash ^ (hash >> 32));
}

/* The key's slot, or the unused one where it would go. */
static sb_map_slot *probe(const sb_map *map, sb_str key, size_t hash) {
    size_t at = hash & (map->capacity - 1);
    while (map->slots[at].value &&
           (map->slots[at].hash != hash || !sb_str_eq(map->slots[at].key, key)))
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static void grow(sb_map *map) {
    sb_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    map->slots = sb_alloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *probe(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    free(old.slots);
}

void *sb_map_get(const sb_map *map, sb_str key) {
    return map->count ? probe(map, key, hash_of(key))->value : nullptr;
}

void sb_map_put(sb_map *map, sb_str key, void *value) {
    assert(value);
    if (map->count * 2 >= map->capacity)
        grow(map);
    size_t hash = hash_of(key);
    sb_map_slot *slot = probe(map, key, hash);
    map->count += !slot->value;
    *slot = (sb_map_slot){key, value, hash};
}

void *sb_map_remove(sb_map *map, sb_str key) {
    sb_map_slot *slot = map->count ? probe(map, key, hash_of(key)) : nullptr;
    if (!slot || !slot->value)
        return nullptr;
    void *value = slot->value;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(slot - map->slots);
    /* Entries that probed past the hole move back into it, so no tombstone is needed. */
    for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        if (((at - map->slots[at].hash) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole] = (sb_map_slot){};
    map->count--;
    return value;
}
