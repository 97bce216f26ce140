/* What a database holds, and whether it can be reached. */
#include "selection.h"
#include "shapes.h"

#include "sqlbridge/db/check.h"

typedef void page_writer(sb_exchange *exchange, const sb_schema *schema,
                         const sb_selection *selection);

static void write_paging(sb_buf *out, const sb_schema *schema, const sb_selection *selection) {
    sb_json_put_text(out, "defaultSchema", schema->default_schema);
    sb_json_put_int(out, "offset", (int64_t)selection->offset);
    sb_json_put_int(out, "matched", (int64_t)selection->count);
    if (selection->schema_name)
        sb_json_put_text(out, "schemaName", selection->schema_name);
}

static void write_totals(sb_buf *out, const sb_schema *schema) {
    int64_t tables = 0, bytes = 0;
    sb_json_open_array(out, "schemaNames");
    for (size_t i = 0; i < schema->table_count; i++) {
        const sb_table *table = &schema->tables[i];
        tables += table->kind == SB_TABLE;
        bytes += SB_MAX(table->size_bytes, 0);
        if (table->schema && (i == 0 || !sb_str_is(sb_str_from(table[-1].schema), table->schema)))
            sb_json_put_text(out, nullptr, table->schema);
    }
    sb_json_close_array(out);
    sb_json_put_int(out, "totalTables", tables);
    sb_json_put_int(out, "totalViews", (int64_t)schema->table_count - tables);
    sb_json_put_int(out, "totalSizeBytes", bytes);
}

/* The tables come last, so that a reader can stop once it has enough of them. */
static void write_schema(sb_exchange *exchange, const sb_schema *schema,
                         const sb_selection *selection) {
    sb_buf *out = exchange->reply, tables = {.limit = out->limit};
    sb_json_open_object(out, "schema");
    sb_json_put_text(out, "databaseName", schema->database);
    sb_json_put_text(out, "dbType", sb_source_engine(exchange->connection->source));
    write_totals(out, schema);
    write_paging(out, schema, selection);
    sb_json_open_array(out, "relationships");
    for (size_t i = selection->offset; i < selection->end && tables.len < selection->max_bytes;
         i++) {
        sb_shape_relationships(out, schema, selection->objects[i].table);
        sb_shape_table(&tables, selection->objects[i].table);
    }
    sb_json_close_array(out);
    sb_json_open_array(out, "tables");
    sb_buf_add(out, sb_buf_str(&tables));
    sb_json_close_array(out);
    sb_json_close_object(out);
    out->overflowed |= tables.overflowed;
    sb_buf_fini(&tables);
}

static void write_objects(sb_exchange *exchange, const sb_schema *schema,
                          const sb_selection *selection) {
    sb_buf *out = exchange->reply;
    sb_json_put_text(out, "dbType", sb_source_engine(exchange->connection->source));
    write_paging(out, schema, selection);
    sb_json_open_array(out, "objects");
    size_t start = out->len;
    for (size_t i = selection->offset;
         i < selection->end && out->len - start < selection->max_bytes; i++) {
        if (selection->objects[i].table)
            sb_shape_table_object(out, selection->objects[i].table);
        else
            sb_shape_routine_object(out, selection->objects[i].routine);
    }
    sb_json_close_array(out);
}

static bool describe(sb_exchange *exchange, page_writer *write_page, sb_error *error) {
    const sb_schema *schema =
        sb_source_schema(exchange->connection->source, 0, &exchange->job, error);
    if (!schema)
        return false;
    sb_selection selection;
    bool ok = sb_select_objects(exchange, schema, write_page == write_objects, &selection, error);
    sb_buf *out = exchange->reply;
    sb_json_open_object(out, nullptr);
    sb_json_put_bool(out, "success", ok);
    if (ok) {
        write_page(exchange, schema, &selection);
    } else if (error->code == SB_ERR_NOT_FOUND) {
        exchange->status = 404;
        sb_json_put_text(out, "message", error->message);
        sb_json_put_text(out, "errorCode", "SCHEMA_NOT_FOUND");
    }
    sb_json_close_object(out);
    sb_schema_unref(schema);
    return ok || error->code == SB_ERR_NOT_FOUND;
}

static bool get_schema(sb_exchange *exchange, sb_error *error) {
    return describe(exchange, write_schema, error);
}

static bool get_objects(sb_exchange *exchange, sb_error *error) {
    return describe(exchange, write_objects, error);
}

static void write_privilege(sb_buf *out, const sb_privilege *privilege) {
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "name", privilege->name);
    sb_json_put_text(out, "scope", privilege->scope);
    sb_json_put_text(out, "reason", privilege->reason);
    sb_json_put_bool(out, "granted", privilege->granted);
    sb_json_put_text(out, "error", privilege->fix);
    sb_json_close_object(out);
}

/* A database that cannot be reached is this route's answer, not its failure. */
static bool test_connection(sb_exchange *exchange, sb_error *error) {
    sb_checkup checkup;
    bool ok = sb_source_check(exchange->connection->source, &exchange->arena, &checkup,
                              &exchange->job, error);
    sb_buf *out = exchange->reply;
    sb_json_open_object(out, nullptr);
    sb_json_put_bool(out, "success", ok);
    sb_json_put_bool(out, "connectionSuccessful", ok);
    sb_json_put_null(out, "sshTunnelSuccessful");
    sb_json_put_text(out, "message", ok ? "Connected." : error->message);
    if (!ok && *error->hint)
        sb_json_put_text(out, "hint", error->hint);
    sb_json_put_text(out, "version", checkup.version);
    sb_json_open_array(out, "privileges");
    for (size_t i = 0; i < checkup.privilege_count; i++)
        write_privilege(out, &checkup.privileges[i]);
    sb_json_close_array(out);
    sb_json_close_object(out);
    return true;
}

const sb_route sb_routes_schema[] = {
    {SB_GET, "/connections/{connection}/schema", "get_schema", get_schema},
    {SB_GET, "/connections/{connection}/objects", "get_database_objects", get_objects},
    {SB_POST, "/connections/test", "test_connection", test_connection, .connection_in_body = true},
    {0},
};
