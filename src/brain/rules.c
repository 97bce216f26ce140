/* Which of a connection's rules bear on a question. */
#include "rules.h"

#include "english.h"
#include "question.h"

/* A sense less like its word than this is too loose a guess to call up a rule. */
constexpr float MIN_LIKENESS = 0.8F;

static bool has_stem(sb_words words, sb_str stem) {
    for (size_t i = 0; i < words.count; i++)
        if (sb_str_eq(words.items[i].stem, stem))
            return true;
    return false;
}

static bool is_telling(sb_word word) {
    return !sb_word_is_filler(word.spelling) && !sb_word_is_operation(word.spelling) &&
           !sb_word_in(word.spelling, " id name ");
}

static bool shares_word(const sb_question *question, sb_words rule) {
    for (size_t w = 0; w < question->count; w++) {
        const sb_question_word *word = &question->words[w];
        for (size_t s = 0; s < word->sense_count && is_telling(word->word); s++)
            if (word->senses[s].likeness >= MIN_LIKENESS &&
                has_stem(rule, word->senses[s].term->word.stem))
                return true;
    }
    return false;
}

static bool lists_table(const sb_field *field, size_t table) {
    for (size_t i = 0; i < field->table_count; i++)
        if (field->tables[i] == table)
            return true;
    return false;
}

static bool has_column_with(const sb_brain_index *index, size_t table, sb_word word) {
    const sb_term *term = sb_map_get(&index->term_by_stem, word.stem);
    for (size_t p = 0; p < term->posting_count; p++) {
        const sb_field *field = &index->fields[term->postings[p].field];
        if ((field->kind == SB_FIELD_COLUMN || field->kind == SB_FIELD_COLUMN_PROSE) &&
            lists_table(field, table))
            return true;
    }
    return false;
}

/* A rule that names no table, as "Amounts are in cents", is about any with such a column. */
static bool is_about(const sb_brain_index *index, const sb_field *rule, size_t table) {
    for (size_t i = 0; i < rule->words.count && !rule->table_count; i++)
        if (is_telling(rule->words.items[i]) && has_column_with(index, table, rule->words.items[i]))
            return true;
    return lists_table(rule, table);
}

static bool is_universal(const sb_field *rule) {
    return !rule->table_count && rule->words.count &&
           sb_word_in(rule->words.items[0].spelling, " all every always never ");
}

bool *sb_rules_select(const sb_ranking *ranking, sb_arena *arena) {
    const sb_brain *brain = ranking->brain;
    bool *applies = SB_ARENA_NEW(arena, bool, brain->rule_count);
    for (size_t i = 0; i < brain->rule_count; i++) {
        const sb_field *rule = &brain->index->fields[brain->index->rule_fields[i]];
        applies[i] = is_universal(rule) || shares_word(ranking->question, rule->words);
        for (size_t t = 0; t < ranking->core_count && !applies[i]; t++)
            applies[i] =
                is_about(brain->index, rule, sb_table_number(brain, ranking->tables[t].table));
    }
    return applies;
}

bool sb_rules_name(const sb_ranking *ranking, const sb_table *table) {
    const sb_brain *brain = ranking->brain;
    for (size_t i = 0; i < brain->rule_count; i++)
        if (ranking->rule_applies[i] &&
            lists_table(&brain->index->fields[brain->index->rule_fields[i]],
                        sb_table_number(brain, table)))
            return true;
    return false;
}
