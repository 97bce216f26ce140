/* PostgreSQL's entry in the engine table. */
#include "ddl.h"
#include "postgres.h"
#include "sqlbridge/json/write.h"

static void write_redundancy(sb_tuning *tuning, sb_redundancy redundancy, sb_buf *out) {
    sb_json_put_text(out, "index1Name", redundancy.by->name);
    sb_json_put_text(out, "index2Name", redundancy.index->name);
    sb_json_put_format(out, "columns", "{%s}", sb_index_columns(tuning, redundancy.index));
    sb_json_put_int(out, "index1Size", redundancy.by->bytes);
    sb_json_put_int(out, "index2Size", redundancy.index->bytes);
    sb_json_put_text(out, "index1Definition", redundancy.by->definition);
    sb_json_put_text(out, "index2Definition", redundancy.index->definition);
}

const sb_tuning_engine sb_tuning_postgres = {
    .begin = sb_pg_tuning_begin,
    .recover = sb_pg_tuning_recover,
    .end = sb_pg_tuning_end,
    .tables_sql = sb_pg_tables_sql,
    .columns_sql = sb_pg_columns_sql,
    .index_keys_sql = sb_pg_index_keys_sql,
    .narrowing = {"SELECT * FROM (", ") details (schema, name) WHERE name IN "},
    .references_sql = sb_pg_references_sql,
    .index_sizes_sql = sb_pg_index_sizes_sql,
    .check_counters = sb_pg_check_counters,
    .table_counters_sql = sb_pg_table_counters_sql,
    .index_counters_sql = sb_pg_index_counters_sql,
    .counter_names = {"indexScans", "tuplesRead", "tuplesFetched"},
    .read_spread = sb_pg_read_spread,
    .read_workload = sb_pg_read_workload,
    .workload_origin = "pg_stat_statements",
    .partial_indexes = true,
    .measures = true,
    .suppose = sb_pg_suppose,
    .concurrent_prefix = "CONCURRENTLY ",
    .concurrent_suffix = "",
    .drop_ddl = sb_pg_drop_ddl,
    .change = sb_pg_change_index,
    .write_redundancy = write_redundancy,
};
