/* Foreign keys that nobody declared. Each table that a column's name could mean is a guess, which
 * starts with the confidence of the way it was called and loses some for each doubt. */
#include "infer.h"

#include "english.h"
#include "targets.h"

constexpr int MIN_CONFIDENCE = 30;
/* A rival guess within this many points makes both doubtful. */
constexpr int RIVAL_MARGIN = 4;
/* Tables in a family of at most this many are taken to belong together. */
constexpr int CLOSE_FAMILY = 40;
/* A schema is modular if less than this share of its guesses leave their family. */
constexpr double MODULAR_SHARE = 0.3;
constexpr double KEYED_SHARE = 0.8;

static const struct {
    int confidence;
    const char *reason;
} callings[] = {
    [SB_BY_NAME] = {92, "named after the table"},
    [SB_BY_NAME_END] = {90, "named after the table"},
    [SB_BY_KEY] = {85, "named like the table's key"},
    [SB_BY_SHORT_NAME] = {76, "named after a short form of the table"},
    [SB_BY_KEY_END] = {75, "named like all the columns of the table's key"},
};

typedef enum {
    ROLE,
    UNMARKED,
    OTHER_MARKER,
    OTHER_TYPE,
    UNDECLARED_KEY,
    KEYLESS,
    BORROWED_KEY,
    OWN_KEY,
    PART_OF_NAME,
    LONGER_NAME,
    DISTANT,
    RIVAL,
    MODULAR,
    DOUBT_COUNT,
} doubt;

static const struct {
    int cost;
    const char *reason; /* NULL if it is not worth telling */
} doubts[] = {
    [ROLE] = {13, "after a word for its role"},
    [UNMARKED] = {22, "not marked as a key"},
    [OTHER_MARKER] = {14},
    [OTHER_TYPE] = {33, "of another type"},
    [UNDECLARED_KEY] = {4, "the target has no declared key"},
    [KEYLESS] = {30, "most tables have one, so its values may repeat"},
    [BORROWED_KEY] = {18, "which is not named after that table"},
    [LONGER_NAME] = {8},
    [OWN_KEY] = {9, "also this table's own key"},
    [PART_OF_NAME] = {10, "by the end of its name only"},
    [DISTANT] = {8},
    [RIVAL] = {35, "another table fits as well"},
    [MODULAR] = {35, "in another part of the schema"},
};

#define DOUBT(which) (1U << (which))

typedef struct {
    size_t source;
    size_t target;
    const sb_column *column;
    const sb_column *key;
    const char *reason;
    int confidence; /* before its doubts */
    unsigned doubts;
    bool unrivalled; /* an id that no other table could be meant by */
    size_t family;   /* the size of the smallest that has both tables */
} guess;

/* The search for what one column refers to. */
typedef struct {
    sb_targets *targets;
    size_t source;
    const sb_column *column;
    sb_column_name name;
    guess best;
    guess rival; /* the best that names another table */
} search;

static int confidence_of(const guess *candidate) {
    int confidence = candidate->confidence;
    for (unsigned rest = candidate->doubts; rest; rest &= rest - 1)
        confidence -= doubts[__builtin_ctz(rest)].cost;
    return confidence;
}

/* Of two tables that fit, the nearer one is meant. */
static int merit_of(const guess *candidate) {
    int merit = confidence_of(candidate);
    if (candidate->doubts & DOUBT(BORROWED_KEY)) /* it may itself refer to the table meant */
        merit -= doubts[BORROWED_KEY].cost;
    for (size_t family = candidate->family; family > 1; family /= 2)
        merit -= RIVAL_MARGIN + 1;
    return candidate->key ? merit : INT32_MIN / 2;
}

static void consider(search *job, guess candidate) {
    if (merit_of(&candidate) > merit_of(&job->best)) {
        if (candidate.target != job->best.target)
            job->rival = job->best;
        job->best = candidate;
    } else if (candidate.target != job->best.target &&
               merit_of(&candidate) > merit_of(&job->rival)) {
        job->rival = candidate;
    }
}

/* country_code means the country's `code`, if it has one, rather than its `id`. */
static const sb_column *marked_alike(const search *job, size_t target) {
    const sb_brain_index *index = job->targets->index;
    const sb_table *table = &index->brain.schema->tables[target];
    for (size_t c = 0; c < table->column_count; c++) {
        const sb_column *column = &table->columns[c];
        sb_str name = sb_str_from(column->name);
        if ((sb_str_eq_nocase(name, job->name.marker) ||
             sb_str_is_nocase(name, job->column->name)) &&
            sb_key_types_agree(job->column, column))
            return column;
    }
    return nullptr;
}

static unsigned doubt_place(const sb_brain_index *index, const guess *candidate,
                            size_t words_before) {
    int shared = sb_shared_prefix(index, candidate->source, candidate->target);
    const sb_node *target = &index->nodes[candidate->target];
    bool same_module = shared >= (int)words_before;
    unsigned found = words_before && !same_module ? DOUBT(PART_OF_NAME) : 0;
    if (candidate->family > CLOSE_FAMILY || shared < 0)
        found |= DOUBT(DISTANT);
    /* Words that no other table has there are no module's prefix, but part of the name. */
    if (words_before && !same_module && target->family[words_before] == 1)
        found |= DOUBT(LONGER_NAME);
    return found;
}

static bool is_surely_marked(const search *job) {
    return sb_word_in(job->name.marker, " id fk ");
}

/* The column of the target that is meant, or NULL if the two cannot be compared. */
static const sb_column *key_meant(const search *job, size_t target, unsigned *found) {
    const sb_identity *identity = &job->targets->identities[target];
    const sb_column *key = identity->column;
    bool agree = sb_key_types_agree(job->column, key);
    if (job->name.marker.len &&
        (!agree || !identity->eponymous || !sb_str_eq(job->name.marker, identity->name.marker))) {
        /* customer_name is a copy for display, unless names are the key. */
        if (sb_str_is(job->name.marker, "name") && !sb_str_is(identity->name.marker, "name"))
            return nullptr;
        const sb_column *alike = marked_alike(job, target);
        key = alike ? alike : key;
        *found |=
            alike || is_surely_marked(job) || sb_str_eq(job->name.marker, identity->name.marker)
                ? 0
                : DOUBT(OTHER_MARKER);
    }
    if (sb_key_types_agree(job->column, key))
        return key;
    *found |= DOUBT(OTHER_TYPE);
    return is_surely_marked(job) ? key : nullptr;
}

/* What a row may be to another of its own table. */
static const char inward_roles[] =
    " parent previous prev prior next original master root related duplicate reply source base ";

static bool is_ruled_out(const search *job, sb_calling calling, const guess *candidate) {
    const sb_identity *own = &job->targets->identities[job->source];
    bool inward = candidate->target == job->source;
    sb_str last = job->name.subject.items[job->name.subject.count - 1].spelling;
    bool counts = sb_str_ends(last, "s") && !sb_str_ends(last, "ss") && !sb_str_ends(last, "us");
    return !candidate->key || candidate->key == job->column ||
           (inward && !(candidate->doubts & DOUBT(ROLE) &&
                        sb_word_in(job->name.subject.items[0].spelling, inward_roles))) ||
           (!job->name.marker.len && (counts || calling == SB_BY_SHORT_NAME)) ||
           (own->column == job->column &&
            (own->eponymous || inward || candidate->doubts & DOUBT(ROLE)));
}

static void consider_entry(search *job, sb_calling calling, sb_target_entry entry, unsigned known) {
    const sb_brain_index *index = job->targets->index;
    const sb_identity *identity = &job->targets->identities[entry.table];
    const sb_identity *own = &job->targets->identities[job->source];
    guess candidate = {job->source,
                       entry.table,
                       job->column,
                       .reason = callings[calling].reason,
                       .confidence = callings[calling].confidence,
                       .doubts = known};
    candidate.key = key_meant(job, entry.table, &candidate.doubts);
    if (is_ruled_out(job, calling, &candidate))
        return;
    candidate.family = sb_common_family(index, job->source, entry.table);
    candidate.doubts |= doubt_place(index, &candidate, entry.words_before);
    bool same_name = calling == SB_BY_KEY && !identity->name.marker.len && identity->eponymous;
    if (!job->name.marker.len && !same_name)
        candidate.doubts |= DOUBT(UNMARKED);
    if (!identity->declared)
        candidate.doubts |= DOUBT(UNDECLARED_KEY);
    if (own->column == job->column && own->declared)
        candidate.doubts |= DOUBT(OWN_KEY);
    if (!identity->eponymous && (calling == SB_BY_KEY || !identity->declared))
        candidate.doubts |= DOUBT(BORROWED_KEY) | (identity->declared ? 0 : DOUBT(UNMARKED));
    consider(job, candidate);
}

static void consider_called(search *job, sb_str key, unsigned known) {
    for (sb_calling calling = 0; calling < SB_BY_KEY_END; calling++) {
        sb_target_entries entries = sb_targets_find(job->targets, calling, key, job->source);
        for (size_t i = 0; i < entries.count; i++)
            consider_entry(job, calling, entries.items[i], known);
    }
}

/* Names that by custom refer to a person, or to another row of the same table. */
static void consider_customs(search *job) {
    sb_words subject = job->name.subject;
    sb_str last = subject.items[subject.count - 1].spelling;
    const sb_identity *own = &job->targets->identities[job->source];
    bool marked = job->name.marker.len;
    sb_words table = job->targets->index->nodes[job->source].name;
    bool staff = table.count && sb_word_in(table.items[table.count - 1].stem,
                                           " employe emp staff user person peopl worker ");
    bool upward = (marked && sb_str_is(last, "parent")) ||
                  (staff && sb_word_in(subject.items[0].spelling,
                                       " manager mgr supervisor boss reports reportsto "));
    if (upward && subject.count <= 2 && own->column && own->column != job->column &&
        sb_key_types_agree(job->column, own->column))
        consider(job,
                 (guess){job->source, job->source, job->column, own->column,
                         "the usual name for a row's parent in the same table", 78, .family = 1});
    if (job->best.key ||
        !(sb_str_is(last, "by") || (marked && sb_word_in(last, " author owner creator assignee "))))
        return;
    job->name.marker = marked ? job->name.marker : SB_STR("ref");
    consider_called(job, SB_STR("user"), DOUBT(ROLE));
    job->best.reason = "the usual name for a reference to a user";
    job->best.doubts &= ~DOUBT(OTHER_MARKER);
}

static sb_table_link link_of(const sb_brain_index *index, const guess *chosen) {
    const sb_table *tables = index->brain.schema->tables;
    return (sb_table_link){.source = &tables[chosen->source],
                           .target = &tables[chosen->target],
                           .columns = &chosen->column->name,
                           .target_columns = &chosen->key->name,
                           .column_count = 1,
                           .confidence = confidence_of(chosen)};
}

/* A column that refers to nothing by itself may do so with others. Between two tables that have the
 * same key, nothing says which refers to which. */
static void consider_composite_keys(search *job) {
    const sb_brain_index *index = job->targets->index;
    sb_target_entries entries =
        sb_targets_find(job->targets, SB_BY_KEY_END, sb_str_from(job->column->name), job->source);
    for (size_t i = 0; i < entries.count; i++) {
        size_t target = entries.items[i].table;
        guess candidate = {job->source,
                           target,
                           job->column,
                           sb_table_column(&index->brain.schema->tables[target], job->column->name),
                           callings[SB_BY_KEY_END].reason,
                           callings[SB_BY_KEY_END].confidence,
                           .family = sb_common_family(index, job->source, target)};
        candidate.doubts = doubt_place(index, &candidate, 0);
        sb_table_link link = link_of(index, &candidate);
        if (sb_link_complete(&link, &job->targets->arena) && !sb_link_is_one_to_one(&link))
            consider(job, candidate);
    }
}

static guess guess_column(sb_targets *targets, size_t source, size_t column) {
    const sb_table *table = &targets->index->brain.schema->tables[source];
    search job = {
        targets, source, &table->columns[column],
        sb_column_name_read(&targets->index->nodes[source], table, column, &targets->arena)};
    sb_words subject = job.name.subject;
    if (!subject.count)
        return job.best;
    for (size_t from = 0; from < subject.count; from++)
        consider_called(&job, sb_name_key(subject, from, subject.count, &targets->arena),
                        from ? DOUBT(ROLE) : 0);
    consider_customs(&job);
    if (confidence_of(&job.best) < SB_LINK_TRUSTED)
        consider_composite_keys(&job);
    if (job.rival.key && merit_of(&job.rival) + RIVAL_MARGIN >= merit_of(&job.best))
        job.best.doubts |= DOUBT(RIVAL);
    job.best.unrivalled =
        !job.rival.key && is_surely_marked(&job) && !(job.best.doubts & DOUBT(ROLE));
    return job.best.key && sb_type_can_be_key(job.column) ? job.best : (guess){0};
}

static bool is_declared(const sb_table *table, const sb_column *column) {
    for (size_t k = 0; k < table->foreign_key_count; k++)
        for (size_t c = 0; c < table->foreign_keys[k].column_count; c++)
            if (strcmp(table->foreign_keys[k].columns[c], column->name) == 0)
                return true;
    return false;
}

/* Where tables keep to their own schema or prefix, a name that fits across them is a coincidence.
 */
static bool is_modular(const sb_brain_index *index, const sb_links *declared, const guess *guesses,
                       size_t count) {
    size_t all = declared->count, distant = 0;
    for (size_t i = 0; i < declared->count; i++)
        distant += sb_common_family(
                       index, sb_table_number(&index->brain, declared->items[i].source),
                       sb_table_number(&index->brain, declared->items[i].target)) > CLOSE_FAMILY;
    for (size_t i = 0; i < count; i++) {
        bool trusted = confidence_of(&guesses[i]) >= SB_LINK_TRUSTED;
        all += trusted;
        distant += trusted && guesses[i].family > CLOSE_FAMILY;
    }
    return (double)distant < MODULAR_SHARE * (double)all;
}

static bool has_key(const sb_table *table) {
    bool has = sb_primary_key_size(table) > 0;
    for (size_t i = 0; i < table->index_count; i++)
        has |= table->indexes[i].unique;
    return has;
}

/* A warehouse may declare no keys at all, and then a table without one is nothing unusual. */
static bool declares_keys(const sb_schema *schema) {
    size_t tables = 0, keyed = 0;
    for (size_t i = 0; i < schema->table_count; i++) {
        tables += schema->tables[i].kind == SB_TABLE;
        keyed += has_key(&schema->tables[i]);
    }
    return (double)keyed >= KEYED_SHARE * (double)tables;
}

static const char *reason_for(const guess *chosen, sb_arena *arena) {
    const char *reason = chosen->reason;
    for (doubt which = 0; which < DOUBT_COUNT; which++)
        if (chosen->doubts & DOUBT(which) && doubts[which].reason)
            reason = sb_arena_format(arena, "%s; %s", reason, doubts[which].reason);
    return reason;
}

void sb_links_infer(sb_brain_index *index, sb_links *links) {
    const sb_table *tables = index->brain.schema->tables;
    sb_targets targets;
    sb_targets_init(&targets, index);
    guess *guesses = nullptr;
    size_t count = 0;
    for (size_t source = 0; source < index->node_count; source++)
        for (size_t c = 0; c < tables[source].column_count; c++) {
            if (is_declared(&tables[source], &tables[source].columns[c]))
                continue;
            guess found = guess_column(&targets, source, c);
            if (found.key)
                *SB_ARENA_PUSH(&targets.arena, guesses, count) = found;
        }
    bool modular = is_modular(index, links, guesses, count),
         keyed = declares_keys(index->brain.schema);
    for (size_t i = 0; i < count; i++) {
        guess *found = &guesses[i];
        if (modular && found->family > CLOSE_FAMILY && !found->unrivalled &&
            found->doubts & ~DOUBT(DISTANT) & ~DOUBT(UNDECLARED_KEY))
            found->doubts |= DOUBT(MODULAR);
        if (keyed && found->doubts & DOUBT(UNDECLARED_KEY) && !has_key(&tables[found->target]))
            found->doubts |= DOUBT(KEYLESS);
        if (!modular && sb_shared_prefix(index, found->source, found->target) >= 0)
            found->doubts &= ~DOUBT(DISTANT);
        sb_table_link link = link_of(index, found);
        if (link.confidence < MIN_CONFIDENCE)
            continue;
        link.reason = reason_for(found, &index->arena);
        sb_link_complete(&link, &index->arena);
        *SB_ARENA_PUSH(&index->arena, links->items, links->count) = link;
    }
    sb_targets_fini(&targets);
}
