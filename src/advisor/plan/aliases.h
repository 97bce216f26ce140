/* The tables that a statement reads, and what it calls them. */
#pragma once

#include "sqlbridge/advisor/plan.h"
#include "tokens.h"

typedef struct {
    const char *alias;     /* or else the table's name */
    const sb_table *table; /* NULL if it is not in the schema */
} sb_alias;

typedef struct {
    sb_alias *items;
    size_t count;
    const sb_schema *schema;
} sb_aliases;

/* Without a schema there are none. */
sb_aliases sb_aliases_read(const sb_tokens *statement, const sb_schema *schema, sb_arena *arena);

/* NULL if the alias is unknown, or stands for two tables. */
const sb_table *sb_aliases_table(const sb_aliases *aliases, sb_str alias);

/* Names the table of each node for which the engine gave only an alias. */
void sb_aliases_resolve(const sb_aliases *aliases, sb_plan_node *node);

/* The column of `table` that the token names, or NULL. */
const sb_column *sb_column_named(const sb_table *table, sb_token token);
