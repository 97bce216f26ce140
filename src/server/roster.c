/* Builds a roster of connections, and finds the one that a caller means. */
#include "roster.h"

#include "sqlbridge/base/log.h"

#include <stdlib.h>

constexpr int MAX_IDS_SUGGESTED = 20;

sb_roster *sb_roster_new(void) {
    sb_roster *roster = SB_NEW(sb_roster);
    roster->references = 1;
    return roster;
}

const sb_roster *sb_roster_ref(const sb_roster *roster) {
    ((sb_roster *)roster)->references++;
    return roster;
}

void sb_roster_unref(const sb_roster *shared) {
    sb_roster *roster = (sb_roster *)shared;
    if (!roster || --roster->references > 0)
        return;
    for (size_t i = 0; i < roster->count; i++)
        sb_source_unref(roster->entries[i].connection.source);
    sb_arena_fini(&roster->arena);
    free(roster);
}

static const sb_entry *entry_with_id(const sb_roster *roster, const char *id) {
    for (size_t i = 0; roster && i < roster->count; i++)
        if (strcmp(roster->entries[i].connection.id, id) == 0)
            return &roster->entries[i];
    return nullptr;
}

void sb_roster_add(sb_roster *roster, sb_entry entry, const sb_db_config *config,
                   const sb_roster *previous) {
    const sb_entry *before = entry_with_id(previous, entry.connection.id);
    sb_source *source = before ? before->connection.source : nullptr;
    bool unchanged = source && sb_db_config_equal(sb_source_config(source), config);
    entry.connection.source = unchanged ? sb_source_ref(source) : sb_source_new(config);
    if (entry.problem && !unchanged)
        sb_log("Connection \"%s\": %s", entry.connection.id, entry.problem);
    *SB_ARENA_PUSH(&roster->arena, roster->entries, roster->count) = entry;
}

/* Takes NAME= off the argument. An = in a URL or a path comes after a colon or a slash. */
static const char *take_name(const char **argument, sb_arena *arena) {
    size_t length = strcspn(*argument, "=:/\\");
    if ((*argument)[length] != '=')
        return nullptr;
    sb_str name = sb_str_trim((sb_str){*argument, length});
    *argument += length + 1;
    return name.len ? sb_arena_dup(arena, name) : nullptr;
}

static const char *last_segment(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *sb_roster_unused_id(sb_roster *roster, sb_str wanted) {
    const char *id = sb_arena_dup(&roster->arena, wanted);
    for (int number = 2; entry_with_id(roster, id); number++)
        id = sb_arena_format(&roster->arena, "%.*s-%d", SB_STR_ARG(wanted), number);
    return id;
}

void sb_roster_add_database(sb_roster *roster, const char *argument, bool writable,
                            const sb_roster *previous) {
    sb_arena *arena = &roster->arena;
    const char *name = take_name(&argument, arena);
    bool is_url = strpbrk(argument, ":=@");
    sb_entry entry = {.for_admin = true, .for_user = true};
    sb_db_config config = {};
    sb_error error;
    if (!sb_db_config_parse(&config, argument, arena, &error)) {
        entry.problem = sb_arena_dup(arena, sb_str_from(error.message));
        config = (sb_db_config){.engine = "unknown", .database = is_url ? nullptr : argument};
    }
    config.writable = writable;
    config.write_login = config.login;

    sb_str id = sb_str_from(name);
    if (!name) {
        name = config.database ? last_segment(config.database) : "";
        name = *name ? name : "database";
        const char *extension = name != config.database || !is_url ? strrchr(name, '.') : nullptr;
        id = extension > name ? (sb_str){name, (size_t)(extension - name)} : sb_str_from(name);
    }
    entry.connection.id = sb_roster_unused_id(roster, id);
    bool renamed = !sb_str_is(id, entry.connection.id);
    entry.connection.name = renamed ? entry.connection.id : sb_arena_dup(arena, sb_str_from(name));
    sb_roster_add(roster, entry, &config, previous);
}

/* Higher is better; 0 is no match. */
static int closeness(const sb_connection *connection, sb_str wanted) {
    if (wanted.len == 0)
        return 1;
    sb_str id = sb_str_starts(wanted, "seed:") ? sb_str_skip(wanted, strlen("seed:")) : wanted;
    if (sb_str_is(id, connection->id))
        return 3;
    if (sb_str_is(wanted, connection->name))
        return 2;
    return sb_str_is_nocase(wanted, connection->id) || sb_str_is_nocase(wanted, connection->name);
}

static void fail_with_choices(const sb_roster *roster, const sb_caller *caller, sb_code code,
                              const char *problem, sb_error *error) {
    sb_buf ids = {};
    size_t count = 0;
    for (size_t i = 0; i < roster->count && count <= MAX_IDS_SUGGESTED; i++) {
        if (!sb_entry_admits(&roster->entries[i], caller))
            continue;
        sb_buf_puts(&ids, count++ ? ", " : "");
        sb_buf_puts(&ids, count <= MAX_IDS_SUGGESTED ? roster->entries[i].connection.id : "..");
    }
    if (count)
        sb_error_set(error, code, "%s Use one of: %s.", problem, sb_buf_cstr(&ids));
    else
        sb_error_set(error, SB_ERR_NOT_FOUND,
                     "Connection not found: none is open to you. In the connection file, an entry "
                     "needs `mcp: true` and your role.");
    sb_buf_fini(&ids);
}

const sb_entry *sb_roster_find(const sb_roster *roster, const char *wanted, const sb_caller *caller,
                               sb_error *error) {
    sb_str name = sb_str_trim(sb_str_from(wanted));
    const sb_entry *best = nullptr;
    int best_closeness = 0;
    bool tied = false;
    for (size_t i = 0; i < roster->count; i++) {
        const sb_entry *entry = &roster->entries[i];
        int close = sb_entry_admits(entry, caller) ? closeness(&entry->connection, name) : 0;
        if (close > 0 && close >= best_closeness) {
            tied = close == best_closeness;
            best = entry;
            best_closeness = close;
        }
    }
    if (best && !tied)
        return best;
    if (!best)
        fail_with_choices(roster, caller, SB_ERR_NOT_FOUND, "Connection not found.", error);
    else
        fail_with_choices(roster, caller, SB_ERR_INVALID,
                          name.len ? "Several connections have that name." : "Name a connection.",
                          error);
    return nullptr;
}

const sb_entry *sb_roster_find_database(const sb_roster *roster, const char *key,
                                        const sb_caller *caller) {
    const sb_entry *found = nullptr;
    for (size_t i = 0; i < roster->count; i++) {
        const sb_entry *entry = &roster->entries[i];
        const sb_source *source = entry->connection.source;
        if (!sb_entry_admits(entry, caller) || strcmp(sb_source_key(source), key) != 0)
            continue;
        if (sb_source_config(source)->writable)
            return entry;
        found = found ? found : entry;
    }
    return found;
}
