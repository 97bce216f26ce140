/* The parts of PostgreSQL's entry in the engine table. */
#pragma once

#include "tuning.h"

/* The tuning's `engine_state`. */
typedef struct {
    const char *statements_schema; /* of each extension, quoted; NULL if it is not installed */
    const char *hypopg_schema;
    bool supposed; /* the session may hold hypothetical indexes */
    bool pages_discounted;
} sb_pg_tuning;

bool sb_pg_tuning_begin(sb_tuning *tuning);
bool sb_pg_tuning_recover(sb_tuning *tuning);
void sb_pg_tuning_end(sb_tuning *tuning);
bool sb_pg_suppose(sb_tuning *tuning, const char *script, bool alone);

extern const char sb_pg_tables_sql[];
extern const char sb_pg_columns_sql[];
extern const char sb_pg_index_keys_sql[];
extern const char sb_pg_references_sql[];
extern const char sb_pg_index_sizes_sql[];
extern const char sb_pg_table_counters_sql[];
extern const char sb_pg_index_counters_sql[];
bool sb_pg_check_counters(sb_tuning *tuning);
void sb_pg_read_spread(sb_tuning *tuning, const sb_relation *table, const sb_attribute *column,
                       sb_spread *spread);

bool sb_pg_read_workload(sb_tuning *tuning, sb_rows *rows);

const char *sb_pg_drop_ddl(sb_tuning *tuning, const sb_live_index *index, bool concurrent);
bool sb_pg_change_index(sb_tuning *tuning, const sb_index_change *change);
