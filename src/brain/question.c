/* A question as weighted words, each with the terms of the index that it may stand for. */
#include "question.h"

#include "cues.h"
#include "english.h"
#include "thesaurus.h"

#include <math.h>

constexpr int MAX_PHRASE_WORDS = 3;

constexpr float OPERATION_WEIGHT = 0.3F;
constexpr float VAGUE_WEIGHT = 0.6F;
constexpr float ASIDE_WEIGHT = 0.8F; /* of a verb or a proper name */
constexpr float SUBJECT_WEIGHT = 1.15F;
/* What is asked for comes first, and the conditions later. */
constexpr float FADING = 0.01F;

constexpr float LIKE_FORM = 0.85F;
constexpr float LIKE_COMPOUND = 0.9F;
constexpr float LIKE_SYNONYM = 0.75F;
constexpr float LIKE_ASSOCIATION = 0.55F;
constexpr float LIKE_ABBREVIATION = 0.6F;
constexpr float LIKE_ACRONYM = 0.75F;
constexpr float LIKE_COLUMN_INITIALS =
    0.4F; /* two letters in a column's name could stand for anything */
constexpr float LIKE_FRAGMENT = 0.6F;
constexpr float LIKE_SLIP = 0.75F;
/* What is left of a guess when the schema has the word itself. */
constexpr float GUESS_BESIDE_EXACT = 0.6F;
constexpr float SYNONYM_BESIDE_EXACT = 0.6F;

bool sb_question_word_is_telling(const sb_question_word *word) {
    return word->weight > OPERATION_WEIGHT;
}

/* Some words name a table in one question and give an instruction in the next. */
static bool is_instruction(sb_words words, size_t at) {
    sb_str word = sb_words_spelling(words, at);
    sb_str before = sb_words_spelling(words, at - 1), after = sb_words_spelling(words, at + 1);
    if (sb_word_in(word, " show list return find count display report select name order state "))
        if (at == 0 || sb_word_in(before, " please also ") || sb_word_in(after, " the me all "))
            return true;
    if (sb_word_in(word, " order ordered sorted group grouped "))
        return (sb_str_is(after, "by") && !sb_word_in(before, " each per an the ")) ||
               sb_word_in(before, " ascending descending alphabetical alphabetic increasing "
                                  "decreasing reverse reversed chronological lexicographical in ");
    if (sb_str_is(after, "with"))
        return sb_word_in(word, " start starts starting begin begins beginning end ends ending ");
    return sb_word_in(word, " number count ") && sb_str_is(after, "of");
}

static float weight_of(sb_words words, size_t at) {
    sb_word word = words.items[at];
    if (sb_word_is_filler(word.spelling) || is_instruction(words, at))
        return 0;
    if (sb_word_is_operation(word.spelling) || sb_is_digit(word.spelling.ptr[0]))
        return OPERATION_WEIGHT;
    if (sb_word_is_vague(word.spelling))
        return VAGUE_WEIGHT;
    if (word.capitalised || sb_str_ends(word.spelling, "ed") || sb_str_ends(word.spelling, "ing"))
        return ASIDE_WEIGHT;
    sb_str before = sb_words_spelling(words, at - 1);
    return sb_word_in(before, " of each every all many which ") ? SUBJECT_WEIGHT : 1;
}

static void add_sense(sb_question_word *word, sb_sense sense, sb_arena *arena) {
    if (!sense.term)
        return;
    for (size_t i = 0; i < word->sense_count; i++)
        if (word->senses[i].term == sense.term) {
            if (sense.likeness > word->senses[i].likeness)
                word->senses[i] = sense;
            return;
        }
    *SB_ARENA_PUSH(arena, word->senses, word->sense_count) = sense;
}

static const sb_term *find_term(const sb_brain_index *index, sb_str spelling, sb_arena *arena) {
    sb_words words = sb_words_read(index->stemmer, spelling, arena);
    return words.count == 1 ? sb_map_get(&index->term_by_stem, words.items[0].stem) : nullptr;
}

static void add_listed(const sb_brain_index *index, sb_question_word *word, const char *list,
                       float likeness, sb_arena *arena) {
    if (!list)
        return;
    sb_words listed = sb_words_read(index->stemmer, sb_str_from(list), arena);
    for (size_t i = 0; i < listed.count; i++)
        add_sense(word,
                  (sb_sense){sb_map_get(&index->term_by_stem, listed.items[i].stem), likeness, 1},
                  arena);
}

/* With their own forms: a client may be a `cust`. */
static void add_related(const sb_brain_index *index, sb_question_word *word, const char *list,
                        float likeness, sb_arena *arena) {
    add_listed(index, word, list, likeness, arena);
    sb_str rest = sb_str_from(list);
    for (sb_str synonym; sb_str_split(&rest, ' ', &synonym);)
        add_listed(index, word, sb_word_forms(synonym), likeness * LIKE_FORM, arena);
}

/* What is left of `whole` without `piece` at its start or its end; `whole` if it is at neither. */
static sb_str without(sb_str whole, sb_str piece) {
    if (piece.len < 3 || whole.len < piece.len + 2)
        return whole;
    size_t rest = whole.len - piece.len;
    if (whole.ptr[0] == piece.ptr[0] && sb_str_eq((sb_str){whole.ptr, piece.len}, piece))
        return sb_str_skip(whole, piece.len);
    if (whole.ptr[rest] == piece.ptr[0] && sb_str_eq(sb_str_skip(whole, rest), piece))
        return (sb_str){whole.ptr, rest};
    return whole;
}

/* How like a word is to another that holds it, as `order` is to `orderdetails`. */
static float likeness_as_piece(const sb_brain_index *index, sb_word whole, sb_word piece,
                               sb_arena *arena) {
    sb_str singular = {piece.spelling.ptr, piece.spelling.len - sb_str_ends(piece.spelling, "s")};
    sb_str rest = without(whole.spelling, singular);
    if (rest.len == whole.spelling.len &&
        (rest = without(whole.stem, piece.stem)).len == whole.stem.len)
        return 0;
    if ((rest.len > 2 || sb_str_is(rest, "id")) && find_term(index, rest, arena))
        return LIKE_COMPOUND;
    return piece.stem.len > 3 ? LIKE_FRAGMENT : 0;
}

/* Either may be the one that is misspelt. A proper name is spelt as it likes. */
static bool is_slip_for(const sb_question_word *word, sb_word known) {
    return !word->is_in_schema && !word->word.capitalised &&
           (sb_words_differ_by_slip(word->word.spelling, known.spelling) ||
            sb_words_differ_by_slip(word->word.stem, known.stem));
}

static void add_guesses(const sb_brain_index *index, sb_question_word *word, float trust,
                        sb_arena *arena) {
    uint32_t letters = sb_word_letters(word->word);
    for (size_t i = 0; i < index->term_count; i++) {
        const sb_term *term = index->terms[i];
        uint32_t shared = term->letters & letters;
        if (!term->in_names || (shared != letters && shared != term->letters &&
                                term->word.stem.ptr[0] != word->word.stem.ptr[0]))
            continue;
        float likeness = likeness_as_piece(index, term->word, word->word, arena);
        if (likeness > 0)
            add_sense(word, (sb_sense){term, likeness, 0.5F}, arena);
        likeness = likeness_as_piece(index, word->word, term->word, arena) * LIKE_ABBREVIATION;
        if (sb_word_abbreviates(term->word.stem, word->word.spelling) ||
            sb_words_share_root(term->word.stem, word->word.stem))
            likeness = LIKE_ABBREVIATION;
        if (is_slip_for(word, term->word))
            likeness = LIKE_SLIP;
        if (likeness > 0)
            add_sense(word, (sb_sense){term, likeness * trust, 1}, arena);
    }
}

static void add_senses(const sb_brain_index *index, sb_question_word *word, sb_arena *arena) {
    const sb_term *exact = sb_map_get(&index->term_by_stem, word->word.stem);
    word->is_in_schema = exact && exact->in_names;
    float trust = word->is_in_schema ? GUESS_BESIDE_EXACT : 1;
    add_sense(word, (sb_sense){exact, 1, 1}, arena);
    add_listed(index, word, sb_word_forms(word->word.spelling), LIKE_FORM, arena);
    add_related(index, word, sb_word_synonyms(word->word.spelling),
                LIKE_SYNONYM * (trust < 1 ? SYNONYM_BESIDE_EXACT : 1), arena);
    add_related(index, word, sb_word_associations(word->word.spelling), LIKE_ASSOCIATION * trust,
                arena);
    if (sb_question_word_is_telling(word))
        add_guesses(index, word, trust, arena);
}

/* "zip code" may be `zipcode` or `zcode`. */
static void add_glued(const sb_brain_index *index, sb_question_word *const *pair, sb_arena *arena) {
    sb_str first = pair[0]->word.spelling, second = pair[1]->word.spelling;
    const char *whole = sb_arena_format(arena, "%.*s%.*s", SB_STR_ARG(first), SB_STR_ARG(second));
    const char *initial = sb_arena_format(arena, "%c%.*s", first.ptr[0], SB_STR_ARG(second));
    sb_sense senses[] = {{find_term(index, sb_str_from(whole), arena), 1, 0.5F},
                         {find_term(index, sb_str_from(initial), arena), LIKE_COMPOUND, 0.5F}};
    for (size_t i = 0; i < SB_COUNT(senses); i++) {
        add_sense(pair[0], senses[i], arena);
        add_sense(pair[1], senses[i], arena);
    }
}

/* "purchase order" may be `po`, and "stock keeping unit" may be `sku`. */
static void add_acronym(const sb_brain_index *index, sb_question_word *const *phrase, size_t count,
                        sb_arena *arena) {
    char initials[MAX_PHRASE_WORDS];
    for (size_t i = 0; i < count; i++) {
        if (!phrase[i] || !sb_question_word_is_telling(phrase[i]))
            return;
        initials[i] = phrase[i]->word.spelling.ptr[0];
    }
    /* Two letters match by chance too often to try them for a name or a verb. */
    if (count == 2 && SB_MIN(phrase[0]->weight, phrase[1]->weight) <= ASIDE_WEIGHT)
        return;
    sb_str acronym = {initials, count};
    const sb_term *term = sb_map_get(&index->term_by_stem, acronym);
    if (!term || !term->in_names || sb_word_is_filler(acronym) || sb_word_forms(acronym))
        return;
    float likeness = count > 2 || term->names_table ? LIKE_ACRONYM : LIKE_COLUMN_INITIALS;
    for (size_t i = 0; i < count; i++)
        add_sense(phrase[i], (sb_sense){term, likeness, 1 / (float)count}, arena);
}

static sb_question_word *add_word(const sb_brain_index *index, sb_question *question, sb_word word,
                                  float weight, sb_arena *arena) {
    for (size_t i = 0; i < question->count; i++) {
        sb_question_word *known = &question->words[i];
        if (sb_str_eq(known->word.stem, word.stem)) {
            known->weight = fmaxf(known->weight, weight);
            return known;
        }
    }
    if (question->count == SB_QUESTION_MAX_WORDS)
        return nullptr;
    sb_question_word *added = &question->words[question->count++];
    *added = (sb_question_word){word, weight};
    add_senses(index, added, arena);
    return added;
}

const sb_question *sb_question_read(const sb_brain_index *index, sb_str text, sb_arena *arena) {
    sb_question *question = SB_ARENA_NEW(arena, sb_question, 1);
    sb_words words = sb_words_read(index->stemmer, text, arena);
    sb_cues_mark_values(words);
    sb_question_word **read = SB_ARENA_NEW(arena, sb_question_word *, words.count);
    for (size_t at = 0; at < words.count; at++) {
        float weight = weight_of(words, at);
        read[at] = weight > 0 ? add_word(index, question, words.items[at], weight, arena) : nullptr;
        if (at && read[at - 1] && read[at])
            add_glued(index, read + at - 1, arena);
        /* "first and last name" */
        if (at >= 3 && read[at - 3] && read[at - 1] && read[at] &&
            sb_word_in(words.items[at - 2].spelling, " and or "))
            add_glued(index, (sb_question_word *[]){read[at - 3], read[at]}, arena);
        for (size_t count = 2; count <= SB_MIN(at + 1, MAX_PHRASE_WORDS); count++)
            add_acronym(index, read + at + 1 - count, count, arena);
    }
    sb_cues_read(question, words, read);
    for (size_t i = 0; i < question->count; i++)
        question->words[i].weight /= 1 + FADING * (float)i;
    return question;
}
