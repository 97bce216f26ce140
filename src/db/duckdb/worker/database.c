/* Opens a DuckDB file so that a statement can reach nothing else. */
#include "../version.h"
#include "worker.h"

#include "sqlbridge/base/map.h"

#include <stdio.h>
#include <sys/resource.h>

constexpr int MAX_THREADS = 4;

/* Even without external access DuckDB may open the file's own neighbours, such as its log. With no
 * descriptor to be had, it can open nothing. */
static void allow_new_descriptors(bool allowed) {
    static struct rlimit usual;
    if (!usual.rlim_max)
        getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE,
              &(struct rlimit){allowed ? usual.rlim_cur : STDERR_FILENO + 1, usual.rlim_max});
}

/* Functions such as enable_logging() change these in spite of lock_configuration. */
static uint64_t hash_settings(duck_database database) {
    static const char *const names[] = {
        "enable_logging", "logging_storage",   "logging_level",
        "logging_mode",   "enabled_log_types", "allow_parser_override_extension",
    };
    duck_connection connection;
    if (duck.connect(database, &connection) != DUCK_SUCCESS)
        return 0;
    duck_context context;
    duck.connection_get_client_context(connection, &context);
    uint64_t hash = 0;
    for (size_t i = 0; i < SB_COUNT(names); i++) {
        duck_value value = duck.client_context_get_config_option(context, names[i], nullptr);
        char *text = value ? duck.get_varchar(value) : nullptr;
        hash = hash * 31 + sb_hash(sb_str_from(text));
        duck.free(text);
        duck.destroy_value(&value);
    }
    duck.destroy_client_context(&context);
    duck.disconnect(&connection);
    return hash;
}

bool sb_duck_tainted(const sb_duck_file *file) {
    return hash_settings(file->handle) != file->settings;
}

static bool configure(duck_config config, sb_error *error) {
    char memory[32];
    char threads[32];
    snprintf(memory, sizeof memory, "%dMiB", SB_DUCKDB_MEMORY_MIB);
    snprintf(threads, sizeof threads, "%ld", SB_MIN(sysconf(_SC_NPROCESSORS_ONLN), MAX_THREADS));
    const char *const settings[][2] = {
        {"access_mode", "READ_ONLY"},
        {"memory_limit", memory},
        {"threads", threads},
        {"temp_directory", ""},
        {"errors_as_json", "true"}, /* which gives positions */
        {"autoinstall_known_extensions", "false"},
        {"autoload_known_extensions", "false"},
        {"allow_persistent_secrets", "false"},
        {"enable_external_access", "false"},
        {"lock_configuration", "true"},
    };
    for (size_t i = 0; i < SB_COUNT(settings); i++)
        if (duck.set_config(config, settings[i][0], settings[i][1]) != DUCK_SUCCESS)
            return SB_FAIL(error, SB_ERR_UNSUPPORTED, "This DuckDB does not take the setting %s.",
                           settings[i][0]);
    return true;
}

static void explain_failure(const char *why, sb_error *error) {
    if (sb_str_find(sb_str_from(why), SB_STR("Could not set lock")))
        sb_error_set(
            error, SB_ERR_UNAVAILABLE,
            "Another program has the file open for writing, and DuckDB lets no one read it "
            "meanwhile. Close it there, or open it read-only there. %s",
            why);
    else
        sb_error_set(error, SB_ERR_UNAVAILABLE, "%s", why ? why : "DuckDB cannot open the file.");
}

bool sb_duck_open(sb_duck_file *file, sb_error *error) {
    uint64_t version;
    if (!sb_duckdb_file_version(file->path, &version, error))
        return false;
    if (file->handle && version == file->version)
        return true;
    sb_duck_close(file);
    file->version = version;

    duck_config config = nullptr;
    char *why = nullptr;
    duck.create_config(&config);
    if (configure(config, error) &&
        duck.open_ext(file->path, &file->handle, config, &why) != DUCK_SUCCESS)
        explain_failure(why, error);
    duck.free(why);
    duck.destroy_config(&config);
    if (!file->handle)
        return false;
    file->settings = hash_settings(file->handle);
    allow_new_descriptors(false);
    return true;
}

void sb_duck_close(sb_duck_file *file) {
    duck.close(&file->handle);
    allow_new_descriptors(true);
}
