/* PostgreSQL's catalogue and statistics. A partitioned table or index stands for all its parts. */
#include "postgres.h"
#include "sqlbridge/json/read.h"

#define TABLES " pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
#define IS_USERS " c.oid >= 16384 AND NOT c.relispartition AND n.nspname !~ '^pg_'"
/* Joins `part` to each piece of storage of a relation. */
#define PARTS_OF(relation)                                                                         \
    " JOIN (SELECT *, CASE WHEN relispartition THEN pg_partition_root(oid)::oid ELSE oid END"      \
    "  AS whole FROM pg_class WHERE oid >= 16384) part ON part.whole = " relation

/* clang-format off */
const char sb_pg_tables_sql[] =
    "SELECT n.nspname, c.relname, array_position(current_schemas(false), n.nspname),"
    " c.relkind = 'p', sum(CASE WHEN part.relkind = 'p' THEN 0 WHEN part.reltuples > 0"
    "  THEN part.reltuples ELSE pg_stat_get_live_tuples(part.oid) END),"
    " sum(greatest(part.relpages, 0)::int8) * current_setting('block_size')::int,"
    " CASE WHEN c.relkind = 'v' THEN pg_get_viewdef(c.oid) END FROM" TABLES PARTS_OF("c.oid")
    " WHERE" IS_USERS " AND c.relkind IN ('r', 'p', 'm', 'v')"
    " AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')"
    " AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass"
    "  AND objid = c.oid AND deptype = 'e') GROUP BY 1, 2, c.oid, c.relkind ORDER BY 1, 2";
/* clang-format on */

const char sb_pg_columns_sql[] =
    "SELECT n.nspname, c.relname, attname, CASE WHEN typname = 'timestamp' THEN 4"
    "  WHEN typcategory = 'B' THEN 3 WHEN typcategory = 'S' THEN 2"
    "  WHEN typcategory IN ('D', 'E', 'I', 'N', 'T') OR typname IN ('uuid', 'bytea', 'macaddr')"
    "  THEN 1 ELSE 0 END"
    " FROM" TABLES " JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid"
    " WHERE" IS_USERS " AND c.relkind IN ('r', 'p', 'm') AND attnum > 0 AND NOT attisdropped"
    " AND has_column_privilege(c.oid, attnum, 'SELECT') ORDER BY c.oid, attnum";

/* Bit 1 of an option is DESC and bit 2 NULLS FIRST. An index that is being built is invalid too,
 * but its builder holds a lock on the table. */
const char sb_pg_index_keys_sql[] =
    "SELECT n.nspname, c.relname, i.relname, amname, indisunique, indisprimary,"
    " indisunique OR indisexclusion OR indisreplident OR indisclustered, indisvalid,"
    " NOT indisvalid AND i.relkind = 'i' AND indrelid NOT IN (SELECT relation FROM pg_locks"
    "  WHERE mode = 'ShareUpdateExclusiveLock' AND granted AND relation IS NOT NULL),"
    " pg_get_expr(indpred, indrelid), CASE WHEN k = 0 THEN pg_get_indexdef(indexrelid) END,"
    " nullif(array_to_string((indkey::int2[])[indnkeyatts:], ','), ''),"
    " coalesce(attname, pg_get_indexdef(indexrelid, k + 1, true)),"
    " CASE WHEN NOT (opcdefault OR opcname ~ '_pattern_ops$') THEN 'other'"
    "  WHEN attname IS NULL THEN 'expression' ELSE 'column' END,"
    " indoption[k] & 1 = 1, indoption[k] IN (1, 2),"
    " concat_ws(' ', indclass[k], indcollation[k], indoption[k])"
    " FROM" TABLES " JOIN pg_index ON indrelid = c.oid JOIN pg_class i ON i.oid = indexrelid"
    " JOIN pg_am am ON am.oid = i.relam CROSS JOIN generate_series(0, indnkeyatts - 1) k"
    " JOIN pg_opclass o ON o.oid = indclass[k]"
    " LEFT JOIN pg_attribute ON attrelid = c.oid AND attnum = indkey[k]"
    " WHERE" IS_USERS " ORDER BY i.relname, i.oid, k";

const char sb_pg_references_sql[] =
    "SELECT n.nspname, c.relname, conname, attname, pn.nspname, p.relname"
    " FROM" TABLES " JOIN pg_constraint f ON conrelid = c.oid JOIN pg_class p ON p.oid = confrelid"
    " JOIN pg_namespace pn ON pn.oid = p.relnamespace"
    " JOIN pg_attribute ON attrelid = c.oid AND attnum = ANY (conkey)"
    " WHERE" IS_USERS " AND contype = 'f' AND conparentid = 0"
    " ORDER BY f.oid, array_position(conkey, attnum)";

const char sb_pg_table_counters_sql[] =
    "SELECT n.nspname, c.relname, sum(pg_stat_get_tuples_inserted(part.oid)),"
    " sum(pg_stat_get_tuples_updated(part.oid)), sum(pg_stat_get_tuples_hot_updated(part.oid)),"
    " sum(pg_stat_get_tuples_deleted(part.oid)), sum(pg_stat_get_numscans(part.oid)),"
    " sum(pg_stat_get_tuples_returned(part.oid))"
    " FROM" TABLES PARTS_OF("c.oid") " WHERE c.relkind IN ('r', 'p', 'm') GROUP BY 1, 2";

#define FOR_EACH_INDEX(sums)                                                                       \
    "SELECT n.nspname, c.relname, i.relname, " sums " FROM" TABLES                                 \
    " JOIN pg_index ON indrelid = c.oid JOIN pg_class i ON i.oid = indexrelid" PARTS_OF(           \
        "i.oid") " GROUP BY 1, 2, 3"

const char sb_pg_index_sizes_sql[] = FOR_EACH_INDEX("sum(pg_relation_size(part.oid))");
/* clang-format off */
const char sb_pg_index_counters_sql[] =
    FOR_EACH_INDEX("sum(pg_stat_get_numscans(part.oid)),"
                   " sum(pg_stat_get_tuples_returned(part.oid)),"
                   " sum(pg_stat_get_tuples_fetched(part.oid))");
/* clang-format on */

bool sb_pg_check_counters(sb_tuning *tuning) {
    sb_rows rows;
    if (!sb_tuning_fetch(tuning,
                         "SELECT (extract(epoch FROM stats_reset) * 1000)::int8,"
                         " current_setting('track_counts')::bool"
                         " FROM pg_stat_database WHERE datname = current_database()",
                         nullptr, &rows))
        return false;
    tuning->catalog.counters_reset_ms = sb_rows_int(&rows, 0, 0);
    if (!sb_rows_bool(&rows, 0, 1))
        tuning->catalog.counters_gap = "PostgreSQL is not counting the use of indexes. Run: ALTER "
                                       "SYSTEM SET track_counts = on; SELECT pg_reload_conf();";
    return true;
}

static const char spread_sql[] =
    "SELECT null_frac, n_distinct, avg_width, to_json(most_common_vals::text::text[]),"
    " to_json(most_common_freqs), to_json(histogram_bounds::text::text[]) FROM pg_stats"
    " WHERE schemaname = $1 AND tablename = $2 AND attname = $3 ORDER BY inherited DESC LIMIT 1";

static sb_json_iter elements(const sb_rows *rows, size_t cell) {
    return sb_json_iterate(sb_json_or_missing(sb_rows_text(rows, 0, cell)));
}

void sb_pg_read_spread(sb_tuning *tuning, const sb_relation *table, const sb_attribute *column,
                       sb_spread *spread) {
    enum { NULLS, DISTINCT, WIDTH, COMMON, SHARES, BOUNDS };
    sb_arena *arena = &tuning->arena;
    sb_rows rows = {};
    if (!sb_tuning_fetch(tuning, spread_sql, SB_PARAMS(table->schema, table->name, column->name),
                         &rows))
        sb_tuning_recover(tuning);
    if (!rows.row_count)
        return;
    double distinct = sb_rows_double(&rows, 0, DISTINCT); /* if negative, a share of the rows */
    spread->distinct = distinct < 0 ? -distinct * table->rows : distinct;
    spread->null_share = sb_rows_double(&rows, 0, NULLS);
    spread->width = sb_rows_double(&rows, 0, WIDTH);
    sb_json_iter value = elements(&rows, COMMON), share = elements(&rows, SHARES);
    while (sb_json_next(&value) && sb_json_next(&share))
        *SB_ARENA_PUSH(arena, spread->common, spread->common_count) =
            (sb_common_value){sb_json_dup(value.value, arena), sb_json_double_or(share.value, 0)};
    for (sb_json_iter bound = elements(&rows, BOUNDS); sb_json_next(&bound);)
        *SB_ARENA_PUSH(arena, spread->bounds, spread->bound_count) =
            sb_json_dup(bound.value, arena);
}
