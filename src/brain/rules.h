/* Which of a connection's rules bear on a question. */
#pragma once

#include "sqlbridge/brain/ranking.h"

/* One flag for each rule. The ranking's tables must be ranked. */
bool *sb_rules_select(const sb_ranking *ranking, sb_arena *arena);
/* Whether a rule that applies names the table. */
bool sb_rules_name(const sb_ranking *ranking, const sb_table *table);
