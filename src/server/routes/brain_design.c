/* The routes on a schema's design: its relationships and its tables' anti-patterns. */
#include "brain.h"

#include "sqlbridge/advisor/traits.h"
#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/map.h"
#include "sqlbridge/brain/flaws.h"

/* DeepSQL's shape has one column on each side, so a composite key takes a row for each pair. */
static void put_link(sb_exchange *exchange, const sb_table_link *link, size_t pair,
                     sb_str condition, const char *now) {
    sb_buf *out = exchange->reply;
    sb_json_open_object(out, nullptr);
    sb_json_put_format(out, "id", "%s.%s>%s", link->source->label, link->columns[pair],
                       link->target->label);
    sb_json_put_text(out, "connectionId", exchange->connection->id);
    sb_json_put_text(out, "sourceTable", link->source->label);
    sb_json_put_text(out, "sourceColumn", link->columns[pair]);
    sb_json_put_text(out, "targetTable", link->target->label);
    sb_json_put_text(out, "targetColumn", link->target_columns[pair]);
    sb_json_put_int(out, "confidenceScore", link->confidence);
    sb_json_put_text(out, "status", link->declared ? "VALIDATED" : "INFERRED");
    sb_json_put_text(out, "reason", link->reason);
    sb_json_put_str(out, "joinCondition", condition);
    sb_json_put_text(out, "cardinality", sb_link_is_one_to_one(link) ? "1:1" : "N:1");
    sb_json_put_bool(out, "isSelfJoin", link->source == link->target);
    sb_json_put_int(out, "joinCount", 0);
    sb_json_put_int(out, "distinctQueryCount", 0);
    sb_json_put_null(out, "sampleQuery");
    static const char *const times[] = {"firstSeenAt", "lastSeenAt", "createdAt", "updatedAt"};
    for (size_t i = 0; i < SB_COUNT(times); i++)
        sb_json_put_text(out, times[i], now);
    sb_json_close_object(out);
}

static bool reply_links(sb_exchange *exchange, const sb_brain *brain, sb_error *error) {
    int64_t least = SB_LINK_TRUSTED;
    if (!sb_brain_number(exchange, "minConfidence", 0, 100, &least, error))
        return false;
    const sb_table *tables = brain->schema->tables;
    const bool *kept = sb_brain_filter(exchange, "table", brain->schema);
    sb_timestamp now = sb_timestamp_zoneless(sb_clock_unix_ms());
    sb_buf condition = {};
    sb_json_open_array(exchange->reply, nullptr);
    for (size_t i = 0; i < brain->link_count && brain->links[i].confidence >= least; i++) {
        const sb_table_link *link = &brain->links[i];
        if (!kept[link->source - tables] && !kept[link->target - tables])
            continue;
        sb_buf_truncate(&condition, 0);
        sb_link_write_condition(link, brain->dialect, &condition);
        for (size_t pair = 0; pair < link->column_count; pair++)
            put_link(exchange, link, pair, sb_buf_str(&condition), now.text);
    }
    sb_json_close_array(exchange->reply);
    sb_buf_fini(&condition);
    return true;
}

bool sb_route_relationships(sb_exchange *exchange, sb_error *error) {
    return sb_with_brain(exchange, SB_BRAIN_MAX_AGE_MS, reply_links, error);
}

static void put_flaw(sb_buf *out, const sb_table *table, const sb_flaw *flaw) {
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "type", flaw->type);
    sb_json_put_text(out, "severity", sb_severity_name(flaw->severity));
    sb_json_put_text(out, "evidence", flaw->evidence);
    sb_json_put_text(out, "impact", flaw->impact);
    sb_json_put_text(out, "recommendation", flaw->fix);
    sb_json_put_text(out, "fixSql", flaw->fix_sql);
    sb_json_open_object(out, "details");
    if (flaw->column_count)
        sb_json_put_texts(out, "columns", flaw->columns, flaw->column_count);
    if (flaw->index_count)
        sb_json_put_texts(out, "indexes", flaw->indexes, flaw->index_count);
    if (table->row_estimate >= 0)
        sb_json_put_int(out, "row_count", table->row_estimate);
    sb_json_close_object(out);
    sb_json_close_object(out);
}

static void put_flaws(sb_buf *out, const sb_table *table, sb_flaws flaws) {
    sb_severity worst = SB_SEVERITY_INFO;
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "tableName", table->label);
    sb_json_open_array(out, "antiPatterns");
    for (size_t i = 0; i < flaws.count; i++) {
        put_flaw(out, table, &flaws.items[i]);
        worst = SB_MAX(worst, flaws.items[i].severity);
    }
    sb_json_close_array(out);
    sb_json_put_int(out, "antiPatternCount", (int64_t)flaws.count);
    sb_json_put_text(out, "overallSeverity", flaws.count ? sb_severity_name(worst) : "NONE");
    sb_json_close_object(out);
}

/* In lower case, as DeepSQL has it, but no two tables may share a key. */
static sb_str member_key(const sb_table *table, sb_map *used, sb_arena *arena) {
    char *lower = sb_arena_dup(arena, sb_str_from(table->label));
    for (char *at = lower; *at; at++)
        *at = sb_lower(*at);
    sb_str key = sb_str_from(lower);
    for (int number = 2; sb_map_get(used, key); number++)
        key = sb_str_from(sb_arena_format(arena, "%s#%d", lower, number));
    sb_map_put(used, key, lower);
    return key;
}

static bool reply_flaws(sb_exchange *exchange, const sb_brain *brain, sb_error *error) {
    const sb_schema *schema = brain->schema;
    sb_arena *arena = &exchange->arena;
    const double *const *null_shares =
        sb_null_shares_read(exchange->connection->source, schema, arena, &exchange->job, error);
    if (!null_shares)
        return false;
    const bool *kept = sb_brain_filter(exchange, "table", schema);
    sb_map used = {};
    sb_json_open_object(exchange->reply, nullptr);
    for (size_t i = 0; i < schema->table_count; i++) {
        sb_flaw_subject subject = {&schema->tables[i], null_shares[i],
                                   sb_engine_seeks(brain->dialect)};
        if (!kept[i] || subject.table->kind != SB_TABLE)
            continue;
        sb_json_put_key(exchange->reply, member_key(subject.table, &used, arena));
        put_flaws(exchange->reply, subject.table, sb_table_flaws(brain, &subject, arena));
    }
    sb_json_close_object(exchange->reply);
    sb_map_fini(&used);
    return true;
}

/* Whoever has just made the fix will ask again at once. */
bool sb_route_table_flaws(sb_exchange *exchange, sb_error *error) {
    return sb_with_brain(exchange, 0, reply_flaws, error);
}
