/* What the catalogue's entries have in common. */
#pragma once

#include "../views/views.h"
#include "sqlbridge/json/write.h"

#define SB_CORE (SB_IN_CORE | SB_IN_ALL)

#define SB_REQUIRED_ARG(name, about) {name, SB_ARG_TEXT, about, .required = true}
#define SB_TABLE_NAME_ARG {"tableName", SB_ARG_TEXT, "Only this table."}
#define SB_PLAIN_ARGS SB_ARGS(SB_CONNECTION_ARG, SB_OFFSET_ARG)

/* What the backend notes about its own records. */
#define SB_BOOKKEEPING "connectionId createdAt updatedAt firstSeenAt lastSeenAt "

/* Writes a list's first `most` objects whose member `name` is `wanted`, in any case; with empty
 * `wanted`, any. Gives how many. */
size_t sb_select_items(sb_json list, const char *name, sb_str wanted, size_t most, sb_buf *out);

/* Whether the table that this member of the item names passes the call's `table` filter. */
bool sb_select_table(sb_call *call, sb_json item, const char *member);

/* An sb_view of either kind of anti-pattern. */
void sb_show_anti_patterns(sb_call *call, sb_json data, sb_page *page);

/* An sb_view of recommendations. DeepSQL orders priorities as text, with LOW before MEDIUM. */
void sb_show_by_priority(sb_call *call, sb_json list, sb_page *page);
