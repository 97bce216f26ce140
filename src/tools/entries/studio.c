/* LibreDB Studio's three tools. */
#include "entries.h"

#define CONNECTION_ARG                                                                             \
    {"connection_id", SB_ARG_CONNECTION, "From list_connections.", .required = true}
#define OFFSET_ARG                                                                                 \
    {"offset", SB_ARG_INTEGER, "Where the page starts.", .max = SB_MAX_OFFSET, .fallback = "0"}
#define TIMEOUT_ARG(usual)                                                                         \
    {"timeout_ms", SB_ARG_INTEGER, "", .min = 500, .max = 30000, .fallback = (usual)}
#define SHAPE(...) ((const sb_shape[]){__VA_ARGS__, {0}})
#define COMMENT                                                                                    \
    {"comment", "string", .optional = true}, {                                                     \
        "comment_truncated", "boolean", .optional = true                                           \
    }

static const sb_shape connections[] = {
    {"connections", "object",
     SHAPE({"id", "string"}, {"name", "string"}, {"engine", "string"},
           {"database", "string", .optional = true}, {"environment", "string", .optional = true}),
     .list = true},
    {"total_connections", "integer"},
    {"has_more", "boolean"},
    {"next_offset", "integer", .nullable = true},
    {0},
};

static const sb_shape table[] = {
    {"name", "string"},
    {"kind", "string"},
    COMMENT,
    {"columns", "object",
     SHAPE({"name", "string"}, {"data_type", "string"}, {"is_nullable", "boolean"},
           {"default_value", "string", .nullable = true}, {"is_primary_key", "boolean"}, COMMENT,
           {"enum_labels", "string", .list = true, .optional = true}),
     .list = true, .optional = true},
    {"columns_omitted", "integer"},
    {"indexes", "object",
     SHAPE({"name", "string"}, {"columns", "string", .list = true}, {"is_unique", "boolean"}),
     .list = true, .optional = true},
    {"indexes_omitted", "integer"},
    {"foreign_keys", "object",
     SHAPE({"column", "string"}, {"referenced_table", "string"}, {"referenced_column", "string"}),
     .list = true, .optional = true},
    {"foreign_keys_omitted", "integer", .optional = true},
    {0},
};

static const sb_shape schema[] = {
    {"notice", "string"},
    {"connection_id", "string"},
    {"schema", "string"},
    {"schema_names", "string", .list = true, .optional = true},
    {"schema_names_omitted", "integer", .optional = true},
    {"total_tables", "integer"},
    {"offset", "integer"},
    {"limit", "integer"},
    {"has_more", "boolean"},
    {"next_offset", "integer", .nullable = true},
    {"tables", "object", table, .list = true},
    {0},
};

static const sb_shape rows[] = {
    {"notice", "string"},
    {"connection_id", "string"},
    {"columns", "object", SHAPE({"name", "string"}, {"type", "string", .optional = true}),
     .list = true},
    {"rows", "object", .list = true},
    {"row_count", "integer"},
    {"truncated", "boolean"},
    {"truncated_by", "string", .nullable = true},
    {"pagination", "object",
     SHAPE({"offset", "integer"}, {"limit", "integer"}, {"hasMore", "boolean"},
           {"nextOffset", "integer", .nullable = true}, {"wasLimited", "boolean"})},
    {"hint", "string", .nullable = true},
    {"byte_size", "integer"},
    {"execution_time_ms", "number"},
    {0},
};

const sb_tool sb_studio_tools[] = {
    {
        "list_connections",
        "List databases",
        "Lists the databases you can reach, with the ids that the other tools take.",
        .sets = SB_IN_STUDIO,
        .args = SB_ARGS({"environment", SB_ARG_CHOICE, "", .fallback = "all",
                         .choices = "all development staging production local other"},
                        OFFSET_ARG),
        .route = {SB_GET, SB_CONNECTIONS_TARGET},
        .show_json = sb_show_studio_connections,
        .output = connections,
    },
    {
        "inspect_schema",
        "Inspect a schema",
        "Gives a page of one schema's tables and views, with comments and up to 50 columns each.",
        .sets = SB_IN_STUDIO | SB_IN_ALL,
        .args = SB_ARGS(CONNECTION_ARG, {"schema", SB_ARG_TEXT, "The default one if unset."},
                        {"table", SB_ARG_TEXT, "Only this table."}, SB_LIMIT_ARG(100, "50"),
                        OFFSET_ARG, {"include_columns", SB_ARG_BOOL, "", .fallback = "true"},
                        {"include_indexes", SB_ARG_BOOL, "", .fallback = "false"},
                        {"include_foreign_keys", SB_ARG_BOOL, "", .fallback = "false"},
                        {"include_schema_names", SB_ARG_BOOL, "List the other schemas too.",
                         .fallback = "false"},
                        TIMEOUT_ARG("30000"),
                        {"column_offset", SB_ARG_INTEGER, "Columns to pass over, in a wide table.",
                         .max = SB_MAX_OFFSET}),
        .route = {SB_GET, "/connections/{connection_id}/schema"
                          "?studio=true&schema={schema}&table={table}&limit={limit}"},
        .extend = sb_request_tables,
        .root = "schema",
        .show_json = sb_show_studio_schema,
        .too_large = "Set include_columns and include_indexes to false, if they are not.",
        .output = schema,
    },
    {
        "run_read_query",
        "Run a read-only query",
        "Runs one read-only SQL statement and gives a page of its rows. Give it an ORDER BY to "
        "page with offset.",
        .sets = SB_IN_STUDIO | SB_IN_ALL,
        .args = SB_ARGS(CONNECTION_ARG, {"sql", SB_ARG_SQL, "One statement.", .required = true},
                        {"max_rows", SB_ARG_INTEGER, "", .min = 1, .max = 500, .fallback = "100"},
                        OFFSET_ARG, TIMEOUT_ARG("10000")),
        .route = {SB_POST, "/connections/{connection_id}/query",
                  "query=sql mutationConfirmed=false"},
        .extend = sb_request_rows,
        .root = "result",
        .show_json = sb_show_studio_rows,
        .too_large = "Select fewer columns, or shorten long ones with substr.",
        .output = rows,
    },
    {0},
};
