/* A loop over an array, which may be NULL if it is empty. */
#pragma once

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name that it declares. */
#define SB_EACH(type, item, items, count)                                                          \
    for (type *item = (items); item && item < (items) + (count); item++)
/* NOLINTEND(bugprone-macro-parentheses) */
