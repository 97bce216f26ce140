/* What a question's wording says of its tables, besides naming them. */
#include "cues.h"

#include "english.h"

/* How far "of" may stand before its noun: the names of all the good shops. */
constexpr int OF_REACH = 3;

static bool is_in(sb_words words, size_t at, const char *list) {
    return sb_word_in(sb_words_spelling(words, at), list);
}

static bool is_value(sb_words words, size_t at) {
    return at < words.count && words.items[at].capitalised;
}

/* The spellings point into one text, so what lies between two is the punctuation. */
static sb_str gap_before(sb_words words, size_t at) {
    sb_str before = words.items[at - 1].spelling;
    const char *start = before.ptr + before.len;
    return (sb_str){start, (size_t)(words.items[at].spelling.ptr - start)};
}

void sb_cues_mark_values(sb_words words) {
    bool quoted = false;
    for (size_t at = 0; at < words.count; at++) {
        sb_str gap = at ? gap_before(words, at) : SB_STR("");
        /* An apostrophe has no space beside it. */
        if (gap.len > 1 && (memchr(gap.ptr, '"', gap.len) || memchr(gap.ptr, '\'', gap.len)))
            quoted = sb_str_ends(gap, "\"") || sb_str_ends(gap, "'");
        bool begins =
            at == 0 || ((sb_str_find(gap, SB_STR(". ")) || sb_str_find(gap, SB_STR("? "))) &&
                        words.items[at - 1].spelling.len > 2);
        sb_word *word = &words.items[at];
        word->capitalised =
            quoted || (word->capitalised && !begins && !is_in(words, at, " i id ids "));
    }
}

static bool is_year(sb_str word) {
    return word.len == 4 && (sb_str_starts(word, "19") || sb_str_starts(word, "20"));
}

static bool is_strange(const sb_question_word *word) {
    return word && word->word.capitalised && !word->is_in_schema;
}

static unsigned topics_at(sb_words words, sb_question_word *const *read, size_t at) {
    unsigned topics = 0;
    if (is_year(words.items[at].spelling) || (at == 0 && is_in(words, at, " when ")))
        topics |= SB_TOPIC_TIME;
    if (is_in(words, at, " who whom his her he she ") ||
        (at && is_strange(read[at - 1]) && is_strange(read[at])))
        topics |= SB_TOPIC_PERSON;
    if (at == 0 ? is_in(words, at, " where ")
                : is_value(words, at) && is_in(words, at - 1, " in from "))
        topics |= SB_TOPIC_PLACE;
    return topics;
}

/* "Which shop", "the shop's name" and "the Soho shop" all take more of a shop than its key. */
static bool takes_a_name(sb_words words, size_t at) {
    if (is_in(words, at - 1, " which what ") || is_in(words, at + 1, " name names named called ") ||
        (is_in(words, at + 1, " s ") && is_in(words, at + 2, " name names ")))
        return true;
    for (size_t back = 1; back <= OF_REACH; back++)
        if (is_in(words, at - back, " of ") &&
            is_in(words, at - back - 1, " name names title titles "))
            return true;
    return false;
}

static bool is_beside_value(sb_words words, size_t at) {
    return !is_value(words, at) &&
           (is_value(words, at - 1) || is_value(words, at + 1) ||
            (is_value(words, at + 2) && is_in(words, at + 1, " named called is of ")));
}

static sb_bond bond_between(sb_words words, size_t first, size_t second) {
    if (second == first + 1)
        return SB_BOND_PHRASE;
    for (size_t at = first + 1; at < second; at++)
        if (is_in(words, at, " of "))
            return SB_BOND_OF;
    return SB_BOND_LOOSE;
}

static void read_pairs(sb_question *question, sb_words words, sb_question_word *const *read) {
    size_t last = words.count;
    for (size_t at = 0; at < words.count && question->pair_count < SB_COUNT(question->pairs);
         at++) {
        if (!read[at] || !sb_question_word_is_telling(read[at]))
            continue;
        if (last < at && read[last] != read[at])
            question->pairs[question->pair_count++] =
                (sb_word_pair){(size_t)(read[last] - question->words),
                               (size_t)(read[at] - question->words), bond_between(words, last, at)};
        last = at;
    }
}

void sb_cues_read(sb_question *question, sb_words words, sb_question_word *const *read) {
    for (size_t at = 0; at < words.count; at++) {
        question->topics |= topics_at(words, read, at);
        question->negates |= is_in(words, at, " not no never without t ");
        question->asks_for_keys |= is_in(words, at, " id ids ");
        if (read[at]) {
            read[at]->takes_a_name |= takes_a_name(words, at);
            read[at]->is_beside_value |= is_beside_value(words, at);
        }
    }
    read_pairs(question, words, read);
}
