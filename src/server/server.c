/* Makes and frees the parts of a server. */
#include "server.h"

#include "audit.h"
#include "auth.h"
#include "limiter.h"
#include "mcp/endpoint.h"
#include "metrics.h"

#include "sqlbridge/brain/cache.h"

#include <stdlib.h>

static bool open_parts(sb_server *server, sb_error *error) {
    const sb_server_options *options = server->options;
    if (options->mcp.enabled) {
        server->mcp = sb_mcp_endpoint_new(&options->mcp, error);
        if (!server->mcp)
            return false;
    }
    if (options->audit_file) {
        server->audit = sb_audit_new(options->audit_file, error);
        if (!server->audit)
            return false;
    }
    return true;
}

sb_server *sb_server_new(const sb_server_options *options, struct sb_registry *registry,
                         sb_error *error) {
    sb_server *server = SB_NEW(sb_server);
    *server = (sb_server){
        .options = options,
        .registry = registry,
        .store = sb_store_new(options->data_dir),
        .auth = options->local ? nullptr : sb_auth_new(options),
        .user_limiter = sb_limiter_new(options->user_rate),
        .denial_limiter = sb_limiter_new(options->denial_rate),
        .cancels = sb_cancels_new(),
        .metrics = sb_metrics_new(),
        .brains = sb_brain_cache_new(),
    };
    if (open_parts(server, error))
        return server;
    sb_server_free(server);
    return nullptr;
}

void sb_server_free(sb_server *server) {
    if (!server)
        return;
    sb_mcp_endpoint_free(server->mcp);
    sb_brain_cache_free(server->brains);
    sb_metrics_free(server->metrics);
    sb_cancels_free(server->cancels);
    sb_limiter_free(server->denial_limiter);
    sb_limiter_free(server->user_limiter);
    sb_audit_free(server->audit);
    sb_auth_free(server->auth);
    sb_store_free(server->store);
    free(server);
}
