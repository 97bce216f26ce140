/* The database keeps a statement without its constants. These work out what they were like, from
 * the columns' statistics and the rows that the statement returned. */
#pragma once

#include "parse/shape.h"

/* A scan of fewer rows is over before an index would have helped. */
constexpr int SB_MIN_TABLE_ROWS = 500;
/* A condition that passes no more of the rows than this is selective. */
constexpr double SB_SELECTIVE_SHARE = 0.3;

/* Sets the `share` of each condition of a parsed statement. */
void sb_guess_conditions(sb_tuning *tuning, const sb_tracked *statement);

/* The share of rows that hold the column's most common value, if that is most of them; or 0. */
double sb_dominant_share(const sb_spread *spread);

/* Whether an index that starts with this key could be of use. */
bool sb_reach_seeks(const sb_reach *reach, sb_index_key key);
/* Whether the index has several keys, holds all that the statement reads of any but small tables,
 * and has no real index to compete with. */
bool sb_serves_alone(const sb_design *design, const sb_shape *shape);

/* A statement as a read that the read login can plan. */
typedef struct {
    /* What a generic plan would get badly wrong is written in: limits, intervals, the ends of
     * ranges and the values of skewed columns. The other placeholders stay. */
    const char *sql;
    const char **values; /* typical ones, for $1 and on */
    size_t value_count;
    bool finds_rows; /* the statement writes, and this only finds its rows */
} sb_stand_in;

/* After sb_guess_conditions. */
sb_stand_in sb_stand_in_for(sb_tuning *tuning, const sb_tracked *statement);
