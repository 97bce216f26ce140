/* The brain routes, and what their handlers share. */
#include "brain.h"

#include "../server.h"
#include "sqlbridge/brain/cache.h"
#include "sqlbridge/tools/match.h"

bool sb_with_brain(sb_exchange *exchange, int64_t max_age_ms, sb_brain_reply *reply,
                   sb_error *error) {
    const sb_connection *connection = exchange->connection;
    sb_brain_origin origin = {connection->source, exchange->store, connection->rules,
                              connection->rule_count, max_age_ms};
    const sb_brain *brain =
        sb_brain_cache_get(exchange->server->brains, &origin, &exchange->job, error);
    bool replied = brain && reply(exchange, brain, error);
    sb_brain_unref(brain);
    return replied;
}

bool sb_brain_number(sb_exchange *exchange, const char *name, int64_t low, int64_t high,
                     int64_t *value, sb_error *error) {
    sb_str text = sb_str_trim(sb_str_from(sb_exchange_param(exchange, name)));
    if (text.len && !sb_str_to_int(text, value))
        return SB_FAIL(error, SB_ERR_INVALID, "%s must be a whole number from %lld to %lld.", name,
                       (long long)low, (long long)high);
    *value = SB_MAX(low, SB_MIN(*value, high));
    return true;
}

const bool *sb_brain_filter(sb_exchange *exchange, const char *name, const sb_schema *schema) {
    sb_table_filter filter = {.table = sb_str_from(sb_exchange_param(exchange, name))};
    sb_match *grades = SB_ARENA_NEW(&exchange->arena, sb_match, schema->table_count);
    sb_match best = SB_MATCH_PART;
    for (size_t i = 0; i < schema->table_count; i++) {
        const sb_table *table = &schema->tables[i];
        grades[i] = sb_table_match(&filter, sb_str_from(table->schema), sb_str_from(table->name));
        best = SB_MAX(best, grades[i]);
    }
    bool *kept = SB_ARENA_NEW(&exchange->arena, bool, schema->table_count);
    for (size_t i = 0; i < schema->table_count; i++)
        kept[i] = grades[i] == best;
    return kept;
}

const sb_route sb_routes_brain[] = {
    {SB_POST, "/training/context/{connection}", "brain_context", sb_route_context},
    {SB_GET, "/training/retrieve/{connection}", "brain_retrieve", sb_route_retrieve},
    {SB_GET, "/business-rules/connection/{connection}", "business_rules", sb_route_rules},
    {SB_GET, "/brain/inferred-relationships/{connection}", "relationships", sb_route_relationships},
    {SB_GET, "/brain/table-anti-patterns/{connection}", "table_anti_patterns",
     sb_route_table_flaws},
    {SB_GET, "/brain/notes/{connection}", "list_notes", sb_route_list_notes},
    {SB_POST, "/brain/notes", "save_note", sb_route_save_note, .admin_only = true,
     .connection_in_body = true},
    {SB_DELETE, "/brain/notes/{connection}/{id}", "delete_note", sb_route_delete_note,
     .admin_only = true},
    {0},
};
