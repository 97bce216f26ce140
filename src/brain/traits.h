/* What speaks for or against a reading. Its odds are e to the weighted sum of its traits. */
#pragma once

#include "readings.h"

/* Each with its weight, which tests/brain/fit.sh writes. A leaf is a table with one join, to its
 * partner. A silent table explains no word that the others do not. */
/* clang-format off */
#define SB_TRAITS(X)                                                                               \
    X(SHARE,                   3.02) /* its evidence, as a share of the best reading's */          \
    X(IN_NAMES,                0.41) /* evidence from tables' names */                             \
    X(IN_WHOLE_COLUMNS,        0.58) /* from columns and labels, by how fully each is said */      \
    X(IN_PROSE,                0.52) /* from comments, notes and rules */                          \
    X(NAME_WORDS,             -0.51) /* words explained by tables' names */                        \
    X(RARITY,                  0.34) /* of the words explained */                                  \
    X(UNEXPLAINED,            -0.58) /* words, other than values */                                \
    X(NEXT_DOOR,               0.17) /* better evidence that is one join away */                   \
    X(KEY_FOR_NAME,           -1.66) /* just shop_id, for "which shop" */                          \
    X(KEY_FOR_VALUE,          -0.47) /* just shop_id, for "the Soho shop" */                       \
    X(KEY_FOR_KEY,             0.51) /* just shop_id, when ids are asked for */                    \
    X(TABLE_FOR_VALUE,         0.42) /* shops itself, for "the Soho shop" */                       \
    X(SPLIT_PHRASES,          -1.14) /* "unit price", with no table that has both words */         \
    X(SPLIT_LOOSE,            -0.35) /* the same for words further apart */                        \
    X(OWNED,                   0.56) /* "price of items", with that column in that table */        \
    X(NAME_SAID,               0.28) /* the share of each table's name that is said */             \
    X(NAMED,                   0.34) /* tables whose name explains a word */                       \
    X(DESCRIBED,               1.02) /* tables whose comment or note does instead */               \
    X(WIDTH,                  -0.40) /* log of the columns: wide tables match by chance */         \
    X(WIDTH_FOR_UNEXPLAINED,   0.01) /* but they may hold what is unexplained */                   \
    X(TIME,                    2.32) /* a topic of the question that a column could hold */        \
    X(PERSON,                  0.92) /* likewise */                                                \
    X(PLACE,                   1.28) /* likewise */                                                \
    X(JOINS,                  -1.65) /* how many */                                                \
    X(JOIN_COST,              -1.01) /* as joins.c has it */                                       \
    X(KIN,                    -0.84) /* joins with no known link */                                \
    X(ALONE,                  -2.90) /* it is one table */                                         \
    X(ALONE_WITH_VALUE,       -0.63) /* and a value is unexplained */                              \
    X(ALONE_NEGATED,          -0.62) /* and the question has a "not" */                            \
    X(BRIDGES,                 0.94) /* silent tables that refer to two others */                  \
    X(CHAINS,                  1.31) /* silent tables passed on the way up */                      \
    X(FANS,                   -0.66) /* tables that two others refer to */                         \
    X(LEAF_GAIN,              -0.39) /* the root of what each leaf adds */                         \
    X(SILENT_LEAVES,          -0.58) /* how many */                                                \
    X(SILENT_CHILDREN,        -1.07) /* those that refer to their partner */                       \
    X(SILENT_RIVALS,          -0.58) /* log of the partner's links */                              \
    X(SILENT_FOR_VALUE,        1.42) /* with a name column, for an unexplained value */            \
    X(SILENT_FOR_PERSON,       1.19) /* about people, for a person's name */                       \
    X(SILENT_FOR_KEYS,        -0.73) /* when ids are asked for */                                  \
    X(SILENT_FOR_UNEXPLAINED,  0.45) /* for each unexplained word */
/* clang-format on */

#define SB_TRAIT_NAME(name, weight) SB_TRAIT_##name,
enum { SB_TRAITS(SB_TRAIT_NAME) SB_TRAIT_COUNT };

typedef struct {
    float of[SB_TRAIT_COUNT];
} sb_traits;

/* For each of the readings. */
const sb_traits *sb_traits_measure(const sb_brain_index *index, const sb_evidence *evidence,
                                   sb_readings readings, sb_arena *arena);
float sb_traits_weigh(const sb_traits *traits);
