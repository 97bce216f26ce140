/* Decides from its text alone whether SQL only reads. docs/security.md gives the policy. */
#pragma once

#include "sqlbridge/base/error.h"
#include "sqlbridge/sql/lexer.h"

constexpr size_t SB_SQL_MAX_BYTES = SB_MIB;

typedef enum {
    SB_SQL_READ,    /* one statement that only reads */
    SB_SQL_WRITE,   /* one statement that may change something */
    SB_SQL_INVALID, /* never passes: none or several statements, unreadable, or too long */
    SB_SQL_DEPENDS, /* the dialect was unknown and the dialects disagree */
} sb_sql_class;

typedef struct {
    sb_sql_class class;
    char verb[16];    /* the statement's main keyword, in upper case */
    bool plain_dml;   /* begins with INSERT, UPDATE or DELETE and has no other side effect */
    bool unbounded;   /* holds an UPDATE or DELETE without WHERE */
    bool destructive; /* holds a DROP or TRUNCATE */
    bool session;     /* controls the transaction or session, so it is no use on a pool */
    bool ordered;     /* has an ORDER BY outside all parentheses */
    bool own_limit;   /* has a LIMIT, FETCH or TOP outside all parentheses */
    char reason[200]; /* unless a read: what was found and where, as "DELETE at line 1, column 9" */
} sb_sql_verdict;

/* With SB_DIALECT_UNKNOWN it gives the verdict that the dialects agree on, if they do. */
sb_sql_verdict sb_sql_judge(sb_str sql, sb_dialect dialect);

/* The statement alone, for an engine or for wrapping in EXPLAIN: without a byte order mark, empty
 * statements, or trailing semicolons and comments. A leading comment stays unless an empty
 * statement follows it. */
sb_str sb_sql_statement(sb_str sql, sb_dialect dialect);
