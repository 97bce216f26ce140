/* A judged plan in DeepSQL's shape. */
#pragma once

#include "sqlbridge/advisor/review.h"
#include "sqlbridge/server/route.h"

/* Writes the whole reply. `query` is the SQL as it was sent. */
void sb_plan_reply(sb_exchange *exchange, sb_str query, const sb_plan *plan,
                   const sb_plan_review *review);
