/* What the read login may see of a database's catalogue. A snapshot never changes, so any thread
 * may read it. Optional text is NULL when absent; an unknown number is -1. */
#pragma once

#include "sqlbridge/base/arena.h"

#include <stdatomic.h>

typedef struct {
    const char *name;
    const char *type;
    const char *default_value;
    const char *comment;
    const char **enum_labels;
    size_t enum_label_count;
    int64_t max_length;
    bool nullable;
    bool primary_key;
} sb_column;

typedef struct {
    const char *name;
    const char *method;    /* btree, gin and so on */
    const char *predicate; /* of a partial index */
    const char **columns;  /* key columns in order; an expression is its text */
    size_t column_count;
    bool unique;
    bool primary;
} sb_index;

typedef struct {
    const char *name;
    const char *target_schema;
    const char *target_table;
    const char **columns;
    const char **target_columns;
    size_t column_count;
} sb_foreign_key;

typedef enum { SB_TABLE, SB_VIEW, SB_MATERIALIZED_VIEW } sb_table_kind;

typedef struct {
    const char *schema; /* NULL on an engine without schemas */
    const char *name;
    const char *label; /* the name, or schema.name outside the default schema; not quoted */
    const char *comment;
    const char *definition; /* of a view */
    sb_table_kind kind;
    bool restricted; /* granted by column, so some columns and indexes may be left out */
    int64_t row_estimate;
    int64_t size_bytes;
    size_t partition_count; /* partitions are not listed themselves */
    sb_column *columns;
    size_t column_count;
    sb_index *indexes;
    size_t index_count;
    sb_foreign_key *foreign_keys;
    size_t foreign_key_count;
} sb_table;

typedef struct {
    const char *schema;
    const char *name;
    const char *signature;
    const char *comment;
    bool procedure;
} sb_routine;

typedef struct {
    const char *database;
    const char *default_schema;
    sb_table *tables; /* by schema, then name, as strcmp orders them */
    size_t table_count;
    sb_routine *routines;
    size_t routine_count;
    bool partial;    /* a lock kept some detail from being read, so it is read again next time */
    uint64_t serial; /* differs between any two snapshots: the key for what is derived from one */
    sb_arena arena;
    atomic_int references;
} sb_schema;

const sb_schema *sb_schema_ref(const sb_schema *schema);
void sb_schema_unref(const sb_schema *schema);

/* By exact names; a NULL `in_schema` means the default one. NULL if there is none. */
const sb_table *sb_schema_table(const sb_schema *schema, const char *in_schema, const char *name);
const sb_column *sb_table_column(const sb_table *table, const char *name);
