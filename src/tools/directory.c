/* Keeps the list of connections and the caller's identity for a short while. */
#include "directory.h"

#include "sqlbridge/base/clock.h"

#include <stdlib.h>

void sb_directory_fini(sb_directory *directory) {
    sb_arena_fini(&directory->arena);
    free(directory->username);
    free(directory->role);
}

void sb_directory_learn_connections(sb_directory *directory, sb_json list) {
    sb_arena *arena = &directory->arena;
    sb_arena_fini(arena);
    directory->connections = nullptr;
    directory->count = 0;
    directory->connections_until = 0;
    if (sb_json_type_of(list) != SB_JSON_ARRAY)
        return;
    for (sb_json_iter row = sb_json_iterate(list); sb_json_next(&row);) {
        const char *id = sb_json_dup(sb_json_get(row.value, "id"), arena);
        const char *name = sb_json_dup(sb_json_get(row.value, "connectionName"), arena);
        const char *type = sb_json_dup(sb_json_get(row.value, "dbType"), arena);
        if (!id || !*id)
            continue;
        sb_connection connection = {
            .id = id,
            .name = name ? name : id,
            .access_level = sb_json_dup(sb_json_get(row.value, "accessLevel"), arena),
            .dialect = sb_dialect_named(sb_str_from(type)),
            .manages_content = sb_json_is_true(sb_json_get(row.value, "canManageContent")),
            .manages_config = sb_json_is_true(sb_json_get(row.value, "canManageConfig")),
        };
        *SB_ARENA_PUSH(arena, directory->connections, directory->count) = connection;
    }
    directory->connections_until = sb_clock_ms() + SB_DIRECTORY_FRESH_MS;
}

static void replace(char **text, sb_json value) {
    sb_buf content = {};
    sb_json_text(value, &content);
    free(*text);
    *text = sb_json_is_set(value) ? sb_buf_take(&content) : nullptr;
}

void sb_directory_learn_caller(sb_directory *directory, sb_json caller) {
    replace(&directory->username, sb_json_get(caller, "username"));
    replace(&directory->role, sb_json_get(caller, "role"));
    directory->caller_until = sb_json_is_set(caller) ? sb_clock_ms() + SB_DIRECTORY_FRESH_MS : 0;
}

bool sb_directory_knows_connections(const sb_directory *directory) {
    return directory->connections_until && sb_clock_ms() < directory->connections_until;
}

bool sb_directory_knows_caller(const sb_directory *directory) {
    return sb_clock_ms() < directory->caller_until;
}

typedef enum { BY_ID, BY_SEED_ID, BY_NAME, IN_ANY_CASE, WAYS } way;

static bool matches(const sb_connection *connection, sb_str text, way by) {
    switch (by) {
    case BY_ID:
        return text.len == 0 || sb_str_is(text, connection->id);
    case BY_SEED_ID:
        return sb_str_starts(text, "seed:") &&
               sb_str_is(sb_str_skip(text, strlen("seed:")), connection->id);
    case BY_NAME:
        return sb_str_is(text, connection->name);
    default:
        return sb_str_is_nocase(text, connection->name) || sb_str_is_nocase(text, connection->id);
    }
}

size_t sb_directory_find(const sb_directory *directory, sb_str text, const sb_connection **found) {
    size_t count = 0;
    for (way by = BY_ID; by < WAYS && count == 0; by++) {
        for (size_t i = 0; i < directory->count; i++) {
            if (matches(&directory->connections[i], text, by)) {
                *found = &directory->connections[i];
                count++;
            }
        }
    }
    return count;
}
