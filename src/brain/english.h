/* What the brain knows of English, and of how people shorten it in names. All in lower case. */
#pragma once

#include "sqlbridge/base/str.h"

/* Whether `word` is in `list`, which has a space before and after each of its words. */
bool sb_word_in(sb_str word, const char *list);

/* Says nothing of the subject: the, which, please. */
bool sb_word_is_filler(sb_str word);
/* More often asks for a calculation than names a column: average, highest. */
bool sb_word_is_operation(sb_str word);

/* Could be said of any table: people, records, made, taken. */
bool sb_word_is_vague(sb_str word);
/* In a table's name, says what kind of table it is and not what it holds: master, header, tbl. */
bool sb_word_is_table_kind(sb_str word);

/* What a question can be about without naming a column: 1998, Ana Lima, in Oslo. */
typedef enum {
    SB_TOPIC_TIME = 1 << 0,
    SB_TOPIC_PERSON = 1 << 1,
    SB_TOPIC_PLACE = 1 << 2,
    SB_TOPIC_NAME = 1 << 3
} sb_topic;
/* The topics that a column of this name would hold. It may be in any case. */
unsigned sb_column_topics(sb_str name);

/* Whether `short_form` is the word's start and then some of its consonants: cust, dept, amt. */
bool sb_word_abbreviates(sb_str short_form, sb_str word);

/* Whether one letter past the first is added, dropped, changed or swapped with the next. */
bool sb_words_differ_by_slip(sb_str a, sb_str b);

/* Whether two stems differ only near their ends, as those of subscriber and subscription do. */
bool sb_words_share_root(sb_str a, sb_str b);

/* The part that a noun's singular and plural share, bar the y that becomes i. */
sb_str sb_word_without_number(sb_str noun);
