/* The names that one level of a statement can see, and the walk over a parse tree. */
#pragma once

#include "shape.h"
#include "tuning.h"

/* A column of a table, through any views and subqueries. Its key has no column if it is not. */
typedef struct {
    size_t reach;
    sb_index_key key;
} sb_origin;

typedef struct sb_scope sb_scope;

typedef struct {
    const char *name;
    sb_origin origin;
} sb_output;

/* An item of FROM or WITH: a table, a subquery, or neither if we cannot see into it. */
typedef struct {
    const char *name;
    sb_relation *table;
    size_t reach;
    const sb_scope *query;
    uint64_t linked; /* the reaches that conditions connect it with */
} sb_from_item;

struct sb_scope {
    const sb_scope *outer;
    sb_from_item *items;
    size_t item_count;
    sb_from_item *ctes;
    size_t cte_count;
    sb_output *outputs;
    size_t output_count;
    bool outputs_all; /* by a * */
    bool aggregates;
};

/* One output in two arms of a UNION: what is asked of `left` from outside is asked of `right`. */
typedef struct {
    sb_origin left;
    sb_origin right;
    size_t own_conditions; /* how many the left one's reach had by then */
} sb_twin;

typedef struct {
    sb_tuning *tuning;
    sb_shape *shape;
    sb_arena scratch;   /* for scopes and names */
    uint64_t mentioned; /* reaches, since it was last cleared */
    size_t either_count;
    size_t arm; /* of the OR that is being read */
    sb_twin *twins;
    size_t twin_count;
    const char *home; /* as given to sb_shape_read */
    size_t view_depth;
    size_t views_opened;
} sb_tree_walk;

/* The text of a member, or of a list's last String node; NULL if there is none. */
const char *sb_walk_text(sb_tree_walk *walk, sb_json node, const char *member);
const char *sb_walk_last_name(sb_tree_walk *walk, sb_json names);

/* What an expression is, if it is a column, perhaps inside a function that can be indexed. */
sb_origin sb_scope_origin(sb_tree_walk *walk, const sb_scope *scope, sb_json expression);
sb_origin sb_item_column(const sb_from_item *item, const char *name);
/* Notes that the statement reads a ColumnRef's column, or all that its * stands for. */
void sb_scope_read(sb_tree_walk *walk, const sb_scope *scope, sb_json column_ref);
void sb_origin_read(sb_tree_walk *walk, sb_origin origin);
bool sb_is_star(sb_json column_ref);

/* Walks a statement's node. NULL if it is of no kind that we know. */
const sb_scope *sb_walk_statement(sb_tree_walk *walk, const sb_scope *outer, sb_json node);
/* Notes the columns and subqueries anywhere in a node, and gives the reaches of those columns. */
uint64_t sb_walk_expression(sb_tree_walk *walk, sb_scope *scope, sb_json node);
/* Notes the conditions of a WHERE or an ON. */
void sb_walk_conditions(sb_tree_walk *walk, sb_scope *scope, sb_json node);
void sb_walk_join(sb_tree_walk *walk, sb_scope *scope, sb_origin a, sb_origin b);
/* Parses SQL in the tuning's dialect and walks it. NULL if it cannot. */
const sb_scope *sb_walk_sql(sb_tree_walk *walk, const char *sql);

void sb_walk_from(sb_tree_walk *walk, sb_scope *scope, sb_json list);
/* Adds a RangeVar's table, view or WITH query to the scope. */
sb_from_item *sb_walk_range(sb_tree_walk *walk, sb_scope *scope, sb_json range);
sb_relation *sb_walk_table(sb_tree_walk *walk, sb_json range);
