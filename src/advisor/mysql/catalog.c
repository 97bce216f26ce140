/* The catalogue of the connection's own database on MySQL and MariaDB. */
#include "ddl.h"
#include "mysql.h"

#define SAMPLE_ROWS "20000"

const char sb_mysql_tables_sql[] =
    "SELECT t.table_schema, t.table_name, 1, 0, table_rows, data_length, view_definition"
    " FROM information_schema.tables t LEFT JOIN information_schema.views v"
    "  ON v.table_schema = DATABASE() AND v.table_name = t.table_name"
    " WHERE t.table_schema = DATABASE() AND table_type <> 'SEQUENCE' ORDER BY 2";

/* No kind here takes a function, since MariaDB cannot index one. Three columns of this length
 * still fit in a key. */
const char sb_mysql_columns_sql[] =
    "SELECT table_schema, table_name, column_name,"
    " data_type REGEXP '^(.*int|decimal|float|double|bit|date.*|time.*|year|enum|uuid|inet.)$'"
    "  AND data_type NOT LIKE '%point'"
    "  OR data_type REGEXP '^(var)?(char|binary)$' AND character_octet_length <= 1020"
    " FROM information_schema.columns WHERE table_schema = DATABASE()"
    " ORDER BY table_name, ordinal_position";

/* Full-text and spatial indexes are needed: the queries that use them fail without them. So is
 * one that an AUTO_INCREMENT column leads. */
const char sb_mysql_index_keys_sql[] =
    "SELECT table_schema, table_name, index_name, index_type, NOT non_unique,"
    " index_name = 'PRIMARY', NOT non_unique OR index_type IN ('FULLTEXT', 'SPATIAL')"
    "  OR (table_name, column_name) IN (SELECT table_name, column_name"
    "   FROM information_schema.columns WHERE table_schema = DATABASE()"
    "   AND extra LIKE '%auto_increment%'),"
    " /*!80000 is_visible = 'YES' AND */ /*M!100600 ignored = 'NO' AND */ 1, 0, NULL, NULL, NULL,"
    " COALESCE(column_name, /*!80013 expression, */ index_name),"
    " IF(column_name IS NULL, 'other', 'column'), collation = 'D', 0,"
    " CONCAT_WS(' ', collation, sub_part)"
    " FROM information_schema.statistics WHERE table_schema = DATABASE()"
    " ORDER BY table_name, index_name, seq_in_index";

const char sb_mysql_references_sql[] =
    "SELECT table_schema, table_name, constraint_name, column_name, referenced_table_schema,"
    " referenced_table_name FROM information_schema.key_column_usage"
    " WHERE table_schema = DATABASE() AND referenced_table_name IS NOT NULL"
    " ORDER BY table_name, constraint_name, ordinal_position";

const char sb_mysql_index_sizes_sql[] =
    "SELECT database_name, table_name, index_name, stat_value * @@innodb_page_size"
    " FROM mysql.innodb_index_stats WHERE database_name = DATABASE() AND stat_name = 'size'";

/* Any name after a statement's first hint counts, which errs towards keeping an index. */
#define FROM_FIRST_HINT(text, source)                                                              \
    " SELECT SUBSTRING(t, NULLIF(REGEXP_INSTR(t, '(use|force|ignore) (index|key)[a-z ]*[(] ?`'), " \
    "0)) t"                                                                                        \
    " FROM (SELECT LOWER(CONVERT(" text " USING utf8mb4)) t FROM " source ") texts"

/* clang-format off */
const char sb_mysql_hinted_indexes_sql[] =
    "SELECT DISTINCT table_schema, table_name, index_name FROM information_schema.statistics "
    "JOIN ("
    FROM_FIRST_HINT("digest_text", "performance_schema.events_statements_summary_by_digest")
    " UNION"
    FROM_FIRST_HINT("view_definition", "information_schema.views WHERE table_schema = DATABASE()")
    ") hints ON LOCATE(LOWER(CONVERT(CONCAT('`', index_name, '`') USING utf8mb4)), t)"
    " WHERE table_schema = DATABASE()";
/* clang-format on */

#define INDEX_USAGE                                                                                \
    " FROM performance_schema.table_io_waits_summary_by_index_usage"                               \
    " WHERE object_schema = DATABASE()"

/* An update touches only the indexes whose columns it changes. */
const char sb_mysql_table_counters_sql[] =
    "SELECT object_schema, object_name, SUM(count_insert), SUM(count_update), SUM(count_update),"
    " SUM(count_delete), 0, SUM(IF(index_name IS NULL, count_fetch, 0))" INDEX_USAGE
    " GROUP BY 1, 2";

const char sb_mysql_index_counters_sql[] =
    "SELECT object_schema, object_name, index_name, count_fetch, count_insert, count_update,"
    " count_delete" INDEX_USAGE " AND index_name IS NOT NULL";

/* The server has no statistics on a column without an index, so we read the table's first rows:
 * by no index, which would then count as used. Only counts come back. */
#define SPREAD_SQL                                                                                 \
    "SELECT SUM(n), SUM(IF(v IS NULL, n, 0)), COUNT(v), SUM(n = 1), MAX(IF(v IS NULL, 0, n)),"     \
    " AVG(LENGTH(v))"                                                                              \
    " FROM (SELECT v, COUNT(*) n FROM (SELECT %s v FROM %s USE INDEX () LIMIT " SAMPLE_ROWS        \
    ") " SB_MYSQL_OWN_ALIAS " GROUP BY v) counted"

void sb_mysql_read_spread(sb_tuning *tuning, const sb_relation *table, const sb_attribute *column,
                          sb_spread *spread) {
    enum { SAMPLED, NULLS, DISTINCT, SINGLES, COMMONEST, WIDTH };
    const char *sql =
        sb_arena_format(&tuning->arena, SPREAD_SQL, sb_ddl_name(tuning, nullptr, column->name),
                        sb_ddl_name(tuning, table->schema, table->name));
    sb_rows rows;
    if (!sb_tuning_fetch(tuning, sql, nullptr, &rows) || !sb_rows_int(&rows, 0, SAMPLED))
        return;
    double sampled = sb_rows_double(&rows, 0, SAMPLED);
    double singles = sb_rows_double(&rows, 0, SINGLES);
    /* The estimator of Haas and Stokes, which PostgreSQL uses too. */
    spread->distinct = sampled * sb_rows_double(&rows, 0, DISTINCT) /
                       (sampled - singles + singles * sampled / SB_MAX(table->rows, sampled));
    spread->width = sb_rows_double(&rows, 0, WIDTH);
    spread->null_share = sb_rows_double(&rows, 0, NULLS) / sampled;
    *SB_ARENA_PUSH(&tuning->arena, spread->common, spread->common_count) =
        (sb_common_value){nullptr, sb_rows_double(&rows, 0, COMMONEST) / sampled};
}
