/* The other words that a word may stand for. Each list is in the form that sb_word_in takes. */
#pragma once

#include "sqlbridge/base/str.h"

/* The list of this word's irregular forms and usual abbreviations, or NULL. */
const char *sb_word_forms(sb_str word);
/* The list of words that are often used for the same thing, or NULL. */
const char *sb_word_synonyms(sb_str word);
/* The list of words that it calls to mind, or NULL: price for cheap, country for Spain. */
const char *sb_word_associations(sb_str word);
