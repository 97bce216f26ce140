/* What a statement asks of each table, with its names resolved against the catalogue. */
#pragma once

#include "design.h"
#include "workload.h"

/* A set of a shape's reaches is a 64-bit mask. */
constexpr int SB_MAX_REACHES = 64;

typedef enum {
    SB_TEST_EQUAL,
    SB_TEST_AMONG, /* IN, or = ANY */
    SB_TEST_NULL,
    SB_TEST_TRUE,
    SB_TEST_FALSE,
    SB_TEST_ABOVE,
    SB_TEST_BELOW,
    SB_TEST_NOT_NULL,
    SB_TEST_JOIN,
    SB_TEST_UNEQUAL,
    SB_TEST_OTHER, /* no index of ours serves it */
} sb_test;

typedef struct {
    sb_index_key key;
    sb_test test;
    size_t *params; /* the n of each $n that the column is compared with directly */
    size_t param_count;
    bool array;         /* its one parameter holds all the values */
    size_t either;      /* shared by the arms of an OR; 0 if it must hold */
    size_t arm;         /* shared by the conditions of one arm, which stand together */
    size_t operator_at; /* the offset of the operator or BETWEEN after the column, or 0 */
    size_t partner;     /* of a join: the other reach */
    sb_attribute *partner_column;

    /* Set by sb_guess_conditions. */
    double share;   /* of the table's rows that pass */
    bool skewed;    /* `share` depends on which value is asked for */
    bool uncommon;  /* the rows returned show that it leaves out the dominant value */
    bool leads_arm; /* in its arm of an OR, it is the one that an index would serve best */
} sb_condition;

/* One mention of a table. */
typedef struct {
    sb_relation *table;
    sb_condition *conditions;
    size_t condition_count;
    sb_condition *asides; /* comparisons that pick no rows, as in a CASE */
    size_t aside_count;
    sb_design order;
    sb_design group;
    sb_design read;  /* every column that is mentioned, */
    bool reads_more; /* unless there are too many */
    bool limited;    /* only the first rows in `order` are wanted */
    bool foremost;   /* the first table of the outermost statement */
} sb_reach;

typedef enum {
    SB_FLAW_SELECT_STAR,
    SB_FLAW_FUNCTION_ON_FILTER,
    SB_FLAW_JOIN_WITHOUT_PREDICATE,
    SB_FLAW_SUBQUERY_IN_SELECT,
    SB_FLAW_DISTINCT_ABUSE,
    SB_FLAW_HIGH_EXAMINATION_RATIO,
    SB_FLAW_KINDS,
} sb_flaw;

/* A table that the text names without a schema, and that our search path would not find. */
typedef struct {
    size_t offset;
    const char *schema;
} sb_stray_name;

struct sb_shape {
    sb_reach *reaches;
    size_t reach_count;
    bool summarises; /* it gives fewer rows than match: by grouping, or in a subquery */
    bool limited;
    sb_relation *target; /* that it changes, or NULL */
    enum { SB_INSERTS, SB_UPDATES, SB_DELETES } change;
    sb_attribute **assigned;
    size_t assigned_count;
    sb_stray_name *strays;
    size_t stray_count;
    const sb_relation **namesakes; /* for each name that several schemas have, the first of them */
    size_t namesake_count;
    const char *flaws[SB_FLAW_KINDS]; /* the table or column that each is about, or NULL */
};

/* In the tuning's arena; NULL if the statement cannot be parsed. It needs no session. A name
 * without a schema is looked for in `home` first, unless that is NULL. */
sb_shape *sb_shape_read(sb_tuning *tuning, const char *sql, const char *home);

/* Whether the test fixes the column to one value. */
static inline bool sb_test_is_exact(sb_test test) {
    return test <= SB_TEST_FALSE && test != SB_TEST_AMONG;
}

static inline bool sb_test_is_range(sb_test test) {
    return test >= SB_TEST_ABOVE && test <= SB_TEST_NOT_NULL;
}
