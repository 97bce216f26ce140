/* The latest brain of each source. */
#include "sqlbridge/brain/cache.h"

#include "sqlbridge/base/log.h"

#include <stdlib.h>
#include <uv.h>

/* Past this many sources, the one asked about longest ago gives up its slot. */
constexpr int MAX_SOURCES = 128;

typedef struct {
    const sb_source *source; /* never followed: it may be gone */
    uint64_t last_use;
    uv_mutex_t building; /* guards the two below, so that a crowd builds once */
    const sb_brain *brain;
    sb_notes_version notes;
} slot;

struct sb_brain_cache {
    uv_mutex_t lock; /* guards `uses`, and each slot's source and last use */
    uint64_t uses;
    slot slots[MAX_SOURCES];
};

sb_brain_cache *sb_brain_cache_new(void) {
    sb_brain_cache *cache = SB_NEW(sb_brain_cache);
    uv_mutex_init(&cache->lock);
    for (size_t i = 0; i < MAX_SOURCES; i++)
        uv_mutex_init(&cache->slots[i].building);
    return cache;
}

void sb_brain_cache_free(sb_brain_cache *cache) {
    if (!cache)
        return;
    for (size_t i = 0; i < MAX_SOURCES; i++) {
        sb_brain_unref(cache->slots[i].brain);
        uv_mutex_destroy(&cache->slots[i].building);
    }
    uv_mutex_destroy(&cache->lock);
    free(cache);
}

static slot *slot_for(sb_brain_cache *cache, const sb_source *source) {
    uv_mutex_lock(&cache->lock);
    slot *chosen = cache->slots;
    for (size_t i = 1; i < MAX_SOURCES && chosen->source != source; i++)
        if (cache->slots[i].source == source || cache->slots[i].last_use < chosen->last_use)
            chosen = &cache->slots[i];
    chosen->source = source;
    chosen->last_use = ++cache->uses;
    uv_mutex_unlock(&cache->lock);
    return chosen;
}

/* No two snapshots share a serial, so a slot that changed hands is never taken for current. */
static bool is_current(const slot *held, const sb_brain_input *input, sb_notes_version notes) {
    const sb_brain *brain = held->brain;
    if (!brain || brain->schema->serial != input->schema->serial ||
        held->notes.count != notes.count || held->notes.last_id != notes.last_id ||
        brain->rule_count != input->rule_count)
        return false;
    for (size_t i = 0; i < input->rule_count; i++)
        if (strcmp(brain->rules[i], input->rules[i]) != 0)
            return false;
    return true;
}

static bool rebuild(slot *held, const sb_brain_origin *origin, sb_brain_input *input,
                    sb_notes_version notes, sb_error *error) {
    sb_arena arena = {};
    sb_brain_unref(held->brain);
    held->brain = nullptr;
    held->notes = notes;
    if (!notes.count ||
        sb_notes_read(origin->store, sb_source_key(origin->source), &arena, &input->notes, error))
        held->brain = sb_brain_new(input, error);
    sb_arena_fini(&arena);
    return held->brain;
}

const sb_brain *sb_brain_cache_get(sb_brain_cache *cache, const sb_brain_origin *origin,
                                   const sb_job *job, sb_error *error) {
    sb_brain_input input = {.schema =
                                sb_source_schema(origin->source, origin->max_age_ms, job, error),
                            .dialect = sb_source_dialect(origin->source),
                            .rules = origin->rules,
                            .rule_count = origin->rule_count};
    if (!input.schema)
        return nullptr;
    sb_notes_version notes = {};
    if (!sb_notes_read_version(origin->store, sb_source_key(origin->source), &notes, error))
        sb_log("answering without notes: %s", error->message);

    slot *held = slot_for(cache, origin->source);
    uv_mutex_lock(&held->building);
    bool ready = is_current(held, &input, notes) || rebuild(held, origin, &input, notes, error);
    const sb_brain *brain = ready ? sb_brain_ref(held->brain) : nullptr;
    uv_mutex_unlock(&held->building);
    sb_schema_unref(input.schema);
    return brain;
}
