/* `sqlbridge-server local`: the shim's own child.
 *
 * It reads one line of JSON from stdin, which keeps passwords out of the process list:
 *     {"socket":PATH,"databases":[...],"config":PATH,"demo":BOOL,"writes":BOOL,"audit":PATH}
 * answers {"ready":true} or {"error":MESSAGE} on stdout, and serves until stdin ends. */
#include "commands.h"

#include "demo.h"
#include "listen.h"
#include "registry.h"
#include "server.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

constexpr size_t MAX_ORDER_BYTES = SB_MIB;
/* The shim's calls in flight, and a cancel for each. */
constexpr int MAX_CLIENTS = 1024;
constexpr int RELOAD_MS = 1000;

typedef struct {
    sb_arena arena;
    const char *socket;
    sb_server_options options;
    sb_registry_options sources;
} order;

static bool read_line(sb_buf *line, sb_error *error) {
    for (int c; !line->overflowed && (c = getchar()) != EOF && c != '\n';)
        sb_buf_putc(line, (char)c);
    return !line->overflowed || SB_FAIL(error, SB_ERR_TOO_LARGE, "The settings are too long.");
}

static bool read_order(sb_json json, order *local, sb_error *error) {
    sb_arena *arena = &local->arena;
    local->socket = sb_json_dup(sb_json_get(json, "socket"), arena);
    local->options = (sb_server_options){
        .local = true,
        .config_file = sb_json_dup(sb_json_get(json, "config"), arena),
        .reload_ms = RELOAD_MS,
        .demo = sb_json_is_true(sb_json_get(json, "demo")),
        .data_dir = sb_default_data_dir(arena),
        .audit_file = sb_json_dup(sb_json_get(json, "audit"), arena),
        .max_clients = MAX_CLIENTS,
        .base_path = "",
    };
    const char **databases = nullptr;
    size_t count = 0;
    for (sb_json_iter item = sb_json_iterate(sb_json_get(json, "databases")); sb_json_next(&item);)
        if (sb_json_is_set(item.value))
            *SB_ARENA_PUSH(arena, databases, count) = sb_json_dup(item.value, arena);
    local->sources = (sb_registry_options){
        .file = local->options.config_file,
        .databases = databases,
        .database_count = count,
        .local = true,
        .writes = sb_json_is_true(sb_json_get(json, "writes")),
    };
    if (sb_str_is(sb_str_from(local->options.audit_file), "-"))
        return SB_FAIL(error, SB_ERR_INVALID, "--audit needs a file: stdout is taken.");
    return local->socket || SB_FAIL(error, SB_ERR_INVALID, "No socket is named.");
}

static const char *socket_folder(order *local) {
    return dirname(sb_arena_dup(&local->arena, sb_str_from(local->socket)));
}

static void answer(const char *key, const sb_error *error) {
    sb_buf line = {};
    sb_json_open_object(&line, nullptr);
    if (error)
        sb_json_put_text(&line, key, error->message);
    else
        sb_json_put_bool(&line, key, true);
    sb_json_close_object(&line);
    puts(sb_buf_cstr(&line));
    fflush(stdout);
    sb_buf_fini(&line);
}

static void announce(const sb_server *) {
    answer("ready", nullptr);
}

static bool serve(order *local, sb_error *error) {
    int listener = sb_listen_unix(local->socket, error);
    if (listener < 0)
        return false;
    sb_registry *registry = sb_registry_new(&local->sources, error);
    sb_server *server = registry ? sb_server_new(&local->options, registry, error) : nullptr;
    bool ok = server && sb_server_run(server, listener, announce, error);
    sb_server_free(server);
    sb_registry_free(registry);
    unlink(local->socket);
    return ok;
}

/* The demo is kept with the state, so that its notes last. Without a home it lasts for one run. */
static bool serve_with_demo(order *local, sb_error *error) {
    const char *kept = sb_demo_make(local->options.data_dir, &local->arena, error);
    const char *passing = kept ? nullptr : sb_demo_make(socket_folder(local), &local->arena, error);
    local->sources.demo_file = kept ? kept : passing;
    bool ok = local->sources.demo_file && serve(local, error);
    if (passing)
        unlink(passing);
    return ok;
}

int sb_command_local(void) {
    sb_buf line = {.limit = MAX_ORDER_BYTES};
    order local = {};
    sb_json json;
    sb_error error;
    bool ok = read_line(&line, &error) && sb_json_parse(sb_buf_str(&line), &json, &error) &&
              read_order(json, &local, &error) &&
              (local.options.demo ? serve_with_demo(&local, &error) : serve(&local, &error));
    if (local.socket)
        rmdir(socket_folder(&local));
    if (!ok)
        answer("error", &error);
    sb_arena_fini(&local.arena);
    sb_buf_fini(&line);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
