/* The entry of MySQL and MariaDB in the engine table. */
#include "ddl.h"
#include "mysql.h"
#include "sqlbridge/json/write.h"

#include <inttypes.h>

/* The server then refuses what it cannot do online, instead of blocking writes. */
#define ONLINE " ALGORITHM=INPLACE LOCK=NONE"

static const char *drop_ddl(sb_tuning *tuning, const sb_live_index *index, bool concurrent) {
    return sb_arena_format(&tuning->arena, "ALTER TABLE %s DROP INDEX %s%s;",
                           sb_ddl_name(tuning, index->table->schema, index->table->name),
                           sb_ddl_name(tuning, nullptr, index->name),
                           concurrent ? ", ALGORITHM=INPLACE, LOCK=NONE" : "");
}

/* The server undoes a change that fails. */
static bool run_change(sb_tuning *tuning, const sb_index_change *change) {
    const char *timeout = sb_arena_format(&tuning->arena, "SET lock_wait_timeout = %" PRId64,
                                          (change->lock_timeout_ms + 999) / 1000);
    return sb_tuning_fetch(tuning, timeout, nullptr, nullptr) &&
           sb_tuning_fetch(tuning, change->ddl, nullptr, nullptr);
}

static bool change_index(sb_tuning *tuning, const sb_index_change *change) {
    return sb_tuning_write(tuning, change, run_change);
}

static void write_redundancy(sb_tuning *tuning, sb_redundancy redundancy, sb_buf *out) {
    sb_json_put_text(out, "redundantIndexName", redundancy.index->name);
    sb_json_put_text(out, "dominantIndexName", redundancy.by->name);
    sb_json_put_text(out, "redundantIndexColumns", sb_index_columns(tuning, redundancy.index));
    sb_json_put_text(out, "dominantIndexColumns", sb_index_columns(tuning, redundancy.by));
}

const sb_tuning_engine sb_tuning_mysql = {
    .tables_sql = sb_mysql_tables_sql,
    .columns_sql = sb_mysql_columns_sql,
    .index_keys_sql = sb_mysql_index_keys_sql,
    .references_sql = sb_mysql_references_sql,
    .index_sizes_sql = sb_mysql_index_sizes_sql,
    .hinted_indexes_sql = sb_mysql_hinted_indexes_sql,
    .check_counters = sb_mysql_check_counters,
    .table_counters_sql = sb_mysql_table_counters_sql,
    .index_counters_sql = sb_mysql_index_counters_sql,
    .counter_names = {"rowsSelected", "rowsInserted", "rowsUpdated", "rowsDeleted"},
    .read_spread = sb_mysql_read_spread,
    .read_workload = sb_mysql_read_workload,
    .workload_origin = "performance_schema",
    .translate = sb_mysql_translate,
    .orders_after_null = true,
    .clustered = true,
    .concurrent_prefix = "",
    .concurrent_suffix = ONLINE,
    .drop_ddl = drop_ddl,
    .change = change_index,
    .write_redundancy = write_redundancy,
};
