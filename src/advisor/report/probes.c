/* The catalogue probes: missing, unused and duplicate indexes, their use, and overall health. */
#include "advice.h"
#include "advise/findings.h"
#include "advise/hygiene.h"
#include "ddl.h"
#include "sqlbridge/base/clock.h"

constexpr int LARGE_TABLE_ROWS = 100000;
constexpr int SMALL_TABLE_ROWS = 1000;
/* Off a health score of 100, for each. */
constexpr int UNUSED_POINTS = 3;
constexpr int DUPLICATE_POINTS = 5;
constexpr int PENDING_POINTS = 6;

typedef struct {
    const sb_advisor *advisor;
    sb_tuning tuning;
    sb_live_index **indexes; /* of all tables */
    size_t index_count;
    const char *table_name;
} probe;

static void put_known(sb_buf *out, const char *key, int64_t number) {
    if (number < 0)
        sb_json_put_null(out, key);
    else
        sb_json_put_int(out, key, number);
}

static void open_row(sb_buf *out, const sb_relation *table) {
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "schemaName", table->schema);
    sb_json_put_text(out, "tableName", table->name);
}

static void open_index(probe *p, const sb_live_index *index) {
    sb_buf *out = p->advisor->out;
    open_row(out, index->table);
    sb_json_put_text(out, "indexName", index->name);
    sb_json_put_text(out, "columns", sb_index_columns(&p->tuning, index));
    put_known(out, p->tuning.engine->counter_names[0], index->scans);
    put_known(out, "indexSizeBytes", index->bytes);
    sb_json_put_text(out, "indexSize", sb_bytes_text(&p->tuning, index->bytes));
}

typedef struct {
    int64_t count;
    int64_t bytes;
} tally;

static void count_in(tally *total, const sb_live_index *index) {
    total->count++;
    total->bytes += SB_MAX(index->bytes, 0);
}

static tally write_unused(probe *p, const char *key) {
    tally unused = {};
    sb_json_open_array(p->advisor->out, key);
    for (size_t i = 0; i < p->index_count; i++)
        if (sb_index_is_unused(p->indexes[i])) {
            open_index(p, p->indexes[i]);
            sb_json_close_object(p->advisor->out);
            count_in(&unused, p->indexes[i]);
        }
    sb_json_close_array(p->advisor->out);
    return unused;
}

static tally write_duplicates(probe *p, const char *key) {
    sb_buf *out = p->advisor->out;
    const sb_tuning_engine *engine = p->tuning.engine;
    tally duplicates = {};
    sb_json_open_array(out, key);
    for (size_t i = 0; i < p->index_count; i++) {
        sb_redundancy redundancy = {p->indexes[i], sb_index_superior(p->indexes[i])};
        if (!redundancy.by)
            continue;
        open_row(out, redundancy.index->table);
        engine->write_redundancy(&p->tuning, redundancy, out);
        sb_json_put_text(out, "dropStatement",
                         engine->drop_ddl(&p->tuning, redundancy.index, false));
        sb_json_close_object(out);
        count_in(&duplicates, redundancy.index);
    }
    sb_json_close_array(out);
    return duplicates;
}

static bool answer_unused(probe *p) {
    if (p->tuning.catalog.counters_gap)
        return SB_FAIL(p->tuning.error, SB_ERR_UNSUPPORTED, "%s", p->tuning.catalog.counters_gap);
    write_unused(p, nullptr);
    return true;
}

static bool answer_duplicates(probe *p) {
    write_duplicates(p, nullptr);
    return true;
}

static void write_usage(probe *p, const sb_live_index *index) {
    sb_buf *out = p->advisor->out;
    const char *const *names = p->tuning.engine->counter_names + 1;
    open_index(p, index);
    for (size_t i = 0; i < SB_COUNT(index->counters) && names[i]; i++)
        put_known(out, names[i], index->scans < 0 ? -1 : index->counters[i]);
    sb_json_put_bool(out, "isUnique", index->unique);
    sb_json_put_bool(out, "isPrimary", index->primary);
    sb_json_put_bool(out, "isUnused", index->scans == 0);
    sb_json_put_text(out, "indexType", index->method);
    sb_json_put_text(out, "indexDefinition", index->definition);
    sb_json_close_object(out);
}

static bool is_named(probe *p, const sb_relation *table) {
    sb_str wanted = sb_str_trim(sb_str_from(p->table_name));
    return sb_str_is_nocase(wanted, table->name) ||
           sb_str_is_nocase(wanted, sb_ddl_name(&p->tuning, nullptr, table->name)) ||
           sb_str_is_nocase(wanted, sb_ddl_name(&p->tuning, table->schema, table->name)) ||
           sb_str_is_nocase(wanted, table->label);
}

static bool answer_usage(probe *p) {
    const sb_catalog *catalog = &p->tuning.catalog;
    bool found = false;
    sb_json_open_array(p->advisor->out, nullptr);
    for (size_t t = 0; t < catalog->table_count; t++) {
        if (!is_named(p, &catalog->tables[t]))
            continue;
        found = true;
        for (size_t i = 0; i < catalog->tables[t].index_count; i++)
            write_usage(p, &catalog->tables[t].indexes[i]);
    }
    sb_json_close_array(p->advisor->out);
    return found || SB_FAIL(p->tuning.error, SB_ERR_NOT_FOUND,
                            "There is no table \"%s\" that the login may read.", p->table_name);
}

static void write_missing(probe *p, const sb_design *design, const sb_reference *reference) {
    sb_buf *out = p->advisor->out;
    const sb_relation *table = design->table;
    open_row(out, table);
    sb_json_open_array(out, "columns");
    for (size_t i = 0; i < design->key_count; i++)
        sb_json_put_text(out, nullptr, design->keys[i].column->name);
    sb_json_close_array(out);
    sb_json_put_text(out, "indexType", "BTREE");
    sb_json_put_text(
        out, "priority",
        sb_priority_name((table->rows >= SMALL_TABLE_ROWS) + (table->rows >= LARGE_TABLE_ROWS)));
    sb_json_put_format(out, "reasoning",
                       "The foreign key %s has no index: each join by it, and each delete from "
                       "the table that it points at, reads all %.0f rows.",
                       reference->name, table->rows);
    sb_json_put_text(out, "suggestedSQL",
                     sb_ddl_create(&p->tuning, design, sb_design_name(&p->tuning, design), true));
    sb_json_put_null(out, "id");
    sb_json_put_text(out, "connectionId", p->advisor->connection_id);
    sb_put_time(out, "detectedAt", sb_clock_unix_ms());
    sb_json_put_bool(out, "applied", false);
    sb_json_open_object(out, "metrics");
    sb_json_put_double(out, "estimatedRowsAffected", table->rows, 0);
    sb_json_put_int(out, "sequentialScans", table->full_scans);
    sb_json_put_int(out, "rowsScanned", table->rows_scanned);
    sb_json_put_int(out, "tableSizeBytes", table->bytes);
    sb_json_close_object(out);
    sb_json_close_object(out);
}

static bool answer_missing(probe *p) {
    const sb_catalog *catalog = &p->tuning.catalog;
    sb_json_open_array(p->advisor->out, nullptr);
    for (size_t t = 0; t < catalog->table_count; t++)
        for (size_t i = 0; i < catalog->tables[t].reference_count; i++) {
            const sb_reference *reference = &catalog->tables[t].references[i];
            sb_design design = sb_reference_lacks(&catalog->tables[t], reference);
            if (design.key_count)
                write_missing(p, &design, reference);
        }
    sb_json_close_array(p->advisor->out);
    return true;
}

static void write_overall(probe *p, tally unused) {
    sb_buf *out = p->advisor->out;
    tally all = {};
    double scans = 0;
    for (size_t i = 0; i < p->index_count; i++) {
        count_in(&all, p->indexes[i]);
        scans += (double)SB_MAX(p->indexes[i]->scans, 0);
    }
    sb_json_open_object(out, "overallStats");
    sb_json_put_int(out, "totalIndexes", all.count);
    sb_json_put_int(out, "totalIndexSizeBytes", all.bytes);
    sb_json_put_text(out, "totalIndexSizeFormatted", sb_bytes_text(&p->tuning, all.bytes));
    sb_json_put_int(out, "unusedIndexCount", unused.count);
    sb_json_put_double(out, "avgScansPerIndex", scans / (double)SB_MAX(all.count, 1), 0);
    sb_json_close_object(out);
}

static bool answer_health(probe *p) {
    sb_buf *out = p->advisor->out;
    sb_advice_list pending;
    if (!sb_advice_read_pending(p->advisor, &p->tuning.arena, &pending, p->tuning.error))
        return false;
    int wanted = 0;
    for (size_t i = 0; i < pending.count; i++)
        wanted += pending.items[i].kind == SB_ADVICE_CREATE;
    sb_json_open_object(out, nullptr);
    tally unused = write_unused(p, "unusedIndexes");
    tally duplicates = write_duplicates(p, "duplicateIndexes");
    sb_advice_write_list(p->advisor, "pendingRecommendations", pending, SIZE_MAX);
    int64_t score = 100 - unused.count * UNUSED_POINTS - duplicates.count * DUPLICATE_POINTS -
                    wanted * PENDING_POINTS;
    sb_json_put_int(out, "healthScore", SB_MAX(score, 0));
    sb_json_put_format(out, "healthGrade", "%c", score < 60 ? 'F' : "DCBAA"[score / 10 - 6]);
    sb_json_put_format(out, "summary", "%d unused and %d redundant indexes; %d to build. %s",
                       (int)unused.count, (int)duplicates.count, wanted,
                       p->tuning.catalog.counters_gap ? p->tuning.catalog.counters_gap
                                                      : "Scans on a replica are not seen here.");
    sb_json_put_int(out, "unusedIndexCount", unused.count);
    sb_json_put_int(out, "unusedIndexWastedBytes", unused.bytes);
    sb_json_put_text(out, "unusedIndexWastedFormatted", sb_bytes_text(&p->tuning, unused.bytes));
    sb_json_put_int(out, "duplicateIndexCount", duplicates.count);
    sb_json_put_int(out, "pendingRecommendationCount", (int64_t)pending.count);
    write_overall(p, unused);
    sb_json_close_object(out);
    return true;
}

static bool run(probe p, bool (*answer)(probe *p), sb_error *error) {
    sb_tuning *tuning = &p.tuning;
    bool ok = sb_tuning_init(tuning, p.advisor->source, p.advisor->job, error) &&
              sb_tuning_open(tuning) &&
              (p.table_name ? sb_catalog_read_about(tuning, sb_str_from(p.table_name))
                            : sb_catalog_read(tuning));
    sb_tuning_close(tuning);
    for (size_t t = 0; ok && t < tuning->catalog.table_count; t++)
        for (size_t i = 0; i < tuning->catalog.tables[t].index_count; i++)
            *SB_ARENA_PUSH(&tuning->arena, p.indexes, p.index_count) =
                &tuning->catalog.tables[t].indexes[i];
    ok = ok && answer(&p);
    sb_tuning_fini(tuning);
    return ok;
}

bool sb_advisor_missing(const sb_advisor *advisor, sb_error *error) {
    return run((probe){advisor}, answer_missing, error);
}

bool sb_advisor_health(const sb_advisor *advisor, sb_error *error) {
    return run((probe){advisor}, answer_health, error);
}

bool sb_advisor_unused(const sb_advisor *advisor, sb_error *error) {
    return run((probe){advisor}, answer_unused, error);
}

bool sb_advisor_duplicates(const sb_advisor *advisor, sb_error *error) {
    return run((probe){advisor}, answer_duplicates, error);
}

bool sb_advisor_usage(const sb_advisor *advisor, const char *table, sb_error *error) {
    return run((probe){advisor, .table_name = table}, answer_usage, error);
}
