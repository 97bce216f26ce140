/* Measures a reading: how it explains the words, what its tables are like, and how they join. */
#include "traits.h"

#include "english.h"

#include <math.h>

/* With less evidence than this, a word is unexplained. */
constexpr float MIN_EXPLAINED = 1.0F;
constexpr float MAX_UNEXPLAINED = 3.0F;
/* A table that adds less is silent. */
constexpr float MIN_GAIN = 0.3F;

/* The best evidence for a word among a table's neighbours. */
typedef struct {
    float anywhere;
    float in_referred_name; /* the name of a table that it refers to */
} nearby;

typedef struct {
    float gain; /* the evidence that would be lost without it */
    bool named, described;
    int refers, referred, joins;
    size_t partner; /* a table that it is joined to */
} member;

typedef struct {
    const sb_brain_index *index;
    const sb_evidence *evidence;
    nearby **nearby; /* by table, then by word; made when first needed */
    sb_arena *arena;
    /* Of the reading in hand. */
    const sb_reading *reading;
    float *traits;
    member members[SB_READING_MAX_TABLES];
    float unexplained;
    bool has_value; /* an unexplained one */
} gauge;

static const nearby *nearby_of(gauge *job, size_t table) {
    if (job->nearby[table])
        return job->nearby[table];
    size_t words = job->evidence->question->count;
    nearby *near = job->nearby[table] = SB_ARENA_NEW(job->arena, nearby, words);
    const sb_node *node = &job->index->nodes[table];
    for (size_t e = 0; e < node->edge_count; e++) {
        sb_edge edge = node->edges[e];
        bool referred = sb_table_number(&job->index->brain, edge.link->source) == table;
        for (size_t w = 0; w < words && job->evidence->totals[edge.table] > 0; w++) {
            sb_match match = job->evidence->matches[edge.table][w];
            near[w].anywhere = SB_MAX(near[w].anywhere, match.value);
            if (referred && match.kind == SB_FIELD_NAME)
                near[w].in_referred_name = SB_MAX(near[w].in_referred_name, match.value);
        }
    }
    return near;
}

static sb_match match_at(const gauge *job, size_t member_number, size_t w) {
    return job->evidence->matches[job->reading->tables[member_number]][w];
}

/* Gives the reading's best match for a word, and credits the table that has it. */
static sb_match assign_word(gauge *job, size_t w) {
    size_t owner = 0;
    float second = 0;
    for (size_t i = 1; i < job->reading->count; i++) {
        float value = match_at(job, i, w).value, first = match_at(job, owner, w).value;
        second = SB_MAX(second, SB_MIN(value, first));
        owner = value > first ? i : owner;
    }
    sb_match best = match_at(job, owner, w);
    job->members[owner].gain += best.value - second;
    job->members[owner].named |= best.value > 0 && best.kind == SB_FIELD_NAME;
    /* A comment often mentions the tables that its own refers to. */
    job->members[owner].described |=
        best.kind == SB_FIELD_TABLE_PROSE &&
        nearby_of(job, job->reading->tables[owner])[w].in_referred_name == 0;
    return best;
}

static void measure_surroundings(gauge *job, size_t w, float value) {
    const sb_question *question = job->evidence->question;
    float next_door = 0;
    bool only_key = false; /* as `shop` is for a reading with shop_id and without shops */
    for (size_t i = 0; i < job->reading->count; i++) {
        nearby near = nearby_of(job, job->reading->tables[i])[w];
        next_door = SB_MAX(next_door, near.anywhere - value);
        only_key |= match_at(job, i, w).value > 0 && near.in_referred_name > value;
    }
    job->traits[SB_TRAIT_NEXT_DOOR] += next_door;
    job->traits[SB_TRAIT_KEY_FOR_NAME] += only_key && question->words[w].takes_a_name;
    job->traits[SB_TRAIT_KEY_FOR_VALUE] += only_key && question->words[w].is_beside_value;
    job->traits[SB_TRAIT_KEY_FOR_KEY] += only_key && question->asks_for_keys;
}

static void measure_word(gauge *job, size_t w) {
    const sb_question_word *word = &job->evidence->question->words[w];
    float *traits = job->traits;
    sb_match match = assign_word(job, w);
    measure_surroundings(job, w, match.value);
    if (match.value < MIN_EXPLAINED && word->word.capitalised)
        job->has_value = true;
    else if (match.value < MIN_EXPLAINED)
        job->unexplained += word->weight;
    if (match.value == 0)
        return;
    traits[SB_TRAIT_RARITY] += word->weight * job->evidence->rarities[w];
    if (match.kind == SB_FIELD_NAME) {
        traits[SB_TRAIT_IN_NAMES] += match.value;
        traits[SB_TRAIT_NAME_WORDS] += word->weight;
        traits[SB_TRAIT_TABLE_FOR_VALUE] += word->is_beside_value ? match.coverage : 0;
    } else if (match.kind == SB_FIELD_COLUMN || match.kind == SB_FIELD_ENUM) {
        traits[SB_TRAIT_IN_WHOLE_COLUMNS] += match.value * match.coverage;
    } else {
        traits[SB_TRAIT_IN_PROSE] += match.value;
    }
}

static void measure_pair(gauge *job, sb_word_pair pair) {
    bool first = false, second = false, together = false, owned = false;
    for (size_t i = 0; i < job->reading->count; i++) {
        sb_match a = match_at(job, i, pair.first), b = match_at(job, i, pair.second);
        first |= a.value > 0;
        second |= b.value > 0;
        together |= a.value > 0 && b.value > 0;
        owned |= a.value > 0 && b.value > 0 && a.kind != SB_FIELD_NAME && b.kind == SB_FIELD_NAME;
    }
    if (pair.bond == SB_BOND_OF)
        job->traits[SB_TRAIT_OWNED] += owned;
    else if (first && second && !together)
        job->traits[pair.bond == SB_BOND_PHRASE ? SB_TRAIT_SPLIT_PHRASES : SB_TRAIT_SPLIT_LOOSE]++;
}

static void measure_tables(gauge *job) {
    float *traits = job->traits;
    unsigned topics = 0;
    for (size_t i = 0; i < job->reading->count; i++) {
        size_t table = job->reading->tables[i];
        const sb_node *node = &job->index->nodes[table];
        topics |= node->topics & job->evidence->question->topics;
        float said = SB_MIN(job->evidence->coverage[node->name_field], 1);
        float width = log2f((float)SB_MAX(job->index->brain.schema->tables[table].column_count, 1));
        traits[SB_TRAIT_NAME_SAID] += said;
        traits[SB_TRAIT_NAMED] += job->members[i].named;
        traits[SB_TRAIT_DESCRIBED] += job->members[i].described && !job->members[i].named;
        /* Size must not count against a table that is asked for by name, or its copies would win.
         */
        traits[SB_TRAIT_WIDTH] += width * (1 - said);
        traits[SB_TRAIT_WIDTH_FOR_UNEXPLAINED] += width * SB_MIN(job->unexplained, MAX_UNEXPLAINED);
    }
    traits[SB_TRAIT_TIME] = (topics & SB_TOPIC_TIME) != 0;
    traits[SB_TRAIT_PERSON] = (topics & SB_TOPIC_PERSON) != 0;
    traits[SB_TRAIT_PLACE] = (topics & SB_TOPIC_PLACE) != 0;
}

static void count_joins(gauge *job) {
    const sb_reading *reading = job->reading;
    for (size_t i = 1; i < reading->count; i++) {
        member *child = &job->members[i], *parent = &job->members[reading->parents[i]];
        child->joins++;
        parent->joins++;
        child->partner = reading->tables[reading->parents[i]];
        parent->partner = reading->tables[i];
        if (reading->joins[i] == SB_JOIN_KIN) {
            job->traits[SB_TRAIT_KIN]++;
            continue;
        }
        bool inward = reading->joins[i] == SB_JOIN_INWARD;
        (inward ? child : parent)->refers++;
        (inward ? parent : child)->referred++;
    }
}

/* Such a table is needed only if it holds a value that the question mentions. */
static void measure_silent_leaf(gauge *job, const member *leaf, const sb_node *node) {
    const sb_question *question = job->evidence->question;
    float *traits = job->traits;
    traits[SB_TRAIT_SILENT_LEAVES]++;
    traits[SB_TRAIT_SILENT_CHILDREN] += (float)leaf->refers;
    traits[SB_TRAIT_SILENT_RIVALS] += log2f(1 + (float)job->index->nodes[leaf->partner].edge_count);
    traits[SB_TRAIT_SILENT_FOR_VALUE] += job->has_value && node->topics & SB_TOPIC_NAME;
    traits[SB_TRAIT_SILENT_FOR_PERSON] += (node->topics & question->topics & SB_TOPIC_PERSON) != 0;
    traits[SB_TRAIT_SILENT_FOR_KEYS] += question->asks_for_keys;
    traits[SB_TRAIT_SILENT_FOR_UNEXPLAINED] += SB_MIN(job->unexplained, MAX_UNEXPLAINED);
}

static void measure_joins(gauge *job) {
    const sb_reading *reading = job->reading;
    float *traits = job->traits;
    traits[SB_TRAIT_JOINS] = (float)reading->count - 1;
    traits[SB_TRAIT_JOIN_COST] = reading->cost;
    traits[SB_TRAIT_ALONE] = reading->count == 1;
    traits[SB_TRAIT_ALONE_WITH_VALUE] = reading->count == 1 && job->has_value;
    traits[SB_TRAIT_ALONE_NEGATED] = reading->count == 1 && job->evidence->question->negates;
    count_joins(job);
    for (size_t i = 0; i < reading->count; i++) {
        const member *table = &job->members[i];
        bool silent = table->gain < MIN_GAIN;
        traits[SB_TRAIT_BRIDGES] += silent && table->refers >= 2;
        traits[SB_TRAIT_CHAINS] += silent && table->refers == 1 && table->referred == 1;
        traits[SB_TRAIT_FANS] += table->referred >= 2;
        if (table->joins == 1)
            traits[SB_TRAIT_LEAF_GAIN] += sqrtf(table->gain);
        if (table->joins == 1 && silent)
            measure_silent_leaf(job, table, &job->index->nodes[reading->tables[i]]);
    }
}

const sb_traits *sb_traits_measure(const sb_brain_index *index, const sb_evidence *evidence,
                                   sb_readings readings, sb_arena *arena) {
    sb_traits *all = SB_ARENA_NEW(arena, sb_traits, readings.count);
    nearby **near = SB_ARENA_NEW(arena, nearby *, index->node_count);
    const sb_question *question = evidence->question;
    for (size_t r = 0; r < readings.count; r++) {
        gauge job = {index, evidence, near, arena, readings.items[r], all[r].of};
        job.traits[SB_TRAIT_SHARE] = job.reading->evidence / (readings.best + 1);
        for (size_t w = 0; w < question->count; w++)
            measure_word(&job, w);
        job.traits[SB_TRAIT_UNEXPLAINED] = job.unexplained;
        for (size_t p = 0; p < question->pair_count; p++)
            measure_pair(&job, question->pairs[p]);
        measure_tables(&job);
        measure_joins(&job);
    }
    return all;
}

float sb_traits_weigh(const sb_traits *traits) {
#define WEIGHT(name, weight) (float)(weight),
    static const float weights[] = {SB_TRAITS(WEIGHT)};
    float sum = 0;
    for (size_t i = 0; i < SB_TRAIT_COUNT; i++)
        sum += weights[i] * traits->of[i];
    return sum;
}
