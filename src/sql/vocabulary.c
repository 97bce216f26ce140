#include "vocabulary.h"

enum {
    POSTGRES = 1 << SB_DIALECT_POSTGRES,
    MYSQL = 1 << SB_DIALECT_MYSQL,
    SQLITE = 1 << SB_DIALECT_SQLITE,
    DUCKDB = 1 << SB_DIALECT_DUCKDB,
    MSSQL = 1 << SB_DIALECT_MSSQL,
    ALL = POSTGRES | MYSQL | SQLITE | DUCKDB | MSSQL,
};

/* The first rule that has the dialect and the word gives the meaning; with none, it is 0. */
typedef struct {
    unsigned dialects;
    int meaning;
    const char *const *words;
} rule;

/* clang-format off */
static const rule VERBS[] = {
    {ALL, SB_VERB_QUERY, SB_WORDS("select")},
    {ALL & ~MSSQL, SB_VERB_QUERY, SB_WORDS("values")},
    {POSTGRES | MYSQL | DUCKDB, SB_VERB_QUERY, SB_WORDS("table", "show")},
    {DUCKDB, SB_VERB_QUERY, SB_WORDS("from", "pivot", "unpivot", "pivot_wider", "pivot_longer")},
    {MYSQL, SB_VERB_DESCRIBE, SB_WORDS("explain", "describe", "desc")},
    {DUCKDB, SB_VERB_DESCRIBE, SB_WORDS("describe", "desc", "summarize")},
    {ALL & ~MSSQL, SB_VERB_EXPLAIN, SB_WORDS("explain")},
    {SQLITE | DUCKDB, SB_VERB_PRAGMA, SB_WORDS("pragma")},
    {ALL, SB_VERB_DML, SB_WORDS("insert", "update", "delete", "merge", "replace")},
    {ALL, SB_VERB_DESTROY, SB_WORDS("drop", "truncate")},
    {ALL, SB_VERB_SESSION, SB_WORDS(
        "abort", "attach", "begin", "close", "commit", "deallocate", "declare", "detach", "discard",
        "end", "fetch", "handler", "listen", "lock", "move", "open", "prepare", "release", "reset",
        "revert", "rollback", "save", "savepoint", "set", "setuser", "start", "unlisten", "unlock",
        "use", "xa")},
    {ALL, SB_VERB_COMMAND, SB_WORDS(
        "alter", "analyse", "analyze", "backup", "binlog", "bulk", "cache", "call", "change", "check",
        "checkpoint", "checksum", "clone", "cluster", "comment", "copy", "create", "dbcc", "deny",
        "disable", "do", "enable", "exec", "execute", "export", "flush", "force", "grant", "import",
        "install", "kill", "load", "notify", "optimize", "purge", "reassign", "reconfigure",
        "refresh", "reindex", "rename", "repair", "restart", "restore", "revoke", "security",
        "shutdown", "stop", "uninstall", "vacuum")},
    {0},
};

static const rule FUNCTIONS[] = {
    /* Readers that a prefix below would catch. */
    {POSTGRES, SB_FUNCTION_READS, SB_WORDS(
        "dblink_build_sql_*", "dblink_get_connections", "dblink_get_pkey",
        "pg_replication_origin_oid", "pg_replication_origin_progress",
        "pg_replication_origin_session_is_setup", "pg_replication_origin_session_progress",
        "pg_backup_start_time")},
    {POSTGRES, SB_FUNCTION_WRITES, SB_WORDS(
        /* sequences, settings, transaction ids */
        "nextval", "setval", "set_config", "setseed", "set_limit", "txid_current",
        "pg_current_xact_id", "pg_export_snapshot", "pg_nextoid",
        /* signals, locks, notifications */
        "pg_cancel_backend", "pg_terminate_backend", "pg_reload_conf", "pg_rotate_logfile*",
        "pg_log_*", "pg_promote", "pg_advisory_*", "pg_try_advisory_*", "pg_notify",
        /* large objects and files */
        "lo_creat", "lo_create", "lo_export", "lo_from_bytea", "lo_import", "lo_put", "lo_truncate",
        "lo_truncate64", "lo_unlink", "lowrite", "pg_file_write", "pg_file_rename", "pg_file_sync",
        "pg_file_unlink", "pg_logfile_rotate",
        /* statistics */
        "pg_stat_reset*", "pg_stat_statements_reset", "pg_stat_monitor_reset", "pg_qualstats_reset",
        "pg_stat_force_next_flush", "pg_restore_*", "pg_clear_*",
        /* backup and replication */
        "pg_backup_*", "pg_start_backup", "pg_stop_backup", "pg_switch_*", "pg_create_*",
        "pg_copy_*", "pg_drop_replication_slot", "pg_replication_slot_advance",
        "pg_replication_origin_*", "pg_logical_emit_message", "pg_logical_slot_get_*",
        "pg_sync_replication_slots", "pg_wal_replay_*", "pg_xlog_replay_*",
        /* maintenance */
        "brin_summarize_*", "brin_desummarize_range", "gin_clean_pending_list", "binary_upgrade_*",
        "pg_import_system_collations", "pg_prewarm", "autoprewarm_*", "pg_buffercache_evict*",
        "pg_truncate_visibility_map", "heap_force_*", "pg_extension_config_dump",
        "hypopg_create_index", "hypopg_drop_index", "hypopg_reset*", "hypopg_hide_*",
        "hypopg_unhide_*",
        /* SQL run elsewhere, or pieced together from the arguments */
        "dblink*", "postgres_fdw_disconnect*", "pg_background_launch", "connectby", "xpath_table")},
    {POSTGRES, SB_FUNCTION_RUNS_SQL, SB_WORDS(
        "query_to_xml*", "crosstab", "crosstab2", "crosstab3", "crosstab4", "ts_stat", "ts_rewrite")},
    {MYSQL, SB_FUNCTION_WRITES, SB_WORDS(
        "get_lock", "release_lock", "release_all_locks", "nextval", "setval", "service_get_*",
        "service_release_locks", "version_tokens_*", "group_replication_*",
        "asynchronous_connection_failover_*", "keyring_key_generate", "keyring_key_remove",
        "keyring_key_store", "audit_api_message_emit_udf", "audit_log_filter_*", "audit_log_rotate",
        "load_rewrite_rules", "spider_*", "sys_exec", "sys_eval", "sys_set")},
    {MYSQL, SB_FUNCTION_WRITES_WITH_ARGUMENT, SB_WORDS("last_insert_id")},
    {SQLITE, SB_FUNCTION_WRITES, SB_WORDS(
        "load_extension", "writefile", "edit", "eval", "fts3_tokenizer", "optimize", "sqlite_log",
        "pragma_optimize")},
    {DUCKDB, SB_FUNCTION_WRITES, SB_WORDS(
        "nextval", "setval", "setseed", "checkpoint", "force_checkpoint", "enable_*", "disable_*",
        "truncate_duckdb_logs", "write_log", "json_execute_serialized_sql", "dbgen", "dsdgen",
        "start_ui*", "stop_ui_server", "load_aws_credentials", "postgres_attach", "postgres_execute",
        "postgres_query", "pg_clear_cache", "mysql_execute", "mysql_query", "mysql_clear_cache",
        "sqlite_attach", "sqlite_query", "odbc_*", "ducklake_add_data_files", "ducklake_cleanup_*",
        "ducklake_delete_*", "ducklake_expire_*", "ducklake_flush_*", "ducklake_merge_*",
        "ducklake_rewrite_*", "ducklake_set_*", "iceberg_to_ducklake")},
    {DUCKDB, SB_FUNCTION_RUNS_SQL, SB_WORDS("query")},
    {MSSQL, SB_FUNCTION_WRITES, SB_WORDS("openquery", "openrowset", "opendatasource")},
    {0},
};

enum { PRAGMA_ACTS, PRAGMA_READS_WITHOUT_VALUE, PRAGMA_READS };

static const rule PRAGMAS[] = {
    {SQLITE, PRAGMA_READS, SB_WORDS(
        "foreign_key_check", "foreign_key_list", "index_info", "index_list", "index_xinfo",
        "integrity_check", "quick_check", "table_info", "table_list", "table_xinfo")},
    {SQLITE, PRAGMA_READS_WITHOUT_VALUE, SB_WORDS(
        "analysis_limit", "application_id", "auto_vacuum", "automatic_index", "busy_timeout",
        "cache_size", "cache_spill", "cell_size_check", "checkpoint_fullfsync", "collation_list",
        "compile_options", "count_changes", "data_version", "database_list", "default_cache_size",
        "defer_foreign_keys", "empty_result_callbacks", "encoding", "foreign_keys", "freelist_count",
        "full_column_names", "fullfsync", "function_list", "hard_heap_limit",
        "ignore_check_constraints", "journal_mode", "journal_size_limit", "legacy_alter_table",
        "legacy_file_format", "locking_mode", "max_page_count", "mmap_size", "module_list",
        "page_count", "page_size", "pragma_list", "query_only", "read_uncommitted",
        "recursive_triggers", "reverse_unordered_selects", "schema_version", "secure_delete",
        "short_column_names", "soft_heap_limit", "synchronous", "temp_store", "temp_store_directory",
        "threads", "trusted_schema", "user_version", "wal_autocheckpoint", "writable_schema")},
    {DUCKDB, PRAGMA_READS, SB_WORDS("metadata_info", "show", "storage_info", "table_info")},
    {DUCKDB, PRAGMA_READS_WITHOUT_VALUE, SB_WORDS(
        "all_profiling_output", "collations", "database_list", "database_size", "extension_versions",
        "functions", "platform", "show_databases", "show_tables", "show_tables_expanded",
        "user_agent", "version")},
    {0},
};

static const char *const *const MSSQL_STATEMENTS = SB_WORDS(
    "add", "alter", "backup", "begin", "break", "bulk", "checkpoint", "close", "commit", "continue",
    "create", "dbcc", "deallocate", "declare", "delete", "deny", "drop", "exec", "execute", "fetch",
    "goto", "grant", "if", "insert", "kill", "merge", "open", "print", "raiserror", "readtext",
    "reconfigure", "restore", "return", "revert", "revoke", "rollback", "save", "set", "setuser",
    "shutdown", "trigger", "truncate", "update", "updatetext", "use", "waitfor", "while",
    "writetext");
/* clang-format on */

static bool matches(sb_str word, const char *entry) {
    size_t i = 0;
    while (i < word.len && entry[i] && sb_lower(word.ptr[i]) == entry[i])
        i++;
    return entry[i] == '*' || (i == word.len && !entry[i]);
}

bool sb_listed(sb_str word, const char *const *list) {
    char first = word.len ? sb_lower(*word.ptr) : '\0';
    for (; *list; list++)
        if (**list == first && matches(word, *list))
            return true;
    return false;
}

static int meaning_of(sb_str word, sb_dialect dialect, const rule *rules) {
    unsigned wanted = dialect == SB_DIALECT_UNKNOWN ? ALL : 1U << dialect;
    for (; rules->words; rules++)
        if (rules->dialects & wanted && sb_listed(word, rules->words))
            return rules->meaning;
    return 0;
}

sb_verb sb_verb_of(sb_token token, sb_dialect dialect) {
    return token.kind == SB_TOKEN_WORD ? meaning_of(token.text, dialect, VERBS) : SB_VERB_UNKNOWN;
}

sb_function_effect sb_function_effect_of(sb_str name, sb_dialect dialect) {
    return meaning_of(name, dialect, FUNCTIONS);
}

bool sb_pragma_reads(sb_str name, bool with_value, sb_dialect dialect) {
    return meaning_of(name, dialect, PRAGMAS) >=
           (with_value ? PRAGMA_READS : PRAGMA_READS_WITHOUT_VALUE);
}

bool sb_begins_mssql_statement(sb_str word) {
    return sb_listed(word, MSSQL_STATEMENTS);
}

bool sb_is_mssql_lock_hint(sb_str word) {
    return sb_listed(word, SB_WORDS("updlock", "xlock", "tablock", "tablockx", "holdlock",
                                    "serializable", "repeatableread"));
}
