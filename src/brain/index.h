/* The inside of a brain. Tables are known by their place in the schema. */
#pragma once

#include "sqlbridge/base/map.h"
#include "sqlbridge/brain/brain.h"
#include "words.h"

typedef enum {
    SB_FIELD_NAME,
    SB_FIELD_COLUMN,
    SB_FIELD_ENUM,
    SB_FIELD_TABLE_PROSE, /* a comment or note on the table */
    SB_FIELD_COLUMN_PROSE,
    SB_FIELD_RULE,
} sb_field_kind;

/* A piece of text, kept once however many tables have it. */
typedef struct {
    sb_field_kind kind;
    sb_words words; /* of a name or a rule; of other texts only the postings are kept */
    size_t *tables;
    size_t table_count;
} sb_field;

typedef struct {
    size_t field;
    size_t length;  /* of the word as the field spells it */
    float emphasis; /* 1, or less for a prefix that many tables share */
    float share;    /* of its field's meaning */
} sb_posting;

typedef struct {
    sb_word word;     /* as it was first met */
    uint32_t letters; /* see sb_word_letters */
    bool in_names;    /* of tables or columns */
    bool names_table;
    sb_posting *postings;
    size_t posting_count;
} sb_term;

typedef struct {
    size_t table; /* at the other end */
    const sb_table_link *link;
} sb_edge;

typedef struct {
    sb_words name;
    sb_words *columns;
    size_t name_field;
    unsigned topics;    /* of sb_topic, in its columns */
    size_t place;       /* in `by_name` */
    size_t *family;     /* [n]: how many tables have its schema and the first n words of its name */
    size_t owner_words; /* of its name, those that name another table: `order` of order_items */
    sb_edge *edges;     /* trusted links both ways, its own first */
    size_t edge_count;
    const sb_note **notes;
    size_t note_count;
} sb_node;

struct sb_brain_index {
    sb_brain brain;
    atomic_int references;
    sb_arena arena;
    sb_stemmer *stemmer;
    sb_node *nodes;
    size_t node_count;
    size_t *by_name; /* tables by schema, then by the words of their names */
    sb_field *fields;
    size_t field_count;
    size_t *rule_fields; /* a rule's field lists the tables that it names */
    sb_term **terms;
    size_t term_count;
    sb_map term_by_stem;
};

typedef struct sb_brain_index sb_brain_index;

static inline size_t sb_table_number(const sb_brain *brain, const sb_table *table) {
    return (size_t)(table - brain->schema->tables);
}

/* How many leading words two tables' names share, or -1 if their schemas differ. */
int sb_shared_prefix(const sb_brain_index *index, size_t a, size_t b);
/* How many tables are as close to `a` by schema and name as `b` is. */
size_t sb_common_family(const sb_brain_index *index, size_t a, size_t b);

/* The steps of sb_brain_new, in order. */
void sb_index_names(sb_brain_index *index);
void sb_index_terms(sb_brain_index *index);
void sb_index_links(sb_brain_index *index);
