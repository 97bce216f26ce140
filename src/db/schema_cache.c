/* A source's latest schema. */
#include "schema_cache.h"

#include "builder.h"
#include "session.h"

#include "sqlbridge/base/clock.h"

/* Row estimates and sizes drift while the catalogue stays the same. */
constexpr int64_t STATISTICS_MAX_AGE_US = INT64_C(600) * 1000 * 1000;

void sb_schema_cache_init(sb_schema_cache *cache) {
    *cache = (sb_schema_cache){};
    sb_turns_init(&cache->turns);
}

void sb_schema_cache_fini(sb_schema_cache *cache) {
    sb_schema_unref(cache->state.schema);
    sb_turns_fini(&cache->turns);
}

typedef struct {
    sb_row_sink sink;
    uint64_t hash;
} hash_sink;

static bool hash_row(sb_row_sink *sink, const sb_value *values, size_t count) {
    hash_sink *hashed = (hash_sink *)sink;
    for (size_t i = 0; i < count; i++)
        hashed->hash = hashed->hash * 31 + sb_hash(values[i].text);
    return true;
}

static bool hash_result(sb_session *session, const char *sql, uint64_t *hash, const sb_job *job,
                        sb_error *error) {
    hash_sink hashed = {{.row = hash_row}};
    sb_statement statement = {sb_str_from(sql), SB_RUN_GUARDED};
    bool ok = sb_session_stream(session, &statement, &hashed.sink, SIZE_MAX, job, error);
    *hash = hashed.hash;
    return ok;
}

static bool read_version(const sb_driver *driver, sb_session *session, uint64_t *version,
                         const sb_job *job, sb_error *error) {
    return driver->schema_version
               ? driver->schema_version(sb_session_link(session), version, job, error)
               : hash_result(session, driver->schema_version_sql, version, job, error);
}

/* Takes the cheapest step that settles it. The checks come before the read, so a change made in
 * between is seen next time. */
static bool refresh(sb_schema_state *state, const sb_driver *driver, sb_session *session,
                    const sb_job *job, sb_error *error) {
    sb_schema_state old = *state;
    state->checked_us = sb_clock_us();
    bool recent = old.schema && !old.schema->partial &&
                  state->checked_us - old.read_us < STATISTICS_MAX_AGE_US;
    if (driver->activity_sql) {
        if (!hash_result(session, driver->activity_sql, &state->activity, job, error))
            return false;
        if (recent && state->activity == old.activity)
            return true;
    }
    if (!read_version(driver, session, &state->version, job, error))
        return false;
    if (recent && state->version == old.version)
        return true;
    state->read_us = state->checked_us;
    state->schema = sb_schema_build(driver, session, job, error);
    return state->schema != nullptr;
}

/* With the lock held, which it drops while it works. */
static bool refresh_cache(sb_schema_cache *cache, sb_pool *pool, const sb_job *job,
                          sb_error *error) {
    sb_schema_state state = cache->state;
    cache->refreshing = true;
    sb_turns_unlock(&cache->turns);
    sb_session *session = sb_session_open(pool, job, error);
    bool ok = session && refresh(&state, pool->driver, session, job, error);
    sb_session_release(session);
    sb_turns_lock(&cache->turns);
    cache->refreshing = false;
    if (ok && state.schema != cache->state.schema)
        sb_schema_unref(cache->state.schema);
    if (ok)
        cache->state = state;
    return ok;
}

static bool is_fresh(const sb_schema_cache *cache, int64_t oldest_us) {
    return cache->state.schema && cache->state.checked_us > oldest_us;
}

static bool is_idle(void *cache) {
    return !((sb_schema_cache *)cache)->refreshing;
}

const sb_schema *sb_schema_cache_get(sb_schema_cache *cache, sb_pool *pool, int64_t max_age_ms,
                                     const sb_job *job, sb_error *error) {
    int64_t oldest_us = sb_clock_us() - SB_MIN(max_age_ms, INT64_MAX / 2000) * 1000;
    sb_turns_lock(&cache->turns);
    bool ok = is_fresh(cache, oldest_us) ||
              (sb_turns_wait(&cache->turns, is_idle, cache, job, error) &&
               (is_fresh(cache, oldest_us) || refresh_cache(cache, pool, job, error)));
    const sb_schema *schema = ok ? sb_schema_ref(cache->state.schema) : nullptr;
    sb_turns_unlock(&cache->turns);
    return schema;
}
