/* The entry of MySQL and MariaDB in the driver table. */
#include "link.h"

constexpr int POOL_SIZE = 16;
/* Well under the few minutes after which balancers and firewalls forget a connection. */
constexpr int IDLE_MS = 60000;

static const sb_requirement requirements[] = {
    {"performance_schema", "server", "slow queries and index advice",
     SB_OWN_SQL "SELECT @@performance_schema,"
                " 'Put performance_schema=ON in the server''s configuration and restart it.'"},
    {"SELECT", "performance_schema", "slow queries and index advice",
     SB_OWN_SQL "SELECT COUNT(*) > 0, CONCAT('GRANT SELECT ON performance_schema.* TO ',"
                " QUOTE(SUBSTRING_INDEX(CURRENT_USER(), '@', 1)), '@',"
                " QUOTE(SUBSTRING_INDEX(CURRENT_USER(), '@', -1)), ';')"
                " FROM information_schema.tables WHERE table_schema = 'performance_schema'"
                " AND table_name = 'events_statements_summary_by_digest'"},
};

const sb_driver sb_mysql_driver = {
    .name = "mysql",
    .dialect = SB_DIALECT_MYSQL,
    .capabilities = SB_CAN_WRITE,
    .default_port = 3306,
    .pool_size = POOL_SIZE,
    .idle_ms = IDLE_MS,
    .open = sb_mysql_open,
    .close = sb_mysql_close,
    .usable = sb_mysql_usable,
    .run = sb_mysql_run,
    .reset = sb_mysql_reset,
    .schema_version = sb_mysql_schema_version,
    .read_schema = sb_mysql_read_schema,
    .server_version_sql = SB_OWN_SQL "SELECT @@version",
    .requirements = requirements,
    .requirement_count = SB_COUNT(requirements),
};
