/* Faults in the design of a table. Each check is one function. */
#include "sqlbridge/brain/flaws.h"

#include "english.h"
#include "keys.h"
#include "sqlbridge/db/names.h"

constexpr int WIDE_COLUMNS = 30;
constexpr int GOD_COLUMNS = 50;
constexpr int GOD_LINKS = 10;
constexpr int MANY_INDEXES = 8;
constexpr int LARGE_ROWS = 10000;
constexpr int HUGE_ROWS = 1000000;
constexpr int SPARSE_MIN_COLUMNS = 4;
constexpr double SPARSE_NULL_SHARE = 0.8;
/* A sample of fewer rows says little about which columns are in use. */
constexpr int STATISTICS_MIN_ROWS = 100;

typedef struct {
    const sb_flaw_subject *subject;
    const sb_table *table;
    const sb_node *node;
    sb_dialect dialect;
    sb_arena *arena;
    sb_flaws flaws;
} review;

static sb_flaw *report(review *job, sb_flaw flaw) {
    sb_flaw *added = SB_ARENA_PUSH(job->arena, job->flaws.items, job->flaws.count);
    *added = flaw;
    return added;
}

static void add_column(const review *job, sb_flaw *flaw, const char *name) {
    *SB_ARENA_PUSH(job->arena, flaw->columns, flaw->column_count) = name;
}

static const char *column_list(const review *job, const sb_flaw *flaw) {
    return sb_names_list(flaw->columns, flaw->column_count, job->dialect, job->arena);
}

static sb_severity by_size(const sb_table *table, sb_severity small) {
    return small + (table->row_estimate >= LARGE_ROWS) + (table->row_estimate >= HUGE_ROWS);
}

/* Column grants hide indexes as well as columns, and what is hidden is not missing. */
static bool can_miss_index(const review *job) {
    return job->subject->seeks && !job->table->restricted;
}

static void check_primary_key(review *job) {
    if (job->table->restricted || sb_primary_key_size(job->table))
        return;
    sb_flaw flaw = {"MISSING_PRIMARY_KEY", SB_SEVERITY_HIGH, "The table has no primary key.",
                    "Duplicate rows can creep in, and replication and many tools cannot tell "
                    "rows apart.",
                    "Make a primary key of the columns that identify a row, or add an id."};
    for (size_t i = 0; i < job->table->index_count; i++) {
        const sb_index *index = &job->table->indexes[i];
        if (!index->unique || index->predicate)
            continue;
        flaw.severity = SB_SEVERITY_LOW;
        flaw.evidence = sb_arena_format(
            job->arena, "The table has no primary key, only the unique index %s.", index->name);
    }
    report(job, flaw);
}

/* An index on the key's first column narrows the search enough. */
static bool is_indexed(const sb_table *table, const sb_table_link *link) {
    for (size_t c = 0; c < link->column_count; c++) {
        if (sb_table_index_on(table, &link->columns[c], 1))
            return true;
        for (size_t i = 0; i < table->index_count; i++) {
            const sb_index *index = &table->indexes[i];
            if (strcmp(index->columns[0], link->columns[c]) == 0 &&
                sb_str_ends(sb_str_from(index->predicate), " IS NOT NULL)"))
                return true;
        }
    }
    return sb_columns_are_unique(table, link->columns, link->column_count);
}

static void check_foreign_keys(review *job) {
    const sb_table *table = job->table;
    for (size_t e = 0; e < job->node->edge_count && can_miss_index(job); e++) {
        const sb_table_link *link = job->node->edges[e].link;
        if (link->source != table || !link->declared || is_indexed(table, link))
            continue;
        sb_flaw *flaw = report(
            job, (sb_flaw){.type = "UNINDEXED_FOREIGN_KEY",
                           .severity = by_size(table, SB_SEVERITY_MEDIUM),
                           .impact = "Finding a parent's rows, or deleting a parent, reads this "
                                     "whole table.",
                           .fix = "Index the key's columns.",
                           .fix_sql = sb_table_index_sql(table, link->columns, link->column_count,
                                                         job->dialect, job->arena)});
        for (size_t c = 0; c < link->column_count; c++)
            add_column(job, flaw, link->columns[c]);
        flaw->evidence = sb_arena_format(job->arena, "No index begins with %s, which refers to %s.",
                                         column_list(job, flaw), link->target->label);
    }
}

static bool same_index(const sb_index *a, const sb_index *b) {
    bool same = a->column_count == b->column_count &&
                sb_str_eq(sb_str_from(a->method), sb_str_from(b->method)) &&
                sb_str_eq(sb_str_from(a->predicate), sb_str_from(b->predicate));
    for (size_t c = 0; same && c < a->column_count; c++)
        same = strcmp(a->columns[c], b->columns[c]) == 0;
    return same;
}

static void report_duplicate(review *job, const sb_index *kept, const sb_index *spare) {
    sb_flaw *flaw =
        report(job, (sb_flaw){.type = "DUPLICATE_INDEXES",
                              .severity = SB_SEVERITY_MEDIUM,
                              .impact = "Every write maintains both, and both take space.",
                              .fix = sb_arena_format(job->arena,
                                                     "Drop %s, unless its order, collation or "
                                                     "included columns differ on purpose.",
                                                     spare->name),
                              .columns = kept->columns,
                              .column_count = kept->column_count});
    *SB_ARENA_PUSH(job->arena, flaw->indexes, flaw->index_count) = kept->name;
    *SB_ARENA_PUSH(job->arena, flaw->indexes, flaw->index_count) = spare->name;
    flaw->evidence = sb_arena_format(job->arena, "%s and %s both index %s.", kept->name,
                                     spare->name, column_list(job, flaw));
}

static void check_duplicate_indexes(review *job) {
    const sb_index *indexes = job->table->indexes;
    for (size_t later = 1; later < job->table->index_count; later++)
        for (size_t i = 0; i < later; i++) {
            const sb_index *a = &indexes[i], *b = &indexes[later];
            if (!same_index(a, b))
                continue;
            bool keep_later = b->unique + b->primary > a->unique + a->primary;
            report_duplicate(job, keep_later ? b : a, keep_later ? a : b);
            break;
        }
}

static void check_index_count(review *job) {
    const sb_table *table = job->table;
    size_t secondary = 0;
    for (size_t i = 0; i < table->index_count; i++)
        secondary += !table->indexes[i].primary;
    if (secondary >= MANY_INDEXES)
        report(job, (sb_flaw){"OVER_INDEXED", SB_SEVERITY_MEDIUM,
                              sb_arena_format(job->arena, "It has %zu indexes on %zu columns.",
                                              table->index_count, table->column_count),
                              "Each insert and delete changes every one of them.",
                              "Drop those that are unused or that begin another."});
    if (!secondary && can_miss_index(job) && table->row_estimate >= LARGE_ROWS &&
        table->column_count > 2)
        report(job, (sb_flaw){"UNDER_INDEXED", by_size(table, SB_SEVERITY_INFO),
                              sb_arena_format(job->arena, "It has about %lld rows and no index%s.",
                                              (long long)table->row_estimate,
                                              table->index_count ? " but its primary key" : ""),
                              "A search by any other column reads every row.",
                              "Index the columns that queries filter and join on."});
}

static void check_width(review *job) {
    size_t columns = job->table->column_count, links = job->node->edge_count;
    if (columns >= 2 * GOD_COLUMNS || (columns >= GOD_COLUMNS && links >= GOD_LINKS))
        report(job, (sb_flaw){"GOD_TABLE", SB_SEVERITY_HIGH,
                              sb_arena_format(job->arena,
                                              "It has %zu columns and %zu links with other tables.",
                                              columns, links),
                              "Unrelated features contend for the same rows and migrations.",
                              "Split it by the things that it describes."});
    if (columns >= WIDE_COLUMNS)
        report(job, (sb_flaw){"WIDE_TABLE", SB_SEVERITY_LOW + (columns >= GOD_COLUMNS),
                              sb_arena_format(job->arena, "It has %zu columns.", columns),
                              "Few rows fit in a page, so scans and updates move unneeded data.",
                              "Move the columns that are seldom read to a table of their own."});
}

static sb_flaw with_null_columns(const review *job, double least_share, sb_flaw flaw) {
    for (size_t c = 0; c < job->table->column_count; c++)
        if (job->subject->null_shares[c] >= least_share)
            add_column(job, &flaw, job->table->columns[c].name);
    return flaw;
}

static void check_nulls(review *job) {
    if (!job->subject->null_shares || job->table->row_estimate < STATISTICS_MIN_ROWS)
        return;
    sb_flaw sparse = with_null_columns(
        job, SPARSE_NULL_SHARE,
        (sb_flaw){"SPARSE_TABLE", SB_SEVERITY_LOW,
                  .impact = "Several kinds of row share the table, so no constraint fits them all.",
                  .fix = "Move the optional columns to a table with a row only where they apply."});
    if (sparse.column_count >= SPARSE_MIN_COLUMNS &&
        3 * sparse.column_count >= job->table->column_count)
        report(job, sparse)->evidence = sb_arena_format(
            job->arena, "%zu of its %zu columns are NULL in at least %.0f%% of rows.",
            sparse.column_count, job->table->column_count, 100 * SPARSE_NULL_SHARE);
    sb_flaw unused = with_null_columns(
        job, 1,
        (sb_flaw){"UNUSED_COLUMNS", SB_SEVERITY_LOW,
                  .impact = "They suggest data that is not there.",
                  .fix = "Check that no row has a value and nothing writes one, then drop them."});
    if (unused.column_count)
        report(job, unused)->evidence =
            sb_arena_format(job->arena, "Always NULL in the rows that the statistics sampled: %s.",
                            column_list(job, &unused));
}

static bool ends_in(sb_words name, const char *words) {
    return name.count && sb_word_in(name.items[name.count - 1].spelling, words);
}

static bool same_but_last(sb_words a, sb_words b) {
    bool same = a.count == b.count && a.count > 1;
    for (size_t i = 0; same && i + 1 < a.count; i++)
        same = sb_str_eq(a.items[i].stem, b.items[i].stem);
    return same;
}

static bool is_linked(const review *job, const char *column) {
    for (size_t e = 0; e < job->node->edge_count; e++) {
        const sb_table_link *link = job->node->edges[e].link;
        if (link->source == job->table && link->declared && strcmp(link->columns[0], column) == 0)
            return true;
    }
    return false;
}

static void report_pair(review *job, size_t first, size_t second, const char *meaning,
                        sb_flaw flaw) {
    add_column(job, &flaw, job->table->columns[first].name);
    add_column(job, &flaw, job->table->columns[second].name);
    flaw.evidence =
        sb_arena_format(job->arena, "%s %s %s.", flaw.columns[0], meaning, flaw.columns[1]);
    report(job, flaw);
}

static void check_polymorphism(review *job) {
    const sb_words *names = job->node->columns;
    const sb_column *columns = job->table->columns;
    for (size_t type = 0; type < job->table->column_count; type++)
        for (size_t id = 0; id < job->table->column_count && ends_in(names[type], " type "); id++)
            if (ends_in(names[id], " id uuid ") && same_but_last(names[type], names[id]) &&
                !sb_columns_are_unique(job->table, &columns[id].name, 1) &&
                !is_linked(job, columns[id].name))
                report_pair(job, type, id, "chooses the table for",
                            (sb_flaw){"POLYMORPHIC_ASSOCIATION", SB_SEVERITY_MEDIUM,
                                      .impact = "No foreign key can keep the reference valid.",
                                      .fix = "Use a foreign key column, or a linking table, for "
                                             "each table that is referred to."});
}

static bool names_attribute(sb_words name) {
    static const char attributes[] = " attribute attr property prop meta field key ";
    return name.count && name.count <= 2 && sb_word_in(name.items[0].spelling, attributes) &&
           (name.count == 1 || ends_in(name, " name key id code "));
}

static void check_attribute_rows(review *job) {
    size_t count = job->table->column_count, attribute = count, value = count, keys = 0;
    for (size_t c = 0; c < count; c++) {
        sb_words name = job->node->columns[c];
        if (names_attribute(name))
            attribute = c;
        else if (ends_in(name, " value val "))
            value = c;
        else
            keys += name.count > 1 && ends_in(name, " id uuid ");
    }
    if (attribute < count && value < count && keys)
        report_pair(job, attribute, value, "names the attribute that is held in",
                    (sb_flaw){"EAV_PATTERN", SB_SEVERITY_MEDIUM,
                              .impact = "Values have no type or constraint, and each attribute in "
                                        "a query costs a join.",
                              .fix = "Make columns of the common attributes, and keep the rest in "
                                     "one JSON column."});
}

static bool tells_time(const sb_column *column, sb_words name) {
    sb_str type = sb_str_from(column->type);
    return sb_str_find_nocase(type, SB_STR("time")) || sb_str_find_nocase(type, SB_STR("date")) ||
           ends_in(name, " at on date time timestamp ts dt created updated modified ");
}

/* Small tables are lists of codes, and narrow ones link others. */
static void check_timestamps(review *job) {
    const sb_table *table = job->table;
    if (table->restricted || table->row_estimate < LARGE_ROWS / 10 || table->column_count < 3)
        return;
    for (size_t c = 0; c < table->column_count; c++)
        if (tells_time(&table->columns[c], job->node->columns[c]))
            return;
    report(job, (sb_flaw){"MISSING_TIMESTAMP", SB_SEVERITY_LOW,
                          sb_arena_format(job->arena,
                                          "It has about %lld rows and no date or time column.",
                                          (long long)table->row_estimate),
                          "Rows cannot be dated, archived by age or copied incrementally.",
                          "Add created_at, and updated_at if rows change."});
}

sb_flaws sb_table_flaws(const sb_brain *brain, const sb_flaw_subject *subject, sb_arena *arena) {
    static void (*const checks[])(review *) = {
        check_primary_key,  check_foreign_keys,   check_duplicate_indexes,
        check_index_count,  check_width,          check_nulls,
        check_polymorphism, check_attribute_rows, check_timestamps,
    };
    review job = {subject, subject->table,
                  &brain->index->nodes[sb_table_number(brain, subject->table)], brain->dialect,
                  arena};
    for (size_t i = 0; i < SB_COUNT(checks); i++)
        checks[i](&job);
    return job.flaws;
}
