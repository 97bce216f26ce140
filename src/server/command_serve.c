/* `sqlbridge-server serve`: the shared server. */
#include "commands.h"

#include "demo.h"
#include "listen.h"
#include "registry.h"
#include "server.h"

#include "sqlbridge/base/log.h"

static void announce(const sb_server *server) {
    const sb_server_options *options = server->options;
    const sb_roster *roster = sb_registry_roster(server->registry);
    sb_log("Listening on %s://%s:%d%s; connections served: %zu.",
           options->tls_cert_file ? "https" : "http", options->listen_host, options->listen_port,
           options->base_path, roster->count);
    sb_roster_unref(roster);
    if (server->mcp)
        sb_log("MCP is at %s", options->url);
}

bool sb_command_serve(void *invocation) {
    sb_settings *settings = &((sb_invocation *)invocation)->settings;
    sb_error *error = &((sb_invocation *)invocation)->error;
    sb_server_options options;
    if (!sb_options_read(&options, settings, error))
        return false;
    if (!options.config_file && !options.demo)
        return SB_FAIL(error, SB_ERR_INVALID,
                       "Name a connection file with --config FILE, or try --demo. See --help.");
    sb_registry_options sources = {.file = options.config_file};
    if (options.demo) {
        sources.demo_file = sb_demo_make(options.data_dir, &settings->arena, error);
        if (!sources.demo_file)
            return false;
    }
    sb_registry *registry = sb_registry_new(&sources, error);
    int port = options.listen_port;
    int listener = registry ? sb_listen_tcp(options.listen_host, &port, error) : -1;
    sb_options_set_port(&options, settings, port);
    sb_server *server = listener >= 0 ? sb_server_new(&options, registry, error) : nullptr;
    bool ok = server && sb_server_run(server, listener, announce, error);
    sb_server_free(server);
    sb_registry_free(registry);
    return ok;
}
