/* Names and prose as words: split at case and digits, then folded and stemmed by SQLite's FTS5. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/base/error.h"

/* A longer text is read only this far. */
constexpr size_t SB_WORDS_MAX_BYTES = 8 * SB_KIB;

typedef struct {
    sb_str spelling; /* in lower case */
    sb_str stem;
    bool capitalised; /* in a question, see sb_cues_mark_values */
} sb_word;

typedef struct {
    sb_word *items;
    size_t count;
} sb_words;

/* Empty outside the words, so a caller may look to either side of one. */
static inline sb_str sb_words_spelling(sb_words words, size_t at) {
    return at < words.count ? words.items[at].spelling : SB_STR("");
}

/* Any thread may use one. */
typedef struct sb_stemmer sb_stemmer;

/* NULL if SQLite was built without FTS5. */
sb_stemmer *sb_stemmer_new(sb_error *error);
void sb_stemmer_free(sb_stemmer *stemmer);

sb_words sb_words_read(const sb_stemmer *stemmer, sb_str text, sb_arena *arena);

/* A bit for each letter of a word without its ending. One word can be a piece or an abbreviation of
 * another only if its letters are among the other's. */
uint32_t sb_word_letters(sb_word word);
