/* Tables, indexes and their counters, as far as the read login may see them. Unlike a schema
 * snapshot it is read afresh for each task, and holds what makes an index safe to drop. */
#pragma once

#include "each.h"
#include "sqlbridge/base/map.h"

typedef struct sb_tuning sb_tuning;
typedef struct sb_relation sb_relation;

typedef struct {
    const char *value; /* NULL if the engine gives only its share */
    double share;      /* of all rows */
} sb_common_value;

/* How a column's values are spread. */
typedef struct {
    double null_share;
    double distinct;
    double width;
    sb_common_value *common; /* the most common first */
    size_t common_count;
    const char **bounds; /* of a histogram of the other values, ascending */
    size_t bound_count;
} sb_spread;

/* The engines' SQL gives these as numbers. */
typedef enum {
    SB_KIND_UNINDEXABLE,
    SB_KIND_PLAIN,
    SB_KIND_TEXT,
    SB_KIND_BOOLEAN,
    SB_KIND_LOCAL_TIME, /* a timestamp whose date does not depend on a zone */
} sb_attribute_kind;

typedef struct {
    const char *name;
    sb_attribute_kind kind;
    sb_relation *references; /* by a foreign key of this column alone, or NULL */
    sb_spread *spread;       /* NULL until sb_catalog_spread is asked */
    double rewrites;         /* rows in which the workload set it */
} sb_attribute;

typedef struct {
    sb_attribute *column;
    const char *function; /* around the column, from sb_key_function; or NULL */
    bool descending;
    bool nulls_moved; /* from where the direction puts them */
} sb_index_key;

typedef struct {
    sb_index_key key; /* without a column if we would never propose its like */
    const char *text;
    const char *traits; /* equal for two keys that sort alike */
} sb_live_key;

typedef struct {
    const char *name;
    sb_relation *table;
    const char *method;
    sb_attribute **filtered; /* the columns in its predicate */
    size_t filtered_count;
    const char *predicate;  /* or NULL */
    const char *definition; /* or NULL */
    sb_live_key *keys;
    size_t key_count;
    const char *included; /* further columns that it stores, or NULL */
    bool unique;
    bool primary;
    bool needed; /* for more than speed: by a constraint, replication, clustering or a hint */
    bool usable;
    bool broken;         /* left by a build that failed */
    int64_t bytes;       /* -1 if unknown */
    int64_t scans;       /* -1 if unknown */
    int64_t counters[3]; /* as the engine's `counter_names` */
} sb_live_index;

typedef struct {
    const char *name;
    sb_relation *parent; /* NULL if hidden from the login */
    sb_attribute **columns;
    size_t column_count;
    bool hidden; /* one of its columns is */
} sb_reference;

struct sb_relation {
    const char *schema;
    const char *name;
    const char *label;      /* the name, after its schema unless that finds it */
    const char *definition; /* of a view; otherwise NULL */
    int64_t path_rank;      /* its schema's place on the search path from 1, or 0 */
    bool partitioned;
    double rows;
    int64_t bytes;
    /* Since the counters began. */
    double inserted;
    double updated;
    double updated_in_place; /* without touching an index */
    double deleted;
    int64_t full_scans;
    int64_t rows_scanned;
    /* By the workload's statements. */
    double workload_inserts;
    double workload_updates;
    double workload_deletes;

    sb_attribute *columns;
    size_t column_count;
    sb_live_index *indexes;
    size_t index_count;
    sb_reference *references;
    size_t reference_count;
    sb_relation *namesake; /* the next of the same name, in another schema */
};

typedef struct {
    sb_relation *tables;
    size_t table_count;
    sb_map by_name;
    const char *detailed;      /* "('a', 'b')" if only those tables have their details; or NULL */
    int64_t counters_reset_ms; /* 0 if they never were */
    const char *counters_gap;  /* why there are none, and what to run; or NULL */
} sb_catalog;

/* Replaces the tuning's catalogue. */
[[nodiscard]] bool sb_catalog_read(sb_tuning *tuning);
/* The same, but a table may lack its columns, indexes and counters unless `text` names it or a view
 * of it. In a large database those take ten times as long to read as the tables do. */
[[nodiscard]] bool sb_catalog_read_about(sb_tuning *tuning, sb_str text);

/* With no schema, the table that the search path finds, or else the only one of that name. */
sb_relation *sb_catalog_table(const sb_catalog *catalog, const char *schema, const char *name);
/* By the exact name, or else in any letter case. */
sb_attribute *sb_relation_column(const sb_relation *table, const char *name);
sb_live_index *sb_relation_index(const sb_relation *table, const char *name);

bool sb_index_filters_on(const sb_live_index *index, const sb_attribute *column);

/* Read on first use. Where the database cannot tell, it is a guess. */
const sb_spread *sb_catalog_spread(sb_tuning *tuning, const sb_relation *table,
                                   sb_attribute *column);

/* Our own constant for a function that can be indexed on this column, or NULL. */
const char *sb_key_function(sb_str name, const sb_attribute *column);
/* Whether both are the same column or expression, in any direction. */
bool sb_key_same(sb_index_key a, sb_index_key b);
