/* What PostgreSQL's own parser makes of a text, to hold the filter against. */
#pragma once

#include "sqlbridge/base/str.h"
#include "sqlbridge/json/read.h"

#include <pg_query.h>
#include <stdlib.h>

typedef enum { PARSER_REJECTS, PARSER_READS, PARSER_WRITES } parser_verdict;

static inline bool is_nextval(sb_json names) {
    sb_json last = sb_json_at(names, sb_json_count(names) - 1);
    return sb_json_is(sb_json_path(last, "String.sval"), "nextval");
}

static inline bool node_writes(sb_str key, sb_json value) {
    if (sb_str_ends(key, "Stmt"))
        return !sb_str_is(key, "SelectStmt") && !sb_str_is(key, "ExplainStmt") &&
               !sb_str_is(key, "VariableShowStmt");
    if (sb_str_is(key, "funcname"))
        return is_nextval(value);
    /* nextval(1) 'a' is a constant of a type so named, which the filter takes for a call. */
    if (sb_str_is(key, "typeName") && sb_json_is_set(sb_json_get(value, "typmods")))
        return is_nextval(sb_json_get(value, "names"));
    return sb_str_is(key, "intoClause") || sb_str_is(key, "lockingClause");
}

static inline bool tree_writes(sb_json tree) {
    sb_buf key = {};
    bool writes = false;
    for (sb_json_iter item = sb_json_iterate(tree); !writes && sb_json_next(&item);)
        writes = node_writes(sb_json_view(item.key, &key), item.value) || tree_writes(item.value);
    sb_buf_fini(&key);
    return writes;
}

static inline parser_verdict ask_postgres(sb_str sql) {
    char *text = sb_str_dup(sql);
    PgQueryParseResult result = pg_query_parse(text);
    parser_verdict verdict = PARSER_REJECTS;
    sb_json tree;
    sb_error error;
    if (!result.error && sb_json_parse(sb_str_from(result.parse_tree), &tree, &error)) {
        size_t statements = sb_json_count(sb_json_get(tree, "stmts"));
        if (statements)
            verdict = statements > 1 || tree_writes(tree) ? PARSER_WRITES : PARSER_READS;
    }
    pg_query_free_parse_result(result);
    free(text);
    return verdict;
}
