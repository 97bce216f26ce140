/* For load balancers and monitoring. */
#include "../metrics.h"
#include "../server.h"

/* It asks no database: one that is down must not take the others out of service. */
static bool report_health(sb_exchange *exchange, sb_error *) {
    sb_buf_puts(exchange->reply, "{\"status\":\"UP\"}");
    return true;
}

static bool report_metrics(sb_exchange *exchange, sb_error *) {
    sb_metrics_write(exchange->server->metrics, exchange->reply);
    return true;
}

const sb_route sb_routes_operation[] = {
    {SB_GET, "/health", "health", report_health, .open = true},
    {SB_GET, "/metrics", "metrics", report_metrics,
     .content_type = "text/plain; version=0.0.4; charset=utf-8"},
    {0},
};
