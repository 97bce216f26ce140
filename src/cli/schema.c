/* `schema`: the list of tables, or all about those that are named. */
#include "commands.h"
#include "report.h"
#include "session.h"
#include "sqlbridge/base/map.h"
#include "sqlbridge/json/write.h"
#include "sqlbridge/tools/match.h"

static sb_match grade(sb_cli *cli, const sb_table_filter *filter, sb_json table) {
    return sb_table_match(filter, sb_str_from(sb_cli_field(cli, table, "schema")),
                          sb_str_from(sb_cli_field(cli, table, "name")));
}

/* DeepSQL sends every table, whatever was asked. */
static sb_json matching_tables(sb_cli *cli, const sb_table_filter *filter, sb_json tables) {
    if (!filter->schema.len && !filter->table.len)
        return tables;
    sb_match best = SB_MATCH_PART;
    for (sb_json_iter it = sb_json_iterate(tables); sb_json_next(&it);)
        if (grade(cli, filter, it.value) == SB_MATCH_WHOLE)
            best = SB_MATCH_WHOLE;
    sb_buf kept = {};
    for (sb_json_iter it = sb_json_iterate(tables); sb_json_next(&it);)
        if (grade(cli, filter, it.value) == best)
            sb_json_put_value(&kept, nullptr, it.value);
    return sb_report_array(cli, &kept);
}

typedef struct {
    sb_json *items;
    size_t count;
} references;

typedef struct {
    sb_map by_table;         /* of references, under the name that a relationship uses */
    const char *bare_schema; /* the one that such a name leaves out */
} reference_index;

static reference_index index_references(sb_cli *cli, sb_json schema) {
    bool postgres = sb_json_is(sb_json_get(schema, "dbType"), "postgres");
    reference_index index = {.bare_schema = sb_cli_field(cli, schema, "defaultSchema")};
    if (!*index.bare_schema)
        index.bare_schema = postgres ? "public" : sb_cli_field(cli, schema, "databaseName");
    for (sb_json_iter it = sb_json_iterate(sb_json_get(schema, "relationships"));
         sb_json_next(&it);) {
        sb_str table = sb_str_from(sb_cli_field(cli, it.value, "fromTable"));
        references *own = sb_map_get(&index.by_table, table);
        if (!own)
            sb_map_put(&index.by_table, table, own = SB_ARENA_NEW(&cli->arena, references, 1));
        *SB_ARENA_PUSH(&cli->arena, own->items, own->count) = it.value;
    }
    return index;
}

static void list_references(sb_cli *cli, const references *own) {
    static const sb_view_field fields[] = {{"foreign key", "constraintName|name"},
                                           {"column", "fromColumn"},
                                           {"to table", "toTable"},
                                           {"to column", "toColumn"},
                                           {0}};
    sb_buf items = {};
    for (size_t i = 0; own && i < own->count; i++)
        sb_json_put_value(&items, nullptr, own->items[i]);
    sb_report_further_table(cli, sb_report_array(cli, &items), fields);
}

static void describe_table(sb_cli *cli, const reference_index *index, sb_json table) {
    static const sb_view_field about[] = {{"Comment", "comment"},
                                          {"Rows", "rowCount", SB_AS_NUMBER},
                                          {"Size", "sizeBytes", SB_AS_BYTES},
                                          {"Partitions", "partitions", SB_AS_NUMBER},
                                          {0}};
    static const sb_view_field columns[] = {{"column", "name", SB_AS_ID},
                                            {"type", "dataType"},
                                            {"key", "primaryKey", SB_AS_MARK},
                                            {"null", "nullable", SB_AS_MARK},
                                            {"default", "defaultValue"},
                                            {"values", "enumLabels"},
                                            {"comment", "comment"},
                                            {0}};
    static const sb_view_field indexes[] = {
        {"index", "name"},     {"columns", "columns"}, {"unique", "unique", SB_AS_MARK},
        {"type", "indexType"}, {"where", "predicate"}, {0}};
    const char *home = sb_cli_field(cli, table, "schema");
    const char *label = sb_arena_format(&cli->arena, "%s%s%s", home, *home ? "." : "",
                                        sb_cli_field(cli, table, "name"));
    sb_screen_line(&cli->out, SB_BOLD, "%s (%s)", label, sb_cli_field(cli, table, "type"));
    sb_report_details(cli, table, about, 0);
    sb_report_further_table(cli, sb_json_get(table, "columns"), columns);
    sb_report_further_table(cli, sb_json_get(table, "indexes"), indexes);
    const char *key =
        strcmp(home, index->bare_schema) == 0 ? sb_cli_field(cli, table, "name") : label;
    list_references(cli, sb_map_get(&index->by_table, sb_str_from(key)));
}

bool sb_run_schema(void *context) {
    static const sb_view_field overview[] = {{"schema", "schema"},
                                             {"name", "name", SB_AS_ID},
                                             {"type", "type"},
                                             {"rows", "rowCount", SB_AS_NUMBER},
                                             {"size", "sizeBytes", SB_AS_BYTES},
                                             {"comment", "comment"},
                                             {0}};
    sb_cli *cli = context;
    sb_table_filter filter = {sb_str_from(sb_cli_text(cli, SB_OPT_SCHEMA)),
                              sb_str_from(sb_cli_argument(cli, 0))};
    sb_buf *arguments = sb_session_arguments(cli);
    sb_json_put_str(arguments, "schema", filter.schema);
    sb_json_put_str(arguments, "table", filter.table);
    sb_json payload;
    if (!sb_session_list(cli, "get_schema", "schema.tables", &payload))
        return false;
    if (sb_report_json(cli, payload))
        return true;

    sb_json schema = sb_json_get(payload, "schema");
    sb_json tables = matching_tables(cli, &filter, sb_json_get(schema, "tables"));
    if (!filter.table.len) {
        sb_report_table(cli, tables, overview, "No tables.");
        return true;
    }
    reference_index index = index_references(cli, schema);
    size_t count = 0;
    for (sb_json_iter it = sb_json_iterate(tables); sb_json_next(&it);) {
        sb_screen_text(&cli->out, SB_PLAIN, count++ ? SB_STR("\n") : SB_STR(""));
        describe_table(cli, &index, it.value);
    }
    sb_map_fini(&index.by_table);
    return count || SB_FAIL(&cli->error, SB_ERR_NOT_FOUND,
                            "no table matches '%.*s'. 'sqlbridge schema' lists them.",
                            SB_STR_ARG(filter.table));
}
