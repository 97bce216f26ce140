/* The engine table: all that the advisor needs of a kind of database. Code outside postgres/ and
 * mysql/ asks what an engine can do, never which it is. */
#pragma once

#include "design.h"
#include "sqlbridge/base/buf.h"
#include "sqlbridge/db/rows.h"

/* An index to build or drop. */
typedef struct {
    const sb_relation *table;
    sb_design design; /* of an index to build */
    const char *index_name;
    const char *ddl;
    bool drops;
    bool concurrent;
    int64_t lock_timeout_ms;
} sb_index_change;

/* An index that another one makes needless. */
typedef struct {
    const sb_live_index *index;
    const sb_live_index *by;
} sb_redundancy;

typedef struct {
    /* Optional. They bracket all work on the read session; `end` leaves nothing in it, whatever
     * happened. `recover` makes it usable again after a statement failed. */
    bool (*begin)(sb_tuning *tuning);
    bool (*recover)(sb_tuning *tuning);
    void (*end)(sb_tuning *tuning);

    /* The catalogue. Each row starts with a schema and a table, and goes on as listed. */
    const char *tables_sql;  /* path rank, partitioned, rows, bytes, a view's definition */
    const char *columns_sql; /* name, sb_attribute_kind */
    /* For each key in turn: index, method, unique, primary, needed, usable, broken, predicate,
     * definition, included, key, its form (column, expression or other), descending, nulls moved,
     * traits. */
    const char *index_keys_sql;
    /* Optional: what goes before and after one of the queries on details, to keep it to the tables
     * whose names then follow as a list in parentheses. */
    const char *narrowing[2];
    const char *references_sql;  /* for each column in turn: key, column, parent's schema, parent */
    const char *index_sizes_sql; /* index, bytes; the login may lack the right */
    /* Optional: index, for each that a statement names and would fail without. As for sizes. */
    const char *hinted_indexes_sql;
    bool (*check_counters)(sb_tuning *tuning); /* sets the catalogue's `counters_` members */
    const char *table_counters_sql; /* inserted, updated, in place, deleted, scans, rows scanned */
    const char *index_counters_sql; /* index, then as `counter_names` */
    const char *counter_names[4];   /* in answers; the first tells whether an index is used */
    /* Leaves `spread` alone if it cannot tell. */
    void (*read_spread)(sb_tuning *tuning, const sb_relation *table, const sb_attribute *column,
                        sb_spread *spread);

    /* Sets the workload's database, period and gap, and gives its statements by total time:
     * fingerprint, text, cut, calls, total, least, most and deviation of ms, rows, rows examined,
     * pages cached, pages read, first and last seen. */
    bool (*read_workload)(sb_tuning *tuning, sb_rows *rows);
    const char *workload_origin;
    /* Optional: rewrites a statement for PostgreSQL's grammar. */
    void (*translate)(sb_str sql, sb_arena *arena, sb_buf *out);

    bool partial_indexes;
    bool orders_after_null; /* an index gives the order of the keys after one that IS NULL */
    bool clustered;         /* rows are stored in the primary key, which every other index holds */
    /* Whether its plans have costs, and its statistics values to bind. */
    bool measures;
    /* Optional: makes the session's hypothetical indexes exactly those of the script. Given none,
     * it tells whether it can, and fails with what to install if not. `alone` says that
     * sb_serves_alone holds for each, in the statement that is planned next. */
    bool (*suppose)(sb_tuning *tuning, const char *script, bool alone);

    const char *concurrent_prefix; /* after CREATE INDEX */
    const char *concurrent_suffix;
    const char *(*drop_ddl)(sb_tuning *tuning, const sb_live_index *index, bool concurrent);
    /* Runs the DDL on the write login, while no read session is open. A failure leaves no
     * half-built index, or else says so. */
    bool (*change)(sb_tuning *tuning, const sb_index_change *change);

    /* The members of a row of /duplicates that differ by engine. */
    void (*write_redundancy)(sb_tuning *tuning, sb_redundancy redundancy, sb_buf *out);
} sb_tuning_engine;

extern const sb_tuning_engine sb_tuning_postgres;
extern const sb_tuning_engine sb_tuning_mysql;
