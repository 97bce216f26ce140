/* What the brain knows of English, and of how people shorten it in names. All in lower case. */
#pragma once

#include "sqlbridge/base/str.h"

/* Whether `word` is in `list`, which has a space before and after each of its words. */
bool sb_word_in(sb_str word, const char *list);

/* Says nothing of the subject: the, which, please. */
bool sb_word_is_filler(sb_str word);
/* More often asks for a calculation than names a column: average, highest. */
bool sb_word_is_operation(sb_str word);

/* The list of this word's irregular forms and usual abbreviations, or NULL. */
const char *sb_word_forms(sb_str word);
/* The list of words that are often used for the same thing, or NULL. */
const char *sb_word_synonyms(sb_str word);

/* Whether `short_form` is the word's start and then some of its consonants: cust, dept, amt. */
bool sb_word_abbreviates(sb_str short_form, sb_str word);

/* The part that a noun's singular and plural share, bar the y that becomes i. */
sb_str sb_word_without_number(sb_str noun);
