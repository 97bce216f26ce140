/* What the filter knows of each dialect's words. Names match in any letter case. */
#pragma once

#include "sqlbridge/sql/lexer.h"

typedef enum {
    SB_VERB_UNKNOWN,
    SB_VERB_QUERY,
    SB_VERB_EXPLAIN,
    SB_VERB_DESCRIBE, /* of a table or of a statement */
    SB_VERB_PRAGMA,
    SB_VERB_DML,
    SB_VERB_DESTROY,
    SB_VERB_SESSION,
    SB_VERB_COMMAND, /* all else that may change something */
} sb_verb;

/* What a statement that begins with `token` is. */
sb_verb sb_verb_of(sb_token token, sb_dialect dialect);

typedef enum {
    SB_FUNCTION_READS,
    SB_FUNCTION_WRITES,
    SB_FUNCTION_WRITES_WITH_ARGUMENT,
    SB_FUNCTION_RUNS_SQL, /* given as text */
} sb_function_effect;

/* With SB_DIALECT_UNKNOWN, its effect in whichever dialect has it. */
sb_function_effect sb_function_effect_of(sb_str name, sb_dialect dialect);

bool sb_pragma_reads(sb_str name, bool with_value, sb_dialect dialect);

/* Reserved words of T-SQL that begin a statement, with or without a semicolon before them. */
bool sb_begins_mssql_statement(sb_str word);
bool sb_is_mssql_lock_hint(sb_str word);

/* Whether `word` is in a list that ends with NULL. An entry that ends in * is a prefix. */
bool sb_listed(sb_str word, const char *const *list);
#define SB_WORDS(...) ((const char *const[]){__VA_ARGS__, nullptr})
