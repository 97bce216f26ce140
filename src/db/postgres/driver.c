/* PostgreSQL's entry in the driver table. */
#include "postgres.h"

#include <stdlib.h>

static void close_link(sb_link *link) {
    PQfinish(((sb_pg_link *)link)->conn);
    sb_pg_plans_forget(&((sb_pg_link *)link)->plans);
    free(link);
}

static sb_link *open_link(const sb_target *target, const sb_job *job, sb_error *error) {
    PGconn *conn = sb_pg_connect(target, job, error);
    if (!conn)
        return nullptr;
    sb_pg_link *link = SB_NEW(sb_pg_link);
    link->conn = conn;
    if (sb_pg_check_login(link, target->access, job, error))
        return &link->link;
    close_link(&link->link);
    return nullptr;
}

static const sb_requirement requirements[] = {
    {"SELECT", "tables", "reading the schema and running queries",
     SB_OWN_SQL "SELECT coalesce(bool_or(has_schema_privilege(n.oid, 'USAGE')"
                "  AND has_any_column_privilege(c.oid, 'SELECT')), true),"
                " format('GRANT USAGE ON SCHEMA %1$s TO %2$I;"
                " GRANT SELECT ON ALL TABLES IN SCHEMA %1$s TO %2$I;',"
                "  string_agg(DISTINCT quote_ident(nspname), ', '), current_user)"
                " FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
                " WHERE relkind IN ('r', 'p') AND nspname !~ '^(pg_|information_schema$)'"},
    {"pg_stat_statements", "extension", "slow queries and index recommendations",
     SB_OWN_SQL "SELECT EXISTS (SELECT FROM pg_settings WHERE name = 'pg_stat_statements.max')"
                "  AND EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_stat_statements'),"
                " CASE WHEN 'pg_stat_statements.max' NOT IN (SELECT name FROM pg_settings)"
                "  THEN 'Add pg_stat_statements to shared_preload_libraries, restart PostgreSQL,"
                " then run: ' ELSE '' END || 'CREATE EXTENSION IF NOT EXISTS pg_stat_statements;'"},
    {"pg_read_all_stats", "role", "seeing other logins' statements among the slow queries",
     SB_OWN_SQL "SELECT pg_has_role('pg_read_all_stats', 'USAGE'),"
                " format('GRANT pg_read_all_stats TO %I;', current_user)"},
    {"hypopg", "extension", "trying an index without building it",
     SB_OWN_SQL "SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'hypopg'),"
                " CASE WHEN EXISTS (SELECT FROM pg_available_extensions WHERE name = 'hypopg')"
                "  THEN '' ELSE 'Install HypoPG on the database server, then run: ' END"
                " || 'CREATE EXTENSION hypopg;'"},
};

const sb_driver sb_postgres_driver = {
    .name = "postgres",
    .dialect = SB_DIALECT_POSTGRES,
    .capabilities = SB_CAN_WRITE,
    .default_port = 5432,
    .pool_size = 16,
    .idle_ms = 5 * 60 * 1000,
    .open = open_link,
    .close = close_link,
    .run = sb_pg_run,
    .reset = sb_pg_reset,
    .schema_version_sql = sb_pg_schema_version_sql,
    /* The snapshot stays the same until a transaction that wrote something ends. */
    .activity_sql = SB_OWN_SQL "SELECT txid_current_snapshot(), pg_postmaster_start_time()",
    .read_schema = sb_pg_read_schema,
    .server_version_sql = SB_OWN_SQL "SELECT 'PostgreSQL ' || current_setting('server_version')",
    .requirements = requirements,
    .requirement_count = SB_COUNT(requirements),
};
