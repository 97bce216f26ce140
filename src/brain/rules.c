/* Which of a connection's rules bear on a question. */
#include "rules.h"

#include "english.h"
#include "question.h"

/* A sense less like its word than this is too loose a guess to call up a rule. */
#define MIN_LIKENESS 0.8F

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

static bool mentions_column(const sb_node *node, const sb_table *table, sb_words rule) {
    for (size_t c = 0; c < table->column_count; c++)
        for (size_t i = 0; i < node->columns[c].count; i++)
            if (is_telling(node->columns[c].items[i]) &&
                has_stem(rule, node->columns[c].items[i].stem))
                return true;
    return false;
}

/* A rule that names no table, as "Amounts are in cents", is about any with such a column. */
static bool is_about(const sb_brain *brain, const sb_field *rule, const sb_table *table) {
    size_t number = sb_table_number(brain, table);
    for (size_t i = 0; i < rule->table_count; i++)
        if (rule->tables[i] == number)
            return true;
    return !rule->table_count && mentions_column(&brain->index->nodes[number], table, rule->words);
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
            applies[i] = is_about(brain, rule, ranking->tables[t].table);
    }
    return applies;
}
