/* One configured database: its driver, pools and schema. */
#include "schema_cache.h"
#include "session.h"

#include "sqlbridge/base/os.h"

#include <stdlib.h>

struct sb_source {
    atomic_int references;
    sb_arena arena;
    sb_db_config config;
    const char *key;
    const sb_driver *driver; /* if NULL, nothing below is set up */
    sb_db_config resolved;   /* with the default port */
    void *shared;
    sb_pool pools[2]; /* by sb_access */
    sb_schema_cache schema;
};

/* Advice quotes the statements and columns that a login may see, so a team's logins share none.
 * With no database named, the login decides which is reached. */
static const char *make_key(sb_source *source) {
    const sb_db_config *config = source->driver ? &source->resolved : &source->config;
    const char *engine = sb_source_engine(source);
    const char *database = config->database ? config->database : "";
    if (!sb_source_can(source, SB_IS_FILE)) {
        const char *user = config->many_users || !*database ? config->login.user : nullptr;
        return sb_arena_format(&source->arena, "%s://%s%s%s:%d/%s", engine, user ? user : "",
                               user ? "@" : "", config->host ? config->host : "", config->port,
                               database);
    }
    char *real = sb_path_real(database);
    const char *key = sb_arena_format(&source->arena, "%s:%s", engine, real ? real : database);
    free(real);
    return key;
}

static void attach_driver(sb_source *source, const sb_driver *driver) {
    source->driver = driver;
    source->resolved = source->config;
    if (source->resolved.port == 0)
        source->resolved.port = driver->default_port;
    source->shared = driver->shared_new ? driver->shared_new() : nullptr;
    for (sb_access access = SB_READ_LOGIN; access <= SB_WRITE_LOGIN; access++)
        sb_pool_init(&source->pools[access], source, driver,
                     (sb_target){&source->resolved, access, .shared = source->shared});
    sb_schema_cache_init(&source->schema);
}

sb_source *sb_source_new(const sb_db_config *config) {
    sb_source *source = SB_NEW(sb_source);
    source->references = 1;
    source->config = sb_db_config_copy(config, &source->arena);
    const sb_driver *driver = sb_driver_named(sb_str_from(config->engine));
    if (driver)
        attach_driver(source, driver);
    source->key = make_key(source);
    return source;
}

sb_source *sb_source_ref(sb_source *source) {
    atomic_fetch_add(&source->references, 1);
    return source;
}

void sb_source_unref(sb_source *source) {
    if (!source || atomic_fetch_sub(&source->references, 1) > 1)
        return;
    if (source->driver) {
        sb_schema_cache_fini(&source->schema);
        for (size_t i = 0; i < SB_COUNT(source->pools); i++)
            sb_pool_fini(&source->pools[i]);
        if (source->shared)
            source->driver->shared_free(source->shared);
    }
    sb_arena_fini(&source->arena);
    free(source);
}

const sb_db_config *sb_source_config(const sb_source *source) {
    return &source->config;
}

const char *sb_source_engine(const sb_source *source) {
    return source->driver ? source->driver->name : sb_str_from(source->config.engine).ptr;
}

sb_dialect sb_source_dialect(const sb_source *source) {
    return source->driver ? source->driver->dialect
                          : sb_dialect_named(sb_str_from(source->config.engine));
}

const char *sb_source_key(const sb_source *source) {
    return source->key;
}

bool sb_source_can(const sb_source *source, sb_capability capability) {
    return source->driver && (source->driver->capabilities & capability);
}

void sb_source_sweep(sb_source *source) {
    if (source->driver)
        sb_pool_close_idle(&source->pools[SB_READ_LOGIN], source->driver->idle_ms);
}

static bool has_driver(const sb_source *source, sb_error *error) {
    if (source->driver)
        return true;
    sb_buf names = {};
    for (const sb_driver *const *driver = sb_drivers; *driver; driver++)
        sb_buf_printf(&names, "%s%s", names.len ? ", " : "", (*driver)->name);
    sb_error_set(error, SB_ERR_UNSUPPORTED,
                 "The engine \"%s\" is not supported: this server has drivers for %s.",
                 sb_source_engine(source), names.len ? sb_buf_cstr(&names) : "none");
    sb_buf_fini(&names);
    return false;
}

static bool has_login(const sb_source *source, sb_access access, sb_error *error) {
    if (access == SB_READ_LOGIN)
        return true;
    if (!sb_source_can(source, SB_CAN_WRITE))
        return SB_FAIL(error, SB_ERR_DENIED, "A %s database is only ever read.",
                       source->driver->name);
    return source->config.writable ||
           SB_FAIL(error, SB_ERR_DENIED,
                   "This connection has no write login. Add `write` to its entry in the "
                   "connection file.");
}

sb_session *sb_source_acquire(sb_source *source, sb_access access, const sb_job *job,
                              sb_error *error) {
    if (!has_driver(source, error) || !has_login(source, access, error))
        return nullptr;
    return sb_session_open(&source->pools[access], job, error);
}

const sb_schema *sb_source_schema(sb_source *source, int64_t max_age_ms, const sb_job *job,
                                  sb_error *error) {
    if (!has_driver(source, error))
        return nullptr;
    return sb_schema_cache_get(&source->schema, &source->pools[SB_READ_LOGIN], max_age_ms, job,
                               error);
}
