/* The handlers of the brain routes, and what they share. */
#pragma once

#include "sqlbridge/brain/brain.h"
#include "sqlbridge/server/route.h"

/* Writes the reply from the connection's brain. */
typedef bool sb_brain_reply(sb_exchange *exchange, const sb_brain *brain, sb_error *error);

/* Lends `reply` a brain whose schema is at most `max_age_ms` old. */
[[nodiscard]] bool sb_with_brain(sb_exchange *exchange, int64_t max_age_ms, sb_brain_reply *reply,
                                 sb_error *error);

/* How long a change to the schema may go unseen. Looking for one costs several questions. */
constexpr int SB_BRAIN_MAX_AGE_MS = 2000;

/* A query parameter that is a whole number, brought into range; `value` holds its default. */
[[nodiscard]] bool sb_brain_number(sb_exchange *exchange, const char *name, int64_t low,
                                   int64_t high, int64_t *value, sb_error *error);

/* For each table, whether the query parameter `name` keeps it. Without that, all are kept. */
const bool *sb_brain_filter(sb_exchange *exchange, const char *name, const sb_schema *schema);

bool sb_route_context(sb_exchange *exchange, sb_error *error);
bool sb_route_retrieve(sb_exchange *exchange, sb_error *error);
bool sb_route_rules(sb_exchange *exchange, sb_error *error);
bool sb_route_relationships(sb_exchange *exchange, sb_error *error);
bool sb_route_table_flaws(sb_exchange *exchange, sb_error *error);
bool sb_route_list_notes(sb_exchange *exchange, sb_error *error);
bool sb_route_save_note(sb_exchange *exchange, sb_error *error);
bool sb_route_delete_note(sb_exchange *exchange, sb_error *error);
