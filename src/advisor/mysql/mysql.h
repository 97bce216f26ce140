/* The parts of the engine table's entry for MySQL and MariaDB. */
#pragma once

#include "tuning.h"

/* Digests keep no comments, so our statements on users' tables are told by this alias. */
#define SB_MYSQL_OWN_ALIAS "sqlbridge_sample"

extern const char sb_mysql_tables_sql[];
extern const char sb_mysql_columns_sql[];
extern const char sb_mysql_index_keys_sql[];
extern const char sb_mysql_references_sql[];
extern const char sb_mysql_index_sizes_sql[], sb_mysql_hinted_indexes_sql[];
extern const char sb_mysql_table_counters_sql[];
extern const char sb_mysql_index_counters_sql[];
void sb_mysql_read_spread(sb_tuning *tuning, const sb_relation *table, const sb_attribute *column,
                          sb_spread *spread);

bool sb_mysql_check_counters(sb_tuning *tuning);
bool sb_mysql_read_workload(sb_tuning *tuning, sb_rows *rows);

void sb_mysql_translate(sb_str sql, sb_arena *arena, sb_buf *out);
