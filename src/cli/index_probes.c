/* `indexes missing|health|unused|duplicates|usage`: what the database's catalogue says now. */
#include "commands.h"
#include "report.h"
#include "session.h"
#include "sqlbridge/json/write.h"

static const sb_view_field unused_fields[] = {
    {"schema", "schemaName"},
    {"table", "tableName"},
    {"index", "indexName", SB_AS_ID},
    {"size", "indexSizeBytes", SB_AS_BYTES},
    {"scans", "indexScans", SB_AS_NUMBER},
    {"rows read", "rowsSelected", SB_AS_NUMBER},
    {0},
};

static const sb_view_field duplicate_fields[] = {
    {"schema", "schemaName"},
    {"table", "tableName"},
    {"index", "redundantIndexName|index2Name", SB_AS_ID},
    {"duplicates", "dominantIndexName|index1Name", SB_AS_ID},
    {"columns", "redundantIndexColumns|columns"},
    {"size", "index2Size", SB_AS_BYTES},
    {0},
};

static const sb_view_field usage_fields[] = {
    {"index", "indexName", SB_AS_ID},
    {"primary", "isPrimary", SB_AS_MARK},
    {"unique", "isUnique", SB_AS_MARK},
    {"unused", "isUnused", SB_AS_MARK},
    {"size", "indexSizeBytes", SB_AS_BYTES},
    {"scans", "indexScans", SB_AS_NUMBER},
    {"rows read", "tuplesRead|rowsSelected", SB_AS_NUMBER},
    {"fetched", "tuplesFetched", SB_AS_NUMBER},
    {0},
};

bool sb_run_indexes_unused(void *context) {
    return sb_report_tool(context, "get_unused_indexes", unused_fields, "No unused indexes.");
}

bool sb_run_indexes_duplicates(void *context) {
    return sb_report_tool(context, "get_duplicate_indexes", duplicate_fields,
                          "No duplicate indexes.");
}

bool sb_run_indexes_usage(void *context) {
    sb_cli *cli = context;
    sb_json_put_text(sb_session_arguments(cli), "tableName", cli->arguments[0]);
    return sb_report_tool(cli, "get_table_index_usage", usage_fields,
                          "No indexes on a table of that name.");
}

bool sb_run_indexes_missing(void *context) {
    static const sb_view_field fields[] = {
        {"Reason", "reasoning"},
        {"Gain", "metrics.estimatedImprovementPercent", SB_AS_PERCENT},
        {"SQL", "suggestedSQL"},
        {0}};
    sb_cli *cli = context;
    sb_json items;
    if (!sb_session_list(cli, "get_missing_indexes", nullptr, &items))
        return false;
    if (sb_report_json(cli, items))
        return true;
    size_t count = 0;
    for (sb_json_iter it = sb_json_iterate(items); sb_json_next(&it);) {
        const char *priority = sb_cli_field(cli, it.value, "priority");
        sb_screen_printf(&cli->out, sb_grade_style(priority), "%s%s ", count++ ? "\n" : "",
                         priority);
        sb_screen_line(&cli->out, SB_BOLD, "%s (%s)", sb_cli_field(cli, it.value, "tableName"),
                       sb_report_text(cli, it.value, "columns", SB_AS_TEXT));
        sb_report_details(cli, it.value, fields, 2);
    }
    if (count == 0)
        sb_screen_line(&cli->out, SB_PLAIN, "No missing indexes.");
    return true;
}

bool sb_run_indexes_health(void *context) {
    static const sb_view_field fields[] = {
        {"Grade", "healthGrade"},
        {"Score", "healthScore"},
        {"Indexes", "overallStats.totalIndexes"},
        {"Size", "overallStats.totalIndexSizeBytes", SB_AS_BYTES},
        {"Unused", "unusedIndexCount"},
        {"Wasted", "unusedIndexWastedBytes", SB_AS_BYTES},
        {"Duplicates", "duplicateIndexCount"},
        {"Recommendations", "pendingRecommendationCount"},
        {"Summary", "summary"},
        {"Note", "note"},
        {0}};
    sb_cli *cli = context;
    sb_json report;
    if (!sb_session_tool_on_connection(cli, "get_index_health", &report))
        return false;
    if (!sb_report_json(cli, report))
        sb_report_details(cli, report, fields, 0);
    return true;
}
