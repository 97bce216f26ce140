/* The inverted index: from each stem to the names, comments, notes and rules that hold it. */
#include "english.h"
#include "index.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    sb_brain_index *index;
    sb_map fields[SB_FIELD_RULE]; /* of each kind: from text to the field's number */
    sb_arena scratch;
} indexing;

static sb_term *term_for(sb_brain_index *index, sb_word word) {
    sb_term *term = sb_map_get(&index->term_by_stem, word.stem);
    if (!term) {
        term = SB_ARENA_NEW(&index->arena, sb_term, 1);
        term->word = word;
        term->word.stem.ptr = sb_arena_dup(&index->arena, word.stem);
        term->word.spelling.ptr = sb_arena_dup(&index->arena, word.spelling);
        term->letters = sb_word_letters(word);
        sb_map_put(&index->term_by_stem, term->word.stem, term);
        *SB_ARENA_PUSH(&index->arena, index->terms, index->term_count) = term;
    }
    return term;
}

/* In billing_invoice, `billing` says little if forty tables begin with it. `node` is NULL unless
 * the words are a table's name. */
static float emphasis_of(sb_words words, size_t at, const sb_node *node) {
    sb_str spelling = words.items[at].spelling;
    if (sb_is_digit(spelling.ptr[0]) || spelling.len == 1)
        return 0.2F;
    if (!node)
        return sb_word_is_filler(spelling) ? 0.2F : 1;
    if (sb_word_is_table_kind(spelling) && words.count > 1)
        return 0.2F;
    size_t telling = words.count - sb_word_is_table_kind(words.items[words.count - 1].spelling);
    return at + 1 < telling ? 1 / (float)node->family[at + 1] : 1;
}

/* A question need not say a module's prefix to mean the whole name. */
static float meaning_of(float emphasis, size_t at, const sb_node *node) {
    if (!node)
        return emphasis;
    return at + 1 != node->owner_words ? emphasis * emphasis : sqrtf(emphasis);
}

static size_t add_field(sb_brain_index *index, sb_field_kind kind, sb_words words,
                        const sb_node *node) {
    size_t field = index->field_count;
    *SB_ARENA_PUSH(&index->arena, index->fields, index->field_count) =
        (sb_field){kind, kind == SB_FIELD_NAME || kind == SB_FIELD_RULE ? words : (sb_words){}};
    float total = 0, *emphases = sb_alloc(words.count, sizeof *emphases);
    for (size_t at = 0; at < words.count; at++) {
        emphases[at] = emphasis_of(words, at, node);
        total += meaning_of(emphases[at], at, node);
    }
    for (size_t at = 0; at < words.count; at++) {
        sb_term *term = term_for(index, words.items[at]);
        term->in_names |= kind <= SB_FIELD_COLUMN;
        term->names_table |= kind == SB_FIELD_NAME;
        if (!term->posting_count || term->postings[term->posting_count - 1].field != field)
            SB_ARENA_PUSH(&index->arena, term->postings, term->posting_count)->field = field;
        sb_posting *posting = &term->postings[term->posting_count - 1];
        posting->emphasis = fmaxf(posting->emphasis, emphases[at]);
        posting->length = words.items[at].spelling.len;
        posting->share += meaning_of(emphases[at], at, node) / total;
    }
    free(emphases);
    return field;
}

static void attach(sb_brain_index *index, size_t number, size_t table) {
    sb_field *field = &index->fields[number];
    if (!field->table_count || field->tables[field->table_count - 1] != table)
        *SB_ARENA_PUSH(&index->arena, field->tables, field->table_count) = table;
}

/* `words` saves reading the text again, and may be NULL. */
static void add_text(indexing *job, size_t table, sb_field_kind kind, const char *text,
                     const sb_words *words) {
    if (!text)
        return;
    sb_brain_index *index = job->index;
    sb_str key = sb_str_from(text);
    size_t *field = sb_map_get(&job->fields[kind], key);
    if (!field) {
        field = SB_ARENA_NEW(&job->scratch, size_t, 1);
        sb_arena passing = {}; /* a text's words take some twenty times its size */
        *field = add_field(index, kind,
                           words ? *words : sb_words_read(index->stemmer, key, &passing), nullptr);
        sb_arena_fini(&passing);
        sb_map_put(&job->fields[kind], key, field);
    }
    attach(index, *field, table);
}

static void add_table(indexing *job, size_t number) {
    sb_brain_index *index = job->index;
    const sb_table *table = &index->brain.schema->tables[number];
    sb_node *node = &index->nodes[number];
    node->name_field = add_field(index, SB_FIELD_NAME, node->name, node);
    attach(index, node->name_field, number);
    if (strcmp(table->label, table->name) != 0)
        add_text(job, number, SB_FIELD_COLUMN, table->schema, nullptr);
    add_text(job, number, SB_FIELD_TABLE_PROSE, table->comment, nullptr);
    for (size_t c = 0; c < table->column_count; c++) {
        const sb_column *column = &table->columns[c];
        add_text(job, number, SB_FIELD_COLUMN, column->name, &node->columns[c]);
        add_text(job, number, SB_FIELD_COLUMN_PROSE, column->comment, nullptr);
        for (size_t i = 0; i < column->enum_label_count; i++)
            add_text(job, number, SB_FIELD_ENUM, column->enum_labels[i], nullptr);
    }
    for (size_t i = 0; i < node->note_count; i++)
        add_text(job, number, SB_FIELD_TABLE_PROSE, node->notes[i]->text, nullptr);
}

static bool spells_name(sb_words text, size_t at, sb_words name) {
    if (name.count > text.count - at)
        return false;
    for (size_t i = 0; i < name.count; i++)
        if (!sb_str_eq(text.items[at + i].stem, name.items[i].stem))
            return false;
    return true;
}

/* Of the names that start at one word, the longest: "order items" does not name `orders`. */
static size_t attach_named(sb_brain_index *index, size_t rule, size_t at) {
    sb_words text = index->fields[rule].words;
    const sb_term *term = sb_map_get(&index->term_by_stem, text.items[at].stem);
    size_t longest = 0;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < term->posting_count; i++) {
            const sb_field *field = &index->fields[term->postings[i].field];
            if (field->kind != SB_FIELD_NAME || !spells_name(text, at, field->words))
                continue;
            longest = SB_MAX(longest, field->words.count);
            if (pass == 1 && field->words.count == longest)
                attach(index, rule, field->tables[0]);
        }
    return longest;
}

static size_t add_rule(sb_brain_index *index, const char *rule) {
    sb_words words = sb_words_read(index->stemmer, sb_str_from(rule), &index->arena);
    size_t field = add_field(index, SB_FIELD_RULE, words, nullptr);
    for (size_t at = 0; at < words.count;) {
        size_t named = attach_named(index, field, at);
        at += SB_MAX(named, 1);
    }
    return field;
}

void sb_index_terms(sb_brain_index *index) {
    indexing job = {.index = index};
    for (size_t table = 0; table < index->node_count; table++)
        add_table(&job, table);
    for (size_t kind = 0; kind < SB_COUNT(job.fields); kind++)
        sb_map_fini(&job.fields[kind]);
    sb_arena_fini(&job.scratch);
    index->rule_fields = SB_ARENA_NEW(&index->arena, size_t, index->brain.rule_count);
    for (size_t i = 0; i < index->brain.rule_count; i++)
        index->rule_fields[i] = add_rule(index, index->brain.rules[i]);
}
