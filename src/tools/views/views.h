/* The ways of showing a reply that entries choose from. Each is an sb_view. */
#pragma once

#include "../state.h"

/* Any data: as indented text, or as it is. */
void sb_show_outline(sb_call *call, sb_json data, sb_page *page);
void sb_show_json(sb_call *call, sb_json data, sb_page *page);

/* A query's result. */
void sb_show_rows(sb_call *call, sb_json result, sb_page *page);
void sb_show_rows_json(sb_call *call, sb_json result, sb_page *page);
void sb_show_studio_rows(sb_call *call, sb_json result, sb_page *page);

/* A schema's tables, or a list of objects. */
void sb_show_schema(sb_call *call, sb_json schema, sb_page *page);
void sb_show_objects(sb_call *call, sb_json objects, sb_page *page);
void sb_show_tables_json(sb_call *call, sb_json data, sb_page *page);
void sb_show_studio_schema(sb_call *call, sb_json schema, sb_page *page);

void sb_show_plan(sb_call *call, sb_json plan, sb_page *page);
void sb_show_studio_connections(sb_call *call, sb_json list, sb_page *page);

/* The parts that views share. */

static inline bool sb_is_container(sb_json value) {
    return value.at && (*value.at == '[' || *value.at == '{');
}

/* Adds the data to a page of text, less what `omit` names. */
void sb_outline_add(sb_page *page, sb_json data, const char *omit);
/* Shows, as an outline, JSON that the caller wrote, and releases it. */
void sb_show_rewritten(sb_call *call, sb_buf *json, sb_page *page);

/* Each writes one value inside an entry of a JSON page, shortened if the entry has to be. */
void sb_page_json(sb_page *page, sb_json value);
void sb_page_json_text(sb_page *page, sb_str text, size_t full_len);
/* Writes an object's scalar members, less those that `except` names. */
void sb_page_json_scalars(sb_page *page, sb_json object, const char *except);
void sb_page_json_key(sb_page *page, sb_json key);

/* Whether a list such as an entry's `omit` names this member. */
bool sb_list_names(const char *list, sb_json key, sb_json value);

/* A member that stands before `large`, without scanning that. Our server puts its own there. */
sb_json sb_member_before(sb_json object, const char *name, sb_json large);

/* Studio's answers are the page's own JSON. One that holds a database's content begins with the
 * notice and the connection. */
void sb_studio_begin(sb_call *call, sb_page *page);
void sb_studio_answer(sb_call *call, sb_page *page);
void sb_studio_put_next(sb_buf *out, const char *key, bool more, int64_t offset);
