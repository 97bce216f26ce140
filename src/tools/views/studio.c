/* Shows connections and tables in Studio's shapes. */
#include "listing.h"

#include "sqlbridge/json/write.h"

enum {
    MAX_COLUMNS = 50,
    MAX_INDEXES = 25,
    MAX_FOREIGN_KEYS = 25,
    COMMENT_MAX_BYTES = 2048,
    MAX_SCHEMAS = 100,
    SCHEMAS_MAX_BYTES = 4096
};

void sb_studio_begin(sb_call *call, sb_page *page) {
    sb_str named = call->connection_typed;
    call->answer.notice = SB_STR(SB_UNTRUSTED_NOTICE);
    sb_json_put_str(&page->body, "notice", call->answer.notice);
    if (named.len)
        sb_json_put_str(&page->body, "connection_id", named);
    else
        sb_json_put_format(&page->body, "connection_id", "seed:%.*s",
                           SB_STR_ARG(sb_arg_text(call, "connection_id")));
}

void sb_studio_answer(sb_call *call, sb_page *page) {
    sb_buf_truncate(&call->structured, 0);
    sb_json_open_object(&call->structured, nullptr);
    sb_buf_add(&call->structured, sb_buf_str(&page->body));
    sb_json_close_object(&call->structured);
    sb_answer_structured(call);
}

void sb_studio_put_next(sb_buf *out, const char *key, bool more, int64_t offset) {
    if (more)
        sb_json_put_int(out, key, offset);
    else
        sb_json_put_null(out, key);
}

/* The output schema promises a string, whatever the backend sent. */
static void put_string(sb_page *page, const char *key, sb_json object, const char *name) {
    sb_json_put_str(&page->body, key, sb_json_view(sb_json_get(object, name), &page->scratch));
}

static void write_connection(sb_page *page, void *entry) {
    sb_json connection = *(const sb_json *)entry;
    sb_buf *out = &page->body;
    sb_json_open_object(out, nullptr);
    sb_str id = sb_json_view(sb_json_get(connection, "id"), &page->scratch);
    sb_json_put_format(out, "id", "seed:%.*s", SB_STR_ARG(id));
    put_string(page, "name", connection, "connectionName");
    put_string(page, "engine", connection, "dbType");
    if (sb_json_is_set(sb_json_get(connection, "database")))
        put_string(page, "database", connection, "database");
    if (sb_json_is_set(sb_json_get(connection, "environment")))
        put_string(page, "environment", connection, "environment");
    sb_json_close_object(out);
}

void sb_show_studio_connections(sb_call *call, sb_json list, sb_page *page) {
    const char *wanted = sb_arena_dup(&call->arena, sb_arg_text(call, "environment"));
    sb_json_open_array(&page->body, "connections");
    for (sb_json_iter item = sb_json_iterate(list); sb_json_next(&item);)
        if (strcmp(wanted, "all") == 0 ||
            sb_json_is(sb_json_get(item.value, "environment"), wanted))
            sb_page_add(page, write_connection, &item.value);
    sb_json_close_array(&page->body);
    sb_json_put_int(&page->body, "total_connections", page->seen);
    sb_json_put_bool(&page->body, "has_more", page->full);
    sb_studio_put_next(&page->body, "next_offset", page->full, page->skip + page->shown);
    sb_studio_answer(call, page);
}

static void put_comment(sb_page *page, sb_json object) {
    sb_str comment = sb_json_view(sb_json_get(object, "comment"), &page->scratch);
    if (comment.len)
        sb_json_put_str(&page->body, "comment", sb_utf8_prefix(comment, COMMENT_MAX_BYTES));
    if (comment.len > COMMENT_MAX_BYTES)
        sb_json_put_bool(&page->body, "comment_truncated", true);
}

static void put_strings(sb_page *page, const char *key, sb_json list) {
    sb_json_open_array(&page->body, key);
    for (sb_json_iter item = sb_json_iterate(list); sb_json_next(&item);)
        sb_json_put_str(&page->body, nullptr, sb_json_view(item.value, &page->scratch));
    sb_json_close_array(&page->body);
}

static void put_flag(sb_page *page, const char *key, sb_json object, const char *name) {
    sb_json_put_bool(&page->body, key, sb_json_is_true(sb_json_get(object, name)));
}

static void write_column(sb_page *page, sb_json column) {
    put_string(page, "name", column, "name");
    put_string(page, "data_type", column, "dataType");
    put_flag(page, "is_nullable", column, "nullable");
    if (sb_json_is_set(sb_json_get(column, "defaultValue")))
        put_string(page, "default_value", column, "defaultValue");
    else
        sb_json_put_null(&page->body, "default_value");
    put_flag(page, "is_primary_key", column, "primaryKey");
    put_comment(page, column);
    sb_json labels = sb_json_get(column, "enumLabels");
    if (sb_json_at(labels, 0).at)
        put_strings(page, "enum_labels", labels);
}

static void write_index(sb_page *page, sb_json index) {
    put_string(page, "name", index, "name");
    put_strings(page, "columns", sb_json_get(index, "columns"));
    put_flag(page, "is_unique", index, "unique");
}

/* Writes `most` objects from `first` on, and gives how many are left after them. */
static int64_t write_objects(sb_page *page, const char *key, sb_json list, int64_t first,
                             int64_t most, void (*write)(sb_page *, sb_json)) {
    int64_t count = 0;
    sb_json_open_array(&page->body, key);
    for (sb_json_iter item = sb_json_iterate(list); sb_json_next(&item); count++) {
        if (count < first || count >= first + most)
            continue;
        sb_json_open_object(&page->body, nullptr);
        write(page, item.value);
        sb_json_close_object(&page->body);
    }
    sb_json_close_array(&page->body);
    return SB_MAX(count - first - most, 0);
}

static void write_foreign_keys(sb_page *page, const sb_link *link) {
    int64_t count = 0;
    sb_json_open_array(&page->body, "foreign_keys");
    for (; link; link = link->next) {
        if (count++ >= MAX_FOREIGN_KEYS)
            continue;
        sb_json_open_object(&page->body, nullptr);
        put_string(page, "column", link->json, "fromColumn");
        put_string(page, "referenced_table", link->json, "toTable");
        put_string(page, "referenced_column", link->json, "toColumn");
        sb_json_close_object(&page->body);
    }
    sb_json_close_array(&page->body);
    sb_json_put_int(&page->body, "foreign_keys_omitted", SB_MAX(count - MAX_FOREIGN_KEYS, 0));
}

static void write_table(sb_page *page, void *entry) {
    const sb_listed *listed = entry;
    sb_call *call = listed->call;
    sb_json table = listed->table;
    int64_t columns_left = 0, indexes_left = 0;
    sb_json_open_object(&page->body, nullptr);
    put_string(page, "name", table, "name");
    put_string(page, "kind", table, "type");
    put_comment(page, table);
    if (sb_arg_number(call, "include_columns"))
        columns_left =
            write_objects(page, "columns", sb_json_get(table, "columns"),
                          sb_arg_number(call, "column_offset"), MAX_COLUMNS, write_column);
    sb_json_put_int(&page->body, "columns_omitted", columns_left);
    if (sb_arg_number(call, "include_indexes"))
        indexes_left = write_objects(page, "indexes", sb_json_get(table, "indexes"), 0, MAX_INDEXES,
                                     write_index);
    sb_json_put_int(&page->body, "indexes_omitted", indexes_left);
    if (sb_arg_number(call, "include_foreign_keys"))
        write_foreign_keys(page, sb_listing_links(listed->listing, table));
    sb_json_close_object(&page->body);
}

/* Our server lists them; from DeepSQL they are gathered from all its tables. */
static void write_schema_names(sb_page *page, const sb_listing *listing) {
    bool listed = sb_json_is_set(listing->schema_names);
    sb_map seen = {};
    int64_t omitted = 0;
    sb_json_open_array(&page->body, "schema_names");
    size_t start = page->body.len;
    for (sb_json_iter item =
             sb_json_iterate(listed ? listing->schema_names : sb_json_get(listing->head, "tables"));
         sb_json_next(&item);) {
        sb_json name = listed ? item.value : sb_json_get(item.value, "schema");
        sb_str span = sb_json_span(name);
        if (sb_json_type_of(name) != SB_JSON_STRING || sb_map_get(&seen, span))
            continue;
        sb_map_put(&seen, span, page);
        if (seen.count > MAX_SCHEMAS || page->body.len - start + span.len > SCHEMAS_MAX_BYTES)
            omitted++;
        else
            sb_json_put_value(&page->body, nullptr, name);
    }
    sb_json_close_array(&page->body);
    sb_json_put_int(&page->body, "schema_names_omitted", omitted);
    sb_map_fini(&seen);
}

static void write_schema(sb_call *call, sb_listing *listing, sb_page *page) {
    int64_t limit = sb_arg_number(call, "limit");
    sb_buf *out = &page->body;
    sb_studio_begin(call, page);
    sb_json_put_text(out, "schema", *listing->schema ? listing->schema : "default");
    if (sb_arg_number(call, "include_schema_names"))
        write_schema_names(page, listing);
    sb_json_put_int(out, "total_tables", listing->total);
    sb_json_put_int(out, "offset", listing->start.table);
    sb_json_put_int(out, "limit", limit);
    /* These two come before the tables, and depend on how many fit. */
    size_t head = out->len;
    sb_json_open_array(out, "tables");
    sb_extent extent = sb_listing_add(call, listing, page, limit, write_table);
    sb_json_close_array(out);
    const char *tables = sb_arena_dup(&listing->arena, sb_str_skip(sb_buf_str(out), head));
    sb_buf_truncate(out, head);
    sb_json_put_bool(out, "has_more", extent.more);
    sb_studio_put_next(out, "next_offset", extent.more, extent.next);
    sb_buf_puts(out, tables);
    sb_studio_answer(call, page);
}

void sb_show_studio_schema(sb_call *call, sb_json schema, sb_page *page) {
    sb_listing listing;
    if (!sb_listing_open(call, schema, &listing))
        return;
    if (listing.schema)
        write_schema(call, &listing, page);
    else
        sb_call_fail(call, SB_ERR_NOT_FOUND,
                     "the schema \"%.*s\" was not found. Leave schema out for the default one.",
                     SB_QUOTED(sb_arg_text(call, "schema")));
    sb_listing_fini(&listing);
}
