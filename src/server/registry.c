/* The current roster, and the reloading of the connection file. */
#include "registry.h"

#include "connection_file.h"
#include "demo.h"

#include "sqlbridge/base/log.h"
#include "sqlbridge/base/os.h"

#include <stdlib.h>
#include <uv.h>

/* Long enough for an editor to finish saving. */
constexpr int SETTLE_MS = 20;

struct sb_registry {
    sb_registry_options options;
    uv_mutex_t lock; /* for replacing `roster` and taking a reference to it */
    const sb_roster *roster;
    /* The last reading. Texts are compared, since two edits can share a size and a time. */
    sb_code read_code;
    sb_buf text;
    bool unsettled; /* it differed from the one just before, and so was not used */
};

/* `text` is NULL if there is no file. */
static bool rebuild(sb_registry *registry, const sb_buf *text, sb_error *error) {
    const sb_registry_options *options = &registry->options;
    const sb_roster *previous = registry->roster;
    sb_roster *roster = sb_roster_new();
    if (text && !sb_connection_file_read(sb_buf_str(text), options, previous, roster, error)) {
        sb_roster_unref(roster);
        return false;
    }
    for (size_t i = 0; i < options->database_count; i++)
        sb_roster_add_database(roster, options->databases[i], options->writes, previous);
    if (options->demo_file)
        sb_demo_add(roster, options->demo_file, options->writes, previous);
    uv_mutex_lock(&registry->lock);
    registry->roster = roster;
    uv_mutex_unlock(&registry->lock);
    sb_roster_unref(previous);
    return true;
}

/* Reads the file, and tells whether that went otherwise than the last time. */
static bool read_again(sb_registry *registry, sb_error *error) {
    sb_buf text = {.limit = SB_CONNECTION_FILE_MAX_BYTES};
    sb_code code = sb_file_read(registry->options.file, &text, error) ? SB_OK : error->code;
    bool same =
        code == registry->read_code && sb_str_eq(sb_buf_str(&text), sb_buf_str(&registry->text));
    sb_buf_fini(&registry->text);
    registry->text = text;
    registry->read_code = code;
    return !same;
}

/* `error` is that of the last reading, if it failed. */
static bool apply_reading(sb_registry *registry, sb_error *error) {
    if (registry->read_code != SB_ERR_NOT_FOUND || registry->options.local)
        return registry->read_code == SB_OK && rebuild(registry, &registry->text, error);
    sb_log("%s does not exist; its connections will be served once it does.",
           registry->options.file);
    return rebuild(registry, nullptr, error);
}

bool sb_registry_reload(sb_registry *registry, sb_error *error) {
    const char *file = registry->options.file;
    if (!file || !(read_again(registry, error) || registry->unsettled))
        return true;
    /* Half of a file can be a good file that lacks its `ssl`. */
    uv_sleep(SETTLE_MS);
    registry->unsettled = read_again(registry, error);
    if (registry->unsettled)
        return true;
    if (!apply_reading(registry, error))
        return false;
    sb_log("Reloaded %s; connections served: %zu.", file, registry->roster->count);
    return true;
}

sb_registry *sb_registry_new(const sb_registry_options *options, sb_error *error) {
    sb_registry *registry = SB_NEW(sb_registry);
    registry->options = *options;
    uv_mutex_init(&registry->lock);
    if (options->file)
        read_again(registry, error);
    if (options->file ? apply_reading(registry, error) : rebuild(registry, nullptr, error))
        return registry;
    sb_registry_free(registry);
    return nullptr;
}

void sb_registry_free(sb_registry *registry) {
    if (!registry)
        return;
    sb_roster_unref(registry->roster);
    sb_buf_fini(&registry->text);
    uv_mutex_destroy(&registry->lock);
    free(registry);
}

const sb_roster *sb_registry_roster(sb_registry *registry) {
    uv_mutex_lock(&registry->lock);
    const sb_roster *roster = sb_roster_ref(registry->roster);
    uv_mutex_unlock(&registry->lock);
    return roster;
}
