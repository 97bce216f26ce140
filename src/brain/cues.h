/* What a question's wording says of its tables, besides naming them. */
#pragma once

#include "question.h"

/* Leaves `capitalised` on just the words that look like values: quoted, or in capitals where no
 * sentence begins. */
void sb_cues_mark_values(sb_words words);

/* `read` has, for each of `words`, its entry in the question or NULL. */
void sb_cues_read(sb_question *question, sb_words words, sb_question_word *const *read);
